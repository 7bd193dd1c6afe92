"""What this machine last saw of the vault, and what it has queued on top. It is disposable."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from chorus.errors import StorageError
from chorus.model.paths import is_note
from chorus_adapters.disk.files import disk_errors, version_of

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
    def __init__(self, file: Path) -> None:
        self._file = file
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def saw(self, path: str, data: bytes | None, stamp: str | None) -> None:
        """Without a stamp, the one that the same bytes had before still holds."""
        if data is None:
            self._run("DELETE FROM seen WHERE path = ?", path)
            return
        known = self._run("SELECT stamp FROM seen WHERE path = ? AND data = ?", path, data)
        if not known or stamp not in (None, known[0][0]):
            row = (path, stamp or version_of(data), data)
            self._run("REPLACE INTO seen (path, stamp, data) VALUES (?, ?, ?)", *row)

    def wrote(self, path: str, data: bytes | None) -> None:
        self.saw(path, data, None)
        version = None if data is None else version_of(data)
        self._run("REPLACE INTO written VALUES (?, ?, ?)", path, version, time.time())

    def saw_folder(self, folder: str, names: list[str]) -> None:
        self._run("REPLACE INTO folders VALUES (?, ?)", folder, json.dumps(names))

    def saw_listing(
        self, listed: Mapping[str, str], exists: Callable[[str], bool]
    ) -> dict[str, str]:
        """The stamps, which show this machine's own writes even while the listing lags."""
        stamps = dict(listed)
        for path, version, when in self._run("SELECT * FROM written"):
            if path in stamps:
                stamps[path] += f" {version}"
            elif version and is_note(path) and time.time() - when < _LAG_SECONDS:
                if exists(path):
                    stamps[path] = version
                else:
                    self.wrote(path, None)  # Someone has moved it already.
        for (path,) in self._run("SELECT path FROM seen"):
            if is_note(path) and path not in stamps:
                self.saw(path, None, None)
        return stamps

    def unchanged(self, path: str, stamp: str) -> bytes | None:
        found = self._run("SELECT data FROM seen WHERE path = ? AND stamp = ?", path, stamp)
        return found[0][0] if found else None

    def queue(self, files: Iterable[tuple[str, bytes | None]]) -> None:
        for path, data in files:
            stamp = None if data is None else version_of(data)
            self._run("REPLACE INTO queued VALUES (?, ?, ?)", path, stamp, data)

    def forget_queued(self) -> None:
        self._run("DELETE FROM queued")

    def read(self, path: str) -> bytes | None:
        query = "SELECT data FROM {} WHERE path = ?"
        found = self._run(query.format("queued"), path) or self._run(query.format("seen"), path)
        return found[0][0] if found else None

    def stamps(self) -> dict[str, str]:
        rows = self._run("SELECT path, stamp FROM seen UNION ALL SELECT path, stamp FROM queued")
        return {path: stamp for path, stamp in dict(rows).items() if stamp}

    def names(self, folder: str) -> list[str]:
        listed = self._run("SELECT names FROM folders WHERE path = ?", folder)
        prefix = f"{folder}/" if folder else ""
        below = (path.removeprefix(prefix) for path in self.stamps() if path.startswith(prefix))
        known = {"".join(path.partition("/")[:2]) for path in below}
        return sorted(known.union(json.loads(listed[0][0]) if listed else ()))

    def _run(self, statement: str, *values: object) -> list[Any]:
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
            with disk_errors("keep a local copy of the vault"):
                self._file.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(
                self._file, timeout=30, isolation_level=None, check_same_thread=False
            )
            self._db.executescript(_SCHEMA)
        return self._db
