"""Merging inside a unit that both sides edited: line by line, then word by word."""

import re
from collections.abc import Iterator

from chorus.model.merge.diff import diff
from chorus.model.merge.sides import Clash, changed, is_disputed
from chorus.model.merge.units import holds
from chorus.model.text import split_lines

_UNSPACED = "\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
# A word is whatever stands between spaces, so a date or an address is never blended. The empty
# word after a checkbox keeps a tick from touching an edit of the task's first word.
_WORD = re.compile(rf"(?<=\[.\])(?= )|[ \t]*+(?:\[.\](?= )|[{_UNSPACED}]|[^\s{_UNSPACED}]+)|\s+")

_Region = tuple[list[str], list[str], list[str]]


def merge_lines(base: str, first: str, second: str) -> list[str | Clash]:
    merged: list[str | Clash] = []
    for region in _regions(*map(split_lines, (base, first, second)), touching=False):
        was, one, other = map("".join, region)
        if not is_disputed(was, one, other):
            merged.append(changed(was, one, other))
        elif not was:
            merged.append(_both_added(region[1], region[2]))
        else:
            words = merge_words(was, one, other) if one and other else None
            merged.append(Clash(one, other) if words is None else words)
    return merged


def _both_added(first: list[str], second: list[str]) -> str:
    if holds(first, second):
        return "".join(first)
    return "".join(second if holds(second, first) else first + second)


def merge_words(base: str, first: str, second: str) -> str | None:
    """None if the sides changed the same words, or words next to each other."""
    merged = []
    for region in _regions(*map(_WORD.findall, (base, first, second)), touching=True):
        was, one, other = map("".join, region)
        if is_disputed(was, one, other):
            return None
        merged.append(changed(was, one, other))
    return "".join(merged)


def _regions(
    base: list[str], first: list[str], second: list[str], *, touching: bool
) -> Iterator[_Region]:
    """All three texts in step, cut wherever no change spans the cut."""
    sides = (first, second)
    hunks = sorted((h, side) for side, units in enumerate(sides) for h in diff(base, units))
    done, shifts, at = 0, [0, 0], 0
    while at < len(hunks):
        start, end = hunks[at][0][:2]
        before = list(shifts)
        while at < len(hunks) and (
            hunks[at][0].start < end + touching or hunks[at][0][:2] == (start, end)
        ):
            hunk, side = hunks[at]
            end, shifts[side] = max(end, hunk.end), hunk.new_end - hunk.end
            at += 1
        yield base[done:start], base[done:start], base[done:start]
        one, other = (sides[n][start + before[n] : end + shifts[n]] for n in (0, 1))
        yield base[start:end], one, other
        done = end
    yield base[done:], base[done:], base[done:]
