"""Recognize a task's line, such as `- [ ] Call Bob`, and read or clear its checkbox.

A task's assignee, due date and replies are read in `chorus.model.tasks`.
"""

import re

from chorus import lazy
from chorus.model.markdown.blocks import BULLET

# Any one character may stand in the box: themes and plugins use `[/]`, `[-]`, `[?]` and more.
CHECKBOX = r"\[[^\]\n]\]"

_TASK_LINE = lazy.pattern(
    rf"^([ \t>]*+{BULLET}[ \t]++)({CHECKBOX})(?:[ \t]|(?=\r?$))", re.MULTILINE
)
CLOSED = "xX-"  # done, or given up


def checkbox_of(line: str) -> str | None:
    """The character in a task's checkbox, or None if the line is no task."""
    task = _TASK_LINE.match(line)
    return task[2][1] if task else None


def is_task(line: str) -> bool:
    return _TASK_LINE.match(line) is not None


def is_closed(line: str) -> bool:
    """Whether the line is a task that is done or was given up."""
    task = _TASK_LINE.match(line)
    return task is not None and task[2][1] in CLOSED


def without_checkbox(text: str) -> str:
    """The text with its first line's checkbox taken out, so that ticking does not change it."""
    task = _TASK_LINE.match(text)
    return task[1] + text[task.end() :] if task else text


def with_empty_checkboxes(text: str) -> str:
    """The text with each of its tasks open."""
    return _TASK_LINE.sub(lambda task: task[0].replace(task[2], "[ ]", 1), text)
