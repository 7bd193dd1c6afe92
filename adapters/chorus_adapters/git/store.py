"""Store a vault in a git clone. This is the git backend's `Store`.

It reads the live files as the folder store does, and leaves writing to `clone/commit.py`, which is
imported on demand.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import date
from pathlib import Path

from chorus.ports.store import Change, Operation
from chorus_adapters.disk.reader import FolderReader


class GitStore(FolderReader):
    """This implements `Store` by making one commit for each operation."""

    def __init__(self, root: Path, state: Path, holder: str, today: date | None = None) -> None:
        super().__init__(root, state, holder)
        self._today = today  # the day that commits get, or None for the real one
        self.notices: list[str] = []  # `chorus/wiring.py` adds these to the operation's result.

    def lock(self) -> AbstractContextManager[None]:
        from chorus_adapters.git.clone.checkout import Checkout

        return Checkout(self._root, self._state, self._holder).write_lock()

    def apply(self, changes: Sequence[Change], operation: Operation) -> None:
        from chorus_adapters.git.clone.checkout import Checkout
        from chorus_adapters.git.clone.commit import commit_changes

        checkout = Checkout(self._root, self._state, self._holder, self._today)
        self.notices += commit_changes(checkout, changes, operation)
