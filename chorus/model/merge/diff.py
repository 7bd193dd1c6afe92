"""Finds where two sequences differ, in close to linear time whatever they hold.

The merge compares lines, words and blocks with it, and `regions` lines up both sides' changes
against the base. The git adapter's `blame.py` uses `diff` too.

`diff` first pairs the landmarks, which are the items that occur once in each sequence, as a
patience diff does. In each gap between landmarks it then looks for the longest common subsequence.

In the private functions, `a` and `b` are the old and the new sequence with a number for each item,
and `i` and `j` are indexes into them.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

# An exact comparison is quadratic, so a long stretch with no landmark is read window by window.
_WINDOW = 2000

_Pair = tuple[int, int]  # the places of one item in both sequences


class Hunk(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def diff(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    """The stretches in which `new` differs from `old`, in order."""
    a, b = _as_numbers(old, new)
    gaps = _between(_landmarks(a, b), Hunk(0, len(a), 0, len(b)))
    hunks: list[Hunk] = []
    for gap in gaps:
        hunks += _between(_matches(a, b, gap), gap)
    return _slid_down(hunks, a, b)


def shortest_diff(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    """As `diff`, but it keeps as many items as it can, also common ones. Git's diff does that."""
    a, b = _as_numbers(old, new)
    whole = Hunk(0, len(a), 0, len(b))
    return _slid_down(_between(_matches(a, b, whole), whole), a, b)


def _as_numbers(*sequences: Sequence[Hashable]) -> list[list[int]]:
    ids: dict[Hashable, int] = {}
    return [[ids.setdefault(item, len(ids)) for item in items] for items in sequences]


