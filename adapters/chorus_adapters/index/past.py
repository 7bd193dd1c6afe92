"""Make a temporary copy of the index as it was at the end of an earlier day.

Under `--as-of`, questions are answered from the copy. `chorus/vault/past.py` works out what the
changed notes said on that day, and hands their texts to this file through the `Index` port.

`database.py` defines the tables. `creators` has the day of each note's first commit, `origins` the
days on which statements were added or reworded later, and `unsaved` the statements that are in no
commit yet. In the view `cards`, `own_day` is the day that a note gives as its date, or else that of
its first commit. `first_day` is the earliest day that the note itself gives, and `last_day` the
latest that the note or its history gives.
"""

import sqlite3
from collections.abc import Mapping
from datetime import date

from chorus.model.paths import file_name
from chorus.model.text import fold
from chorus.ports.index import Places
from chorus_adapters.index import writer
from chorus_adapters.index.database import transaction
from chorus_adapters.index.extract import extract
from chorus_adapters.index.lookup import ANY, many
from chorus_adapters.index.rows import rows_of

_FIRST_COMMIT_DAY = "(SELECT day FROM creators WHERE creators.path = cards.path)"
# An SQL condition on `cards`: the note was made after the day that is given as the parameter.
# Neither the note nor its first commit has a day as early as that.
_MADE_LATER = (
    f"min(coalesce(first_day, own_day), own_day, coalesce({_FIRST_COMMIT_DAY}, own_day)) > ?"
)


def changed_after(db: sqlite3.Connection, day: date) -> list[str]:
    """Return the notes that existed on that day, and have a later day or uncommitted statements."""
    rows = db.execute(
        "SELECT path FROM cards WHERE (last_day > ? OR path IN (SELECT path FROM unsaved))"
        f" AND NOT coalesce({_MADE_LATER}, 0)",
        (day.toordinal(), day.toordinal()),
    )
    return [path for (path,) in rows]


def copy_as_of(
    db: sqlite3.Connection, day: date, texts: Mapping[str, str | None], places: Places
) -> sqlite3.Connection:
    """Copy the index without what is younger than the day, and with `texts` in place of today's.

    `texts` maps paths to the text that each note had on that day. None leaves the note out.
    """
    # An empty name gives a database that spills to a temporary file, and is gone when closed.
    copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    db.backup(copy)
    with transaction(copy):
        copy.execute("DELETE FROM origins WHERE day > ?", (day.toordinal(),))
        copy.execute("DELETE FROM unsaved")
        outdated = copy.execute(
            f"SELECT id FROM cards WHERE {_MADE_LATER} OR path IN {ANY}",
            (day.toordinal(), many(texts)),
        )
        numbers = [number for (number,) in outdated]
        writer.remove_notes(copy, numbers)
        copy.execute(f"DELETE FROM files WHERE id IN {ANY}", (many(numbers),))
        spellings: set[str] = set()
        for path, text in texts.items():
            if text is not None:
                _add_note(copy, path, text, places, spellings)
        writer.add_spellings(copy, spellings)
        writer.count_notes(copy)
    return copy


def _add_note(
    db: sqlite3.Connection, path: str, text: str, places: Places, spellings: set[str]
) -> None:
    """Index one note from its text, and add its words to `spellings`."""
    record = extract(path, text.encode(errors="replace"), places.place_of(path), spellings)
    if record is None:
        return
    row = (path, fold(file_name(path)))
    number = db.execute("REPLACE INTO files VALUES (NULL, ?, ?, '', '')", row).lastrowid
    writer.add_rows(db, rows_of([(number or 0, record)]))
