"""The index's file and tables."""

import sqlite3
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chorus.version import __version__

# Raise this when the same note would be indexed differently.
FORMAT = 2
# Text arrives folded by `words.searchable`, so ASCII rules are all that is left to apply.
TOKENIZER = "tokenize='porter ascii'"

_SCHEMA = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, name TEXT, stamp TEXT, version TEXT);
CREATE INDEX files_by_name ON files (name);
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, title TEXT, kind TEXT, author TEXT, aliases TEXT,
    updated INTEGER, agent_written INTEGER, superseded INTEGER, successor TEXT, conflict INTEGER,
    route TEXT, scaffolding INTEGER, length INTEGER, member TEXT,
    by_commit INTEGER,  -- its author is whoever committed it first
    uncredited INTEGER  -- and history has yet to say who that was
);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY, head TEXT, names TEXT, labels TEXT, body TEXT
);
CREATE VIRTUAL TABLE words USING fts5 (names, labels, body, content='', {TOKENIZER});
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);
-- What a note is looked up by. A sort is name, alias, key, link, tag, day, entry, member or email.
CREATE TABLE facts (sort TEXT, value, id INTEGER, PRIMARY KEY (sort, value, id)) WITHOUT ROWID;
CREATE INDEX facts_by_note ON facts (id);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, starts BLOB, data BLOB);
CREATE TABLE creators (
    path TEXT PRIMARY KEY, member TEXT, name TEXT, email TEXT,
    deleted INTEGER  -- since then, so a file at this path may be somebody else's
) WITHOUT ROWID;
-- An address that two members list names neither.
CREATE VIEW cards AS SELECT *, CASE WHEN by_commit THEN (
    SELECT coalesce(
        c.member,
        (SELECT iif(count(DISTINCT m.member) = 1, min(m.member), NULL)
         FROM facts f JOIN notes m USING (id) WHERE sort = 'email' AND value = c.email),
        (SELECT value FROM facts WHERE sort = 'member' AND value = c.name)
    ) FROM creators c WHERE c.path = notes.path
) ELSE author END AS creator FROM notes;
"""
_SIGNATURE = (
    zlib.crc32(f"{FORMAT}{__version__}{unicodedata.unidata_version}{_SCHEMA}".encode()) >> 1
)


def open_current(file: Path) -> sqlite3.Connection | None:
    """None if there is no index yet, or one that another version of CHORUS made."""
    if not file.exists():
        return None
    db = _connect(file)
    is_current = False
    try:
        is_current = db.execute("PRAGMA user_version").fetchone()[0] == _SIGNATURE
    finally:
        if not is_current:
            db.close()
    return db if is_current else None


def create(file: Path) -> sqlite3.Connection:
    """An empty index in place of whatever was there. The caller holds the lock."""
    for suffix in ("", "-wal", "-shm", "-journal"):
        Path(f"{file}{suffix}").unlink(missing_ok=True)
    file.touch(mode=0o600)  # It holds the text of private notes too.
    db = _connect(file)
    # With a write-ahead log, readers wait neither for each other nor for a writer.
    db.executescript(
        f"PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA} PRAGMA user_version = {_SIGNATURE}; COMMIT;"
    )
    return db


def _connect(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=10, isolation_level=None, check_same_thread=False)


def tune_for_writing(db: sqlite3.Connection) -> None:
    """A power cut may cost the last batches, which the next call indexes again."""
    db.executescript("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000;")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN")
    with db:
        yield


def setting(db: sqlite3.Connection, key: str) -> str | None:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return None if row is None or row[0] is None else str(row[0])


def remember(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """Whether a new file would help. It does not where the disk is full or closed to us."""
    outside = ("BUSY", "LOCKED", "FULL", "CANTOPEN", "READONLY", "PERM", "NOMEM", "IOERR")
    return not getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(outside)
