"""Tasks: list items that start with a checkbox."""

import re
from typing import NamedTuple

from chorus.model.markdown.blocks import BULLET

# Any one character may stand in the box: themes and plugins use `[/]`, `[-]`, `[?]` and more.
CHECKBOX = r"\[[^\]\n]\]"

_TASK_LINE = re.compile(rf"^([ \t>]*+{BULLET}[ \t]++)({CHECKBOX})(?:[ \t]|(?=\r?$))", re.MULTILINE)
_CLOSED = "xX-"  # done, or given up
# What may follow a task's description. Each kind of field has a group that holds its name.
_FIELD = re.compile(
    r"[ \t]+(?:([📅⏳🛫✅➕❌])\ufe0f? ?\d{4}-\d\d-\d\d|[\[(]([\w -]+)::[^\])\n]*[\])]"
    r"|(@)[\w.-]+|(#[^\s#]*[^\s#\d][^\s#]*|[🔺⏫🔼🔽⏬])|(\^)[A-Za-z0-9-]+)\Z"
)
_LONGEST_FIELD = 200


class TaskParts(NamedTuple):
    """A task after its bullet. Joined in order, with brackets around the box, they give it back."""

    box: str  # the character in the checkbox
    description: str  # with the space before it
    fields: dict[str, str]  # the dates, mentions, tags and block id at its end, by their names
    rest: str  # the spaces and the line ending after them


def task_parts(text: str) -> TaskParts | None:
    """Take apart the task that this text is, if it is one."""
    task = _TASK_LINE.match(text)
    if task is None:
        return None
    description = text[task.end(2) :].rstrip()
    rest = text[task.end(2) + len(description) :]
    fields: dict[str, str] = {}
    while field := _FIELD.search(description, max(0, len(description) - _LONGEST_FIELD)):
        name = next(filter(None, field.groups()))
        fields = {name: field[0] + fields.pop(name, ""), **fields}
        description = description[: field.start()]
    return TaskParts(task[2][1], description, fields, rest)


def checkbox_of(line: str) -> str | None:
    """The character in a task's checkbox, or None if the line is no task."""
    task = _TASK_LINE.match(line)
    return task[2][1] if task else None


def is_task(line: str) -> bool:
    return _TASK_LINE.match(line) is not None


def is_closed(line: str) -> bool:
    """Whether the line is a task that is done or was given up."""
    task = _TASK_LINE.match(line)
    return task is not None and task[2][1] in _CLOSED


def without_checkbox(text: str) -> str:
    """The text with its first line's checkbox taken out, so that ticking does not change it."""
    task = _TASK_LINE.match(text)
    return task[1] + text[task.end() :] if task else text


def with_empty_checkboxes(text: str) -> str:
    """The text with each of its tasks open."""
    return _TASK_LINE.sub(lambda task: task[0].replace(task[2], "[ ]", 1), text)
