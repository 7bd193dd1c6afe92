"""Define the commands `task add`, `task list`, `task done` and `task assign`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from chorus.cli.command import TEXT, Command, argument, flag, memory, optional, text
from chorus.cli.output import Line, Styled, bad, faint, good, place, strong, who
from chorus.cli.statement_text import as_words
from chorus.model.paths import stem

if TYPE_CHECKING:
    from chorus.ops.tasks.add import TaskWritten
    from chorus.ops.tasks.listing import Task, Tasks

_ID = argument("id", "a task's id, or its first four characters or more")


def _written(verb: str, unchanged: str) -> Callable[[TaskWritten, Namespace], Iterator[Line]]:
    """Return a `show` function for one task, which starts with `verb` or else `unchanged`."""

    def show(task: TaskWritten, args: Namespace) -> Iterator[Line]:
        start = good(f"{verb} ") if task.changed else faint(f"{unchanged} ")
        assignee: Line = [" for ", who(task.assignee)] if task.assignee else []
        yield [start, strong(task.id), *assignee, " in ", place(task.path)]
        yield f"  {as_words(task.text)}"
        if task.reply_to:
            yield [faint(f"  {task.reply_to} gets the reply in their next load.")]

    return show


def _list(args: Namespace) -> Tasks:
    return memory(args).task_list(
        assignee=args.assignee, overdue=args.overdue, done=args.done, limit=args.limit
    )


def _show_tasks(listed: Tasks, args: Namespace) -> Iterator[Line]:
    from chorus.cli.table import table

    if not listed.tasks:
        for_whom = f" for {args.assignee}" if args.assignee else ""
        yield f"No task is {_state_asked_for(args)}{for_whom}."
        return
    heads = ("id", "done" if args.done else "due", "for", "task", "note")
    yield from table(heads, [_row(task) for task in listed.tasks], wrapped=heads.index("task"))
    if listed.total > len(listed.tasks):
        yield [faint(f"… and {listed.total - len(listed.tasks):,} more.")]


def _state_asked_for(args: Namespace) -> str:
    if args.done:
        return "done"
    return "overdue" if args.overdue else "open"


def _row(task: Task) -> list[Styled]:
    """Return a task's cells: its id, day, assignees, text and note."""
    day = task.done_on if task.done else task.due
    day_text = str(day or "")
    assignees = ", ".join(task.assignees) or task.assignee or ""
    note = stem(task.path) if sys.stdout.isatty() else f"{task.path}:{task.line}"
    return [
        strong(task.id),
        bad(day_text) if task.overdue else Styled(day_text, ""),
        who(assignees),
        Styled(_description(task), ""),
        place(note),
    ]


def _description(task: Task) -> str:
    """Return a task's text, followed by marks such as `(overdue)` and by its reply."""
    marks = {
        "overdue": task.overdue,
        "cancelled": task.cancelled,
        "in conflict": task.conflict,
        "private": task.private,
    }
    words = task.text + "".join(f" ({mark})" for mark, applies in marks.items() if applies)
    if task.reply:
        words += f" → {task.reply_by or 'reply'}: {task.reply}"
    return words


COMMANDS = (
    Command(
        "task add",
        "Add a task, ask a member a question, or hand something over",
        [
            'chorus task add "Renew the certificate" --due 2026-03-05',
            'chorus task add "Which region do we use?" --for bob --note "SSO rollout"',
        ],
        [
            TEXT,
            argument("--for", "whom it is for (default: me)", dest="assignee", metavar="MEMBER"),
            argument("--due", "a day, or tomorrow, friday or 7d", metavar="DATE"),
            argument("--note", "a note, or NOTE#Heading (default: the group's tasks note)"),
        ],
        lambda args: memory(args).task_add(
            text(args.text), assignee=args.assignee, due=args.due, note=args.note
        ),
        _written("Added", "Already there:"),
    ),
    Command(
        "task list",
        "List the open checkboxes of all notes, overdue first",
        ["chorus task list --for me", "chorus task list --overdue"],
        [
            argument("--for", "only this member's, or me", dest="assignee", metavar="MEMBER"),
            flag("--overdue", "only those past their due date"),
            flag("--done", "the closed ones instead, newest first, with their replies"),
            argument("--limit", "how many (default: all)", type=int, metavar="N"),
        ],
        _list,
        _show_tasks,
    ),
    Command(
        "task done",
        "Tick a task, and reply to whoever asked",
        ["chorus task done 3f9a1c20", 'chorus task done 3f9a "We use eu-west-1."'],
        [_ID, optional("reply", "the answer or outcome, or - for standard input")],
        lambda args: memory(args).task_done(args.id, text(args.reply)),
        _written("Ticked", "Already ticked:"),
    ),
    Command(
        "task assign",
        "Hand a task to another member",
        ["chorus task assign 3f9a1c20 carol"],
        [_ID, argument("assignee", "a member, or me", metavar="MEMBER")],
        lambda args: memory(args).task_assign(args.id, args.assignee),
        _written("Assigned", "Already assigned:"),
    ),
)
