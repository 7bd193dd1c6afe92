"""Splits a note's body into units: single lines, and whole entries, code blocks and conflicts.

Tidying a log and looking for lost text work on this flat list. They need no tree, but must not cut
an entry, a code block or a conflict in two. The tests of what a unit is, such as `is_entry` and
`has_words`, also serve the rest of the merge.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from chorus import lazy
from chorus.model.markdown.blocks import BULLET
from chorus.model.markdown.code import code_lines
from chorus.model.markdown.conflicts import OPENING, callout_spans
from chorus.model.markdown.entries import item_end, parse_entry
from chorus.model.markdown.sections import heading_key
from chorus.model.text import split_lines

_ITEM = lazy.pattern(rf"{BULLET}[ \t]")
_HEADING = lazy.pattern(r"(#{1,6})[ \t]+(\S.*)")
_LABEL = lazy.pattern(r"[^\s>|#].{0,100}[:：][*_]{0,3}|\*\*[^*\n]{1,100}\*\*|__[^_\n]{1,100}__")
_WORD = lazy.pattern(r"\w")


def is_entry(unit: str) -> bool:
    return parse_entry(unit.partition("\n")[0]) is not None


def is_item(unit: str) -> bool:
    return _ITEM.match(unit) is not None


def is_callout(unit: str) -> bool:
    return unit.startswith(OPENING)


def is_label(unit: str) -> bool:
    """Whether a line stands in for a heading: it ends in a colon, or is all bold."""
    return _LABEL.fullmatch(unit.rstrip()) is not None and not is_item(unit)


def has_words(unit: str) -> bool:
    return _WORD.search(unit) is not None


def heading_of(unit: str) -> tuple[int, str] | None:
    """A heading's level, and its title as Obsidian compares it."""
    found = _HEADING.match(unit)
    return (len(found[1]), heading_key(found[2]) or found[2]) if found else None


def split_units(body: str, is_record: Callable[[str], bool] = is_entry) -> list[str]:
    """Cut a body into units, which give it back when joined. A record is one unit."""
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


def split_sections(units: list[str], *, at_labels: bool = False) -> Iterator[list[str]]:
    """Cut the units before each heading, of any level, and if asked also before each label."""
    starts = [
        at
        for at, unit in enumerate(units)
        if at == 0 or heading_of(unit) or (at_labels and is_label(unit))
    ]
    return (units[start:end] for start, end in pairwise([*starts, len(units)]))
