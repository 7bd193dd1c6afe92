"""Cut text into pieces that are short enough to rank and to show.

`snippet.py` and the hooks score `pieces`, and `snippet.py` joins the best into the passage that a
hit shows. The embedding models make one vector for each of the `stretches`. `cut_at_word` shortens
a quotation, in hits and in messages.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from chorus.model.text import each_line

PIECE_CHARS = 400

_NEW_THOUGHT = r"#+ |[-*] \d"  # a heading or an entry
# Where a long line may be cut: the ends of sentences, and failing those the ends of words.
_BREAKS = ((". ", "? ", "! ", "。", "？", "！"), (" ", "\t", "、", "，"))


class Piece(NamedTuple):
    line: int  # of the text that was cut, from 0
    text: str


def pieces(text: str) -> Iterator[Piece]:
    """Each line that says something. A long line comes in parts."""
    for number, line in enumerate(each_line(text)):
        line = line.strip()
        start = 0
        while len(line) - start > PIECE_CHARS:
            end = _break_before(line, start + PIECE_CHARS)
            yield Piece(number, line[start:end])
            start = end
        if line:
            yield Piece(number, line[start:])


def _break_before(line: str, limit: int) -> int:
    """Where to cut a line: after a sentence if possible, or else after a word."""
    for marks in _BREAKS:
        at = max(line.rfind(mark, limit - PIECE_CHARS * 3 // 4, limit) for mark in marks)
        if at >= 0:
            return at + 1
    return limit


def stretches(body: str, chars: int) -> Iterator[Piece]:
    """Runs of pieces that hold about one thought each. One ends once it has `chars` characters."""
    line, text = 0, ""
    for piece in pieces(body):
        if text and (len(text) >= chars or re.match(_NEW_THOUGHT, piece.text)):
            yield Piece(line, text)
            text = ""
        if not text:
            line = piece.line
        text += f"{piece.text} "
    if text:
        yield Piece(line, text)


def cut_at_word(text: str, limit: int) -> str:
    """The text, or as much of it as fits, ending after a whole word and with an ellipsis."""
    if len(text) <= limit:
        return text
    end = text.rfind(" ", limit // 2, limit)
    return text[: end if end > 0 else limit - 1].rstrip() + "…"
