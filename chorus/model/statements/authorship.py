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
    claimed: dict[int, list[int]] = {}  # for each likely successor, the statements that point to it
    for at, each in enumerate(credited):
        ending = each.statement.ending
        if ending and ending.how is How.REPLACED:
            successor = _successor(credited, at, Said(ending.member, ending.day))
            if successor is not None:
                claimed.setdefault(successor, []).append(at)
    successor_of: dict[int, int] = {}
    for successor, replaced in claimed.items():
        # Several statements that were replaced at once may each have an entry of their own.
        entries = _entries_like(credited, successor, most=len(replaced))
        if len(entries) > 1:
            successor_of |= _paired_by_words(credited, replaced, entries)
        else:
            successor_of |= dict.fromkeys(replaced, successor)
    return successor_of


def _entries_like(credited: Sequence[Credited], first: int, most: int) -> list[int]:
    """The entry at `first` and those right after it that have its stamp, up to `most` in all."""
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
    successor_of = {}
    for old in replaced:
        shared_words = {new: len(words[old] & words[new]) for new in entries}
        best, second, *_ = sorted(entries, key=lambda new: -shared_words[new])
        if shared_words[best] > shared_words[second]:
            successor_of[old] = best
    return successor_of


def _successor(credited: Sequence[Credited], at: int, replaced_by: Said) -> int | None:
    """Find the property of the same name, or else the nearest entry by that member and day.

    The entry may be above, since people sort lists.
    """
    old = credited[at].statement
    name = old.words.partition(": ")[0]
    for number, each in enumerate(credited):
        if each.statement.form is not Form.PROPERTY:
            break  # The properties come first.
        if each.statement.property_name == name:
            return number
    later = range(at + 1, min(at + 1 + _SUCCESSOR_WITHIN, len(credited)))
    earlier = range(at - 1, max(at - 1 - _SUCCESSOR_WITHIN, -1), -1)
    below = [number for number in later if credited[number].statement.start >= old.outer_end]
    for number in (*below, *earlier):
        if _is_entry_by(credited[number], replaced_by):
            return number
    # Written by hand, the successor may be the next statement, with no stamp.
    if later and not credited[at + 1].statement.stamp:
        return at + 1
    return None


def _is_entry_by(candidate: Credited, said: Said) -> bool:
    """Whether a statement is in an entry of that member and day. An unknown one matches any."""
    if not candidate.statement.stamp:
        return False
    return said.author in (None, candidate.author) and said.day in (None, candidate.true_from)


def standing_successor(successor_of: Mapping[int, int], at: int) -> int:
    """Follow a chain of replacements to its last statement."""
    seen = {at}
    while (newer := successor_of.get(at)) is not None and newer not in seen:
        seen.add(newer)
        at = newer
    return at
