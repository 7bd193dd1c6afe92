"""Write new frontmatter, or set one property and leave every other byte as it was typed.

Here `block` is the YAML between the `---` lines. YAML calls `[a, b]` a flow list, and one with a
`- ` line for each item a block list.

A property that has the value already is left alone. To tell that, values are compared by their
`identity`, which is what they mean. `identities` gives all that a typed value may mean: `1.50` may
be a text or a number.

`keys.py` swaps a key's lines as raw text. This file takes a value, spells it as YAML, and reads the
result back to check that no other property changed.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from chorus.errors import InvalidNote
from chorus.model.properties import frontmatter
from chorus.model.properties.values import (
    Identity,
    Scalar,
    Text,
    Typed,
    as_read,
    as_yaml,
    identities,
    identity,
    quoted,
    typed,
)
from chorus.model.text import newline_of, with_newline

__all__ = ["Scalar", "Text", "Typed", "Value", "render", "set_property", "typed"]

# A YAML node of ruamel.yaml. Most calls do not need that library, so it is imported where used.
Node = Any
Value = Scalar | Sequence[Scalar]


def render(properties: Mapping[str, Value]) -> str:
    """A whole new frontmatter, fences included."""
    lines = (f"{as_yaml(key)}:{_value(value)}\n" for key, value in properties.items())
    return f"---\n{''.join(lines)}---\n"


def set_property(text: str, key: str, value: Value) -> str:
    """The note with one property set. Raises `InvalidNote` where that cannot be done safely."""
    from ruamel.yaml.error import YAMLError

    parts = frontmatter.split(text)
    newline = newline_of(text)
    if not parts.closing:
        return parts.opening + with_newline(render({key: value}), newline) + parts.body
    before = frontmatter.read(parts.block)
    # Reading gives only text, so it cannot tell whether a list's items have the right types.
    if isinstance(value, Scalar) and before.get(key) == as_read(value):
        return text
    if before.get(key) == value and not any(isinstance(item, Text) for item in _items(value)):
        return text
    try:
        start, end, insert = _splice(parts.block, key, value)
        block = parts.block[:start] + with_newline(insert, newline) + parts.block[end:]
        after = frontmatter.read(block)
        if _holds(after.get(key), value) and after == {**before, key: after[key]}:
            return parts._replace(block=block).head + parts.body
    except (YAMLError, InvalidNote):
        pass
    raise InvalidNote(f"`{key}` cannot be changed without disturbing other properties")


def _items(value: Value) -> Sequence[Scalar]:
    return [value] if isinstance(value, Scalar) else value


def _holds(found: object, value: Value) -> bool:
    """Whether a property that was read back is the value, in any spelling."""
    if isinstance(value, Scalar):
        if found == as_read(value):
            return True
        return isinstance(found, str) and identity(value) in identities(found, is_quoted=False)
    return isinstance(found, list) and len(found) == len(value) and all(map(_holds, found, value))


def _splice(block: str, key: str, value: Value) -> tuple[int, int, str]:
    """Return the start and end of the span of the block to replace, and what goes there.

    A key that is there gets its value replaced. Any other is added at the end.
    """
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
        return at, at, f"{', ' if pairs else ''}{quoted(key)}: {_flow(value)}"
    indent = " " * (root.start_mark.column if root is not None else 0)
    entry = f"{as_yaml(key)}:{_value(value)}".replace("\n", "\n" + indent)
    return len(block), len(block), f"{indent}{entry}\n"


def _replacement(block: str, name: Node, node: Node, value: Value) -> tuple[int, int, str]:
    """As `_splice`, for a key that is there. `name` is its node, and `node` that of its value."""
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


def _list_replacement(block: str, node: Node, items: Sequence[Scalar]) -> tuple[int, int, str]:
    """Return the span of the block to replace, and its new text, so that a list has these items.

    Items that are already there keep their spelling, and in a block list their comments.
    """
    old = [_identities(item) for item in node.value]
    if _starts_with(items, old):
        return _appended(block, node, [as_yaml(item) for item in items[len(old) :]])
    spellings = _spellings(block, node, old)
    written = [spellings.get(identity(item)) or as_yaml(item) for item in items]
    start, end = node.start_mark.index, _end_of(block, node)
    if node.flow_style:
        return start, end, f"[{', '.join(written)}]"
    line_start, bullet = _first_bullet(block, node)
    end = _end_of_line(block, end)
    comments = _comments_above(block, node, old)
    lines = ""
    for item, spelling in zip(items, written, strict=True):
        lines += comments.get(identity(item), "") + bullet + spelling
    return line_start, end, lines.removeprefix("\n")


def _starts_with(items: Sequence[Scalar], old: list[set[Identity]]) -> bool:
    """Whether the list has items already, and the new items start with all of those, in order."""
    if not old or len(old) > len(items):
        return False
    return all(identity(item) in known for item, known in zip(items, old, strict=False))


def _appended(block: str, node: Node, written: list[str]) -> tuple[int, int, str]:
    """Return the empty span after a list's last item, and the text that adds these items there."""
    if node.flow_style:
        at = _end_of(block, node.value[-1])
        return at, at, "".join(f", {item}" for item in written)
    _, bullet = _first_bullet(block, node)
    at = _end_of_line(block, _end_of(block, node))
    return at, at, "".join(bullet + item for item in written)


def _first_bullet(block: str, node: Node) -> tuple[int, str]:
    """Where a block list's first line starts, and the newline, indentation and dash of an item."""
    line_start = block.rfind("\n", 0, node.value[0].start_mark.index) + 1
    dash = block.index("-", line_start)
    return line_start, f"\n{block[line_start:dash]}- "


def _comments_above(block: str, node: Node, old: list[set[Identity]]) -> dict[Identity, str]:
    """The comment lines between each item of a block list and the one before it."""
    comments: dict[Identity, str] = {}
    for previous, item, known in zip(node.value, node.value[1:], old[1:], strict=False):
        if previous.anchor is not None:  # An alias has the place of its anchor.
            continue
        between = block[_end_of(block, previous) : item.start_mark.index].split("\n")[1:-1]
        text = "".join(f"\n{line.rstrip()}" for line in between if line.lstrip().startswith("#"))
        comments |= dict.fromkeys(known, text)
    return comments


def _identities(node: Node) -> set[Identity]:
    return identities(node.value, is_quoted=bool(node.style)) if node.id == "scalar" else set()


def _spellings(block: str, node: Node, old: list[set[Identity]]) -> dict[Identity, str]:
    """How a list writes each of its one-line items. Anchors and their aliases cannot be moved."""
    spellings: dict[Identity, str] = {}
    for item, known in zip(node.value, old, strict=True):
        if item.anchor is None and item.start_mark.line == item.end_mark.line:
            end = item.end_mark.index
            end = end if node.flow_style else _end_of_line(block, end)
            for each in known:
                spellings.setdefault(each, block[item.start_mark.index : end])
    return spellings


def _end_of_line(block: str, at: int) -> int:
    end = block.index("\n", at)
    return end - 1 if block[end - 1] == "\r" else end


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
    return "".join(f"\n  - {as_yaml(item)}" for item in value)


def _flow(value: Value) -> str:
    return as_yaml(value) if isinstance(value, Scalar) else f"[{', '.join(map(as_yaml, value))}]"
