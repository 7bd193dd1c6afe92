"""List the statements and properties that differ between two versions of a note.

Unlike a diff of lines, this ignores moving and reformatting. `wording.py` puts each difference
into words, for the reports of what members changed. Where there are no two versions to compare,
`signed_differences` reads the changes from one note's stamps and remarks; it is not about git's
signatures.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from chorus.model.language.words import words_of
from chorus.model.note import Note
from chorus.model.statements.authorship import credit, successors
from chorus.model.statements.endings import Ending, How, Said
from chorus.model.statements.find import Form, Statement, statements_of
from chorus.model.statements.rewording import without_links
from chorus.model.tasks.find import is_task, read_task

# Properties that are not reported. They change along with something else, which says more.
_UNREPORTED = {"updated", "modified", "retracted", "retracted_by"}
_MOST_COMPARED = 10_000  # pairs of statements
_ALIKE = 0.4  # the share of their words that a statement and its rewording have in common


class Verb(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"
    REPLACED = "replaced"
    RETRACTED = "retracted"
    TICKED = "ticked"
    REINSTATED = "put back in force"


class Difference(NamedTuple):
    """One statement or property, before and after. A property's texts are its values."""

    verb: Verb
    old: str | None
    new: str | None
    property: str | None = None
    was: Statement | None = None  # what `old` is the text of
    ending: Ending | None = None
    is_disputed: bool = False  # `new` is one member's version in a conflict


def differences(before: str, after: str, *, mends_links: bool = False) -> list[Difference]:
    """List what was added, removed or changed. Moving or reformatting a statement is no change.

    With `mends_links`, a statement in which only links changed is left out too.
    """
    old, new = (Note("", text) for text in (before, after))
    olds, news = statements_of(old), statements_of(new)
    found = [*_properties(old, new, olds), *_statements(olds, news)]
    if mends_links:
        return [
            each for each in found if without_links(each.old or "") != without_links(each.new or "")
        ]
    return found


def _properties(old: Note, new: Note, olds: Sequence[Statement]) -> Iterator[Difference]:
    """The properties whose values differ. The order of a list's items does not count."""
    old_values = {key.lower(): texts for key, texts in old.property_texts.items()}
    new_values = {key.lower(): texts for key, texts in new.property_texts.items()}
    statements = {(statement.property_name or "").lower(): statement for statement in olds}
    for name in dict.fromkeys([*new_values, *old_values]):
        old_texts, new_texts = old_values.get(name, []), new_values.get(name, [])
        if name in _UNREPORTED or sorted(old_texts) == sorted(new_texts):
            continue
        before, after = ", ".join(old_texts), ", ".join(new_texts)
        if before and after:
            verb = Verb.CHANGED
        elif after:
            verb = Verb.ADDED
        else:
            verb = Verb.REMOVED
        yield Difference(verb, before or None, after or None, name, statements.get(name))


def _statements(olds: Sequence[Statement], news: Sequence[Statement]) -> Iterator[Difference]:
    """The differences between two bodies.

    A statement that is gone was ended, reworded or removed. New ones that are neither its successor
    nor its rewording were added, or put back in force.
    """
    removed, added = _only_in(olds, news), _only_in(news, olds)
    successor_of = _successors(news)
    ended = {each.key: each for each in news if each.ending}
    is_small = len(removed) * len(added) <= _MOST_COMPARED
    for old in removed:
        struck = ended.get(old.key)
        if struck and struck.ending:
            new = successor_of.get(struck)
            yield _ended(old, struck.ending, new)
        else:
            new = _rewording(old, added) if is_small else None
            yield _reworded(old, new) if new else Difference(Verb.REMOVED, old.text, None, was=old)
        if new is not None and new in added:
            added.remove(new)
    was_ended = {(each.stamp, each.key) for each in olds if each.ending}
    for new in added:
        verb = Verb.REINSTATED if (new.stamp, new.key) in was_ended else Verb.ADDED
        yield Difference(verb, None, new.text, is_disputed=new.is_disputed)


def signed_differences(note: Note) -> Iterator[tuple[Said, Difference]]:
    """The changes that a note's own entries and remarks record, with who made each and when."""
    statements = statements_of(note)
    successor_of = _successors(statements)
    replacements = set(successor_of.values())
    for each in statements:
        if each.stamp and each not in replacements:
            yield each.stamp, Difference(Verb.ADDED, None, each.text)
        if ending := each.ending:
            yield Said(ending.member, ending.day), _ended(each, ending, successor_of.get(each))


def _successors(statements: Sequence[Statement]) -> dict[Statement, Statement]:
    found = successors(credit(statements, Said(), {}))
    return {statements[old]: statements[new] for old, new in found.items()}


def _reworded(old: Statement, new: Statement) -> Difference:
    is_ticked = _is_same_task(old, new) and read_task(old).is_open and not read_task(new).is_open
    return Difference(Verb.TICKED if is_ticked else Verb.CHANGED, old.text, new.text, was=old)


def _ended(old: Statement, ending: Ending, successor: Statement | None) -> Difference:
    verb = Verb.REPLACED if ending.how is How.REPLACED else Verb.RETRACTED
    return Difference(verb, old.text, successor.text if successor else None, None, old, ending)


def _only_in(these: Sequence[Statement], those: Sequence[Statement]) -> list[Statement]:
    """The standing statements of one body that the other lacks, or has less often."""
    left = Counter(_identity(each) for each in those if not each.ending)
    found = []
    for each in these:
        if not each.ending and each.form is not Form.PROPERTY:
            identity = _identity(each)
            left[identity] -= 1
            if left[identity] < 0:
                found.append(each)
    return found


def _identity(statement: Statement) -> tuple[object, ...]:
    """Return what two statements must share to count as unchanged: stamp, checkbox and words.

    In code every character counts, whereas in prose `*` or `_` is only emphasis.
    """
    is_exact = statement.form is Form.VERBATIM or "`" in statement.words
    checkbox = statement.label.lower() if is_task(statement) else ""
    return statement.stamp, checkbox, statement.words if is_exact else statement.key


def _is_same_task(old: Statement, new: Statement) -> bool:
    return is_task(old) and is_task(new) and read_task(old).key == read_task(new).key


def _rewording(old: Statement, added: Sequence[Statement]) -> Statement | None:
    """The new statement that is most like the old one, if any is like it at all."""
    words = set(words_of(old.words))

    def likeness(new: Statement) -> float:
        if _is_same_task(old, new):
            return 2
        others = set(words_of(new.words))
        shared = len(words & others) / max(len(words | others), 1)
        return shared + (_ALIKE / 2 if new.line == old.line else 0)

    best = max((each for each in added if each.stamp == old.stamp), key=likeness, default=None)
    return best if best and likeness(best) >= _ALIKE else None
