"""A throwaway FTS5 table, so that passages are read by the very stemmer that read the notes."""

import sqlite3
from collections.abc import Iterable, Sequence

from chorus.model.search.question import Term
from chorus_adapters.index.database import TOKENIZER

# A word that stands in more places than this tells none of them apart.
_PLACES = "SELECT rowid FROM t (?) LIMIT 2000"


def expression(terms: Iterable[Term]) -> str:
    """FTS5's way to say "any of these". A form holds no quote, being made of words."""
    forms = (form for term in terms for form in term.forms)
    return " OR ".join(f'"{form[:-1]}"*' if form[-1] == "*" else f'"{form}"' for form in forms)


class Scratch:
    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.executescript(
            f"CREATE VIRTUAL TABLE t USING fts5 (text, content='', columnsize=0, {TOKENIZER});"
            "CREATE VIRTUAL TABLE stems USING fts5vocab (t, instance);"
        )

    def close(self) -> None:
        self._db.close()

    def places(self, texts: Iterable[str], terms: Sequence[Term]) -> dict[int, list[int]]:
        """For each term that occurs, the numbers of the searchable texts that hold it."""
        self._fill(texts)
        found = {}
        for number, term in enumerate(terms):
            rows = self._db.execute(_PLACES, (expression([term]),))
            if places := [place for (place,) in rows]:
                found[number] = places
        return found

    def stems(self, words: Sequence[str]) -> dict[str, str]:
        self._fill(words)
        rows = self._db.execute("SELECT doc, term FROM stems ORDER BY doc")
        return {words[number]: stem for number, stem in rows}

    def _fill(self, texts: Iterable[str]) -> None:
        self._db.execute("INSERT INTO t (t) VALUES ('delete-all')")
        self._db.executemany("INSERT INTO t (rowid, text) VALUES (?, ?)", enumerate(texts))
