"""What one note offers in answer to a question."""

import sqlite3
from collections.abc import Sequence
from datetime import date
from itertools import chain

from chorus.model.search.passages import pieces
from chorus.model.search.question import Term
from chorus.model.search.ranking import Candidate, Evidence
from chorus.model.search.words import searchable
from chorus_adapters.index.database import setting
from chorus_adapters.index.lookup import link_name
from chorus_adapters.index.scratch import Scratch

_MOST_BACKLINKS = 50


class Examiner:
    """With an `author`, other members' notes count only by the entries that they added."""

    def __init__(
        self, db: sqlite3.Connection, scratch: Scratch, terms: Sequence[Term], author: str | None
    ) -> None:
        self._db = db
        self._scratch = scratch
        self._terms = terms
        self._author = author
        self._usual_length = float(setting(db, "length") or 0) or 1

    def candidate(self, number: int, meaning: tuple[float, int | None] | None) -> Candidate:
        path, creator, scaffolding, superseded, names, labels, body = self._db.execute(
            "SELECT path, creator, scaffolding, superseded, names, labels, body"
            " FROM cards JOIN texts USING (id) WHERE id = ?",
            (number,),
        ).fetchone()
        other_author = None if creator == self._author else self._author
        evidence = self._evidence(names, labels, body, other_author)
        if meaning and not other_author:
            evidence = evidence._replace(meaning=max(meaning[0], 0), meant_piece=meaning[1])
        days, backlinks = self._days(number), self._backlinks(path)
        return Candidate(path, evidence, days, backlinks, scaffolding, superseded)

    def _evidence(self, names: str, labels: str, body: str, other_author: str | None) -> Evidence:
        texts = (searchable(piece.text) for piece in pieces(body, other_author))
        # Properties are the creator's words.
        found = self._scratch.places(
            chain((names, "" if other_author else labels), texts), self._terms
        )
        return Evidence(
            {term: [at - 2 for at in places if at >= 2] for term, places in found.items()},
            frozenset(term for term, places in found.items() if 0 in places[:2]),
            frozenset(term for term, places in found.items() if 1 in places[:2]),
            len(body) / self._usual_length,
        )

    def _days(self, number: int) -> tuple[date, ...]:
        rows = self._db.execute("SELECT value FROM facts WHERE id = ? AND sort = 'day'", (number,))
        return tuple(date.fromordinal(day) for (day,) in rows)

    def _backlinks(self, path: str) -> int:
        found = self._db.execute(
            "SELECT count(*) FROM (SELECT 1 FROM facts WHERE sort = 'link' AND value = ? LIMIT ?)",
            (link_name(path), _MOST_BACKLINKS),
        )
        return int(found.fetchone()[0])
