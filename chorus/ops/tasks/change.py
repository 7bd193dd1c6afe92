"""Tick a task, with a reply to whoever asked, or hand it to another member.

These are the operations of `chorus task done` and `chorus task assign`.

A task is a checkbox item in a note. Its id is a hash of its note's path and its words, and stays
the same when it is ticked or assigned. The first four characters are enough if no other id has
them.
"""

from dataclasses import dataclass, replace

from chorus.errors import Ambiguous, InvalidNote, NotFound, UsageError
from chorus.model.markdown.entries import format_entry
from chorus.model.note import Note
from chorus.model.statements.editing import insert_below
from chorus.model.tasks.assignees import assignees, task_id
from chorus.model.tasks.editing import assigned, ticked
from chorus.model.tasks.find import FoundTask
from chorus.model.tasks.replies import Reply, format_reply, quoted_words
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.tasks.add import TaskWritten, tasks_in, written
from chorus.ops.write.append import stamp_for
from chorus.ports.history import before_and_after
from chorus.system import quoted
from chorus.vault import Vault, inputs, obsidian, seeds
from chorus.vault.draft import Draft
from chorus.vault.member_lookup import active_member
from chorus.vault.writing import write

_SHORTEST_ID = 4
_VERSIONS_SEARCHED = 200  # of a note, for the commit that added a task


@dataclass(frozen=True)
class TaskDoneOperation(VaultOperation[TaskWritten]):
    """Tick a task. The reply is written below it, and reaches whoever asked in their next load."""

    effect = Effect.ADDS  # The task's words stay.

    id: str
    reply: str | None = None

    def run(self, vault: Vault) -> TaskWritten:
        target = _Target(vault, self.id)
        path = target.path
        reply = inputs.body(vault, self.reply or "", path=path)
        asker = _asker(vault, path, target.in_note(vault.note(path))) if reply else None
        as_dataview = obsidian.task_settings(vault.store).as_dataview

        def plan(draft: Draft) -> tuple[FoundTask, bool]:
            note = draft.note(path)
            task, body = target.in_note(note), note.body
            if reply:  # It goes below the task, so it is written first.
                body = _with_reply(vault, note, task, reply, asker)
            if task.checkbox.lower() != "x":
                day = None if task.closed_on else vault.today
                body = ticked(body, task.statement, day, as_dataview=as_dataview)
            return task, _put_body(vault, draft, note, body)

        task, changed = write(vault, "task", f"done {target.id} in {path}", plan)
        if task.repeats and task.is_open:
            vault.notify(
                "This task repeats, and only Obsidian's Tasks plugin makes its next turn. "
                "Add that with `chorus task add`."
            )
        result = written(path, task, target.members, changed=changed)
        return replace(result, reply_to=asker if asker != vault.member else None)


@dataclass(frozen=True)
class TaskAssignOperation(VaultOperation[TaskWritten]):
    """Hand an open task to another member. It keeps its id."""

    effect = Effect.ADDS

    id: str
    assignee: str

    def run(self, vault: Vault) -> TaskWritten:
        member = active_member(vault, self.assignee)
        target = _Target(vault, self.id)
        path = target.path

        def plan(draft: Draft) -> TaskWritten:
            note = draft.note(path)
            task, body = target.in_note(note), note.body
            if not task.is_open:
                raise UsageError(
                    f"The task {target.id} is closed, so it stays as it is. "
                    "Give new work with `chorus task add`."
                )
            if assignees(task.namings, target.members) != [member]:
                start, end = task.statement.start, task.statement.end
                body = body[:start] + assigned(body[start:end], member, target.members) + body[end:]
            changed = _put_body(vault, draft, note, body)
            return written(path, target.in_note(draft.note(path)), target.members, changed=changed)

        return write(vault, "task", f"{target.id} to {member} in {path}", plan)


class _Target:
    """The one task that an id, or the start of one, names."""

    def __init__(self, vault: Vault, given: str) -> None:
        self.members = {*vault.roster.members, vault.member}
        start = given.strip().lower()
        matching = set()
        for task in vault.index.tasks():
            id = task_id(task.path, task.key, task.namings, self.members)
            if id.startswith(start):
                matching.add((id, task.path))
        found = sorted(matching)
        if len(start) < _SHORTEST_ID or not found:
            raise _not_found(given)
        if len(found) > 1:
            candidates = [id for id, _ in found]
            raise Ambiguous(
                f"{given!r} could be the tasks {', '.join(candidates)}. Give the whole id.",
                candidates=candidates,
            )
        [(self.id, self.path)] = found

    def in_note(self, note: Note | None) -> FoundTask:
        """Find the task in the note as it is now."""
        for task in tasks_in(note) if note else ():
            if task_id(self.path, task.key, task.namings, self.members) != self.id:
                continue
            if task.in_conflict:
                raise InvalidNote(
                    f"Two members changed the task {self.id} differently, so it was left as it is. "
                    f"First run `chorus conflicts {quoted(self.path)} --keep MEMBER`."
                )
            return task
        raise _not_found(self.id)


def _not_found(given: str) -> NotFound:
    return NotFound(
        f"No task has the id {given[:40]!r}. An id changes when its task is reworded or moves to "
        "another note. See `chorus task list`."
    )


def _put_body(vault: Vault, draft: Draft, note: Note, body: str) -> bool:
    """Give a note a new body in the draft, and return whether that changes it."""
    if changed := draft.put(note.path, note.parts.head + body):
        seeds.touch(vault, draft, note.path)
    return changed


def _with_reply(vault: Vault, note: Note, task: FoundTask, words: str, asker: str | None) -> str:
    """Return the body with the reply below the task, unless a repeated call has put it there."""
    reply = Reply(quoted_words(task.text), words)
    text = format_reply(reply, asker if asker != vault.member else None)
    is_there = any((each.member, each.text) == (vault.member, text) for each in note.entries)
    if is_there and not task.is_open:
        return note.body
    entry = format_entry(stamp_for(vault, note.path, task.statement.heading), vault.member, text)
    return insert_below(note.body, task.statement, entry)


def _asker(vault: Vault, path: str, task: FoundTask) -> str | None:
    """Return the member who first wrote the task. Whoever handed it on did not ask.

    The task's stamp says who that is. Without one, it is the author of the commit that added the
    task to the note, and failing that the note's author.
    """
    if task.statement.stamp:
        return task.statement.stamp.author
    note_author = next((card.author for card in vault.index.cards([path])), None)
    history = vault.backend.history
    if history is None:
        return note_author

    def has_the_task(data: bytes | None) -> bool:
        return any(each.key == task.key for each in tasks_in(Note.decode(path, data or b"")))

    [committed] = history.files_at([("HEAD", path)])
    if committed is not None and not has_the_task(committed):
        return vault.member  # It was typed on this machine.
    commits = history.commits(path=path, limit=_VERSIONS_SEARCHED)
    commits = [commit for commit in commits if commit.files and not commit.is_restoring]
    for commit, (before, after) in zip(commits, before_and_after(history, commits), strict=True):
        if before and has_the_task(after) and not has_the_task(before):
            return vault.roster.member_of(commit.author)
    return note_author
