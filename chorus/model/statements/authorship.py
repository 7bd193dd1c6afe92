"""Work out who wrote each statement of a note and when, and which statement replaced which.

A successor is the statement that took over from a replaced one. The note does not link the two, so
it is inferred: the property of the same name, or else the nearest entry whose member and day are
those in the old statement's remark.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from chorus.model.language.words import words_of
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
    """Give each statement its author and date, from the first of these that has them.

    - The stamp of its entry.
    - The remark that ended it.
    - `reworded`, which maps a `Statement.key` to whoever added or reworded it in a commit.
    - `own`, the author and date of the whole note.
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
    """Credit a property's new value to whoever replaced the old one, if no commit says."""
    for old, new in successors(credited).items():
        statement, ending = credited[new].statement, credited[old].statement.ending
        if ending and statement.form is Form.PROPERTY and statement.key not in reworded:
            credited[new] = Credited(statement, ending.member, ending.day)
    return credited


def successors(credited: Sequence[Credited]) -> dict[int, int]:
    """Map the position in `credited` of each replaced statement to that of its successor."""
    claimed: dict[int, list[int]] = {}
    for at, each in enumerate(credited):
        ending = each.statement.ending
        if ending and ending.how is How.REPLACED:
            successor = _successor(credited, at, Said(ending.member, ending.day))
            if successor is not None:
                claimed.setdefault(successor, []).append(at)
    found: dict[int, int] = {}
    for successor, replaced in claimed.items():
        entries = _entries_like(credited, successor, most=len(replaced))
        if len(entries) > 1:
            found |= _paired_by_words(credited, replaced, entries)
        else:
            found |= dict.fromkeys(replaced, successor)
    return found


def _entries_like(credited: Sequence[Credited], first: int, most: int) -> list[int]:
    """An entry, and those right after it that have its stamp."""
    stamp = credited[first].statement.stamp
    entries = [first]
    for at in range(first + 1, len(credited)):
        statement = credited[at].statement
        if stamp is None or statement.stamp != stamp or len(entries) == most:
            break
        if statement.outer_start != credited[at - 1].statement.outer_start:
            entries.append(at)
    return entries


def _paired_by_words(
    credited: Sequence[Credited], replaced: list[int], entries: list[int]
) -> dict[int, int]:
    """Pair each replaced statement with the entry that shares the most words with it.

    The successors of a table's rows or a numbered list's items all stand below it, and their order
    does not say which is whose. If two entries tie, the statement gets no successor.
    """
    words = {at: set(words_of(credited[at].statement.words)) for at in (*replaced, *entries)}
    found = {}
    for old in replaced:
        shared = sorted(((len(words[old] & words[new]), new) for new in entries), reverse=True)
        if shared[0][0] > shared[1][0]:
            found[old] = shared[0][1]
    return found


def _successor(credited: Sequence[Credited], at: int, replaced_by: Said) -> int | None:
    """Find the property of the same name, or else the nearest entry by that member and day.

    The entry may be above, since people sort lists.
    """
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
