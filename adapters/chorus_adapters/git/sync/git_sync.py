"""Implement the ports `Sync` and `RemovalLedger` for a git clone.

Operations reach this folder through `GitSync`, which imports the steps only when they are needed.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from chorus.errors import ChorusError
from chorus.ports.removals import DroppedWork, Removal
from chorus.ports.rules import VaultRules
from chorus.ports.sync import SyncOutcome
from chorus_adapters.git.plumbing.layout import Layout

if TYPE_CHECKING:
    from chorus_adapters.git.sync.context import SyncContext

_SYNC_WAIT_SECONDS = 120.0  # for another sync to end, unless the caller gives a `patience`


class GitSync:
    """This syncs one clone, and lists, restores or dismisses the removals in its ledger.

    The ports explain the methods. `holder` names this process in the locks that it takes.
    """

    def __init__(
        self,
        root: Path,
        state: Path,
        holder: str,
        rules: VaultRules,
        *,
        timeout: float,
        today: date | None = None,
    ) -> None:
        self._root, self._state, self._holder = root, state, holder
        self._rules = rules
        self._timeout = timeout
        self._today = today

    def run(
        self,
        member: str,
        *,
        gather: bool = True,
        push: bool = True,
        patience: float | None = None,
        yes: bool = False,
        restore: bool = False,
    ) -> SyncOutcome:
        from chorus_adapters.git.sync.run import SyncRun

        notices = self.restore(member, None) if restore else []
        with self._syncing(member, patience) as context:
            context.notices.extend(notices)
            return SyncRun(context, self._timeout, patience, gather=gather, yes=yes).run(push=push)

    def unshared(self) -> int:
        layout = Layout(self._root)
        head, shared = layout.head(), layout.shared_head()
        if head is None or head == shared or layout.upstream() is None:
            return 0
        from chorus_adapters.git.plumbing.command import Git
        from chorus_adapters.git.plumbing.ranges import count_range

        return count_range(Git(layout), shared, head)

    def open(self) -> list[Removal]:
        if not Layout(self._root).has_removals():
            return []
        from chorus_adapters.git.sync.removals.ledger import Ledger

        return [item.as_removal() for item in Ledger(self._context("")).open_items()]

    def restore(self, member: str, id: str | None) -> list[str]:
        from chorus_adapters.git.sync.removals.restore import restore
        from chorus_adapters.git.sync.run import require_ready

        with self._syncing(member) as context:
            require_ready(context)
            restore(context, id)
            return context.notices

    def dismiss(self, member: str, ids: list[str]) -> list[str]:
        from chorus_adapters.git.sync.removals.restore import dismiss
        from chorus_adapters.git.sync.run import require_ready

        with self._syncing(member) as context:
            require_ready(context)
            dismiss(context, ids)
            return context.notices

    def dropped_by(self, merge: str) -> list[DroppedWork]:
        from chorus_adapters.git.sync.removals.merge_repair import audit_merge

        context = self._context("")
        with closing(context.checkout.objects):
            return audit_merge(context, merge)

    def _context(self, member: str) -> "SyncContext":
        """Make the context for the steps. Calls that only read pass "" as the `member`."""
        from chorus_adapters.git.clone.checkout import Checkout
        from chorus_adapters.git.clone.hold_back import OutgoingCheck
        from chorus_adapters.git.sync.context import SyncContext

        checkout = Checkout(self._root, self._state, self._holder, self._today)
        check = OutgoingCheck(checkout.git, self._rules.settings_problem)
        return SyncContext(checkout, member, self._rules, check)

    @contextmanager
    def _syncing(self, member: str, patience: float | None = None) -> Iterator["SyncContext"]:
        """Yield a sync's context under the sync lock, and attach its notices to any error."""
        from chorus_adapters.disk.files import disk_errors
        from chorus_adapters.disk.lock import locked

        context = self._context(member)
        lock = context.checkout.layout.work / "sync.lock"
        wait = _SYNC_WAIT_SECONDS if patience is None else patience
        try:
            with (
                locked(lock, self._holder, wait),
                disk_errors("sync"),
                closing(context.checkout.objects),
            ):
                yield context
        except ChorusError as error:
            error.add_notices(context.notices)
            raise
