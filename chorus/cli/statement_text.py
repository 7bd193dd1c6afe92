"""Format the statements of notes for the output of commands such as `recall` and `history`.

On a terminal, links are shown as their labels, lines wrap between words, and words that match the
question are bold.
"""

import os
import re
import sys
from collections.abc import Iterator
from datetime import date

from chorus.cli.output import Line, Styled, faint, strong
from chorus.model.language.word_lists import ENGLISH_STOP_WORDS
from chorus.model.language.words import words_of

_WIKILINK = r"!?\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]"
_MARKDOWN_LINK = r"!?\[([^\[\]]*+)\]\([^()]*+\)"
_ROOT_LETTERS = 5  # that a word shares with one of the question, to count as a match
_WIDEST = 100  # columns, however wide the terminal is


def as_words(text: str) -> str:
    """On a terminal, give each link as its label. A pipe gets the link itself."""
    if "[" not in text or not sys.stdout.isatty():
        return text
    return re.sub(_MARKDOWN_LINK, r"\1", re.sub(_WIKILINK, r"\1", text))


def credit(author: str | None, day: date | None, more: str = "") -> str:
    """Return ` (alice, 2026-03-02)`, or as much of it as is known."""
    known = ", ".join(str(part) for part in (author, day) if part) + more
    return f" ({known.strip()})" if known else ""


def wrapped(text: str, query: str = "", label: str = "") -> Iterator[Line]:
    """Yield a statement, indented. On a terminal it is wrapped, with its matches in bold."""
    if not sys.stdout.isatty():
        yield f"  {label}{text}"
        return
    import textwrap

    columns = os.get_terminal_size(sys.stdout.fileno()).columns or 80
    width = max(min(columns, _WIDEST) - 2 - len(label), 20)
    lines = textwrap.wrap(as_words(text), width, break_long_words=False, break_on_hyphens=False)
    roots = {_root(word) for word in words_of(query) if word not in ENGLISH_STOP_WORDS}
    for number, line in enumerate(lines):
        margin = label if number == 0 else " " * len(label)
        yield ["  ", faint(margin), *_with_matches(line, roots)]


def _root(word: str) -> str:
    """Return the start by which words are compared: `invoices` and `invoiced` give `invoi`."""
    return word.removesuffix("s")[:_ROOT_LETTERS] or word


def _with_matches(line: str, roots: set[str]) -> Iterator[str | Styled]:
    """Yield a line in pieces, with the words in bold whose root is one of `roots`."""
    for part in re.split(r"(\s+)", line):
        yield part if roots.isdisjoint(map(_root, words_of(part))) else strong(part)
