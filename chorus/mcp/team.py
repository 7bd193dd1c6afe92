"""Support the `task`, `list` and `history` tools of `tools.py`.

It picks the task operation that a call of `task` means, and shortens the results of the other two
so that they cost the agent few tokens. Only agents need either, so it is here and not in the
operations.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from chorus.api import Chorus
from chorus.errors import UsageError
from chorus.ops.find.listing import Listed
from chorus.ops.organize.history import Changes
from chorus.ops.result import Result

LIMIT = 50  # of the rows in an answer, unless the call gives another
# `list` leaves these properties out. The first three repeat fields of the listed note, and the rest
# are CHORUS's bookkeeping.
_UNLISTED_PROPERTIES = {"type", "title", "author", "agent_written", "import_id", "imported_from"}
_MOST_STATEMENTS = 20  # of one change


class TaskCall(NamedTuple):
    """The arguments of a `task` call, which decide whether it lists, adds, ticks or assigns."""

    text: str | None
    id: str | None
    assignee: str | None
    due: str | None
    note: str | None
    overdue: bool
    done: bool

    @property
    def is_listing(self) -> bool:
        return self.text is None and self.id is None

    def run(self, memory: Chorus) -> Result:
        """Run the operation that the arguments mean.

        No `text` or `id` lists, and `text` without `id` adds. With `id`, `done` ticks the task, and
        otherwise `assignee` hands it on.
        """
        if self.is_listing:
            self._takes_only("assignee", "overdue", "done")
            return self._list(memory)
        if self.id is None:
            self._takes_only("text", "assignee", "due", "note")
            return memory.task_add(
                self.text or "", assignee=self.assignee, due=self.due, note=self.note
            )
        if self.done:
            self._takes_only("id", "done", "text")
            return memory.task_done(self.id, self.text)
        if self.assignee is None:
            raise UsageError(
                "Nothing was done. With id, give done to tick, or assignee to hand on."
            )
        self._takes_only("id", "assignee")
        return memory.task_assign(self.id, self.assignee)

    def _list(self, memory: Chorus) -> Result:
        listed = memory.task_list(
            assignee=self.assignee, overdue=self.overdue, done=self.done, limit=LIMIT
        )
        if listed.total <= LIMIT:
            return listed
        hint = f"Only {LIMIT} are shown. Give an assignee, or run `chorus task list`."
        return replace(listed, notices=(*listed.notices, hint))

    def _takes_only(self, *names: str) -> None:
        """Refuse any argument other than these, since it would be silently ignored."""
        others = [name for name, value in self._asdict().items() if value and name not in names]
        if others:
            raise UsageError(
                f"Nothing was done. A call with {', '.join(names)} takes no {' or '.join(others)}."
            )


@dataclass(frozen=True)
class _BriefHistory(Result):
    changes: list[dict[str, Any]]


def brief_history(history: Changes, with_statements: bool) -> Result:
    """Shorten each change to its commit, member, day and summary, and if asked its statements."""
    changes = []
    for change in history.changes:
        brief: dict[str, Any] = {
            "commit": (change.commit or "")[:8],
            "member": change.member or change.author,
            "date": (change.time or "")[:10],
            "story": change.story or [change.summary],  # what it did, in words
        }
        if with_statements:
            brief["added"] = change.added[:_MOST_STATEMENTS]
            brief["removed"] = change.removed[:_MOST_STATEMENTS]
            brief["cut"] = max(len(change.added), len(change.removed)) > _MOST_STATEMENTS
        changes.append(brief)
    return _BriefHistory(changes, notices=history.notices)


def brief_list(listed: Listed) -> Result:
    """Drop CHORUS's own bookkeeping properties, and those that repeat a listed note's fields."""
    notes = []
    for note in listed.notes:
        is_made_by_chorus = "agent_written" in note.properties or "import_id" in note.properties
        if is_made_by_chorus:
            kept = {
                key: value
                for key, value in note.properties.items()
                if key not in _UNLISTED_PROPERTIES
            }
            note = replace(note, properties=kept)
        notes.append(note)
    return replace(listed, notes=tuple(notes))
