"""Finds what a passage between git's conflict markers said before either side changed it.

Git's markers usually leave that base text out, and `markers.py` needs it for a three-way merge.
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
        counts = Counter(self._base)
        self._removed = {line for side in sides for line in counts - Counter(side)}
        self._hunks = diff(self._base, self._ours)

    def of(self, start: int, end: int, theirs: str) -> str | None:
        """The base of `ours[start:end]`, or None if it would drop a line that no side removed."""
        base = self._base[self._place(start, is_end=False) : self._place(end, is_end=True)]
        one_sided = set(self._ours[start:end]) ^ set(_lines(theirs))
        is_safe = all(line in self._removed for line in base if line in one_sided and line.strip())
        return "".join(base) if is_safe else None

    def _place(self, at: int, *, is_end: bool) -> int:
        """Where an edge in our lines is in the base. A change that touches it counts as inside."""
        index = bisect_left(self._hunks, at, key=lambda hunk: hunk.new_end)
        if index < len(self._hunks) and self._hunks[index].new_start <= at:
            return self._hunks[index].end if is_end else self._hunks[index].start
        before = self._hunks[index - 1] if index else Hunk(0, 0, 0, 0)
        return before.end + at - before.new_end


def _lines(text: str) -> list[str]:
    return split_lines(with_plain_endings(text))
