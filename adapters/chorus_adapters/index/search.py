"""Choosing the notes worth a closer look, and gathering the evidence by which they are ranked."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain, islice

from chorus.model.search.passages import pieces
from chorus.model.search.question import Filters, Question
from chorus.model.search.ranking import LABEL_WEIGHT, NAME_WEIGHT, Candidate, Evidence
from chorus.model.search.words import searchable
from chorus.model.text import fold
from chorus.ports.index import Matches
from chorus_adapters.index.database import setting
from chorus_adapters.index.lookup import ANY, link_name, many, passing
from chorus_adapters.index.scratch import Scratch, expression
from chorus_adapters.index.terms import weigh

_BY_WORDS = f"bm25(words, {NAME_WEIGHT}, {LABEL_WEIGHT}, 1) * iif(scaffolding, 0.25, 1)"
_ON_DAYS = f"id IN (SELECT id FROM facts WHERE sort = 'day' AND value IN {ANY})"
_NAMED = "id IN (SELECT id FROM facts WHERE sort = 'name' AND value = ?)"
_MOST_BACKLINKS = 50


class Search:
    def __init__(
        self, db: sqlite3.Connection, scratch: Scratch, question: Question, filters: Filters
    ) -> None:
        self._db = db
        self._scratch = scratch
        self._question = question
        self._author = filters.author
        self._filter, self._values = passing(filters)
        weighed = weigh(db, scratch, question.terms)
        self._terms = [each.term for each in weighed]
        self._weights = [each.weight for each in weighed]
        self._usual_length = float(setting(db, "length") or 0) or 1
        self._seen: set[int] = set()

    def matches(self, size: int) -> Matches:
        name = self._question.name or fold(self._question.text)
        named = islice(self._candidates(self._newest(_NAMED, name)), size)
        found = [candidate._replace(is_named=True) for candidate in named]
        found += self._worded(size)
        if days := self._days():
            # The `+` keeps SQLite from running the word search once for each note.
            found += self._worded(size // 2, f"+{_ON_DAYS}", many(days))
            found += islice(self._candidates(self._newest(_ON_DAYS, many(days))), size // 2)
        return Matches(found, self._weights, ())

    def _newest(self, condition: str, value: object) -> sqlite3.Cursor:
        return self._db.execute(
            f"SELECT id FROM cards WHERE {condition} AND {self._filter}"
            " ORDER BY scaffolding, updated DESC, path",
            (value, *self._values),
        )

    def _worded(self, size: int, condition: str = "1", *values: object) -> Iterator[Candidate]:
        if not self._terms:
            return iter(())
        # The words may turn out to be in other members' lines, so an author needs a longer list.
        limit = size * (50 if self._author else 2)
        rows = self._db.execute(
            "SELECT id FROM words CROSS JOIN cards ON id = words.rowid"
            f" WHERE words MATCH ? AND {condition} AND {self._filter}"
            f" ORDER BY {_BY_WORDS}, updated DESC, path LIMIT ?",
            (expression(self._terms), *values, *self._values, limit),
        )
        return islice((c for c in self._candidates(rows) if _has_words(c.evidence)), size)

    def _days(self) -> list[int]:
        if (period := self._question.period) is None:
            return []
        rows = self._db.execute("SELECT DISTINCT value FROM facts WHERE sort = 'day'")
        # Days around the period only help notes that have the question's words.
        return [day for (day,) in rows if period.closeness(date.fromordinal(day)) == 1]

    def _candidates(self, rows: Iterable[tuple[int]]) -> Iterator[Candidate]:
        for (number,) in rows:
            if number not in self._seen:
                self._seen.add(number)
                yield self._candidate(number)

    def _candidate(self, number: int) -> Candidate:
        path, creator, scaffolding, superseded, names, labels, body = self._db.execute(
            "SELECT path, creator, scaffolding, superseded, names, labels, body"
            " FROM cards JOIN texts USING (id) WHERE id = ?",
            (number,),
        ).fetchone()
        rows = self._db.execute("SELECT value FROM facts WHERE id = ? AND sort = 'day'", (number,))
        days = tuple(date.fromordinal(day) for (day,) in rows)
        member = None if creator == self._author else self._author
        evidence = self._evidence(names, labels, body, member)
        backlinks = self._backlinks(path)
        return Candidate(path, evidence, False, days, backlinks, scaffolding, superseded)

    def _evidence(self, names: str, labels: str, body: str, member: str | None) -> Evidence:
        texts = (searchable(piece.text) for piece in pieces(body, member))
        found = self._scratch.places(chain((names, labels), texts), self._terms)
        return Evidence(
            {term: [at - 2 for at in places if at >= 2] for term, places in found.items()},
            frozenset(term for term, places in found.items() if 0 in places[:2]),
            frozenset(term for term, places in found.items() if 1 in places[:2]),
            len(body) / self._usual_length,
        )

    def _backlinks(self, path: str) -> int:
        found = self._db.execute(
            "SELECT count(*) FROM (SELECT 1 FROM facts WHERE sort = 'link' AND value = ? LIMIT ?)",
            (link_name(path), _MOST_BACKLINKS),
        )
        return int(found.fetchone()[0])


def _has_words(evidence: Evidence) -> bool:
    return bool(evidence.in_names or any(evidence.places.values()) or evidence.in_labels)
