"""The Sync port on git. The machinery is imported only when a sync runs."""

from collections.abc import Callable
from pathlib import Path

from chorus.ports.history import Identity
from chorus.ports.sync import SyncOutcome
from chorus_adapters.git.layout import Layout

_SYNC_WAIT_SECONDS = 120.0


class GitSync:
    def __init__(
        self,
        root: Path,
        state: Path,
        holder: str,
        *,
        merge_style: Callable[[str], str],
        member_of: Callable[[Identity], str | None],
        timeout: float,
    ) -> None:
        self._root, self._state, self._holder = root, state, holder
        self._merge_style = merge_style
        self._member_of = member_of
        self._timeout = timeout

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
        from chorus_adapters.folder.files import disk_errors
        from chorus_adapters.folder.lock import turn
        from chorus_adapters.git.checkout import Checkout
        from chorus_adapters.git.context import Context
        from chorus_adapters.git.run import SyncRun

        checkout = Checkout(self._root, self._state, self._holder)
        context = Context(checkout, member, self._merge_style, self._member_of)
        run = SyncRun(context, self._timeout, patience, gather=gather, yes=yes)
        wait = _SYNC_WAIT_SECONDS if patience is None else patience
        with turn(checkout.layout.work / "sync.lock", self._holder, wait), disk_errors("sync"):
            return run.run(push=push, restoring=restore)

    def unshared(self) -> int:
        layout = Layout(self._root)
        head, shared = layout.head(), layout.shared_head()
        if head is None or head == shared or layout.upstream() is None:
            return 0
        from chorus_adapters.git.command import Git

        commits = f"{shared}..{head}" if shared else head
        return int(Git(layout, light=True).text("rev-list", "--count", commits, "--"))
