"""Merges the value of one frontmatter property that both sides changed.

`properties.py` calls it for each such key. Each text here is the YAML lines of that key, or is
empty if the version does not have the key. `moment`, which reads a date so that two can be
compared, also serves `creators.py` and `member_state.py`.
"""

import re
from datetime import UTC, datetime
from typing import NamedTuple

import yaml

from chorus import lazy
from chorus.errors import ChorusError
from chorus.model.days import find_day
from chorus.model.merge.lines import merge_lines
from chorus.model.merge.sides import changed, merge_set
from chorus.model.merge.words import merge_words
from chorus.model.properties import frontmatter
from chorus.model.properties.editing import set_property
from chorus.model.text import split_lines

_ALWAYS_LISTS = {"tags", "tag", "aliases", "alias", "cssclasses"}
_KEYS_TAKING_LATER_DATE = {"updated", "modified"}
_UNREADABLE = object()
# A number, a date, a time or a truth value.
_NOT_A_WORD = lazy.pattern(r"[-+.]?\d[-+\d.,:/_ eETZ%°]*|true|false", re.IGNORECASE)


class _FlowList(NamedTuple):
    """`tags: [a, "b"] # why` as typed: up to the `[`, the items, and from the `]` on."""

    opening: str
    items: list[str]
    closing: str


def merge_value(key: str, base: str, first: str, second: str) -> str | None:
    """The merged lines of the property, or None if the two values conflict.

    `updated` and `modified` take the later date, and `created` the earlier. A list merges as a set,
    unless position counts in it. Any other value merges by line or by word.
    """
    values = [value_of(text) for text in (base, first, second)]
    _, first_value, second_value = values
    if key in _KEYS_TAKING_LATER_DATE or key == "created":
        return _by_date(first, second, latest=key in _KEYS_TAKING_LATER_DATE)
    if key not in _ALWAYS_LISTS and any(map(_is_sequence, values)):
        return max(first, second, key=len) if first_value == second_value else None
    if key in _ALWAYS_LISTS or any(isinstance(value, list) for value in values):
        merged = _merge_lists(key, base, first, second)
        if merged is not None:
            return merged
    return _merge_as_text(base, first, second, values)


def _merge_as_text(base: str, first: str, second: str, values: list[object]) -> str | None:
    """Merge a property that has no rule of its own. `values` is what the three texts parse to."""
    base_value, first_value, second_value = values
    if _UNREADABLE in (first_value, second_value) or not first or not second:
        return None
    if first_value == second_value:
        return max(first, second, key=len)  # The longer has the comment, if either has one.
    if not base and not (first_value and second_value):  # Both added it, and one left it empty.
        return first if first_value else second
    have_several_lines = "\n" in first[:-1] and "\n" in second[:-1]
    if base and have_several_lines:
        return _by_lines(base, first, second)
    if base_value in (first_value, second_value):  # One side changed only spelling or a comment.
        merged = merge_words(base, first, second) or _with_comment(base, first, second)
        wanted = changed(base_value, first_value, second_value)
        return merged if value_of(merged) == wanted else None
    return None


