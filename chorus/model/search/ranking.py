"""Score and order the candidate notes for a question.

The score starts from how well the words match, which `evidence.py` measures. It is then adjusted
for meaning, dates, links, and whether the note is superseded or a template.

The index makes the candidates, and `vault/answers.py` calls `rank`.
"""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from enum import IntEnum
from typing import NamedTuple

from chorus import lazy
from chorus.model.days import find_day
from chorus.model.search.evidence import Evidence
from chorus.model.search.periods import Period

# The weights of the measures in `Evidence`. Their sum is scaled so that the best note scores 1.
_WHOLE, _PASSAGE, _SPEAKER = 0.42, 0.58, 0.3
# The weights of the bonuses that `rank` adds to that score.
_NEIGHBOUR = 0.22  # The note before or after it in a numbered series matches.
_PERIOD = 0.5  # It is dated in or near the period that the question names.
_LATEST = 1.0  # It is the newest that fits, for a question such as "the last meeting".
_MEANING = 1.5  # A model finds it close in meaning.
_LEAST_COVERAGE = 0.4  # `_MEANING` is divided by the coverage, but by no less than this.
# These are the most by which a score grows, as a share of it.
_FRESHNESS = 0.08
_BACKLINKS = 0.04
_IN_PROJECT = 0.3
# The score of a template, a superseded note or an empty session is multiplied by these.
TEMPLATE = 0.25
_SUPERSEDED = 0.7
_EMPTY_SESSION = 0.25
# The bonus for a note whose name or alias is the whole question. No other note scores as much.
_NAMED = 10

_LAST_NUMBER = lazy.pattern(r"(?<![0-9])[0-9]{1,6}(?=[^0-9/]*$)")


class NameMatch(IntEnum):
    """Whether the whole question is a note's name, one of its aliases, or neither."""

    NOTHING = 0
    ALIAS = 1
    NAME = 2


class Candidate(NamedTuple):
    path: str
    evidence: Evidence
    days: tuple[date, ...]  # on which it was made, changed or added to; the first is its own
    backlinks: int = 0
    is_template: bool = False
    superseded: bool = False
    is_empty_session: bool = False  # It names what was worked on, and says nothing about it.
    naming: NameMatch = NameMatch.NOTHING
    in_project: bool = False  # It is the note of the project at hand, or links to that.


class Ranked(NamedTuple):
    path: str
    score: float
    meant_line: int | None = None  # as in `Evidence`: where the passage closest in meaning starts


class QueryTime(NamedTuple):
    """The times that matter to a question."""

    period: Period | None
    today: date
    half_life: float  # the days after which a note's bonus for being recent has halved
    wants_latest: bool = False


def rank(candidates: Sequence[Candidate], coverage: float, time: QueryTime) -> list[Ranked]:
    """Order the notes, best first. `coverage` is the share of the question that any note has."""
    by_words = _by_words(candidates)
    neighbours = _best_neighbours(candidates, by_words)
    latest = _latest(candidates, by_words, time.today) if time.wants_latest else {}
    # The best match by words may match very few of them, and then meaning is the better guide.
    meaning_weight = _MEANING / max(coverage, _LEAST_COVERAGE)
    ranked = []
    meanings = _meanings(candidates, by_words)
    for at, (candidate, score) in enumerate(zip(candidates, by_words, strict=True)):
        score += _NEIGHBOUR * neighbours[at] ** 2
        score += meaning_weight * meanings[at]
        score += _LATEST * latest.get(candidate.path, 0)
        if time.period:
            score += _PERIOD * max(map(time.period.closeness, candidate.days), default=0)
        score = _adjusted(score, candidate, time)
        ranked.append(Ranked(candidate.path, score, candidate.evidence.meant_line))
    return sorted(ranked, key=lambda hit: (-hit.score, hit.path))


def _by_words(candidates: Sequence[Candidate]) -> list[float]:
    """Each note's score by the question's words, scaled so that the best is 1."""
    evidence = [candidate.evidence for candidate in candidates]
    best_whole = max((each.whole for each in evidence), default=0) or 1
    best_passage = max((each.passage for each in evidence), default=0) or 1
    scores = [
        _WHOLE * each.whole / best_whole
        + (_PASSAGE * each.passage + _SPEAKER * each.speaker) / best_passage
        for each in evidence
    ]
    best = max(scores, default=0) or 1
    return [score / best for score in scores]


