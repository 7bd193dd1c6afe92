"""Pick and run the task operation that a call of the `task` tool in `tools.py` means.

An agent gets one tool where the command line has several commands, so only this face needs it.
"""

from dataclasses import replace
from typing import NamedTuple

from chorus.api import Chorus
from chorus.errors import UsageError
from chorus.ops.result import Result

LIMIT = 50  # of the rows in an answer, unless the call gives another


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
