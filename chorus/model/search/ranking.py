"""How well each note answers a question: BM25 of the note and of its best passage, then nudges."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from chorus.model.search.periods import Period

_K1, _B = 1.2, 0.75
# A word in a name counts as this many lines that hold it, and one in a tag or property as this.
NAME_WEIGHT, LABEL_WEIGHT = 5.0, 1.5
# What a word is worth to a passage when it stands in the same piece, or one or two away.
_REACH = (1.0, 0.7, 0.4)
_PASSAGES = 6  # in a usual note
_PERIOD = 0.5
_MEANING = 1.5
_LEAST_COVERAGE = 0.4
_FRESHNESS = 0.08
_BACKLINKS = 0.04
SCAFFOLDING = 0.25
_SUPERSEDED = 0.7
_CLAIM = 10  # More than any note scores without one.


class Weight(NamedTuple):
    """What a term is worth to a note, and to a passage."""

    note: float
    passage: float

    def times(self, share: float) -> "Weight":
        return Weight(self.note * share, self.passage * share)


class Evidence(NamedTuple):
    """Where a question's terms stand in one note. Terms are known by their number."""

    places: Mapping[int, Sequence[int]]  # the numbers of the pieces that hold each term
    in_names: frozenset[int]
    in_labels: frozenset[int]
    length: float  # of the note, where the vault's average is 1
    meaning: float = 0.0  # the cosine of its closest passage, with the semantic extra
    meant_piece: int | None = None


class Candidate(NamedTuple):
    path: str
    evidence: Evidence
    days: tuple[date, ...]  # on which it was made, changed or added to
    backlinks: int
    scaffolding: bool
    superseded: bool
    claim: int = 0  # 2 if the question is this note's name, 1 if it is an alias


class Ranked(NamedTuple):
    path: str
    score: float
    piece: int | None  # the one that answers best
    by_property: bool = False  # a tag or property answers better than any piece


class QueryTime(NamedTuple):
    """The times that matter to a question."""

    period: Period | None
    today: date
    half_life: float


def weight_of(notes_with_term: int, notes: int) -> Weight:
    """A word that every note has, such as the team's name, still tells its passages apart."""
    wholes = max(notes, notes_with_term)
    rarities = (math.log((n + 1) / (notes_with_term + 0.5)) for n in (wholes, wholes * _PASSAGES))
    return Weight(*rarities)


def rank(
    candidates: Sequence[Candidate], weights: Sequence[Weight], coverage: float, occasion: QueryTime
) -> list[Ranked]:
    """Best first. `weights` has each term's worth."""
    wholes = _scaled([_note_score(c.evidence, weights) for c in candidates])
    best = [_best_passage(c.evidence, weights) for c in candidates]
    passages = _scaled([score for score, _ in best])
    # The best match by words may match very few of them, and then meaning is the better guide.
    meaning = _MEANING / max(coverage, _LEAST_COVERAGE)
    ranked = []
    for at, candidate in enumerate(candidates):
        relevance = (wholes[at] + passages[at]) / 2 + meaning * candidate.evidence.meaning
        score, piece = _boosted(relevance, candidate, occasion), best[at][1]
        by_property = _is_by_property(candidate.evidence, weights)
        ranked.append(Ranked(candidate.path, score, piece, by_property))
    return sorted(ranked, key=lambda hit: (-hit.score, hit.path))


def _scaled(scores: list[float]) -> list[float]:
    top = max(scores, default=0) or 1
    return [score / top for score in scores]


def _note_score(evidence: Evidence, weights: Sequence[Weight]) -> float:
    damping = 1 - _B + _B * evidence.length
    score = 0.0
    for term, (weight, _) in enumerate(weights):
        count = len(evidence.places.get(term, ())) / damping
        count += NAME_WEIGHT * (term in evidence.in_names)
        count += LABEL_WEIGHT * (term in evidence.in_labels)
        score += weight * count / (count + _K1)
    return score


def _best_passage(evidence: Evidence, weights: Sequence[Weight]) -> tuple[float, int | None]:
    """Every passage is about what the note is named for, whether it says so again or not."""
    holding = {piece for places in evidence.places.values() for piece in places}
    scores: dict[int, float] = defaultdict(float)
    everywhere = 0.0
    for term, (_, weight) in enumerate(weights):
        given = 0.9 if term in evidence.in_names else 0.5 if term in evidence.in_labels else 0.0
        everywhere += weight * given
        for piece, worth in _reach(evidence.places.get(term, ()), holding).items():
            scores[piece] += weight * worth * (1 - given)
    best = min(scores, key=lambda piece: (-scores[piece], piece), default=None)
    return (everywhere, evidence.meant_piece) if best is None else (everywhere + scores[best], best)


def _is_by_property(evidence: Evidence, weights: Sequence[Weight]) -> bool:
    """Words that are in the note's name need no showing."""
    in_body = {term for term, places in evidence.places.items() if places}
    labels, body = (
        sum(weights[term].note for term in terms - evidence.in_names)
        for terms in (evidence.in_labels, in_body)
    )
    return labels > body


def _reach(places: Sequence[int], holding: set[int]) -> dict[int, float]:
    worths = {}
    for distance in reversed(range(len(_REACH))):
        near = {place + step for place in places for step in (-distance, distance)}
        worths.update(dict.fromkeys(near & holding, _REACH[distance]))
    return worths


def _boosted(score: float, candidate: Candidate, occasion: QueryTime) -> float:
    if occasion.period:
        score += _PERIOD * max(map(occasion.period.closeness, candidate.days), default=0)
    score *= 1 + _FRESHNESS * _freshness(candidate.days, occasion)
    score *= 1 + _BACKLINKS * candidate.backlinks / (candidate.backlinks + 2)
    score *= SCAFFOLDING if candidate.scaffolding else 1
    score *= _SUPERSEDED if candidate.superseded else 1
    # A template is named for what it makes, and whoever asks for that wants the real thing.
    return score + candidate.claim * (0.05 if candidate.scaffolding else _CLAIM)


def _freshness(days: Sequence[date], occasion: QueryTime) -> float:
    if not days or occasion.half_life <= 0:
        return 0.0
    return math.pow(0.5, max((occasion.today - max(days)).days, 0) / occasion.half_life)


def below_successors(ranked: Sequence[Ranked], successors: Mapping[str, str]) -> list[Ranked]:
    """A successor answers whatever the note that it replaced did, and comes before it."""
    hits = {hit.path: hit for hit in ranked}
    for hit in ranked:
        path, seen = hit.path, {hit.path}
        while (newer := successors.get(path)) and newer not in seen:
            seen.add(newer)
            floor = hits[path].score + 0.01
            known = hits.get(newer, Ranked(newer, floor, None))
            hits[newer] = known._replace(score=max(known.score, floor))
            path = newer
    return sorted(hits.values(), key=lambda hit: (-hit.score, hit.path))
