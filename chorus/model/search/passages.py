"""A note's body in pieces short enough to rank, and the passage shown around the best one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from chorus.model.markdown.entries import Entry, find_entries
from chorus.model.markdown.sections import headings
from chorus.model.search.words import words_of
from chorus.model.text import each_line, one_line, shorten, split_lines

PIECE_CHARS = 400
PASSAGE_CHARS = 500
# A passage shorter than this goes on into the lines after it.
_ENOUGH_CHARS = 200
_THOUGHT_CHARS = 120

_NEW_THOUGHT = re.compile(r"#+ |[-*] \d")  # A heading or an entry.
_LINE = re.compile(r"^.*", re.MULTILINE)
_PROPERTY = re.compile(r"^[^\s\ufeff#-].*(?:\n(?:[ \t]|- ).*)*+", re.MULTILINE)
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
    ahead = list(islice(pieces(body, member), number or 0, (number or 0) + 12))
    if not ahead:
        return Passage("", 0, None, None)
    lines = list(islice(each_line(body), ahead[-1].line + 1))
    titles = {heading.line: heading.title for heading in headings(lines)}
    # A heading is shown apart, so the passage starts with what stands under it.
    start = next((at for at, piece in enumerate(ahead) if piece.line not in titles), 0)
    line, text = ahead[start].line, _unquoted(ahead[start].text)
    entries = [e for e in find_entries(lines) if e.end > line]
    entry = _entry_at(line, entries)
    for piece in ahead[start + 1 :]:
        is_apart = piece.line in titles or _entry_at(piece.line, entries) != entry
        if is_apart or len(text) >= _ENOUGH_CHARS:
            break
        text += f" {words}" if (words := _unquoted(piece.text)) else ""
    heading = next((one_line(titles[at]) for at in reversed(titles) if at <= line), None)
    return Passage(shorten(one_line(text), PASSAGE_CHARS), line, heading, entry)


def _unquoted(text: str) -> str:
    """Joined into one line, the marks of quotes and callouts would only be noise."""
    return re.sub(r"^\[!quote\] (.*)", r"\1:", text.lstrip("> ")) if text[0] == ">" else text


def _entry_at(line: int, entries: Sequence[Entry]) -> Entry | None:
    return next((entry for entry in entries if entry.start <= line < entry.end), None)


def property_with(head: str, words: Iterable[str]) -> Passage | None:
    """The property that has most of the words. Its line counts back from the body's first."""
    starts = tuple(word.rstrip("*")[:5] for word in words)
    found = max(_PROPERTY.finditer(head), key=lambda m: _count(starts, m[0]), default=None)
    if found is None or not _count(starts, found[0]):
        return None
    text = shorten(one_line(found[0]), PASSAGE_CHARS)
    return Passage(text, -head.count("\n", found.start()), None, None)


def _count(starts: tuple[str, ...], text: str) -> int:
    return len({word for word in words_of(text) if word.startswith(starts)})
