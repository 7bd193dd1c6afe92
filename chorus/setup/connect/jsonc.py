"""Edit JSON that may have comments and trailing commas, changing only the bytes concerned.

Editors and agents keep their settings in this form, and `settings_files.py` uses this to add CHORUS
to them. Only `connect` needs it, which is why this is not in `chorus.model`.

A path is a sequence of keys and list positions. Text that does not parse raises
`json.JSONDecodeError`.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from chorus import lazy
from chorus.model.text import newline_of

Path = Sequence[str | int]

_BLANK = lazy.pattern(r"(?:[ \t\r\n\ufeff]++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)
_INDENT = lazy.pattern(r"[ \t]*")
_REST_OF_LINE_IS_BLANK = lazy.pattern(r"[ \t]*[\r\n]")
_CLOSING = {"{": "}", "[": "]"}
_DECODER = json.JSONDecoder()


class _Node(NamedTuple):
    """A parsed value, with its offsets in the text. An object or a list also has its items."""

    value: Any
    start: int
    end: int
    items: Sequence["_Item"] = ()


class _Item(NamedTuple):
    """This is a member of an object or an element of a list."""

    key: str | int
    start: int  # of its key, if it has one
    node: _Node
    comma: int | None  # where the comma after it stands


def is_blank(text: str) -> bool:
    """Return whether a text has only white space and comments."""
    return _past_blanks(text, 0) == len(text)


def parse(text: str) -> Any:
    return _root(text).value


def put(text: str, path: Path, value: object) -> str:
    """Set the value at a path whose parent exists. The position after a list's end appends."""
    parent = _node_at(text, path[:-1])
    if item := _item_of(parent, path[-1]):
        if item.node.value == value:
            return text
        written = _written(text, value, _indent_at(text, item.start))
        return text[: item.node.start] + written + text[item.node.end :]
    label = f"{json.dumps(path[-1])}: " if isinstance(parent.value, dict) else ""
    # An empty object or list shows no layout, so it takes that of the one around it.
    example = parent if parent.items or len(path) == 1 else _node_at(text, path[:-2])
    is_inline = bool(example.items) and "\n" not in text[example.start : example.end]
    return _with_last_item(text, parent, label, value, is_inline)


def remove(text: str, path: Path) -> str:
    """Remove the value at a path, and keep the comments around it."""
    parent = _node_at(text, path[:-1])
    item = _item_of(parent, path[-1])
    if item is None:
        return text
    before, after = text[: item.start], text[item.node.end :]
    if item.comma is not None:
        after = text[item.node.end : item.comma] + text[item.comma + 1 :]
    # The line break before it may end a comment, so it goes only if another follows.
    before = before.rstrip() if _REST_OF_LINE_IS_BLANK.match(after) else before.rstrip(" \t")
    if len(parent.items) == 1:
        # If only white space is left between the brackets, they close up to `{}` or `[]`.
        if len(before) == parent.start + 1 and after.lstrip()[0] in "}]":
            after = after.lstrip()
    elif item.comma is None:
        # It was the last item, so the comma of the one before must go.
        comma = parent.items[-2].comma
        if comma is not None:
            before = before[:comma] + before[comma + 1 :]
    return before + after


def _with_last_item(text: str, parent: _Node, label: str, value: object, is_inline: bool) -> str:
    """Add an item at the end of an object or a list, laid out like those before it.

    `label` is `"key": ` in an object, and empty in a list.
    """
    before = text[: parent.end - 1].rstrip()  # up to the white space before the closing bracket
    after = text[len(before) :]
    last = parent.items[-1] if parent.items else None
    newline, outer_indent = newline_of(text), _indent_at(text, parent.start)
    is_one_line = "\n" not in text[parent.start : parent.end]
    if is_inline:
        gap = " " if last else ""
        added = f"{gap}{label}{json.dumps(value, ensure_ascii=False)}"
    else:
        indent = _indent_at(text, last.start) if last else outer_indent + _indent_step(text)
        added = f"{newline}{indent}{label}{_written(text, value, indent)}"
        if is_one_line:  # The closing bracket moves to a line of its own.
            after = newline + outer_indent + after.lstrip()
    if last and last.comma is None:
        before = f"{before[: last.node.end]},{before[last.node.end :]}"
    elif last:  # The file uses trailing commas.
        added += ","
    return before + added + after


def _written(text: str, value: object, indent: str) -> str:
    """Write a value in the indentation and line endings of the text that it goes into."""
    lines = json.dumps(value, indent=_indent_step(text), ensure_ascii=False)
    return lines.replace("\n", newline_of(text) + indent)


def _indent_step(text: str) -> str:
    """Return one level of the file's indentation, as its first indented key shows it."""
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "


def _indent_at(text: str, position: int) -> str:
    return _skipped(_INDENT, text, text.rfind("\n", 0, position) + 1)


def _node_at(text: str, path: Path) -> _Node:
    node = _root(text)
    for key in path:
        item = _item_of(node, key)
        if item is None:
            raise KeyError(key)
        node = item.node
    return node


def _item_of(node: _Node, key: str | int) -> _Item | None:
    """Find an item. Of two with one key the last counts, as in every JSON reader."""
    return next((item for item in reversed(node.items) if item.key == key), None)


def _root(text: str) -> _Node:
    try:
        node = _read_node(text, _past_blanks(text, 0))
    except RecursionError:
        raise json.JSONDecodeError("Nested too deeply", text, 0) from None
    if (end := _past_blanks(text, node.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return node


def _read_node(text: str, start: int) -> _Node:
    """Parse the value at `start`: an object or a list item by item, and any other with `json`."""
    closing = _CLOSING.get(text[start : start + 1])
    if closing is None:
        value, end = _DECODER.raw_decode(text, start)
        return _Node(value, start, end)
    items: list[_Item] = []
    at = _past_blanks(text, start + 1)
    while not text.startswith(closing, at):
        if items and items[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closing}'", text, at)
        key, value_start = _read_key(text, at) if closing == "}" else (len(items), at)
        node = _read_node(text, value_start)
        following = _past_blanks(text, node.end)
        has_comma = text.startswith(",", following)
        items.append(_Item(key, at, node, following if has_comma else None))
        at = _past_blanks(text, following + 1) if has_comma else following
    values = {item.key: item.node.value for item in items}
    return _Node(values if closing == "}" else list(values.values()), start, at + 1, items)


def _read_key(text: str, start: int) -> tuple[str, int]:
    """Return a member's key, and where its value starts."""
    if not text.startswith('"', start):
        raise json.JSONDecodeError("Expecting a name in double quotes", text, start)
    key, end = _DECODER.raw_decode(text, start)
    colon = _past_blanks(text, end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting ':'", text, colon)
    return key, _past_blanks(text, colon + 1)


def _past_blanks(text: str, position: int) -> int:
    return position + len(_skipped(_BLANK, text, position))


def _skipped(pattern: re.Pattern[str], text: str, position: int) -> str:
    found = pattern.match(text, position)
    return found[0] if found else ""
