"""Finds the paragraphs whose line breaks a side has moved.

The lines of such a paragraph are no longer the same lines, so it is merged as one block.
`reading.py` asks for them before it cuts all other paragraphs into lines.
"""

import re
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import Indel

_ALIKE = 0.6  # the share of letters that a paragraph and its edited version have in common
_COMPARED_CHARS = 400  # from the start of each paragraph
_MOST_COMPARISONS = 100_000  # pairs of paragraphs; beyond that, only equal starts are paired


def rewrapped_paragraphs(base: list[str], first: list[str], second: list[str]) -> set[str]:
    """Every version of each paragraph that either side has rewrapped."""
    differing = (set(base) ^ set(first)) | (set(base) ^ set(second))
    if not any(text.count("\n") > 1 for text in differing):
        return set()
    edits = [_edited_paragraphs(base, side) for side in (first, second)]
    rewrapped = set()
    for old in edits[0].keys() | edits[1].keys():
        versions = [side[old] for side in edits if old in side]
        if any(_has_other_breaks(old, new) for new in versions):
            rewrapped |= {old, *versions}
    return rewrapped


def _edited_paragraphs(base: list[str], side: list[str]) -> dict[str, str]:
    """For each paragraph that the side changed, the new one that is most like it."""
    before, after = set(base), set(side)
    removed = [text for text in base if text not in after]
    added = {_start(text): text for text in side if text not in before}
    may_search = len(removed) * len(added) <= _MOST_COMPARISONS
    edits = {}
    for old in removed:
        start = _start(old)
        if start not in added and may_search:
            scorer = Indel.normalized_similarity
            best = process.extractOne(start, list(added), scorer=scorer, score_cutoff=_ALIKE)
            start = best[0] if best else start
        if start in added:
            edits[old] = added[start]
    return edits


def _start(paragraph: str) -> str:
    return " ".join(paragraph[: 2 * _COMPARED_CHARS].split())[:_COMPARED_CHARS]


def _has_other_breaks(old: str, new: str) -> bool:
    """Whether two words in a row share a line in one version, and only there."""
    (old_joined, old_broken), (new_joined, new_broken) = map(_word_pairs, (old, new))
    newly_joined = (old_broken & new_joined) - old_joined
    newly_broken = (new_broken & old_joined) - old_broken
    return bool(newly_joined or newly_broken)


def _word_pairs(paragraph: str) -> tuple[set[tuple[str, str]], set[tuple[str, str]]]:
    """The pairs of neighbouring words within a line, and those across a line break."""
    lines = [line.split() for line in re.findall(r".*\S", paragraph)]
    joined = {pair for words in lines for pair in pairwise(words)}
    return joined, {(above[-1], below[0]) for above, below in pairwise(lines)}
