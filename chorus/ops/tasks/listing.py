"""List the checkboxes of all notes as the group's tasks, for `chorus task list`.

`load` and `members` get their tasks from `tasks_of` too.
"""

import datetime
from collections.abc import Collection
from dataclasses import dataclass

from chorus.errors import UsageError
from chorus.model.markdown.checkboxes import CLOSED
from chorus.model.paths import is_private
from chorus.model.tasks.assignees import assignees, task_id, without_assignees
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ports.index import TaskSummary
from chorus.vault import Vault
from chorus.vault.member_lookup import named_member


@dataclass(frozen=True)
class Task:
    id: str
    text: str
    path: str
    line: int  # from 1
    assignee: str | None
    due: datetime.date | None
    done: bool  # also one that was cancelled
    overdue: bool
    author: str | None  # who wrote it as it stands now
    date: datetime.date | None
    assignees: tuple[str, ...] = ()  # all of them, if there are several
    done_on: datetime.date | None = None
    cancelled: bool = False
    reply: str | None = None
    reply_by: str | None = None
    conflict: bool = False  # two members changed it differently, and each version is listed
    private: bool = False  # it is on this machine alone, and must not be repeated to the group


@dataclass(frozen=True)
class Tasks(Result):
    tasks: tuple[Task, ...]
    total: int  # how many there are, of which a limit may leave some out


@dataclass(frozen=True, kw_only=True)
class TaskListOperation(VaultOperation[Tasks]):
    """List the open tasks, overdue first, or with `done` the closed ones, newest first."""

    effect = Effect.READS

    assignee: str | None = None
    overdue: bool = False
    done: bool = False
    limit: int | None = None

    def run(self, vault: Vault) -> Tasks:
        if self.limit is not None and self.limit < 1:
            raise UsageError("Give a --limit of 1 or more.")
        if self.overdue and self.done:
            raise UsageError("A task that is done is not overdue. Give --overdue or --done.")
        member = None if self.assignee is None else named_member(vault, self.assignee)
        tasks = tasks_of(vault, member, done=self.done)
        if self.overdue:
            tasks = [task for task in tasks if task.overdue]
        return Tasks(tuple(tasks[: self.limit]), len(tasks))


def tasks_of(vault: Vault, member: str | None, *, done: bool = False) -> list[Task]:
    """Return a member's tasks, or with None the whole group's, in the order of a listing."""
    summaries = vault.index.tasks(done, member)
    if not summaries:
        return []
    members = frozenset(vault.roster.members)
    # Today's date is looked up only if some task could be overdue.
    today = vault.today if any(summary.due for summary in summaries) else datetime.date.min
    tasks = [as_task(summary, members, today) for summary in summaries]
    if member:  # The index gave all that hold the name, whether as assignee or not.
        tasks = [task for task in tasks if member == task.assignee or member in task.assignees]
    tasks.sort(key=lambda task: (task.path, task.line))  # This orders the tasks of one date.
    if done:
        tasks.sort(key=lambda task: task.done_on or task.date or datetime.date.min, reverse=True)
    else:
        tasks.sort(key=lambda task: task.due or datetime.date.max)
    return tasks


def as_task(summary: TaskSummary, members: Collection[str], today: datetime.date) -> Task:
    """Turn the index's record of a task into the `Task` that a listing shows."""
    names = assignees(summary.namings, members) if summary.namings else []
    is_done = summary.checkbox in CLOSED
    reply, reply_by = summary.reply if summary.reply and is_done else (None, None)
    return Task(
        id=task_id(summary.path, summary.key, summary.namings, members),
        text=without_assignees(summary.text, summary.namings, members) if names else summary.text,
        path=summary.path,
        line=summary.line,
        assignee=names[0] if names else None,
        due=summary.due,
        done=is_done,
        overdue=not is_done and summary.due is not None and summary.due < today,
        author=summary.author,
        date=summary.day,
        assignees=tuple(names) if len(names) > 1 else (),
        done_on=summary.closed_on,
        cancelled=summary.checkbox == "-",
        reply=reply,
        reply_by=reply_by,
        conflict=summary.in_conflict,
        private=is_private(summary.path),
    )
