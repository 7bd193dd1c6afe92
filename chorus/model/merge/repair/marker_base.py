"""Finds what a passage between git's conflict markers said before either side changed it.

Git's markers usually leave that base text out, and `markers.py` needs it for a three-way merge.
Given the whole note's base, a diff against our side shows where each passage lies in it.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from chorus.model.merge.diff import Hunk, diff
from chorus.model.merge.line_endings import with_plain_endings
from chorus.model.text import split_lines


class MergeInputs(NamedTuple):
    """The versions of a note that git probably merged when it left the markers."""

    base: str
    ours: str
    theirs: str


class Bases:
    """Looks up the base text of each passage between markers.

    `ours` is the note's lines, with our side of each passage in place of the markers.
    """

    def __init__(self, origin: MergeInputs, ours: Sequence[str]) -> None:
        self._base, *sides = map(_lines, origin)
        self._ours = [with_plain_endings(line) for line in ours]
        self._removed: set[str] = set()  # the lines of the base that either side took out
        base_counts = Counter(self._base)
        for side in sides:
            self._removed.update(base_counts - Counter(side))
        self._hunks = diff(self._base, self._ours)

    def of(self, start: int, end: int, theirs: str) -> str | None:
        """The base of `ours[start:end]`, or None if it would drop a line that no side removed."""
        base = self._base[self._place(start, is_end=False) : self._place(end, is_end=True)]
        # A line of the base that only one side has would look deleted by the other.
        on_one_side = set(self._ours[start:end]) ^ set(_lines(theirs))
        would_drop = {line for line in base if line in on_one_side and line.strip()}
        return "".join(base) if would_drop <= self._removed else None

    def _place(self, at: int, *, is_end: bool) -> int:
        """Map a passage's start or end from our lines to those of the base.

        If a change touches that place, the passage is widened to take in the whole change.
        """
        index = bisect_left(self._hunks, at, key=lambda hunk: hunk.new_end)
        if index < len(self._hunks) and self._hunks[index].new_start <= at:
            touching = self._hunks[index]
            return touching.end if is_end else touching.start
        previous = self._hunks[index - 1] if index else Hunk(0, 0, 0, 0)
        return previous.end + (at - previous.new_end)


def _lines(text: str) -> list[str]:
    return split_lines(with_plain_endings(text))
