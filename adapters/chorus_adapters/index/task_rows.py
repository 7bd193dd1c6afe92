"""Turn a note's tasks and @mentions into rows of the index, for `extract.py`.

`chorus.model.tasks` finds them in the text, and `tasks.py` here queries the rows.
"""

import json
from collections.abc import Iterator
from typing import NamedTuple

from chorus import lazy
from chorus.model.markdown.checkboxes import CHECKBOX
from chorus.model.note import Note
from chorus.model.statements.find import Form, Statement, key_of
from chorus.model.statements.rewording import without_links
from chorus.model.tasks.find import FoundTask
from chorus.model.tasks.mentions import mentioned
from chorus.model.text import one_line, shorten

_MAY_HOLD_A_TASK = lazy.pattern(rf"{CHECKBOX}[ \t]")
# How much of a statement is kept as a mention's text, and how much goes into its key.
_MENTION_CHARS, _KEY_CHARS = 400, 5000
_MOST_NAMES = 100  # in one statement


class TaskRow(NamedTuple):
    """The columns of the `tasks` table, after the note's id."""

    line: int  # of the file, from 1
    statement: int  # a hash of its words, under which the table `origins` has its author
    author: str | None  # This and the day come from its entry's stamp, if it has one.
    day: int | None
    text: str
    checkbox: str  # the character between the brackets
    key: str  # tells it from the note's other tasks
    namings: str  # the places in the text that name people, as a JSON list of `Naming`
    due: str | None
    closed_on: str | None
    in_conflict: bool
    reply: str  # as JSON: `[words, author]`, or null


class MentionRow(NamedTuple):
    """The columns of the `mentions` table, after the note's id. The first five are as above."""

    line: int
    statement: int
    author: str | None
    day: int | None
    text: str
    name: str  # the one after the `@`
    key: str  # stays the same when a rename mends the statement's links


def may_have_rows(note: Note) -> bool:
    """Whether the note may have a task or a mention. This is quick, and parses nothing."""
    return "@" in note.text or _MAY_HOLD_A_TASK.search(note.body) is not None


def task_row(task: FoundTask) -> TaskRow:
    return TaskRow(
        *_shared_columns(task.statement),
        text=task.text,
        checkbox=task.checkbox,
        key=task.key,
        namings=json.dumps(task.namings),
        due=task.due.isoformat() if task.due else None,
        closed_on=task.closed_on.isoformat() if task.closed_on else None,
        in_conflict=task.in_conflict,
        reply=_reply_json(task),
    )


def _reply_json(task: FoundTask) -> str:
    if task.reply is None:
        return "null"
    stamp = task.reply.stamp
    return json.dumps([task.reply.words, stamp.author if stamp else None])


def mention_rows(statement: Statement) -> Iterator[MentionRow]:
    """A row for each name in a statement, if that is still standing."""
    if statement.ending or statement.form is Form.VERBATIM or "@" not in statement.words:
        return
    key = key_of(f"{statement.stamp} {without_links(statement.words[:_KEY_CHARS])}")
    text, shared = one_line(statement.text), _shared_columns(statement)
    for name in mentioned(statement.words)[:_MOST_NAMES]:
        yield MentionRow(*shared, _around(text, name), name, f"{key:x}")


def _around(text: str, name: str) -> str:
    """The text, or of a long one the part in which the name stands."""
    if len(text) <= _MENTION_CHARS:
        return text
    start = max(text.lower().find(f"@{name}") - _MENTION_CHARS // 3, 0)
    return shorten(f"…{text[start:]}" if start else text, _MENTION_CHARS)


def _shared_columns(statement: Statement) -> tuple[int, int, str | None, int | None]:
    """Return the first four columns of both tables: line, statement, author and day."""
    author, day = statement.stamp or (None, None)
    return statement.line + 1, statement.key, author, day.toordinal() if day else None
