"""Search by meaning. Vectors are made when recall first needs them, so no write waits for them."""

import sqlite3
from array import array
from collections.abc import Iterable
from typing import NamedTuple

from chorus.model.search.passages import stretches
from chorus.ports.progress import Progress
from chorus_adapters.index import vectors
from chorus_adapters.index.database import transaction

_BATCH = 500
_MISSING = "SELECT id FROM notes EXCEPT SELECT id FROM vectors"


class Closeness(NamedTuple):
    cosine: float
    line: int | None  # of the body, where the closest stretch starts; None for the note's names


def is_behind(db: sqlite3.Connection) -> bool:
    return db.execute(_MISSING).fetchone() is not None


def catch_up(db: sqlite3.Connection, progress: Progress) -> None:
    """The caller holds the lock."""
    missing = [number for (number,) in db.execute(_MISSING)]
    for start in range(0, len(missing), _BATCH):
        with transaction(db):
            for number in missing[start : start + _BATCH]:
                _embed(db, number)
        progress("Reading for meaning", min(start + _BATCH, len(missing)), len(missing))


def _embed(db: sqlite3.Connection, number: int) -> None:
    names, body = db.execute("SELECT names, body FROM texts WHERE id = ?", (number,)).fetchone()
    starts, texts = zip((-1, names), *stretches(body), strict=True)
    row = (number, array("i", starts).tobytes(), vectors.model().note(texts))
    db.execute("INSERT INTO vectors VALUES (?, ?, ?)", row)


def closeness(db: sqlite3.Connection, words: Iterable[tuple[str, float]]) -> dict[int, Closeness]:
    """How close every note comes to the weighted words."""
    question = vectors.model().question(words)
    found = {}
    rows = db.execute("SELECT id, starts, data FROM vectors")
    while batch := rows.fetchmany(_BATCH):
        best = vectors.closest([data for _, _, data in batch], question)
        for (number, starts, _), (cosine, at) in zip(batch, best, strict=True):
            found[number] = Closeness(cosine, array("i", starts)[at] if at else None)
    return found
