"""A note's body in pieces short enough to rank, and the passage shown around the best one."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from chorus.model.entries import Entry, find_entries
from chorus.model.markdown import headings
from chorus.model.text import one_line, shorten, split_lines

PIECE_CHARS = 400
PASSAGE_CHARS = 500
# A passage shorter than this goes on into the lines after it.
_ENOUGH_CHARS = 200
_THOUGHT_CHARS = 120

_NEW_THOUGHT = re.compile(r"#+ |[-*] \d")  # A heading or an entry.
_LINE = re.compile(r"^.*", re.MULTILINE)
_BREAKS = ((". ", "? ", "! ", "。", "？", "！"), (" ", "\t", "、", "，"))


class Piece(NamedTuple):
    line: int  # of the body, from 0
    text: str


class Passage(NamedTuple):
    text: str
    line: int  # of the body, from 0
    heading: str | None
    entry: Entry | None  # the member's addition in which it stands


def pieces(body: str, member: str | None = None) -> Iterator[Piece]:
    """Each line that says something, long ones in parts. With `member`, only their entries."""
    theirs = _lines_of(member, body) if member else None
    for line, found in enumerate(_LINE.finditer(body)):
        if (text := found[0].strip()) and (theirs is None or line in theirs):
            for part in _parts(text) if len(text) > PIECE_CHARS else (text,):
                yield Piece(line, part)


def _lines_of(member: str, body: str) -> set[int]:
    entries = find_entries(split_lines(body))
    return {line for e in entries if e.member == member for line in range(e.start, e.end)}


def _parts(line: str) -> Iterator[str]:
    start = 0
    while len(line) - start > PIECE_CHARS:
        end = _break_before(line, start + PIECE_CHARS)
        yield line[start:end]
        start = end
    yield line[start:]


def _break_before(line: str, limit: int) -> int:
    """After a sentence if possible, or else after a word."""
    for marks in _BREAKS:
        at = max(line.rfind(mark, limit - PIECE_CHARS * 3 // 4, limit) for mark in marks)
        if at >= 0:
            return at + 1
    return limit


def stretches(body: str) -> Iterator[tuple[int, str]]:
    """Runs of pieces that hold about one thought, each with the number of its first piece."""
    start, text = 0, ""
    for number, piece in enumerate(pieces(body)):
        if text and (len(text) >= _THOUGHT_CHARS or _NEW_THOUGHT.match(piece.text)):
            yield start, text
            start, text = number, ""
        text += f"{piece.text} "
    if text:
        yield start, text


def passage_at(body: str, number: int | None, member: str | None = None) -> Passage:
    """From the piece with this number on, or from the note's first words, in one member's voice."""
    lines = split_lines(body)
    titles = {heading.line: heading.title for heading in headings(lines)}
    ahead = list(islice(pieces(body, member), number or 0, (number or 0) + 12))
    # A heading is shown apart, so the passage starts with what stands under it.
    start = next((at for at, piece in enumerate(ahead) if piece.line not in titles), 0)
    if not (ahead := ahead[start:]):
        return Passage("", 0, None, None)
    entries = {line: e for e in find_entries(lines) for line in range(e.start, e.end)}
    line = ahead[0].line
    text = ahead[0].text
    for piece in ahead[1:]:
        is_apart = piece.line in titles or entries.get(piece.line) is not entries.get(line)
        if is_apart or len(text) >= _ENOUGH_CHARS:
            break
        text += f" {piece.text}"
    heading = next((titles[at] for at in reversed(titles) if at <= line), None)
    shown = shorten(one_line(text), PASSAGE_CHARS)
    return Passage(shown, line, heading and one_line(heading), entries.get(line))
