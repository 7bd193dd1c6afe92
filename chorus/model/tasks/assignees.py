"""Decide which members a task is assigned to, and compute the task's id.

`mentions.py` finds the names in a task's text, and this file picks those that count. Both results
depend on who is a member at the time, so the index does not store them.

A *naming* is a place in the text that names people. A field such as `[assignee:: bob]` has the
highest precedence. Next comes a name at the start (`Bob: call Acme`), then one at the end
(`Call Acme @bob`), and last one in passing (`Ask @bob about it`).

`FINISHED` is for whole notes, which are assigned too, by a property such as `owner`. The load and
`chorus members` no longer show a note as someone's work once its `status` is one of these.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from chorus.model.names import fingerprint

# Where a task may name people. The first of these places that names a member decides.
IN_FIELD, AT_START, AT_END, IN_PASSING = range(4)
# A note with such a status is nobody's work any more.
FINISHED = {
    *("done", "complete", "completed", "closed", "cancelled", "canceled"),
    *("archived", "superseded", "rejected"),
}


class Naming(NamedTuple):
    """One place in a task's text that names people, such as `Bob:` or `@bob and @carol`."""

    place: int  # `IN_FIELD`, `AT_START`, `AT_END` or `IN_PASSING`
    names: Sequence[str]  # spelled as members' names are
    start: int
    end: int
    is_in_sentence: bool = False  # The words would make no sense without it.


def deciding(namings: Sequence[Naming], members: Collection[str]) -> list[Naming]:
    """Return the namings that say whom the task is for: those in the place of highest precedence.

    A naming counts only if it names a member, except for an `assignee` field, which always counts.
    """
    counting = [naming for naming in namings if _counts(naming, members)]
    first_place = min((naming.place for naming in counting), default=None)
    return [naming for naming in counting if naming.place == first_place]


def _counts(naming: Naming, members: Collection[str]) -> bool:
    return naming.place == IN_FIELD or any(name in members for name in naming.names)


def assignees(namings: Sequence[Naming], members: Collection[str]) -> list[str]:
    """Return the members whom a task is for, in the order in which it names them."""
    names = (name for naming in deciding(namings, members) for name in naming.names)
    return [name for name in dict.fromkeys(names) if name in members]


def without_assignees(text: str, namings: Sequence[Naming], members: Collection[str]) -> str:
    """Return a task's text without its assignees' names, unless the sentence needs them."""
    shown = text
    for naming in reversed(deciding(namings, members)):
        if not naming.is_in_sentence and all(name in members for name in naming.names):
            shown = f"{shown[: naming.start].rstrip()} {shown[naming.end :].lstrip(':, ')}"
    return shown.strip() or text


def task_id(path: str, key: str, namings: Sequence[Naming], members: Collection[str]) -> str:
    """Compute an id that stays the same when the task is ticked or assigned.

    `key` comes from `find.py`, and tells the task from the others in its note. A name that is no
    member's, such as `Acme:`, is part of the task's words and so of its id.
    """
    named = (name for naming in namings if naming.place != IN_FIELD for name in naming.names)
    return fingerprint(path, key, *(name for name in named if name not in members))
