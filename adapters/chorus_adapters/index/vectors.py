"""Store the notes' vectors, for search by meaning, in an SQLite file beside the index.

They have a file of their own because they take long to make. A row is for one version of one note,
so it stays true when the index is rebuilt. `embed_notes.py` writes it, and `meaning.py` reads it.
"""

import sqlite3
from array import array
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from chorus.ports.embeddings import NoteVectors
from chorus_adapters.index import database

_FILE_NAME = "vectors.sqlite"
_SCHEMA = """
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS vectors (
    model TEXT, path TEXT, version TEXT, lines BLOB, data BLOB, UNIQUE (model, path, version)
);
"""


class NoteVersion(NamedTuple):
    path: str
    version: str


def wanted_by(index: sqlite3.Connection) -> dict[NoteVersion, int]:
    """The notes that should have vectors, with their ids in the index. The newest come first."""
    rows = index.execute(
        "SELECT notes.path, version, id FROM notes JOIN files USING (id)"
        " WHERE standing != 'untouched' ORDER BY updated DESC"
    )
    return {NoteVersion(path, version): number for path, version, number in rows}


class Vectors:
    """One model's vectors."""

    def __init__(self, db: sqlite3.Connection, model: str) -> None:
        self._db = db
        self._model = model

    def missing(self, wanted: Mapping[NoteVersion, int]) -> list[NoteVersion]:
        rows = self._db.execute("SELECT path, version FROM vectors WHERE model = ?", (self._model,))
        stored = set(rows)
        return [note for note in wanted if note not in stored]

    def add(self, notes: Mapping[NoteVersion, NoteVectors]) -> None:
        with database.transaction(self._db):
            self._db.executemany(
                "REPLACE INTO vectors VALUES (?, ?, ?, ?, ?)",
                [
                    (self._model, *note, array("i", vectors.lines).tobytes(), vectors.data)
                    for note, vectors in notes.items()
                ],
            )

    def keep_only(self, wanted: Mapping[NoteVersion, int]) -> None:
        """Remove the vectors of other models, and of notes that have changed or gone."""
        rows = self._db.execute("SELECT rowid, model, path, version FROM vectors").fetchall()
        unwanted = [
            (row,)
            for row, model, path, version in rows
            if model != self._model or (path, version) not in wanted
        ]
        with database.transaction(self._db):
            self._db.executemany("DELETE FROM vectors WHERE rowid = ?", unwanted)

    def each(self, wanted: Mapping[NoteVersion, int]) -> Iterator[tuple[int, NoteVectors]]:
        """Give the vectors that there are of these notes, each with its note's id."""
        # The `+` makes SQLite read the table straight through, and not by way of its index.
        rows = self._db.execute(
            "SELECT path, version, lines, data FROM vectors WHERE +model = ?", (self._model,)
        )
        for path, version, lines, data in rows:
            if number := wanted.get(NoteVersion(path, version)):
                yield number, NoteVectors(array("i", lines), data)


@contextmanager
def open_vectors(state: Path, model: str) -> Iterator[Vectors]:
    """Open the file. One that turns out damaged is removed, so that the next try makes another."""
    (state / _FILE_NAME).touch(mode=0o600)  # A vector tells something of a private note.
    try:
        with closing(database.connect(state / _FILE_NAME)) as db:
            _use_write_ahead_log(db, state)
            db.executescript(_SCHEMA)
            yield Vectors(db, model)
    except sqlite3.DatabaseError as error:
        if database.is_damage(error):
            remove_vectors(state)
        raise


def _use_write_ahead_log(db: sqlite3.Connection, state: Path) -> None:
    """Switch a new file under a lock, since SQLite fails one of two that switch at once."""
    if db.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
        from chorus_adapters.disk.lock import locked

        with locked(state / "new-vectors.lock", "a search by meaning"):
            db.execute("PRAGMA journal_mode = WAL")


def remove_vectors(state: Path) -> None:
    database.remove(state / _FILE_NAME)
