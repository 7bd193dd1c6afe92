"""Choose the parts of a huge note that are worth scoring closely, to save time and memory.

`snippet.py` keeps several objects for each piece of a note. Of a huge note it is given only the
statements that fit the question best, and the newest that fit it at all, since those may give a
new value. Of a huge statement it reads only the best pieces. The whole note is looked through,
since the answer may stand anywhere.
"""

import heapq
import math
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple, TypeVar

from chorus.model.search.evidence import Matcher
from chorus.model.search.pieces import Piece, pieces
from chorus.model.search.question import Question
from chorus.model.statements.find import Form, Statement

T = TypeVar("T", bound=tuple[object, ...])

HUGE_CHARS = 500_000  # of a note's body, or of one statement
_MOST_KEPT = 3000  # statements of a note, or pieces of a statement
NEWEST_COMPARED = 200  # statements of any note, from the newest back, that may update the best one


class _Fit(NamedTuple):
    """How well a statement fits a question. The fields are compared in this order."""

    worth: float = 0  # of the question's words in it and in its heading
    closeness: float = 0  # of its day to the period that the question names
    day: date = date.min  # of its stamp


def best_statements(
    statements: Iterable[Statement], question: Question, matcher: Matcher, author: str | None
) -> list[Statement]:
    """The statements that are worth scoring, in the note's order.

    If an `author` is asked for, the standing entries of other members are left out.
    """
    if author:
        statements = (
            each for each in statements if each.ending or not _is_entry_of_another(each, author)
        )
    best: list[tuple[_Fit, int, Statement]] = []
    newest: list[tuple[date, int, Statement]] = []
    for position, (fit, statement) in enumerate(_fitting(statements, question, matcher)):
        # Of equals, `answer.py` shows the last of one day's entries, and otherwise the first.
        _keep(best, (fit, position if statement.stamp else -position, statement), _MOST_KEPT)
        _keep(newest, (fit.day, position, statement), NEWEST_COMPARED)
    kept = {abs(position): statement for _, position, statement in (*best, *newest)}
    return [kept[position] for position in sorted(kept)]


def _keep(heap: list[T], item: T, most: int) -> None:
    """Add the item to a heap that holds only the `most` largest."""
    if len(heap) < most:
        heapq.heappush(heap, item)
    else:
        heapq.heappushpop(heap, item)


def _is_entry_of_another(statement: Statement, author: str) -> bool:
    return statement.stamp is not None and (statement.stamp.author or "").lower() != author


def _fitting(
    statements: Iterable[Statement], question: Question, matcher: Matcher
) -> Iterator[tuple[_Fit, Statement]]:
    """Yield the first statement, the properties, and those with a word of the question.

    An ended statement gives the next one at least its own fit, since that may be its successor.
    """
    worths_of_heading = lru_cache(maxsize=1)(matcher.worths)
    always = _Fit(worth=math.inf)
    least_fit = always  # The first is shown if only the note's name matches.
    for statement in statements:
        worths = worths_of_heading(statement.heading or "") | matcher.worths(statement.words)
        day = statement.stamp.day if statement.stamp else None
        closeness = question.period.closeness(day) if question.period and day else 0
        own = _Fit(sum(worths.values()), closeness, day or date.min)
        fit = always if statement.form is Form.PROPERTY else max(own, least_fit)
        if fit.worth:
            yield fit, statement
        least_fit = fit if statement.ending else _Fit()


def best_pieces(text: str, matcher: Matcher) -> Iterable[tuple[int, Piece]]:
    """The pieces of a statement with their positions: all, or of a huge one the best."""
    numbered = enumerate(pieces(text))
    if len(text) <= HUGE_CHARS:
        return numbered
    best = heapq.nlargest(
        _MOST_KEPT, numbered, key=lambda each: sum(matcher.worths(each[1].text).values())
    )
    return sorted(best)
