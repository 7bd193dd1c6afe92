"""Keep a local copy of the vault as this machine last saw it, with its queued writes on top.

The copy saves requests and answers reads in an outage. It can be deleted at any time.

A file's *version* is a hash of its content. Its *stamp* is a text that changes when it does: the
size and time from the server's listing, or else its version. The tables are keyed by path:

- `seen` has each file as it was last read from the server or written to it.
- `written` has the version and time of this machine's own writes, which the server may list late.
- `queued` has the files of writes that are still waiting. A row without data is a deletion.
- `folders` has the names in each folder that was listed, as JSON.
"""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from chorus.errors import StorageError
from chorus.model.paths import is_note
from chorus_adapters.disk.files import version_of
from chorus_adapters.disk.lock import locked

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS seen (path TEXT PRIMARY KEY, stamp TEXT, data BLOB);
CREATE TABLE IF NOT EXISTS written (path TEXT PRIMARY KEY, version TEXT, time REAL);
CREATE TABLE IF NOT EXISTS queued (path TEXT PRIMARY KEY, stamp TEXT, data BLOB);
CREATE TABLE IF NOT EXISTS folders (path TEXT PRIMARY KEY, names TEXT);
"""
# Obsidian may list a new file this much later than it took it.
_LAG_SECONDS = 10


class Mirror:
    """The mirror is an SQLite file, which is opened on first use."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def record_read(self, path: str, data: bytes | None, stamp: str | None) -> None:
        """Record a file as it was read. Without a stamp, the same bytes keep the one they had."""
        if data is None:
            self._run("DELETE FROM seen WHERE path = ?", path)
            return
        known = self._run("SELECT stamp FROM seen WHERE path = ? AND data = ?", path, data)
        is_up_to_date = bool(known) and stamp in (None, known[0][0])
        if not is_up_to_date:
            row = (path, stamp or version_of(data), data)
            self._run("REPLACE INTO seen (path, stamp, data) VALUES (?, ?, ?)", *row)

    def record_write(self, path: str, data: bytes | None) -> None:
        """Record a file that this machine has written, which the server may list only later."""
        self.record_read(path, data, None)
        version = None if data is None else version_of(data)
        self._run("REPLACE INTO written VALUES (?, ?, ?)", path, version, time.time())

    def record_folder(self, folder: str, names: list[str]) -> None:
        self._run("REPLACE INTO folders VALUES (?, ?)", folder, json.dumps(names))

    def record_listing(
        self, listed: Mapping[str, str], exists: Callable[[str], bool]
    ) -> dict[str, str]:
        """Return the server's `listed` stamps, corrected for this machine's own writes.

        The listing may lag behind a write. So the version that we wrote is added to a note's stamp,
        and a new note that is not listed yet is added if it `exists` on the server. The copies of
        all other unlisted notes are dropped.
        """
        stamps = dict(listed)
        for path, version, when in self._run("SELECT * FROM written"):
            if path in stamps:
                stamps[path] += f" {version}"
            elif version and is_note(path) and time.time() - when < _LAG_SECONDS:
                if exists(path):
                    stamps[path] = version
                else:
                    self.record_write(path, None)  # Someone has moved it already.
        for (path,) in self._run("SELECT path FROM seen"):
            if is_note(path) and path not in stamps:
                self.record_read(path, None, None)
        return stamps

    def unchanged(self, path: str, stamp: str) -> bytes | None:
        """Return the copy of a file if it has this stamp."""
        rows = self._run("SELECT data FROM seen WHERE path = ? AND stamp = ?", path, stamp)
        return rows[0][0] if rows else None

    def queue(self, files: Iterable[tuple[str, bytes | None]]) -> None:
        """Lay the files of a queued write over the copy, so that reads show them."""
        for path, data in files:
            stamp = None if data is None else version_of(data)
            self._run("REPLACE INTO queued VALUES (?, ?, ?)", path, stamp, data)

    def forget_queued(self) -> None:
        self._run("DELETE FROM queued")

    def read(self, path: str) -> bytes | None:
        """Return a file as a queued write leaves it, or else as it was last seen."""
        query = "SELECT data FROM {} WHERE path = ?"
        rows = self._run(query.format("queued"), path) or self._run(query.format("seen"), path)
        return rows[0][0] if rows else None

    def stamps(self) -> dict[str, str]:
        """Return the stamp of every file in the copy, with queued writes and deletions applied."""
        rows = self._run("SELECT path, stamp FROM seen UNION ALL SELECT path, stamp FROM queued")
        latest = dict(rows)  # A queued row comes later, and so wins.
        return {path: stamp for path, stamp in latest.items() if stamp}

    def names(self, folder: str) -> list[str]:
        """List a folder from its last listing and the copied files. Subfolders end in `/`."""
        listed = self._run("SELECT names FROM folders WHERE path = ?", folder)
        prefix = f"{folder}/" if folder else ""
        names = set()
        for path in self.stamps():
            if path.startswith(prefix):
                name, slash, _ = path.removeprefix(prefix).partition("/")
                names.add(name + slash)
        if listed:
            names.update(json.loads(listed[0][0]))
        return sorted(names)

    def _run(self, statement: str, *values: object) -> list[Any]:
        """Run one statement.

        The file is opened or replaced under a lock, since two that do so at once can fail.
        """
        if self._db:
            with suppress(sqlite3.DatabaseError):
                return self._db.execute(statement, values).fetchall()
            self.close()
        with locked(self._file.with_suffix(".lock"), "a reader of the vault"):
            return self._open_and_run(statement, values)

    def _open_and_run(self, statement: str, values: tuple[object, ...]) -> list[Any]:
        """Open the file and run the statement. A failure is retried, in a new file if need be."""
        for is_retry in (False, True):
            try:
                return self._open().execute(statement, values).fetchall()
            except sqlite3.DatabaseError as error:
                self.close()
                if is_retry:
                    raise StorageError(f"Cannot use {self._file}: {error}. Delete it.") from error
                if not isinstance(error, sqlite3.OperationalError):
                    self._file.unlink(missing_ok=True)
        return []

    def _open(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = sqlite3.connect(
                self._file, timeout=30, isolation_level=None, check_same_thread=False
            )
            self._db.executescript(_SCHEMA)
        return self._db
