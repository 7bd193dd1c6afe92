"""Choose the parts of a huge note that are worth scoring closely, to save time and memory.

`snippet.py` keeps several objects for each piece of a note. Of a huge note it is given only the
statements that have most of the question's words, and of a huge statement it reads only such
pieces. All the note is looked through, since the answer may stand anywhere.
"""

import heapq
import math
from collections.abc import Iterable, Iterator
from datetime import date

from chorus.model.search.evidence import Matcher
from chorus.model.search.pieces import Piece, pieces
from chorus.model.statements.find import Statement

HUGE_CHARS = 500_000  # of a note's body, or of one statement
_MOST_KEPT = 3000  # statements of a note, or pieces of a statement

# The worth of the question's words in a statement, the day of its stamp, and its position.
_Rank = tuple[float, date, int]


def best_statements(
    statements: Iterable[Statement], matcher: Matcher, author: str | None
) -> list[Statement]:
    """The statements that match best, in the note's order. Of equals, the newest are kept.

    If an `author` is asked for, the standing entries of other members are left out.
    """
    if author:
        statements = (
            each for each in statements if each.ending or not _is_entry_of_another(each, author)
        )
    best = heapq.nlargest(_MOST_KEPT, _ranked(statements, matcher))
    return [statement for _, statement in sorted(best, key=lambda each: each[0][2])]


def _is_entry_of_another(statement: Statement, author: str) -> bool:
    return statement.stamp is not None and (statement.stamp.author or "").lower() != author


def _ranked(statements: Iterable[Statement], matcher: Matcher) -> Iterator[tuple[_Rank, Statement]]:
    """Yield the first statement and those with a word of the question, each with its rank.

    An ended statement hands its rank on to the next one, since that may be its successor.
    """
    handed_on = math.inf, date.min  # The first is shown if only the note's name matches.
    for position, statement in enumerate(statements):
        day = statement.stamp.day if statement.stamp else None
        own = sum(matcher.worths(statement.words).values()), day or date.min
        worth, day = max(own, handed_on)
        if worth:
            yield (worth, day, position), statement
        handed_on = (worth, day) if statement.ending else (0, date.min)


def best_pieces(text: str, matcher: Matcher) -> Iterable[tuple[int, Piece]]:
    """The pieces of a statement with their positions: all, or of a huge one the best."""
    numbered = enumerate(pieces(text))
    if len(text) <= HUGE_CHARS:
        return numbered
    best = heapq.nlargest(
        _MOST_KEPT, numbered, key=lambda each: sum(matcher.worths(each[1].text).values())
    )
    return sorted(best)
