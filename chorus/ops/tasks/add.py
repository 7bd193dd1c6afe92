"""Add a task to a note, for `chorus task add`.

A task is an entry with a checkbox. Its stamp names who asked, and its words name the assignee and
perhaps the day on which it is due. `change.py` shares this file's result, `TaskWritten`, and its
helpers `written` and `tasks_in`.
"""

import datetime
import re
from dataclasses import KW_ONLY, dataclass

from chorus.errors import InvalidNote, UsageError
from chorus.model.days import day_near
from chorus.model.limits import QUERY_CHARS, check_length
from chorus.model.markdown.blocks import BULLET
from chorus.model.markdown.entries import as_line, format_entry
from chorus.model.markdown.sections import append_block
from chorus.model.note import Note
from chorus.model.paths import is_private
from chorus.model.statements.find import statements_of
from chorus.model.tasks.assignees import assignees, task_id, without_assignees
from chorus.model.tasks.editing import assigned
from chorus.model.tasks.fields import before_fields, with_day, without_days
from chorus.model.tasks.find import FoundTask, find_tasks
from chorus.model.tasks.mentions import find_namings
from chorus.model.text import one_line
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Written
from chorus.ops.write.append import stamp_for
from chorus.vault import Vault, inputs, obsidian, seeds
from chorus.vault.draft import Draft
from chorus.vault.lookup import find_place
from chorus.vault.member_lookup import active_member
from chorus.vault.writing import write
from chorus_scaffold import seed


@dataclass(frozen=True)
class TaskWritten(Written):
    id: str
    text: str
    assignee: str | None
    reply_to: str | None = None  # the member whom a reply reaches


@dataclass(frozen=True)
class TaskAddOperation(VaultOperation[TaskWritten]):
    """Add a task, a question or a hand-over. By default it is mine, and in the group's tasks note.

    `note` may be `NOTE#Heading`. Repeating the call while the task is open changes nothing.
    """

    effect = Effect.ADDS

    text: str
    _: KW_ONLY
    assignee: str | None = None
    due: str | datetime.date | None = None
    note: str | None = None

    def as_queued(self) -> dict[str, object]:
        return {**vars(self), "due": str(self.due) if self.due else self.due}

    def run(self, vault: Vault) -> TaskWritten:
        check_length("task", self.text, QUERY_CHARS)
        members = {*vault.roster.members, vault.member}
        path, heading = (None, None) if self.note is None else find_place(vault, self.note)
        if heading:
            heading = as_line(inputs.title(heading, "heading"))
        without_checkbox = re.sub(rf"^(?:{BULLET} +)?\[ \] +", "", one_line(self.text))
        words = as_line(inputs.passage(vault, without_checkbox, path=path or ""))
        words = self._as_written(vault, words, members)

        def plan(draft: Draft) -> TaskWritten:
            target = path or _group_tasks(vault, draft)
            task, changed = _plan_task(vault, draft, target, heading, words)
            return written(target, task, members, changed=changed)

        result = write(vault, "task", words, plan)
        if is_private(result.path) and result.assignee != vault.member:
            vault.notify(f"{result.path} is private, so {result.assignee} will not see this task.")
        return result

    def _as_written(self, vault: Vault, words: str, members: set[str]) -> str:
        """Return the words with their assignee and due date, unless they name those already."""
        words = self._with_assignee(vault, words, members)
        # Obsidian's Tasks plugin can be set to see only tasks with certain words, such as `#task`.
        settings = obsidian.task_settings(vault.store)
        if settings.required_words not in words:
            words = before_fields(words, as_line(settings.required_words))
        due = day_near(self.due, vault.today, ahead=True)
        _, own_due, _ = without_days(words)
        if due and own_due and due != own_due:
            raise UsageError(f"The text says that it is due on {own_due}, not {due}. Give one day.")
        if due and not own_due:
            words = with_day(words, "due", due, as_dataview=settings.as_dataview)
        return words

    def _with_assignee(self, vault: Vault, words: str, members: set[str]) -> str:
        """Make the words name the assignee: the one given, else whom they name, else the caller."""
        undated, _, _ = without_days(words)
        named = assignees(find_namings(undated), members)
        wanted = None if self.assignee is None else active_member(vault, self.assignee)
        if not named or (wanted and [wanted] != named):
            return assigned(words, wanted or vault.member, members, keep_words=True)
        return words


def written(path: str, task: FoundTask, members: set[str], *, changed: bool) -> TaskWritten:
    """Describe a task as a write has left it."""
    return TaskWritten(
        path=path,
        changed=changed,
        id=task_id(path, task.key, task.namings, members),
        text=without_assignees(task.text, task.namings, members),
        assignee=next(iter(assignees(task.namings, members)), None),
    )


def tasks_in(note: Note) -> list[FoundTask]:
    return find_tasks(note, statements_of(note))


def _group_tasks(vault: Vault, draft: Draft) -> str:
    """Return the path of the group's tasks note, and create the note if it is missing."""
    path = draft.spelled(vault.routes["group-tasks"].path)
    if draft.data(path) is None:
        draft.put(path, seed("shared/group-tasks.md"))
    return path


def _plan_task(
    vault: Vault, draft: Draft, path: str, heading: str | None, words: str
) -> tuple[FoundTask, bool]:
    """Add the task unless it stands there already. Return it, and whether it is new."""

    def same_tasks() -> list[FoundTask]:
        """Return the open tasks that this member has added to the note with these words."""
        same = []
        for task in tasks_in(draft.note(path)):
            stamp = task.statement.stamp
            is_mine = stamp is not None and stamp.author == vault.member
            if task.is_open and is_mine and task.statement.words == words:
                same.append(task)
        return same

    if known := same_tasks():
        return known[0], False
    entry = format_entry(f"[ ] {stamp_for(vault, path, heading)}", vault.member, words)
    draft.put(path, append_block(draft.note(path).text, entry, heading))
    seeds.touch(vault, draft, path)
    route = vault.routes.match(path)
    added = same_tasks()
    if not added or vault.rules.is_template(path) or (route and route.scaffolding):
        raise InvalidNote(
            f"That would not count as a task in {path}, so nothing was written. Templates and "
            "retracted notes hold none, and neither do words that are struck through."
        )
    return added[0], True
