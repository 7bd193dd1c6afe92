"""Telling an edited unit from one that was removed while another was added."""

from bisect import bisect_left
from collections.abc import Callable

from rapidfuzz.distance import Indel

from chorus.model.markdown.entries import parse_entry
from chorus.model.markdown.tasks import without_checkbox
from chorus.model.merge.diff import Hunk, Match
from chorus.model.merge.units import Rules, has_words, is_callout

_COMPARED_CHARS = 400
_COMPARISONS = 2500
_ALIKE = 0.6
_ALIKE_RECORDS = 0.7


def likeness(old: str, new: str, rules: Rules) -> float:
    """From 0 to 1: how surely `new` is an edit of `old`."""
    if not has_words(old) or is_callout(old) != is_callout(new):
        return 0
    old, new = without_checkbox(old[:_COMPARED_CHARS]), without_checkbox(new[:_COMPARED_CHARS])
    if rules.is_record(old):
        return _record_likeness(old, new, rules)
    score = Indel.normalized_similarity(old, new)
    if old.strip() in new:
        return max(score, _ALIKE)
    return score if score >= _ALIKE and not rules.is_record(new) else 0


def _record_likeness(old: str, new: str, rules: Rules) -> float:
    """Records share their stamps and much of their spelling, so their words are compared."""
    before, after = parse_entry(old), parse_entry(new)
    if before and after:
        if before.signature != after.signature:
            return 0
        if rules.records_clash:
            return Indel.normalized_similarity(old, new)
    was, now = _words(old), _words(new)
    score = Indel.normalized_similarity(was, now)
    return score if score >= _ALIKE_RECORDS or now[: len(was)] == was else 0


def _words(record: str) -> list[str]:
    return record.partition("]")[2].split() if parse_entry(record) else record.split()[1:]


def pair_up(hunk: Hunk, score: Callable[[int, int], float]) -> list[Match]:
    """The best pairs that keep their order. In a large hunk only near neighbours are tried."""
    olds, news = hunk.end - hunk.start, hunk.new_end - hunk.new_start
    reach = max(1, _COMPARISONS // max(olds, 1))
    scored = []
    for i in range(hunk.start, hunk.end):
        near = hunk.new_start + (i - hunk.start) * news // olds
        for j in range(max(hunk.new_start, near - reach), min(hunk.new_end, near + reach + 1)):
            if found := score(i, j):
                scored.append((-found, i, j))
    pairs: list[Match] = []
    for _, i, j in sorted(scored):
        at = bisect_left(pairs, (i, j))
        follows = at == 0 or (pairs[at - 1][0] < i and pairs[at - 1][1] < j)
        if follows and (at == len(pairs) or (i < pairs[at][0] and j < pairs[at][1])):
            pairs.insert(at, (i, j))
    return pairs