def _is_sequence(value: object) -> bool:
    """Whether it is a list in which position counts, such as coordinates, and so is no set."""
    items = [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
    return len(set(items)) < len(items) or any(map(_NOT_A_WORD.fullmatch, items))


def value_of(text: str) -> object:
    """Parse the lines of one key into its value. Invalid YAML gives `_UNREADABLE`."""
    try:
        return next(iter(frontmatter.read(text).values()), None)
    except ChorusError:
        return _UNREADABLE


def moment(text: str) -> datetime | None:
    """Parse a date or a time in any spelling. It is given a time zone, so any two compare."""
    try:
        found = datetime.fromisoformat(text)
    except ValueError:
        day = find_day(text)
        if day is None:
            return None
        found = datetime(day.year, day.month, day.day)
    return found if found.tzinfo else found.replace(tzinfo=UTC)


def _by_date(first: str, second: str, *, latest: bool) -> str | None:
    """The version with the latest date, or with the earliest. If only one has the key, that one."""
    first_time, second_time = moment(str(value_of(first))), moment(str(value_of(second)))
    if first_time and second_time:
        if latest:
            return second if second_time >= first_time else first
        return second if second_time < first_time else first
    if first and second:
        return None
    return first or second


def _by_lines(base: str, first: str, second: str) -> str | None:
    merged, other = merge_lines(base, first, second)
    if merged != other:
        return None
    # Both may have added one nested key, which YAML would read without a word as the last.
    return merged if value_of(merged) is not _UNREADABLE and not _repeats_a_key(merged) else None


def _repeats_a_key(text: str) -> bool:
    nodes = [_composed(text)]
    while nodes:
        node = nodes.pop()
        if isinstance(node, yaml.MappingNode):
            if len({str(key.value) for key, _ in node.value}) < len(node.value):
                return True
            nodes += [value for _, value in node.value]
    return False


def _composed(text: str) -> yaml.Node | None:
    """Parse YAML into nodes with the pure Python parser, whose positions count characters.

    Returns None if that fails, as it does on some tabs that libyaml accepts.
    """
    try:
        root: yaml.Node | None = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.YAMLError:
        return None
    return root


def _with_comment(base: str, first: str, second: str) -> str:
    """Merge a line in which one side changed the value, and the other the comment after it."""
    was, one, other = (re.split(r"(?=[ \t]#|\n\Z)", x, maxsplit=1) for x in (base, first, second))
    return "".join(changed(*parts) for parts in zip(was, one, other, strict=False))


def _merge_lists(key: str, base: str, first: str, second: str) -> str | None:
    """Merge a list as a set. It is written anew only if the typed lines cannot be merged."""
    was, one, other = (_items(key, text) for text in (base, first, second))
    if was is None or one is None or other is None:
        return None
    items = list(dict.fromkeys(merge_set(was, one, other)))
    for attempt in (_block_list, _flow_list):
        merged = attempt(base, first, second)
        if merged and isinstance(found := value_of(merged), list) and _has_same_items(found, items):
            return merged
    try:
        template = first or second
        name = next(iter(frontmatter.read(template)))
        return frontmatter.split(set_property(f"---\n{template}---\n", name, items)).block
    except ChorusError:
        return None


def _has_same_items(found: list[object], items: list[str]) -> bool:
    return sorted(map(repr, found)) == sorted(map(repr, items))


def _items(key: str, text: str) -> list[str] | None:
    value = value_of(text) or []
    if isinstance(value, str):
        return re.split(r"\s*,\s*", value) if key in _ALWAYS_LISTS else [value]
    return value if isinstance(value, list) and all(isinstance(x, str) for x in value) else None


def _block_list(base: str, first: str, second: str) -> str | None:
    """Merge a list of `- item` lines. Each stays as typed, at the first side's indentation."""
    indent = re.search(r"^[ \t]*(?=- )", first, re.MULTILINE)
    if not indent or not second:
        return None
    was, one, other = (
        split_lines(re.sub(r"(?m)^[ \t]*(?=- )", indent[0], text)) for text in (base, first, second)
    )
    lines = merge_set(was[1:], one[1:], other[1:])
    return "".join([*changed(was[:1] or one[:1], one[:1], other[:1]), *lines])


def _flow_list(base: str, first: str, second: str) -> str | None:
    """Merge a list that is written as `[a, b]`. Each item stays as typed."""
    old, ours, theirs = (_flow_parts(text) for text in (base, first, second))
    if not ours or not theirs:
        return None
    old = old or _FlowList(ours.opening, [], "]\n")
    opening = changed(old.opening, ours.opening, theirs.opening)
    closing = changed(old.closing, ours.closing, theirs.closing)
    return opening + ", ".join(merge_set(old.items, ours.items, theirs.items)) + closing


def _flow_parts(text: str) -> _FlowList | None:
    root = _composed(text) if isinstance(value_of(text), list) else None
    if not root:
        return None
    _, node = root.value[0]  # the only key, and its value
    if not node.flow_style:
        return None
    items = [text[item.start_mark.index : item.end_mark.index] for item in node.value]
    return _FlowList(text[: node.start_mark.index + 1], items, text[node.end_mark.index - 1 :])