def common_items(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[_Pair]:
    """The places of the items that `diff` finds unchanged."""
    i = j = 0
    for hunk in (*diff(old, new), Hunk(len(old), 0, len(new), 0)):
        yield from zip(range(i, hunk.start), range(j, hunk.new_start), strict=True)
        i, j = hunk.end, hunk.new_end


def regions(
    versions: Sequence[Sequence[Hashable]], hunks: Sequence[list[Hunk]], *, touching: bool
) -> Iterator[tuple[slice, slice, slice]]:
    """Cut the base and both sides into matching slices, never in the middle of a change.

    Unchanged regions, which may be empty, take turns with changed ones. `hunks` holds each side's
    changes. Those that overlap share a region, and with `touching` so do adjacent ones.
    """
    changes = sorted((hunk, side) for side in (0, 1) for hunk in hunks[side])
    shifts = [0, 0]  # how much longer each side is than the base, so far

    def region(start: int, end: int, shifts_at_start: list[int]) -> tuple[slice, slice, slice]:
        in_first = slice(start + shifts_at_start[0], end + shifts[0])
        in_second = slice(start + shifts_at_start[1], end + shifts[1])
        return slice(start, end), in_first, in_second

    done = at = 0  # how far the base has been cut, and the index of the next change
    while at < len(changes):
        hunk, _ = changes[at]
        start, end = hunk.start, hunk.end
        yield region(done, start, shifts)
        shifts_at_start = list(shifts)
        while at < len(changes):
            hunk, side = changes[at]
            is_near = hunk.start <= end if touching else hunk.start < end
            is_same_place = hunk.start == start and hunk.end == end  # as two insertions may be
            if not is_near and not is_same_place:
                break
            end = max(end, hunk.end)
            shifts[side] = hunk.new_end - hunk.end
            at += 1
        yield region(start, end, shifts_at_start)
        done = end
    yield region(done, len(versions[0]), shifts)


def longest_rising(numbers: Sequence[int]) -> list[int]:
    """The indexes of the longest increasing subsequence of these distinct numbers."""
    if sorted(numbers) == numbers:
        return list(range(len(numbers)))
    tails: list[int] = []  # the lowest number with which a selection of each length can end
    lengths = []  # for each number, how many come before it in the longest one that it ends
    for number in numbers:
        length = bisect_left(tails, number)
        tails[length : length + 1] = [number]
        lengths.append(length)
    places: list[int] = []  # They are picked from the end, each one step shorter.
    for at in reversed(range(len(numbers))):
        if lengths[at] == len(tails) - 1 - len(places):
            places.append(at)
    return places[::-1]


def _between(pairs: Iterable[_Pair], within: Hunk) -> list[Hunk]:
    """The stretches of `within` that the pairs leave uncovered."""
    edges = [(within.start - 1, within.new_start - 1), *pairs, (within.end, within.new_end)]
    return [
        Hunk(i + 1, next_i, j + 1, next_j)
        for (i, j), (next_i, next_j) in pairwise(edges)
        if next_i > i + 1 or next_j > j + 1
    ]


def _landmarks(a: list[int], b: list[int]) -> list[_Pair]:
    """Pair the items that occur once in each sequence, as many as are in one order in both."""
    in_a, in_b = Counter(a), Counter(b)
    place = {item: j for j, item in enumerate(b) if in_b[item] == 1}
    pairs = [(i, place[item]) for i, item in enumerate(a) if item in place and in_a[item] == 1]
    return [pairs[at] for at in longest_rising([j for _, j in pairs])]


def _matches(a: list[int], b: list[int], gap: Hunk) -> Iterator[_Pair]:
    """Pair the items that both sequences have in a gap: its equal start, middle and equal end."""
    i, end, j, new_end = gap
    while i < end and j < new_end and a[i] == b[j]:
        yield i, j
        i, j = i + 1, j + 1
    while i < end and j < new_end and a[end - 1] == b[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    if i < end and j < new_end:
        yield from _common_subsequence(a, b, Hunk(i, end, j, new_end))
    yield from zip(range(end, gap.end), range(new_end, gap.new_end), strict=True)


def _common_subsequence(a: list[int], b: list[int], within: Hunk) -> list[_Pair]:
    """Pair as many items as are in one order in both. Beyond `_WINDOW` items, it may miss some."""
    i, end, j, new_end = within
    pairs: list[_Pair] = []
    while i < end and j < new_end:
        old_window, new_window = a[i : min(end, i + _WINDOW)], b[j : min(new_end, j + _WINDOW)]
        runs = LCSseq.editops(old_window, new_window).as_matching_blocks()
        in_window = [(i + run.a + k, j + run.b + k) for run in runs for k in range(run.size)]
        is_last_window = max(end - i, new_end - j) <= _WINDOW
        if is_last_window:
            return pairs + in_window
        # Matches near a window's edge may be forced by the edge, so the next window redoes them.
        sure = [(x, y) for x, y in in_window if max(x - i, y - j) < _WINDOW * 3 // 4]
        pairs += sure
        if sure:
            last_i, last_j = sure[-1]
            i, j = last_i + 1, last_j + 1
        if len(sure) < _WINDOW // 8:  # Little matches here, so skip ahead in the longer rest.
            if end - i > new_end - j:
                i += _WINDOW // 8
            else:
                j += _WINDOW // 8
    return pairs


def _slid_down(hunks: list[Hunk], a: list[int], b: list[int]) -> list[Hunk]:
    """Move each insertion or deletion as far down as repeated items allow.

    Among repeats a change fits in several places, and both sides must choose the same one.
    """
    slid: list[Hunk] = []
    for at, (start, end, new_start, new_end) in enumerate(hunks):
        if slid and slid[-1].end == start:  # The hunk above has reached this one, so they join.
            start, _, new_start, _ = slid.pop()
        limit = hunks[at + 1].start if at + 1 < len(hunks) else len(a)
        while end < limit and (
            (start == end and b[new_start] == a[end])  # an insertion whose first item follows it
            or (new_start == new_end and a[start] == a[end])  # or such a deletion
        ):
            start, end, new_start, new_end = start + 1, end + 1, new_start + 1, new_end + 1
        slid.append(Hunk(start, end, new_start, new_end))
    return slid
