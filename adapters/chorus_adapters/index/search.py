"""Choosing the notes worth a closer look: by name, by words, by date and by meaning."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import islice

from chorus.model.search.question import Filters, Question
from chorus.model.search.ranking import LABEL_WEIGHT, NAME_WEIGHT, SCAFFOLDING, Candidate
from chorus.ports.index import Matches
from chorus_adapters.index.evidence import Examiner
from chorus_adapters.index.lookup import ANY, many, name_value, passing
from chorus_adapters.index.scratch import Scratch, expression
from chorus_adapters.index.terms import coverage, weigh, weigh_hints, weigh_words

_BY_WORDS = f"bm25(words, {NAME_WEIGHT}, {LABEL_WEIGHT}, 1) * iif(scaffolding, ?, 1)"
_CALLED = "id IN (SELECT id FROM facts WHERE sort = ? AND value = ?)"
_ON_DAYS = f"id IN (SELECT id FROM facts WHERE sort = 'day' AND value IN {ANY})"
# The cosine from which a note is a hit by its meaning alone.
_RELATED = 0.2


class Search:
    def __init__(
        self, db: sqlite3.Connection, scratch: Scratch, question: Question, filters: Filters
    ) -> None:
        self._db = db
        self._question = question
        self._author = filters.author
        self._filter, self._values = passing(filters)
        self._weighed = weigh(db, scratch, question.terms)
        self._hints = weigh_hints(question.hints, self._weighed)
        self._terms = [each.term for each in self._weighed]
        self._examiner = Examiner(db, scratch, [*self._terms, *self._hints], filters.author)
        self._meanings: Mapping[int, tuple[float, int | None]] = {}
        self._taken: set[int] = set()

    def matches(self, size: int, *, by_meaning: bool) -> Matches:
        if by_meaning and self._question.terms:
            from chorus_adapters.index.meaning import closeness

            words = weigh_words(self._db, self._question.terms, self._weighed)
            self._meanings = closeness(self._db, words)
        found = [*self._named(size), *self._worded(size), *self._dated(size // 2)]
        found += self._meant(size // 2)
        if self._question.wants_templates:
            found = [candidate._replace(scaffolding=False) for candidate in found]
        weights = [*(each.weight for each in self._weighed), *self._hints.values()]
        unknown = ", ".join(repr(each.instead_of) for each in self._weighed if each.instead_of)
        notice = f"No note has {unknown}, so words spelled like it were searched for."
        covered = coverage(self._db, self._question.terms, self._weighed)
        return Matches(found, weights, covered, (notice,) if unknown and found else ())

    def _named(self, size: int) -> Iterator[Candidate]:
        for sort, claim in (("name", 2), ("alias", 1)):
            rows = self._newest(_CALLED, sort, name_value(self._question.name))
            yield from (c._replace(claim=claim) for c in islice(self._candidates(rows), size))

    def _worded(self, size: int, condition: str = "1", *values: object) -> Iterator[Candidate]:
        if not self._terms:
            return
        # The words may turn out to be in other members' lines, so an author needs a longer list.
        limit = size * (50 if self._author else 2)
        scaffolding = 1 if self._question.wants_templates else SCAFFOLDING
        rows = self._db.execute(
            "SELECT id FROM words CROSS JOIN cards ON id = words.rowid"
            f" WHERE words MATCH ? AND {condition} AND {self._filter}"
            f" ORDER BY {_BY_WORDS}, updated DESC, path LIMIT ?",
            (expression(self._terms), *values, *self._values, scaffolding, limit),
        )
        terms = range(len(self._terms))
        found = (c for c in self._candidates(rows) if any(t in c.evidence.places for t in terms))
        yield from islice(found, size)

    def _dated(self, size: int) -> Iterator[Candidate]:
        if (period := self._question.period) is None:
            return
        rows = self._db.execute("SELECT DISTINCT value FROM facts WHERE sort = 'day'")
        nearness = {day: period.closeness(date.fromordinal(day)) for (day,) in rows}
        # The `+` keeps SQLite from running the word search once for each note.
        yield from self._worded(size, f"+{_ON_DAYS}", many(filter(nearness.get, nearness)))
        inside = many(day for day in nearness if nearness[day] == 1)
        yield from islice(self._candidates(self._newest(_ON_DAYS, inside)), size)

    def _meant(self, size: int) -> Iterator[Candidate]:
        related = [number for number, (cosine, _) in self._meanings.items() if cosine >= _RELATED]
        rows = self._newest(f"id IN {ANY}", many(related)).fetchall() if related else []
        rows.sort(key=lambda row: -self._meanings[row[0]][0])
        return (c for c in self._candidates(rows[:size]) if c.evidence.meaning)

    def _newest(self, condition: str, *values: object) -> sqlite3.Cursor:
        return self._db.execute(
            f"SELECT id FROM cards WHERE {condition} AND {self._filter}"
            " ORDER BY scaffolding, updated DESC, path",
            (*values, *self._values),
        )

    def _candidates(self, rows: Iterable[tuple[int]]) -> Iterator[Candidate]:
        for (number,) in rows:
            if number not in self._taken:
                self._taken.add(number)
                yield self._examiner.candidate(number, self._meanings.get(number))
