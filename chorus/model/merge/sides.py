"""Defines a side of a merge, and the basic three-way rules for a value, a set and an order.

The merges of frontmatter, body and settings are all built on these.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cmp_to_key
from typing import NamedTuple, TypeVar

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


Members = tuple[str, str]  # who wrote the first side and the second
# A passage as it is if the first member's versions are kept, and if the second's are.
Texts = tuple[str, str]


class Side(NamedTuple):
    text: str
    member: str
    time: int  # seconds since 1970


class Clash(NamedTuple):
    """What each side made of one passage, where no rule can choose."""

    first: str
    second: str


def changed(base: T, first: T, second: T) -> T:
    """The value of the side that changed it; the first's if both did."""
    return second if first == base else first


def is_disputed(base: T, first: T, second: T) -> bool:
    """Whether both sides changed the value, and in different ways."""
    return first != base and second != base and first != second


def merge_set(base: Iterable[K], first: Sequence[K], second: Sequence[K]) -> list[K]:
    """What either side has, less what either removed."""
    removed = set(base) - (set(first) & set(second))
    return [item for item in weave(first, second) if item not in removed]


def with_both_orders(base: list[K], first: list[K], second: list[K]) -> list[K] | None:
    """Combine two rearrangements of the same items, or return None if sorting finds no way.

    Each pair of items that either side swapped is swapped in the result. From `ABCD`, the sides
    `BACD` and `ABDC` give `BADC`.
    """
    places = [{item: at for at, item in enumerate(order)} for order in (base, first, second)]

    def compare(one: K, other: K) -> int:
        is_before = changed(*(place[one] < place[other] for place in places))
        return -1 if is_before else 1

    merged = sorted(base, key=cmp_to_key(compare))
    # No swap of a side is undone if the shortest way from the base to the result leads through it.
    direct = _swaps(base, merged)
    holds = all(_swaps(base, side) + _swaps(side, merged) == direct for side in (first, second))
    return merged if holds else None


def _swaps(one: list[K], other: list[K]) -> int:
    """How many pairs of items stand the other way round in the second list."""
    places = {item: at for at, item in enumerate(one)}
    seen: list[int] = []
    swaps = 0
    for item in other:
        at = bisect(seen, places[item])
        swaps += len(seen) - at
        seen.insert(at, places[item])
    return swaps


def merge_order(base: Sequence[K], first: Sequence[K], second: Sequence[K]) -> list[K]:
    """All items of both sides, in the order of the side that changed it."""
    common = set(base) & set(first) & set(second)
    base_order = [item for item in base if item in common]
    second_order = [item for item in second if item in common]
    return weave(first, second) if second_order == base_order else weave(second, first)


def weave(first: Sequence[K], second: Sequence[K]) -> list[K]:
    """`first`, with the items that only `second` has.

    Each of those goes before the next item that both have, or else at the end. `AC` and `ABCD`
    give `ABCD`.
    """
    known = set(first)
    ahead_of: dict[K, list[K]] = {}
    waiting: list[K] = []
    for item in dict.fromkeys(second):
        if item in known:
            ahead_of[item], waiting = waiting, []
        else:
            waiting.append(item)
    woven: list[K] = []
    for item in first:
        woven += ahead_of.pop(item, ())
        woven.append(item)
    return woven + waiting


def numbered(items: Iterable[K]) -> list[tuple[K, int]]:
    """Pair each item with the count of its occurrences so far, to tell repeats apart."""
    seen: Counter[K] = Counter()
    found = []
    for item in items:
        seen[item] += 1
        found.append((item, seen[item]))
    return found
