"""Rate how well recall's hits answer the question: strong, weak or none.

A hit's score cannot tell, since it only compares notes with one another. This goes by how much of
the question stands together in one place.
"""

from collections.abc import Iterable
from enum import StrEnum


class Confidence(StrEnum):
    STRONG = "strong"  # Most of what the question asks about stands together in one place.
    WEAK = "weak"  # Some of it does. Read the hits before relying on them.
    NONE = "none"  # The memory has nothing on this.


# For each rating, the share of the question's whole worth that must stand together in one hit.
_STRONG_SHARE, _WEAK_SHARE = 0.7, 0.36
# A long question is never matched whole, so a hit also earns the rating if its terms are worth this
# many times `rarest`. To be strong in that way, it still needs `_LEAST_SHARE` of the whole worth.
_STRONG_RARE, _WEAK_RARE = 2.4, 1.1
_LEAST_SHARE = 0.45
# The cosine from which a sentence model's nearest passage is worth reading.
_WEAK_MEANING = 0.45


def judge(worths: Iterable[float], total: float, rarest: float, meaning: float = 0) -> Confidence:
    """Rate the result by the hit that has the most of the question in one place.

    `worths` has, for each hit, the worth of the question's terms in and around its statement.
    `total` is the worth of all the terms, including those that no note has. `rarest` is the worth
    of a word that only one note has. `meaning` is the best closeness in meaning, if a model ran.
    """
    best = max(worths, default=0)
    share, rare = best / (total or 1), best / (rarest or 1)
    if share >= _STRONG_SHARE or (rare >= _STRONG_RARE and share >= _LEAST_SHARE):
        return Confidence.STRONG
    if share >= _WEAK_SHARE or rare >= _WEAK_RARE or meaning >= _WEAK_MEANING:
        return Confidence.WEAK
    return Confidence.NONE
