"""Define the index's tables, and create, open and remove its SQLite file.

The file is in the state folder. `sqlite.py` implements the `Index` port on top of it, and
`vectors.py` borrows the connection helpers for a file of its own.

The table `files` lists the vault's files, each with the stamp and version that it had when it was
indexed. A file's `id` there is also its note's id in the other tables. `texts` holds each note's
text, and `words` is the full-text index over it. `extract.py` explains a note's names, labels and
facts, and `authors.py` explains the tables that come from history.

A column for a day holds its ordinal number, except for a task's `due` and `closed_on`. The table
`meta` describes the index as a whole, under these keys:

- `digest`: the newest commit and the digest of the files' stamps, as of the last complete update.
- `credited`: the last commit whose authors were read.
- `places`: the version of the routes and templates with which the notes were read.
- `notes` and `length`: the number of searchable notes, and their average length.
"""

import sqlite3
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from chorus.version import __version__
from chorus_adapters.disk import files

FILE_NAME = "index.sqlite"
# Raise this when the same note would be indexed differently.
FORMAT = 7
# `searchable`, in `chorus.model.language.words`, has already folded the text of every script.
# So SQLite only has to split it by ASCII rules, and to stem English words.
TOKENIZER = "tokenize='porter ascii'"

_SCHEMA = f"""
CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, name TEXT, stamp TEXT, version TEXT);
CREATE INDEX files_by_name ON files (name);
-- `extract.NoteRow` says what these columns hold.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, title TEXT, kind TEXT, author TEXT, aliases TEXT,
    created INTEGER, first_day INTEGER, updated INTEGER, days TEXT, agent_written INTEGER,
    superseded INTEGER, successor TEXT, conflict INTEGER, route TEXT, place TEXT,
    is_template INTEGER, standing TEXT, is_empty INTEGER, length INTEGER, member TEXT,
    by_commit INTEGER
);
CREATE TABLE texts (
    id INTEGER PRIMARY KEY, head TEXT, names TEXT, labels TEXT, body TEXT, link_targets TEXT,
    facts TEXT  -- as JSON, from which its rows in `facts` are added and removed
);
CREATE VIRTUAL TABLE words USING fts5 (names, labels, body, content='', {TOKENIZER});
-- Every word as it is spelled.
CREATE TABLE spellings (word TEXT PRIMARY KEY, stem TEXT) WITHOUT ROWID;
CREATE INDEX spellings_by_stem ON spellings (stem);
-- The same words, one to a line, in which to look for a part of a word.
CREATE TABLE spelling_lists (lines BLOB);
-- What a note is looked up by. A sort is name, alias, key, link, tag, day, entry, project,
-- repositories, member, email, old_email (of a member who has left) or owner (a name and a key).
CREATE TABLE facts (sort TEXT, value, id INTEGER, PRIMARY KEY (sort, value, id)) WITHOUT ROWID;
-- One row for each single value. `property_rows` says what the columns of these two hold.
CREATE TABLE properties (
    id INTEGER, position INTEGER, key TEXT, name TEXT, is_inline INTEGER, text TEXT, type TEXT,
    meaning, PRIMARY KEY (id, position)
) WITHOUT ROWID;
CREATE TABLE listings (id INTEGER PRIMARY KEY, properties TEXT);
-- `task_rows` says what the columns of these two hold.
CREATE TABLE tasks (
    id INTEGER, line INTEGER, statement INTEGER, author TEXT, day INTEGER, text TEXT, checkbox TEXT,
    key TEXT, namings TEXT, due TEXT, closed_on TEXT, in_conflict INTEGER, reply TEXT,
    PRIMARY KEY (id, line)
) WITHOUT ROWID;
CREATE TABLE mentions (
    id INTEGER, line INTEGER, statement INTEGER, author TEXT, day INTEGER, text TEXT, name TEXT,
    key TEXT, PRIMARY KEY (id, line, name)
) WITHOUT ROWID;

-- These five come from history. They go by path, and keep their rows when a note is deleted.
CREATE TABLE identities (
    id INTEGER PRIMARY KEY, member TEXT, name TEXT, email TEXT, UNIQUE (member, name, email)
);
CREATE TABLE creators (path TEXT PRIMARY KEY, identity INTEGER, day INTEGER) WITHOUT ROWID;
-- Who added or reworded a statement after its note was made. An unknown identity or day is 0.
CREATE TABLE origins (
    path TEXT, key INTEGER, identity INTEGER, day INTEGER, PRIMARY KEY (path, key, day)
) WITHOUT ROWID;
-- Where a note is now, for each of its earlier paths that no other note has taken.
CREATE TABLE renames (old TEXT PRIMARY KEY, new TEXT) WITHOUT ROWID;
CREATE INDEX renames_by_new ON renames (new);
-- Statements that were typed into a committed note, and are in no commit yet.
CREATE TABLE unsaved (path TEXT, key INTEGER, PRIMARY KEY (path, key)) WITHOUT ROWID;

-- The member behind each identity. An address that two members list names neither.
CREATE VIEW authors AS SELECT id, name, coalesce(
    nullif(member, ''),
    (SELECT iif(count(DISTINCT m.member) = 1, min(m.member), NULL)
     FROM facts JOIN notes m USING (id) WHERE sort = 'email' AND value = identities.email),
    (SELECT iif(count(DISTINCT m.member) = 1, min(m.member), NULL)
     FROM facts JOIN notes m USING (id)
     WHERE sort IN ('email', 'old_email') AND value = identities.email),
    (SELECT value FROM facts WHERE sort = 'member' AND value = identities.name)
) AS member FROM identities;
-- A note with its author and days. Where it does not give them itself, history does.
CREATE VIEW cards AS SELECT *,
    iif(by_commit, (
        SELECT authors.member FROM creators JOIN authors ON authors.id = identity
        WHERE creators.path = notes.path
    ), author) AS creator,
    coalesce(created, (SELECT day FROM creators WHERE creators.path = notes.path)) AS own_day,
    max(
        coalesce(updated, 0),
        coalesce(created, (SELECT day FROM creators WHERE creators.path = notes.path), 0),
        coalesce((SELECT max(day) FROM origins WHERE origins.path = notes.path), 0)
    ) AS last_day
FROM notes;
"""
# Stored as the file's `user_version`. An index with another signature is built anew.
# The shift makes the checksum fit that signed 32-bit number.
_SIGNATURE = (
    zlib.crc32(f"{FORMAT}{__version__}{unicodedata.unidata_version}{_SCHEMA}".encode()) >> 1
)