def _meanings(candidates: Sequence[Candidate], by_words: Sequence[float]) -> list[float]:
    """Each note's closeness in meaning.

    One that the model has yet to read is taken to have the same place by meaning as by words.
    Otherwise a note that was just changed would fall behind older ones.
    """
    meanings = [candidate.evidence.meaning for candidate in candidates]
    known = sorted((each for each in meanings if each is not None), reverse=True) or [0.0]
    order = sorted(range(len(candidates)), key=lambda at: -by_words[at])
    guesses = {at: known[min(place, len(known) - 1)] for place, at in enumerate(order)}
    return [guesses[at] if each is None else each for at, each in enumerate(meanings)]


def _best_neighbours(candidates: Sequence[Candidate], scores: Sequence[float]) -> list[float]:
    """For each note, return the better score of its two neighbours in a numbered series, or 0.

    A subject often runs on from "Minutes 3" into "Minutes 4", which repeats fewer of its words.
    """
    places = [_place_in_series(candidate.path) for candidate in candidates]
    score_at = dict(zip(places, scores, strict=True))
    return [
        max(score_at.get((series, number + step), 0) for step in (-1, 1))
        for series, number in places
    ]


def _place_in_series(path: str) -> tuple[str, int]:
    """The path without its last number, and that number. Dated notes are no series."""
    found = None if find_day(path) else _LAST_NUMBER.search(path)
    return (f"{path[: found.start()]}/{path[found.end() :]}", int(found[0])) if found else (path, 0)


def _latest(
    candidates: Sequence[Candidate], scores: Sequence[float], today: date
) -> dict[str, float]:
    """Map paths to a bonus for a question such as "the last meeting".

    The newest note that fits gets 1, the next 1/2, the next 1/3 and so on. If some notes have the
    question's words in their title, tags or folder, those that only mention them get nothing.
    """
    past = [
        (note, score)
        for note, score in zip(candidates, scores, strict=True)
        if note.days and note.days[0] <= today and not note.is_template
    ]
    most_named = max((note.evidence.in_names for note, _ in past), default=0)
    if most_named >= 0.5:
        past = [(note, score) for note, score in past if note.evidence.in_names >= 0.8 * most_named]
    least_score = 0.2 if most_named == 1 else 0.5
    fitting = [note for note, score in past if score >= least_score or not any(scores)]
    fitting.sort(key=lambda note: note.days[0], reverse=True)
    return {note.path: 1 / place for place, note in enumerate(fitting, 1)}


def _adjusted(score: float, candidate: Candidate, time: QueryTime) -> float:
    """Apply what is known of the note apart from its text, such as its age, links and name."""
    score *= 1 + _FRESHNESS * _freshness(candidate.days, time)
    score *= 1 + _BACKLINKS * candidate.backlinks / (candidate.backlinks + 2)
    if candidate.in_project:
        score *= 1 + _IN_PROJECT
    if candidate.is_template:
        # A template is named for what it makes, and whoever asks for that wants the real thing.
        return score * TEMPLATE + candidate.naming * 0.05
    if candidate.superseded:
        score *= _SUPERSEDED
    if candidate.is_empty_session:
        score *= _EMPTY_SESSION
    return score + candidate.naming * _NAMED


def _freshness(days: Sequence[date], time: QueryTime) -> float:
    if not days or time.half_life <= 0:
        return 0.0
    return math.pow(0.5, max((time.today - max(days)).days, 0) / time.half_life)


def below_successors(ranked: Sequence[Ranked], successors: Mapping[str, str]) -> list[Ranked]:
    """Rank each superseded note below its successor, adding the successor if it was not found."""
    hits = {hit.path: hit for hit in ranked}
    for hit in ranked:
        path, seen = hit.path, {hit.path}
        while (newer := successors.get(path)) and newer not in seen:
            seen.add(newer)
            floor = hits[path].score + 0.01
            known = hits.get(newer, Ranked(newer, floor))
            hits[newer] = known._replace(score=max(known.score, floor))
            path = newer
    return sorted(hits.values(), key=lambda hit: (-hit.score, hit.path))
