"""One sync: gather, fetch, rebase, bring the live files up to date, push.

The clone moves to the rebased commit before it is pushed. A push whose answer is lost then
needs no repair: the next fetch finds the clone's own commits on the remote.
"""

import math
import random
import time

from chorus.errors import GitError, Unreachable
from chorus.ports.sync import SyncOutcome
from chorus_adapters.git.arrival import Arrival
from chorus_adapters.git.changes import Changes
from chorus_adapters.git.context import Context
from chorus_adapters.git.gather import gather
from chorus_adapters.git.layout import Upstream
from chorus_adapters.git.leftovers import complete_leftovers
from chorus_adapters.git.mend import Mending
from chorus_adapters.git.records import Record, read_diff, read_range
from chorus_adapters.git.remote import Remote
from chorus_adapters.git.removals import (
    report_large_deletion,
    report_removed_lines,
    require_small_deletion,
    restore,
)
from chorus_adapters.git.replay import rebased
from chorus_adapters.git.withhold import Withholding

ATTEMPTS = 12
BACKOFF_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 16.0


class SyncRun:
    def __init__(
        self, context: Context, timeout: float, patience: float | None, *, gather: bool, yes: bool
    ) -> None:
        self._context = context
        self._checkout = context.checkout
        self._git, self._layout = self._checkout.git, self._checkout.layout
        self._timeout, self._patience = timeout, patience
        self._deadline = math.inf if patience is None else time.monotonic() + patience
        self._gathers, self._yes = gather, yes
        self._gathered: str | None = None
        # The last commit that a sync has looked over, whatever tool made it.
        self._examined_file = self._layout.work / "examined"
        self._examined: str | None = None
        self._pulled = self._pushed = 0
        self._arrived: dict[str, None] = {}
        self._hand_edits: dict[str, None] = {}

    def run(self, *, push: bool, restoring: bool) -> SyncOutcome:
        self._prepare(restoring)
        if upstream := self._layout.upstream():
            self._exchange(upstream, push)
        else:
            self._take_in(None, is_shared=False)
            if self._gathered:
                self._context.tell(
                    "Your files are committed, and stay on this machine: the vault has no remote. "
                    "To share it, run `chorus init --remote URL`."
                )
        if self._examined:
            self._examined_file.write_text(self._examined, encoding="utf-8")
        notices = tuple(self._context.notices)
        hand_edits = tuple(self._hand_edits if self._pushed else ())
        return SyncOutcome(self._pulled, self._pushed, tuple(self._arrived), hand_edits, notices)

    def _prepare(self, restoring: bool) -> None:
        if self._gathers and self._layout.unfinished():
            if self._layout.branch():
                self._require_branch()
            complete_leftovers(self._context)
        with self._checkout.write_lock(self._patience):
            self._require_ready()
            if restoring:
                restore(self._context)
            if self._gathers:
                with self._checkout.exclusive(self._patience):
                    self._require_ready()
                    self._gathered = gather(self._context, yes=self._yes)
        if self._examined_file.exists():
            commit = self._examined_file.read_text(encoding="utf-8", errors="replace")
            if (
                commit == self._layout.head()
                or self._git.attempt("cat-file", "-e", commit).status == 0
            ):
                self._examined = commit

    def _exchange(self, upstream: Upstream, push: bool) -> None:
        url = self._git.settings.get(f"remote.{upstream.remote}.url", upstream.remote)
        remote = Remote(self._git, url, self._timeout, self._deadline)
        for attempt in range(ATTEMPTS):
            theirs, rewritten = remote.fetch(upstream)
            if rewritten:
                self._context.tell(
                    "The remote's history was rewritten. What this clone had is kept, and is "
                    "shared again. To drop it instead, join afresh in a new folder."
                )
            tip = self._take_in(theirs, is_shared=True)
            if (
                tip is None
                or tip == theirs
                or not push
                or self._push(remote, upstream, theirs, tip)
            ):
                return
            pause = random.uniform(0, min(_LONGEST_PAUSE_SECONDS, BACKOFF_SECONDS * 2**attempt))
            if time.monotonic() + pause > self._deadline:
                break
            time.sleep(pause)
        raise Unreachable(
            "Other members kept pushing first. Your work is safe on this machine, but not shared "
            "yet. Run `chorus sync` again."
        )

    def _push(self, remote: Remote, upstream: Upstream, theirs: str | None, tip: str) -> bool:
        if theirs and not self._yes:
            require_small_deletion(self._context, theirs, read_diff(self._git, theirs, tip))
        count = self._git.text("rev-list", "--count", f"{theirs}..{tip}" if theirs else tip, "--")
        is_pushed = remote.push(upstream, tip)
        self._pushed = int(count) * is_pushed
        return is_pushed

    def _take_in(self, theirs: str | None, *, is_shared: bool) -> str | None:
        """Returns the commit that holds both sides and is fit to be pushed."""
        if self._layout.head() == theirs == self._examined:
            return theirs
        if self._gathers and self._layout.unfinished():
            complete_leftovers(self._context)
        with self._checkout.exclusive(self._patience):
            self._require_ready()
            outgoing = self._outgoing(theirs) if is_shared else []
            head = self._layout.head()
            incoming = read_range(self._git, theirs, head)
            tip = (
                (rebased(self._context, outgoing, incoming) if outgoing else theirs)
                if incoming
                else head
            )
            if tip is None:
                return None
            tip = self._examine(tip, theirs, outgoing if theirs else [])
            if tip != head:
                self._move_to(tip, head, incoming)
        self._pulled += len(incoming)
        self._arrived |= _added(incoming)
        self._hand_edits |= _edited_by_hand(outgoing)
        return tip

    def _outgoing(self, theirs: str | None) -> list[Record]:
        outgoing = read_range(self._git, self._layout.head(), theirs)
        if not Withholding(self._context, theirs).run(outgoing, self._gathered):
            return outgoing
        if self._gathers:
            gather(self._context, yes=self._yes)
        return read_range(self._git, self._layout.head(), theirs)

    def _examine(self, tip: str, theirs: str | None, outgoing: list[Record]) -> str:
        since = self._examined
        recent = read_range(self._git, tip, since) if since else outgoing
        self._examined = Mending(self._context, tip, theirs).run(since)
        report_removed_lines(self._context, recent, self._examined)
        return self._examined

    def _move_to(self, tip: str, head: str | None, incoming: list[Record]) -> None:
        deltas = read_diff(self._git, head, tip)
        report_large_deletion(self._context, head, deltas)
        arrival = Arrival(self._context, Changes(incoming, deltas))
        self._checkout.advance(head, tip, arrival.files, arrival.edits())

    def _require_ready(self) -> None:
        if command := self._layout.unfinished():
            raise GitError(f"A git {command} is unfinished in the vault. Run `chorus sync`.")
        self._require_branch()

    def _require_branch(self) -> None:
        branch = self._layout.branch()
        recorded = self._layout.setting("chorus", "branch") or branch
        if branch is None or branch != recorded:
            raise GitError(
                f"The vault is on {f'the branch {branch}' if branch else 'no branch'}, and CHORUS "
                f"syncs {recorded or 'a branch'}. Run `git switch {recorded or '-'}` there first. "
                "What was written meanwhile stays where it is, until you merge it with git."
            )


def _edited_by_hand(records: list[Record]) -> dict[str, None]:
    """A merge's deltas are what it took in from others."""
    own = (r for r in records if r.operation in (None, "hand-edit") and len(r.parents) == 1)
    return {delta.path: None for record in own for delta in record.deltas}


def _added(records: list[Record]) -> dict[str, None]:
    return {delta.path: None for record in records for delta in record.deltas if not delta.old}
