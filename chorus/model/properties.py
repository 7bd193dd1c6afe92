"""Writing properties. An edit splices one value, so every other byte stays as typed."""

import io
import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from chorus.errors import InvalidNote
from chorus.model import frontmatter
from chorus.model.text import newline_of, with_newline


class Typed(str):
    """A number, date or checkbox as a person typed it, to be written without quotes."""


# Of ruamel.yaml, which most calls do not need, and so is imported where it is used.
Node = Any
Scalar = str | bool | int | date
Value = Scalar | Sequence[str]

_TYPED = re.compile(
    r"true|false|-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?|\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d)?)?"
)
_PLAIN = re.compile(r"[^\W\d_](?:[\w ./@'()+-]*[\w.)+])?")
# Older YAML readers take these for booleans and nulls.
_KEYWORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


def typed(text: str) -> str:
    """The value that Obsidian's Properties view would make of this text."""
    return Typed(text) if _TYPED.fullmatch(text) else text


def render(properties: Mapping[str, Value]) -> str:
    """A whole new frontmatter, fences included."""
    lines = (f"{_scalar(key)}:{_value(value)}\n" for key, value in properties.items())
    return f"---\n{''.join(lines)}---\n"


def set_property(text: str, key: str, value: Value) -> str:
    """The note with one property set. Raises `InvalidNote` where that cannot be done safely."""
    from ruamel.yaml.error import YAMLError

    parts = frontmatter.split(text)
    newline = newline_of(text)
    if not parts.closing:
        return parts.opening + with_newline(render({key: value}), newline) + parts.body
    before = frontmatter.read(parts.block)
    expected = {**before, key: frontmatter.read(f"key:{_value(value)}\n")["key"]}
    if expected == before:
        return text
    try:
        start, end, insert = _splice(parts.block, key, value)
        block = parts.block[:start] + with_newline(insert, newline) + parts.block[end:]
        if frontmatter.read(block) == expected:
            return parts._replace(block=block).head + parts.body
    except (YAMLError, InvalidNote):
        pass
    raise InvalidNote(f"`{key}` cannot be changed without disturbing other properties")


def _splice(block: str, key: str, value: Value) -> tuple[int, int, str]:
    """The span of the block to replace, and what goes there."""
    from ruamel.yaml import YAML

    root = YAML(typ="base", pure=True).compose(block)
    if root is not None and root.id != "mapping":
        raise InvalidNote("the two YAML parsers read this differently")
    pairs = root.value if root is not None else []
    found = [(name, node) for name, node in pairs if name.value == key]
    if found:
        return _replacement(block, *found[-1], value)
    if root is not None and root.flow_style:
        at = _end_of(block, pairs[-1][1]) if pairs else root.end_mark.index - 1
        return at, at, f"{', ' if pairs else ''}{_quoted(key)}: {_flow(value)}"
    indent = " " * (root.start_mark.column if root is not None else 0)
    entry = f"{_scalar(key)}:{_value(value)}".replace("\n", "\n" + indent)
    return len(block), len(block), f"{indent}{entry}\n"


def _replacement(block: str, name: Node, node: Node, value: Value) -> tuple[int, int, str]:
    colon = block.index(":", name.end_mark.index) + 1
    if _is_empty(node):
        return colon, colon, _value(value)
    start, end = node.start_mark.index, _end_of(block, node)
    if isinstance(value, Scalar) or not value:
        on_its_own_line = node.start_mark.line != name.start_mark.line
        return (colon, end, _value(value)) if on_its_own_line else (start, end, _flow(value))
    if node.id != "sequence":
        rest_of_line = block[end:].partition("\n")[0]
        return (start, end, _flow(value)) if rest_of_line.strip() else (colon, end, _value(value))
    return _list_replacement(block, node, value)


def _list_replacement(block: str, node: Node, items: Sequence[str]) -> tuple[int, int, str]:
    """Where items are only added, those already there keep their quotes and comments."""
    old = [item.value for item in node.value]
    grows = bool(old) and list(items[: len(old)]) == old
    start, end = node.start_mark.index, _end_of(block, node)
    if node.flow_style and grows:
        at = _end_of(block, node.value[-1])
        return at, at, "".join(f", {_scalar(item)}" for item in items[len(old) :])
    if node.flow_style:
        return start, end, _flow(items)
    line_start = block.rfind("\n", 0, node.value[0].start_mark.index) + 1
    dash = block.index("-", line_start)
    bullet = f"\n{block[line_start:dash]}- "
    if grows:
        at = end + len(block[end:].partition("\n")[0].rstrip("\r"))
        return at, at, "".join(bullet + _scalar(item) for item in items[len(old) :])
    return dash, end, "- " + bullet.join(map(_scalar, items))


def _is_empty(node: Node) -> bool:
    return not node.value and node.id == "scalar" and not node.style


def _end_of(block: str, node: Node) -> int:
    """Where a value's own text ends. The parser's mark runs on over comments and blank lines."""
    while node.id != "scalar" and not node.flow_style:
        node = node.value[-1][1] if node.id == "mapping" else node.value[-1]
    return len(block[: node.end_mark.index].rstrip())


def _value(value: Value) -> str:
    if isinstance(value, Scalar) or not value:
        return f" {_flow(value)}"
    return "".join(f"\n  - {_scalar(item)}" for item in value)


def _flow(value: Value) -> str:
    return _scalar(value) if isinstance(value, Scalar) else f"[{', '.join(map(_scalar, value))}]"


def _scalar(value: Scalar) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Typed | int | date):
        return str(value)
    return value if _PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS else _quoted(value)


def _quoted(text: str) -> str:
    from ruamel.yaml import YAML
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    writer = YAML()
    writer.width = 2**31
    stream = io.StringIO()
    writer.dump(DoubleQuotedScalarString(text), stream)
    return stream.getvalue().partition("\n")[0]
