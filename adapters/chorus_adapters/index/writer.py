"""Putting records into the index's tables, many at a time, and taking them out again."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Sequence

from chorus_adapters.index.database import remember
from chorus_adapters.index.extract import NoteRow, Record, folded
from chorus_adapters.index.lookup import ANY, Standing, many
from chorus_adapters.index.stemmer import stems_of
from chorus_adapters.index.team_rows import MentionRow, TaskRow

_LONGEST_SPELLING = 40  # characters; a longer one is a hash or a blob


def add_records(db: sqlite3.Connection, records: Sequence[tuple[int, Record]]) -> None:
    """Store each record under its file's id."""
    db.executemany(
        f"INSERT INTO notes VALUES ({_placeholders(NoteRow._fields)})",
        [(number, *record.note) for number, record in records],
    )
    db.executemany(
        "INSERT INTO texts VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (number, r.head, r.names, r.labels, r.body, many(r.link_targets), json.dumps(r.facts))
            for number, r in records
        ],
    )
    db.executemany(
        "INSERT INTO words (rowid, names, labels, body) VALUES (?, ?, ?, ?)",
        [
            (number, record.names, record.labels, record.folded_body)
            for number, record in records
            if record.note.standing != Standing.UNTOUCHED.value
        ],
    )
    db.executemany(
        "INSERT INTO facts VALUES (?, ?, ?)",
        [(sort, value, number) for number, record in records for sort, value in record.facts],
    )
    db.executemany(
        "INSERT INTO properties VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (number, position, *value)
            for number, record in records
            for position, value in enumerate(record.properties)
        ],
    )
    db.executemany(
        "INSERT INTO listings VALUES (?, ?)",
        [(number, record.listing) for number, record in records],
    )
    db.executemany(
        f"INSERT OR IGNORE INTO tasks VALUES ({_placeholders(TaskRow._fields)})",
        [(number, *task) for number, record in records for task in record.tasks],
    )
    db.executemany(
        f"INSERT OR IGNORE INTO mentions VALUES ({_placeholders(MentionRow._fields)})",
        [(number, *mention) for number, record in records for mention in record.mentions],
    )


def _placeholders(columns: Sequence[str]) -> str:
    """One for the note's id, and one for each column after it."""
    return ", ".join("?" * (1 + len(columns)))


def add_spellings(db: sqlite3.Connection, spellings: Collection[str]) -> None:
    """Remember how words are spelled, so that a question's word finds others with its root."""
    unknown = db.execute(
        "SELECT value FROM json_each(?) WHERE length(value) <= ?"
        " AND NOT EXISTS (SELECT 1 FROM spellings WHERE word = value)",
        (many(sorted(spellings)), _LONGEST_SPELLING),
    )
    if new := [word for (word,) in unknown]:
        last = db.execute("SELECT coalesce(max(id), 0) FROM spellings").fetchone()[0]
        db.executemany("INSERT INTO spellings VALUES (NULL, ?, ?)", stems_of(new).items())
        db.execute(
            "INSERT INTO spelling_parts (rowid, word) SELECT id, word FROM spellings WHERE id > ?",
            (last,),
        )


def remove_notes(db: sqlite3.Connection, numbers: Iterable[int]) -> None:
    """Take out all that the files with these ids have as notes."""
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
    """Store how many notes are memory, and their usual length, which ranking needs each time."""
    notes, length = db.execute(
        "SELECT count(*), avg(length) FROM notes WHERE standing != ?", (Standing.UNTOUCHED.value,)
    ).fetchone()
    remember(db, "notes", notes)
    remember(db, "length", length)
