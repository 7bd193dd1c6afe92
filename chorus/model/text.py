"""Handles plain text, below the level of Markdown, in the same way for every part of CHORUS.

This file decides how bytes become text, where a line ends, which characters are safe to show, and
when two names or paths are equal. `shorten` and `counted` fit a text or a number into a message.

Lines are counted as editors count them, whereas `str.splitlines` also breaks at form feeds and
U+2028.
"""

import re
import unicodedata
from collections.abc import Iterator

from chorus import lazy

BOM = "\ufeff"
# A pattern for one character that shows nothing: a control, a zero-width mark or a filler.
INVISIBLE = (
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    r"\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    r"\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)

_CHUNK_CHARS = 100_000
_LINE = lazy.pattern(r"[^\n]*\n|[^\n]+")
_CONTROL = lazy.pattern(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_BREAK = lazy.pattern(r"\r\n?|[\x85\u2028\u2029]")
_SURROGATE = lazy.pattern(r"[\ud800-\udfff]")


def decode(data: bytes) -> str:
    """Decode UTF-8 reversibly, so that bytes which are not UTF-8 survive a merge."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    """Turn a text from `decode` back into the same bytes."""
    return text.encode("utf-8", "surrogateescape")


def is_text(data: bytes) -> bool:
    """Return whether the data is text and not binary, by git's own test."""
    return b"\0" not in data[:8000]


def split_lines(text: str) -> list[str]:
    """Split a text into lines with their endings, so that joining them gives it back."""
    return _LINE.findall(text)


def each_line(text: str) -> Iterator[str]:
    """Yield what `split_lines` returns, without holding all the lines of a long text at once."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHUNK_CHARS) + 1 or len(text)
        yield from _LINE.findall(text, start, end)
        start = end


def newline_of(text: str) -> str:
    """Return the ending of the first line, which lines added to the text should share."""
    end = text.find("\n")
    return "\r\n" if end > 0 and text[end - 1] == "\r" else "\n"


def with_newline(text: str, newline: str) -> str:
    """Give every line of the text this ending."""
    return text.replace("\r\n", "\n").replace("\n", newline)


def offset_with_crlf(text: str, offset: int) -> int:
    """Return where a place in `with_newline(text, "\\n")` lies in the text itself."""
    for ending in re.finditer("\r\n", text):
        if ending.start() >= offset:
            break
        offset += 1
    return offset


def printable(text: str) -> str:
    """Return the text with LF endings, and without what would steer a terminal or break YAML."""
    if text.replace("\n", "").isprintable():
        return text
    return _CONTROL.sub("", _BREAK.sub("\n", text)).removeprefix(BOM)


def without_invisible(text: str) -> str:
    """Return the text without the characters that a reader cannot see."""
    return re.sub(INVISIBLE, "", text)


def one_line(text: str) -> str:
    """Join a text's lines with spaces, dropping control characters."""
    if text.isprintable():
        return text.strip()
    return " ".join(part.strip() for part in printable(text).split("\n") if part.strip())


def as_unicode(text: str) -> str:
    """Replace lone surrogates, in which Python keeps bytes that are not UTF-8.

    Nothing else can store them.
    """
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def saving_problem(data: bytes) -> tuple[str, int] | None:
    """Check a note's encoding and line endings, and return None if they are fine.

    Otherwise return how to save it, such as "as UTF-8", and the line that shows the problem.
    """
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return "as UTF-8", data.count(b"\n", 0, error.start) + 1
    if b"\0" in data[:2]:  # UTF-16 without a BOM happens to be valid UTF-8.
        return "as UTF-8", 1
    if b"\n" not in data and b"\r" in data:
        return "with LF or CRLF line endings", 1
    return None


def fold(text: str) -> str:
    """Return the form in which macOS, Windows and Obsidian compare names."""
    return unicodedata.normalize("NFC", text).lower()


def same_file_key(path: str) -> str:
    """Return a key that two paths share if any file system takes them for one file.

    It treats more paths as equal than `fold` does, such as `straße` and `strasse`.
    """
    return path.lower() if path.isascii() else unicodedata.normalize("NFD", path).casefold()


def shorten(text: str, limit: int) -> str:
    """Cut a text to at most `limit` characters, ending it with `…` if it was longer."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, as in "1 note" or "2 notes"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
