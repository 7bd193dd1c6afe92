"""Reduce words to their stems with SQLite's English stemmer, as the index's word search does.

Python can reach that stemmer only through a full-text table, so one is made in memory. `writer.py`
stems the vault's words with it, and `terms.py` a question's.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import closing

from chorus_adapters.index.database import TOKENIZER


def stems_of(words: Iterable[str]) -> dict[str, str]:
    """Each word's stem, exactly as the index's own table makes it."""
    words = list(words)
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(
            f"CREATE VIRTUAL TABLE t USING fts5 (text, content='', columnsize=0, {TOKENIZER});"
            "CREATE VIRTUAL TABLE stems USING fts5vocab (t, instance);"
        )
        db.execute("INSERT INTO t (rowid, text) VALUES (1, ?)", (" ".join(words),))
        # The words are one text, in which each token's offset is its position in `words`.
        return {words[at]: stem for at, stem in db.execute("SELECT offset, term FROM stems")}