def open_current(file: Path) -> sqlite3.Connection | None:
    """Open the index. Returns None if there is none, or another version of CHORUS made it."""
    if not file.exists():
        return None
    db = connect(file)
    is_current = False
    try:
        is_current = db.execute("PRAGMA user_version").fetchone()[0] == _SIGNATURE
    finally:
        if not is_current:
            db.close()
    return db if is_current else None


def create(file: Path) -> sqlite3.Connection:
    """An empty index in place of whatever was there. The caller holds the lock."""
    remove(file)
    file.touch(mode=0o600)  # It holds the text of private notes too.
    db = connect(file)
    # A reader that still has the old file open would take a journal on disk for a leftover of a
    # crash, and delete it. The change to a write-ahead log would make one.
    db.execute("PRAGMA journal_mode = MEMORY")
    # With a write-ahead log, readers wait neither for each other nor for a writer.
    db.executescript(
        f"PRAGMA journal_mode = WAL; BEGIN; {_SCHEMA} PRAGMA user_version = {_SIGNATURE}; COMMIT;"
    )
    # More words are gathered in memory before they are written, which spares merging them later.
    db.execute("INSERT INTO words (words, rank) VALUES ('hashsize', 6000000)")
    return db


def remove(file: Path) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        files.remove(Path(f"{file}{suffix}"))


def connect(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=10, isolation_level=None, check_same_thread=False)


def tune_for_writing(db: sqlite3.Connection) -> None:
    """Trade durability for speed.

    A power cut may cost the last batches, which the next call indexes again.
    """
    db.executescript("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -4000;")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Run the block as one transaction: it writes all or nothing, and reads one state."""
    db.execute("BEGIN")
    with db:
        yield


def setting(db: sqlite3.Connection, key: str) -> str | None:
    """Read a value from the table `meta`."""
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return None if row is None or row[0] is None else str(row[0])


def remember(db: sqlite3.Connection, key: str, value: object) -> None:
    """Write a value to the table `meta`."""
    db.execute("REPLACE INTO meta VALUES (?, ?)", (key, value))


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """Whether an error means that the file is damaged, and not, say, that the disk is full."""
    outside = ("BUSY", "LOCKED", "FULL", "CANTOPEN", "READONLY", "PERM", "NOMEM", "IOERR")
    name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
    return not name.startswith(outside)


def is_io_error(error: sqlite3.DatabaseError) -> bool:
    """Whether reading or writing failed, as it may if another process removes the files."""
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_IOERR")
