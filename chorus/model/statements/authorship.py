"""Who said each statement of a note and when, and which statement took over from which."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from chorus.model.statements.endings import How, Said
from chorus.model.statements.find import Form, Statement

# A successor is written just below the block of the statement that it replaces.
_SUCCESSOR_WITHIN = 200  # statements


class Credited(NamedTuple):
    """A statement with its author and date."""

    statement: Statement
    author: str | None
    day: date | None

    @property
    def said(self) -> Said:
        return Said(self.author, self.day)

    @property
    def true_from(self) -> date | None:
        return self.statement.since or self.day

    @property
    def stands(self) -> bool:
        return self.statement.ending is None


def credit(
    statements: Iterable[Statement], own: Said, reworded: Mapping[int, Said]
) -> list[Credited]:
    """Give each statement its author and date.

    They come from its entry's stamp; else from the remark that ended it; else from the commit that
    added or reworded it, which `reworded` has by its key; else they are the note's `own`.
    """
    credited = []
    for statement in statements:
        if stamp := statement.stamp:
            # A line in a daily note is stamped with a time alone.
            said = Said(stamp.author, stamp.day or own.day)
        elif any(statement.credited):
            said = statement.credited
        else:
            said = reworded.get(statement.key, own) if reworded else own
        credited.append(Credited(statement, *said))
    return _with_replacing_properties(credited, reworded)


def _with_replacing_properties(
    credited: list[Credited], reworded: Mapping[int, Said]
) -> list[Credited]:
    """Where history is silent, the remark on a property's old value says who set the new one."""
    for old, new in successors(credited).items():
        statement, ending = credited[new].statement, credited[old].statement.ending
        if ending and statement.form is Form.PROPERTY and statement.key not in reworded:
            credited[new] = Credited(statement, ending.member, ending.day)
    return credited


def successors(credited: Sequence[Credited]) -> dict[int, int]:
    """For the position of each replaced statement, that of the one which took over from it."""
    found = {}
    for at, each in enumerate(credited):
        ending = each.statement.ending
        if ending and ending.how is How.REPLACED:
            successor = _successor(credited, at, Said(ending.member, ending.day))
            if successor is not None:
                found[at] = successor
    return found


def _successor(credited: Sequence[Credited], at: int, replaced_by: Said) -> int | None:
    """The nearest entry that the remark's member and day fit. People may have sorted the list."""
    old = credited[at].statement
    name = old.words.partition(": ")[0]
    for number, each in enumerate(credited):
        if each.statement.form is not Form.PROPERTY:
            break
        if each.statement.property_name == name:
            return number
    later = range(at + 1, min(at + 1 + _SUCCESSOR_WITHIN, len(credited)))
    earlier = range(at - 1, max(at - 1 - _SUCCESSOR_WITHIN, -1), -1)
    below = [number for number in later if credited[number].statement.start >= old.outer_end]
    for number in (*below, *earlier):
        each = credited[number]
        is_theirs = replaced_by.author in (None, each.author)
        if each.statement.stamp and is_theirs and replaced_by.day in (None, each.true_from):
            return number
    # Written by hand, the successor may have no stamp.
    return next((number for number in later[:1] if not credited[number].statement.stamp), None)


def standing_successor(successor_of: Mapping[int, int], at: int) -> int:
    """Follow a chain of replacements to its last statement."""
    seen = {at}
    while (newer := successor_of.get(at)) is not None and newer not in seen:
        seen.add(newer)
        at = newer
    return at
