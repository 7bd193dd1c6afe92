"""Choose the statement of a note that best answers a question, for a hit to show.

With it come the statements that it replaced, and the note's others on the same subject.

A `Reading`, from `snippet.py`, holds each statement's score. The best statement answers the
question. So do those that score nearly as well, and its *updates*, which give another value for the
same thing. The newest of all these is shown. A statement is known by its position in the note's
list, `credited`, where each has its author and date.

`vault/answers.py` calls it for the ranked notes; that file reads the index, and this one does not.
"""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from chorus import lazy
from chorus.model.days import MONTHS
from chorus.model.search.evidence import Matcher
from chorus.model.search.huge_notes import NEWEST_COMPARED
from chorus.model.search.question import Filters, Question
from chorus.model.search.snippet import Passage, Reading, snippet_around
from chorus.model.statements.authorship import Credited, standing_successor, successors
from chorus.model.statements.disagreement import (
    claim_of,
    have_own_topics,
    is_about_the_note,
    may_update,
)
from chorus.model.statements.endings import How
from chorus.model.statements.find import Form

# A statement also answers if it has the first share of the best score. The second makes it related.
_ANSWERS_TOO, _RELATED = 0.75, 0.5
_MOST_RELATED = 3
_LINK_OR_DATE = lazy.pattern(r"!?\[\[[^\]]*+\]\]|!?\[[^\]]*+\]\([^)]*+\)|https?://\S+|(?i:^date\b)")
_MONTH_NAMES = "|".join(f"{name}|{name[:3]}" for name in MONTHS)
_MONTH_OR_ORDINAL = rf"(?i)\b(?:{_MONTH_NAMES}|sept)\b|\d(?:st|nd|rd|th)"


class Answer(NamedTuple):
    shown: Credited
    passage: Passage
    replaced: Sequence[Credited]  # what the statement took over from, newest first
    related: Sequence[Credited]  # the note's other standing statements on the subject
    worth: float  # of the question's words that stand in or around the statement
    is_bare: bool  # The passage is no more than a date or some links.


class Asked(NamedTuple):
    """A question, with all that decides which statement answers it."""

    question: Question
    filters: Filters
    matcher: Matcher


def answer_in(
    credited: Sequence[Credited],
    asked: Asked,
    names: str,
    labels: str,
    chars: int,
    meant_line: int | None = None,
) -> Answer | None:
    """Find what one note answers, in about `chars` characters.

    `names` is the note's title, file name and aliases, and `labels` its tags, folder and
    properties, both folded for search. `meant_line` is the line of the file that is closest in
    meaning, if a model says so. The result is None if the note has the question's words only in
    statements that may not be shown, or has no statement at all.
    """
    reading = Reading(
        credited, asked.matcher, names, labels, meant_line, asked.question.wants_reason
    )
    successor_of = successors(credited)
    scores = _scores(credited, reading, successor_of, asked)
    if not scores or _matches_only_hidden(reading, scores):
        return None
    best = max(scores, key=lambda at: (scores[at], -at))
    updates = _updates(credited, best, scores, names)
    answering = _answering(reading, scores, best, updates, names)
    shown = _leading(credited, scores, answering, asked.question)
    passage = snippet_around(reading, shown, chars)
    related = _related(reading, scores, best, updates, passage)
    ended = [at for at in successor_of if standing_successor(successor_of, at) == shown]
    replaced = [credited[at] for at in ended if _how(credited[at]) is How.REPLACED]
    replaced.sort(key=lambda each: each.true_from or date.min, reverse=True)
    return Answer(
        shown=credited[shown],
        passage=passage,
        replaced=replaced,
        related=related,
        worth=max(reading.worth_around(at) for at in (best, shown, *ended)),
        is_bare=all(is_bare(credited[at]) for at in passage.statements),
    )


def _matches_only_hidden(reading: Reading, scores: dict[int, float]) -> bool:
    """Whether some statement matches, but none of those in `scores`, nor the note's names."""
    has_any_match = max(reading.scores, default=0) != 0
    has_visible_match = max(scores.values()) != 0
    return has_any_match and not has_visible_match and not reading.named


def _answering(
    reading: Reading, scores: dict[int, float], best: int, updates: set[int], names: str
) -> list[int]:
    """The statements that answer the question: the best, those near it, and those updating it."""
    near = [at for at in scores if scores[at] >= _ANSWERS_TOO * scores[best] or at in updates]
    on_topic = [at for at in near if not _is_in_another_section(reading, at, best, names)]
    return _without_mere_rows(reading, on_topic)


