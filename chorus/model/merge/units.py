"""A body cut into what a merge must not tear: a line, an entry, a code block, a conflict."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from chorus.model.markdown.blocks import BULLET
from chorus.model.markdown.code import code_lines
from chorus.model.markdown.conflicts import OPENING, callout_spans
from chorus.model.markdown.entries import item_end, parse_entry
from chorus.model.markdown.sections import heading_key
from chorus.model.merge.style import MergeStyle
from chorus.model.text import split_lines

_ITEM = re.compile(rf"{BULLET}[ \t]")
_HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_WORD = re.compile(r"\w")


def is_entry(unit: str) -> bool:
    return parse_entry(unit.partition("\n")[0]) is not None


def is_item(unit: str) -> bool:
    return _ITEM.match(unit) is not None


def is_callout(unit: str) -> bool:
    return unit.startswith(OPENING)


def has_words(unit: str) -> bool:
    return _WORD.search(unit) is not None


def heading_of(unit: str) -> tuple[int, str] | None:
    """A heading's level, and its title as Obsidian compares it."""
    found = _HEADING.match(unit)
    return (len(found[1]), heading_key(found[2]) or found[2]) if found else None


def holds(whole: Iterable[str], part: Iterable[str]) -> bool:
    """Whether all of `part` stands in `whole`, in order, blank lines aside."""
    rest = iter(whole)
    return all(unit in rest for unit in part if unit.strip())


class Rules(NamedTuple):
    """How one style of note is merged."""

    is_record: Callable[[str], bool]  # a unit that is added and removed on its own, and stands once
    records_clash: bool = False  # whether two edits of one record are a disagreement
    has_callouts: bool = True


RULES = {
    MergeStyle.NOTE: Rules(is_entry, records_clash=True),
    MergeStyle.LOG: Rules(is_entry),
    MergeStyle.LIST: Rules(is_item),
    MergeStyle.STATE: Rules(is_item, has_callouts=False),
}


def split_units(body: str, is_record: Callable[[str], bool] = is_entry) -> list[str]:
    """Joined, the units are the body."""
    lines = split_lines(body)
    in_code = code_lines(lines) if re.search(r"```|~~~|    |\t", body) else [False] * len(lines)
    callouts = dict(callout_spans(lines)) if OPENING in body else {}
    units = []
    start = 0
    while start < len(lines):
        end = start + 1
        if start in callouts:
            end = callouts[start]
        elif in_code[start]:
            while end < len(lines) and in_code[end]:
                end += 1
        elif is_item(lines[start]) and is_record(lines[start]):
            end = item_end(lines, start)
        units.append("".join(lines[start:end]))
        start = end
    return units
