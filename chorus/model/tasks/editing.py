"""Tick a task, or assign it to another member. Only the task's own line changes.

A naming is a place where a task's text names people, such as `@bob` or `Bob:`. `assignees.py` says
which kinds there are, and `deciding` picks those that tell whom the task is for.
"""

import re
from collections.abc import Collection
from datetime import date

from chorus.model.statements.find import Statement
from chorus.model.tasks.assignees import IN_FIELD, IN_PASSING, Naming, assignees, deciding
from chorus.model.tasks.fields import before_fields, with_day, without_days
from chorus.model.tasks.mentions import find_namings


def ticked(body: str, task: Statement, day: date | None, *, as_dataview: bool = False) -> str:
    """The body with a task's box ticked, and with the day on which it was done if one is given.

    `as_dataview` writes that day as a Dataview field, and not with the Tasks plugin's emoji.
    """
    # The task's label starts with its checkbox.
    box = body.rindex(task.label[:3], 0, task.start)
    text = body[task.start : task.end]
    if day:
        text = with_day(text, "completion", day, as_dataview=as_dataview)
    return f"{body[:box]}[x]{body[box + 3 : task.start]}{text}{body[task.end :]}"


def assigned(text: str, member: str, members: Collection[str], *, keep_words: bool = False) -> str:
    """Return a task's text with `member` as its assignee, written in the style of the old one.

    `Bob: call Acme` becomes `Carol: call Acme`, and a task with no assignee gets `@carol`. Where
    the old name cannot simply be swapped, or `keep_words` forbids that, the name stays and
    `[assignee:: carol]` is added, which takes precedence.
    """
    namings = deciding(find_namings(text), members)
    field = f"[assignee:: {member}]"
    if namings and namings[0].place == IN_FIELD:
        for naming in reversed(namings):
            text = text[: naming.start] + field + text[naming.end :]
        return text
    attempt = text
    if not namings or namings[0].place == IN_PASSING:
        attempt = before_fields(text, f"@{member}")
    elif not keep_words and _can_be_swapped(namings[0], members):
        old = namings[0]
        new = _spelled_like(text[old.start : old.end], member)
        attempt = text[: old.start] + new + text[old.end :]
    # The attempt is used only if reading it back gives this member alone.
    without_dates, _, _ = without_days(attempt)
    if assignees(find_namings(without_dates), members) == [member]:
        return attempt
    return before_fields(text, field)


def _can_be_swapped(naming: Naming, members: Collection[str]) -> bool:
    return not naming.is_in_sentence and all(name in members for name in naming.names)


def _spelled_like(naming: str, member: str) -> str:
    """`**Bob:**` gives `**Carol:**`, and `@bob` gives `@carol`."""
    label = re.fullmatch(r"([*_]*)(.+?)([*_]*[:：][*_]*)", naming)
    if label is None:
        return f"@{member}"
    opening, old, closing = label.groups()
    if old.startswith("@"):
        new = f"@{member}"
    elif old[0].islower():
        new = member
    else:
        new = member.title()
    return opening + new + closing