def _related(
    reading: Reading, scores: dict[int, float], best: int, updates: set[int], passage: Passage
) -> list[Credited]:
    """A few standing statements on the subject that the passage does not show, best first."""
    credited = reading.credited
    related = []
    for at, score in scores.items():
        if at in passage.statements or not credited[at].stands:
            continue
        if at == best or at in updates or reading.is_close(score, scores[best], _RELATED):
            related.append(at)
    related.sort(key=lambda at: (at != best, at not in updates, -scores[at], -at))
    return [credited[at] for at in related[:_MOST_RELATED]]


def _how(each: Credited) -> How | None:
    return each.statement.ending.how if each.statement.ending else None


def _scores(
    credited: Sequence[Credited], reading: Reading, successor_of: dict[int, int], asked: Asked
) -> dict[int, float]:
    """Map the position of each statement that may be shown to its score.

    A replaced statement passes its score on to the one that took over from it.
    """
    scores = {
        at: reading.scores[at]
        for at, each in enumerate(credited)
        if _passes_filters(each, asked.filters)
    }
    for at in successor_of:
        if (newest := standing_successor(successor_of, at)) in scores:
            scores[newest] = max(scores[newest], reading.scores[at])
            scores.pop(at, None)
    # A date line or a bare link says too little to lead, unless the note has nothing else.
    telling = {at: score for at, score in scores.items() if not is_bare(credited[at])}
    if telling and (max(telling.values()) or not max(scores.values()) or reading.named):
        scores = telling
    # A note's properties answer only where the question asks for them, or there is no text.
    asked_for = {
        at: score
        for at, score in scores.items()
        if score or credited[at].statement.form is not Form.PROPERTY
    }
    return asked_for or scores


def _passes_filters(each: Credited, filters: Filters) -> bool:
    is_theirs = not filters.author or (each.author or "").lower() == filters.author
    return is_theirs and (each.stands or filters.everything)


def is_bare(each: Credited) -> bool:
    """Whether a statement is no more than a date or some links."""
    words = each.statement.words
    if each.statement.form is Form.PROPERTY or len(words) > 300:
        return False
    rest = _LINK_OR_DATE.sub("", words.strip("*_"))
    if len(rest) < 40 and re.search(r"\d{4}", rest):
        return not any(map(str.isalpha, re.sub(_MONTH_OR_ORDINAL, "", rest)))
    return not any(map(str.isalnum, rest))


def _updates(
    credited: Sequence[Credited], best: int, scores: dict[int, float], names: str
) -> set[int]:
    """The statements from another day or member that give another value for what the best says."""
    others = [
        at for at in scores if credited[at].said != credited[best].said or _is_entry(credited[at])
    ]
    claim = claim_of(credited[best].statement) if others else None
    if claim is None:
        return set()
    updates = set()
    others.sort(key=lambda at: credited[at].true_from or date.min)  # The newest may stand on top.
    for at in others[-NEWEST_COMPARED:]:
        other = claim_of(credited[at].statement)
        if not other or at == best:
            continue
        if may_update(claim, other) and not have_own_topics(claim, other, names):
            updates.add(at)
    return updates


def _is_entry(each: Credited) -> bool:
    return each.statement.stamp is not None


def _is_in_another_section(reading: Reading, at: int, best: int, names: str) -> bool:
    """Whether the question names the best statement's section, and this one is not about that.

    One that speaks of the note's subject counts anywhere, since `append` writes at the end.
    """
    asked_section = reading.heading_terms(best) - reading.own_terms(best)
    if asked_section <= reading.own_terms(at) | reading.heading_terms(at):
        return False
    claim = claim_of(reading.credited[at].statement)
    return not (claim and is_about_the_note(claim, names))


def _without_mere_rows(reading: Reading, answering: list[int]) -> list[int]:
    """Drop each table row that matches only on terms which one of the answering properties has.

    Asked for the owner, the note's `owner` property answers, and not a table's `Owner` column.
    """
    forms = {at: reading.credited[at].statement.form for at in answering}
    properties = [reading.own_terms(at) for at in answering if forms[at] is Form.PROPERTY]
    return [
        at
        for at in answering
        if forms[at] is not Form.ROW
        or not any(terms and reading.own_terms(at) <= terms for terms in properties)
    ]


def _leading(
    credited: Sequence[Credited], scores: dict[int, float], answering: list[int], question: Question
) -> int:
    """The newest of the statements that answer, within the period if one is asked of."""
    if period := question.period:
        in_period = [
            at for at in answering if (day := credited[at].day) and period.closeness(day) == 1
        ]
        answering = in_period or answering

    def recency(at: int) -> tuple[bool, date, int, bool, float, int]:
        each = credited[at]
        # On one day, entries came after the note's own text, and in the order in which they stand.
        order = at if _is_entry(each) else -1
        is_property = each.statement.form is Form.PROPERTY
        return each.stands, each.true_from or date.min, order, is_property, scores[at], -at

    return max(answering, key=recency)
