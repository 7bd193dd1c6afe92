"""Insert notes' rows into the index's tables, many at a time, and remove them again.

`catch_up.py` calls this for the index, and `past.py` for its copy. No file of the vault is written.

A *spelling* is a distinct word of the vault, which `terms.py` compares with a question's words.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable

from chorus_adapters.index.database import remember
from chorus_adapters.index.extract import folded
from chorus_adapters.index.lookup import ANY, Standing, many
from chorus_adapters.index.rows import Rows
from chorus_adapters.index.stemmer import stems_of

_LONGEST_SPELLING = 40  # characters; a longer one is a hash or a blob
_SHORTEST_PART = 3  # No shorter part of a word is ever looked for.
_STEMMED_AT_ONCE = 4000  # words; more only take more memory
_INSERTS = {
    "notes": "INSERT INTO notes",
    "texts": "INSERT INTO texts",
    "words": "INSERT INTO words (rowid, names, labels, body)",
    "facts": "INSERT INTO facts (id, sort, value)",
    "properties": "INSERT INTO properties",
    "listings": "INSERT INTO listings",
    "tasks": "INSERT OR IGNORE INTO tasks",
    "mentions": "INSERT OR IGNORE INTO mentions",
}


def add_rows(db: sqlite3.Connection, rows: Rows) -> None:
    for table, added in rows.items():
        if added:
            placeholders = ", ".join("?" * len(added[0]))
            db.executemany(f"{_INSERTS[table]} VALUES ({placeholders})", added)


def add_spellings(db: sqlite3.Connection, spellings: Collection[str]) -> None:
    """Remember how words are spelled, so that a question's word finds others with its root."""
    unknown = db.execute(
        "SELECT value FROM json_each(?) WHERE length(value) <= ?"
        " AND NOT EXISTS (SELECT 1 FROM spellings WHERE word = value)",
        (many(spellings), _LONGEST_SPELLING),
    )
    if new := sorted(word for (word,) in unknown):
        for start in range(0, len(new), _STEMMED_AT_ONCE):
            stems = stems_of(new[start : start + _STEMMED_AT_ONCE])
            db.executemany("INSERT INTO spellings VALUES (?, ?)", sorted(stems.items()))
        lines = "".join(f"{word}\n" for word in new if len(word) >= _SHORTEST_PART)
        db.execute("INSERT INTO spelling_lists VALUES (?)", (lines.encode(),))


def remove_notes(db: sqlite3.Connection, numbers: Iterable[int]) -> None:
    """Delete the rows of the notes with these ids. Their rows in `files` stay."""
    listed = many(numbers)
    rows = db.execute(
        "SELECT id, standing, names, labels, body, facts FROM texts JOIN notes USING (id)"
        f" WHERE id IN {ANY}",
        (listed,),
    )
    for number, standing, names, labels, body, facts in rows:
        if standing != Standing.UNTOUCHED.value:
            # The full-text table keeps no copy of the text, so it has to be told what to forget.
            db.execute(
                "INSERT INTO words (words, rowid, names, labels, body)"
                " VALUES ('delete', ?, ?, ?, ?)",
                (number, names, labels, folded(body)),
            )
        db.executemany(
            "DELETE FROM facts WHERE sort = ? AND value = ? AND id = ?",
            [(*fact, number) for fact in json.loads(facts)],
        )
    for table in ("notes", "texts", "properties", "listings", "tasks", "mentions"):
        db.execute(f"DELETE FROM {table} WHERE id IN {ANY}", (listed,))


def count_notes(db: sqlite3.Connection) -> None:
    """Store the number of searchable notes and their average length, which ranking needs."""
    notes, length = db.execute(
        "SELECT count(*), avg(length) FROM notes WHERE standing != ?", (Standing.UNTOUCHED.value,)
    ).fetchone()
    remember(db, "notes", notes)
    remember(db, "length", length)
