"""Write to the index's tables: add and remove notes, and keep the vocabulary and two totals.

`extract.py` has turned the notes into rows, and `database.py` says what each table holds. The
callers are `catch_up.py`, when files have changed, and `past.py`, which sets a temporary copy of
the index back to an earlier day. No file of the vault is written.

The vocabulary is every distinct word of the vault, each called a *spelling*. Search looks there for
other forms of a question's words. A note that is `NoteState.UNTOUCHED` still has only its seed
text, so it is kept out of the full-text table and the totals.
"""

import sqlite3
from collections.abc import Collection, Iterable

from chorus_adapters.index.database import remember
from chorus_adapters.index.extract import folded
from chorus_adapters.index.lookup import ANY, NoteState, many
from chorus_adapters.index.packed_rows import Row, unpacked
from chorus_adapters.index.rows import Rows
from chorus_adapters.index.stemmer import stems_of

_LONGEST_SPELLING = 40  # characters; a longer one is a hash or a blob
_SHORTEST_PART = 3  # No shorter part of a word is ever looked for.
_STEMMED_AT_ONCE = 4000  # words; more only take more memory
# The tables that have rows for each note, other than `facts` and the full-text table.
_PLAIN_TABLES = ("notes", "texts", "properties", "listings")
_PACKED_TABLES = ("tasks", "mentions")
# The rows of `facts` for some notes, such as `("tag", "billing", 7)`. SQLite unpacks them from the
# JSON in `texts`, which takes less time and memory than a Python tuple for each.
_FACTS_OF_NOTES = f"""
SELECT sorts.key, facts.value, texts.id
FROM texts, json_each(texts.facts) AS sorts, json_each(sorts.value) AS facts WHERE texts.id IN {ANY}
"""


def add_rows(db: sqlite3.Connection, rows: Rows) -> None:
    """Insert the rows of many notes.

    It takes them out of `rows` as it goes, to free the memory that a very long note needs.
    """
    numbers = many(row[0] for row in rows.get("texts", ()))
    for table in _PLAIN_TABLES:
        _insert(db, f"INSERT INTO {table}", rows.pop(table, []))
    for table in _PACKED_TABLES:
        for number, batch in rows.pop(table, []):
            added = [(number, *row) for row in unpacked(batch)]
            _insert(db, f"INSERT OR IGNORE INTO {table}", added)
    db.execute(f"INSERT OR IGNORE INTO facts {_FACTS_OF_NOTES}", (numbers,))
    # This comes last, since it keeps its memory until the commit: 200 bytes for each distinct word.
    words = rows.pop("words", ())
    db.executemany("INSERT INTO words (rowid, names, labels, body) VALUES (?, ?, ?, ?)", words)


def _insert(db: sqlite3.Connection, command: str, rows: list[Row]) -> None:
    if rows:
        placeholders = ", ".join("?" * len(rows[0]))
        db.executemany(f"{command} VALUES ({placeholders})", rows)


def add_spellings(db: sqlite3.Connection, spellings: Collection[str]) -> None:
    """Add the words that the vocabulary lacks.

    Each goes into `spellings` with its stem, to find "invoices" for "invoice". They also go into
    `spelling_lists` as one block of lines, which is quick to search for a part of a word.
    """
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
    """Delete what the index holds of the notes whose ids are `numbers`.

    The table `files`, which gives each path its id, is left to the caller: a changed note is
    removed and then added again under the same id.
    """
    listed = many(numbers)  # one JSON list, as the parameter of `IN {ANY}`
    rows = db.execute(
        "SELECT id, standing, names, labels, body FROM texts JOIN notes USING (id)"
        f" WHERE id IN {ANY}",
        (listed,),
    )
    for number, standing, names, labels, body in rows:
        if standing != NoteState.UNTOUCHED.value:
            # The full-text table keeps no copy of the text, so it has to be told what to forget.
            db.execute(
                "INSERT INTO words (words, rowid, names, labels, body)"
                " VALUES ('delete', ?, ?, ?, ?)",
                (number, names, labels, folded(body)),
            )
    db.execute(f"DELETE FROM facts WHERE (sort, value, id) IN ({_FACTS_OF_NOTES})", (listed,))
    for table in (*_PLAIN_TABLES, *_PACKED_TABLES):
        db.execute(f"DELETE FROM {table} WHERE id IN {ANY}", (listed,))


def count_notes(db: sqlite3.Connection) -> None:
    """Store the number of searchable notes and their average length, which ranking needs."""
    notes, length = db.execute(
        "SELECT count(*), avg(length) FROM notes WHERE standing != ?", (NoteState.UNTOUCHED.value,)
    ).fetchone()
    remember(db, "notes", notes)
    remember(db, "length", length)
