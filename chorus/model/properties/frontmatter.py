"""Split a note into frontmatter and body, and read the properties from the frontmatter.

Single values are read as text, so `007` and `12:30` stay as they were typed.

Nearly all frontmatter is what Obsidian writes: one value or one list for each key. That is read
here, because importing PyYAML would take a fifth of a recall's time. All else goes to `full_yaml`.
"""

import re
from typing import NamedTuple

from chorus import lazy
from chorus.errors import LimitExceeded
from chorus.model.limits import FRONTMATTER_BYTES
from chorus.model.text import BOM, as_unicode

Properties = dict[str, object]

_OPENING = lazy.pattern(r"\ufeff?---[ \t]*\r?\n")
_CLOSING = lazy.pattern(r"^---[ \t]*\r?(?:\n|\Z)", re.MULTILINE)
_KEY = lazy.pattern(r"(\w(?:[\w -]{0,100}\w)?):(?: +|$)")


class Parts(NamedTuple):
    """A note cut into its first `---` line, the YAML, the second `---` line and the body.

    Joined, they are the note. With no frontmatter, `closing` is empty.
    """

    opening: str
    block: str
    closing: str
    body: str

    @property
    def head(self) -> str:
        return self.opening + self.block + self.closing


def split(text: str) -> Parts:
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, opening.end()) if opening else None
    if not opening or not closing:
        return Parts(BOM if text.startswith(BOM) else "", "", "", text.removeprefix(BOM))
    block = text[opening.end() : closing.start()]
    return Parts(opening[0], block, closing[0], text[closing.end() :])


def read(block: str) -> Properties:
    """Parse frontmatter. Raises `InvalidNote` with the note's `line`, or `LimitExceeded`."""
    if len(block.encode(errors="replace")) > FRONTMATTER_BYTES:
        raise LimitExceeded("the frontmatter is larger than the limit of 256 KB")
    if (properties := _read_simple(block)) is not None:
        return properties
    from chorus.model.properties import full_yaml

    return full_yaml.read(as_unicode(block))


def _read_simple(block: str) -> Properties | None:
    """Read a block in which each key has one value or one flat list. Any other gives None."""
    properties: Properties = {}
    open_key = None  # the key that a list may follow
    items: list[str] = []
    bullet = ""  # the indentation and dash of that list's first item, which all must share
    for line in block.replace("\r\n", "\n").split("\n"):
        if not line.isprintable():
            return None
        if key := _KEY.match(line):
            rest = line[key.end() :].rstrip(" ")
            value = _simple_list(rest) if rest.startswith("[") else _simple_value(rest)
            if value is None:
                return None
            properties[key[1]] = value
            open_key = None if rest else key[1]
            items, bullet = [], ""
        elif open_key and line.lstrip(" ").startswith("- "):
            bullet = bullet or line[: line.index("-") + 2]
            item = _simple_value(line.removeprefix(bullet).strip(" "))
            if item is None or not line.startswith(bullet):
                return None
            items.append(item)
            properties[open_key] = items
        elif line:
            return None
    return properties


def _simple_value(text: str) -> str | None:
    """The value, if it is plain or quoted text in which no character has a meaning to YAML."""
    if not text:
        return ""
    if text[0] in "\"'":
        inside = text[1:-1]
        is_closed = len(text) > 1 and text[-1] == text[0]
        return inside if is_closed and text[0] not in inside and "\\" not in inside else None
    is_plain = text[0].isalnum() and ": " not in text and " #" not in text and text[-1] != ":"
    return text if is_plain else None


def _simple_list(text: str) -> list[str] | None:
    """The items of `[one, two]`, if each is plain text."""
    if text == "[]":
        return []
    inside = text[1:-1]
    if text[-1] != "]" or any(mark in inside for mark in "[]{}:#?"):
        return None
    items = [item.strip(" ") for item in inside.split(",")]
    return items if all(item[:1].isalnum() for item in items) else None
