"""Where two sequences differ, in time close to linear whatever they hold."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

# An exact comparison is quadratic, so a long stretch with no landmark is read window by window.
_WINDOW = 2000

Match = tuple[int, int]


class Hunk(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def diff(old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    ids: dict[str, int] = {}
    a, b = ([ids.setdefault(item, len(ids)) for item in items] for items in (old, new))
    matches: list[Match] = []
    whole = Hunk(0, len(a), 0, len(b))
    for gap in between(_landmarks(a, b), whole):
        matches += _matches(a, b, gap)
        matches.append((gap.end, gap.new_end))
    gaps = between(matches[:-1], whole)
    return _slid_down([h for h in gaps if h.start < h.end or h.new_start < h.new_end], a, b)


def between(matches: list[Match], within: Hunk) -> Iterator[Hunk]:
    """The stretch before each match, empty or not, and the one after the last."""
    edges = [(within.start - 1, within.new_start - 1), *matches, (within.end, within.new_end)]
    return (Hunk(i + 1, k, j + 1, m) for (i, j), (k, m) in pairwise(edges))


def _landmarks(a: list[int], b: list[int]) -> list[Match]:
    """The longest run, in order, of items that each sequence holds once."""
    in_a, in_b = Counter(a), Counter(b)
    place = {item: j for j, item in enumerate(b) if in_a[item] == in_b[item] == 1}
    tails: list[int] = []
    ranked = []
    for i, item in enumerate(a):
        if (j := place.get(item)) is not None:
            rank = bisect_left(tails, j)
            tails[rank : rank + 1] = [j]
            ranked.append((rank, i, j))
    run: list[Match] = []
    for rank, i, j in reversed(ranked):
        if rank == len(tails) - 1 - len(run):
            run.append((i, j))
    return run[::-1]


def _matches(a: list[int], b: list[int], gap: Hunk) -> Iterator[Match]:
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
    """Among repeats a change fits in several places. Both sides must choose the same one."""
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
