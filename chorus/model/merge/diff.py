"""Finds where two sequences differ, in close to linear time whatever they hold.

The merge compares lines, words and blocks with it.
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
    return _slid_down([hunk for gap in gaps for hunk in _between(_matches(a, b, gap), gap)], a, b)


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

    `hunks` holds each side's changes. With `touching`, adjacent changes share a region too.
    """
    changes = sorted((hunk, side) for side in (0, 1) for hunk in hunks[side])
    shifts = [0, 0]  # how much longer each side is than the base, so far

    def region(start: int, end: int, before: list[int]) -> tuple[slice, slice, slice]:
        one, other = (slice(start + before[side], end + shifts[side]) for side in (0, 1))
        return slice(start, end), one, other

    done = at = 0
    while at < len(changes):
        start, end = changes[at][0][:2]
        yield region(done, start, shifts)
        before = list(shifts)
        while at < len(changes) and (
            changes[at][0].start < end + touching or changes[at][0][:2] == (start, end)
        ):
            hunk, side = changes[at]
            end, shifts[side] = max(end, hunk.end), hunk.new_end - hunk.end
            at += 1
        yield region(start, end, before)
        done = end
    yield region(done, len(versions[0]), shifts)


def longest_rising(numbers: Sequence[int]) -> list[int]:
    """The indexes of the longest increasing subsequence of these distinct numbers."""
    if sorted(numbers) == numbers:
        return list(range(len(numbers)))
    tails: list[int] = []  # the lowest number with which a selection of each length can end
    lengths = []
    for number in numbers:
        length = bisect_left(tails, number)
        tails[length : length + 1] = [number]
        lengths.append(length)
    places: list[int] = []
    for at in reversed(range(len(numbers))):
        if lengths[at] == len(tails) - 1 - len(places):
            places.append(at)
    return places[::-1]


def _between(pairs: Iterable[_Pair], within: Hunk) -> list[Hunk]:
    """The stretches of `within` that the pairs leave uncovered."""
    edges = [(within.start - 1, within.new_start - 1), *pairs, (within.end, within.new_end)]
    return [Hunk(i + 1, k, j + 1, m) for (i, j), (k, m) in pairwise(edges) if k + m - i - j > 2]


def _landmarks(a: list[int], b: list[int]) -> list[_Pair]:
    """Pair the items that occur once in each sequence, as many as are in one order in both."""
    in_a, in_b = Counter(a), Counter(b)
    place = {item: j for j, item in enumerate(b) if in_b[item] == 1}
    pairs = [(i, place[item]) for i, item in enumerate(a) if item in place and in_a[item] == 1]
    return [pairs[at] for at in longest_rising([j for _, j in pairs])]


def _matches(a: list[int], b: list[int], gap: Hunk) -> Iterator[_Pair]:
    """The items that both sequences have within a stretch that has no landmark."""
    i, end, j, new_end = gap
    while i < end and j < new_end and a[i] == b[j]:
        yield i, j
        i, j = i + 1, j + 1
    while i < end and j < new_end and a[end - 1] == b[new_end - 1]:
        end, new_end = end - 1, new_end - 1
    while i < end and j < new_end:
        left, right = a[i : min(end, i + _WINDOW)], b[j : min(new_end, j + _WINDOW)]
        blocks = LCSseq.editops(left, right).as_matching_blocks()
        found = [(i + m.a + k, j + m.b + k) for m in blocks for k in range(m.size)]
        if max(end - i, new_end - j) <= _WINDOW:
            yield from found
            break
        # Matches near a window's edge may be forced by the edge, so the next window redoes them.
        sure = [(x, y) for x, y in found if max(x - i, y - j) < _WINDOW * 3 // 4]
        yield from sure
        last = sure[-1] if sure else (i - 1, j - 1)
        i, j = last[0] + 1, last[1] + 1
        if len(sure) < _WINDOW // 8:
            i, j = (i + _WINDOW // 8, j) if end - i > new_end - j else (i, j + _WINDOW // 8)
    yield from zip(range(end, gap.end), range(new_end, gap.new_end), strict=True)


def _slid_down(hunks: list[Hunk], a: list[int], b: list[int]) -> list[Hunk]:
    """Move each insertion or deletion as far down as repeated items allow.

    Among repeats a change fits in several places, and both sides must choose the same one.
    """
    slid: list[Hunk] = []
    for at, (start, end, new_start, new_end) in enumerate(hunks):
        if slid and slid[-1].end == start:
            start, _, new_start, _ = slid.pop()
        limit = hunks[at + 1].start if at + 1 < len(hunks) else len(a)
        while end < limit and (
            (start == end and b[new_start] == a[end])
            or (new_start == new_end and a[start] == a[end])
        ):
            start, end, new_start, new_end = start + 1, end + 1, new_start + 1, new_end + 1
        slid.append(Hunk(start, end, new_start, new_end))
    return slid
