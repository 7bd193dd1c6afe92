"""Store a vault in a plain folder, without git. This is the folder backend's `Store`.

The work is done in `disk`, which `git/store.py` shares. What only writing needs is imported on
demand.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from chorus.ports.store import Change, Operation
from chorus_adapters.disk.files import disk_errors
from chorus_adapters.disk.reader import FolderReader


class FolderStore(FolderReader):
    """This implements `Store` by replacing files under a journal."""

    @contextmanager
    def lock(self) -> Iterator[None]:
        from chorus_adapters.disk.lock import locked_for_writing
        from chorus_adapters.disk.swap import Swap

        with locked_for_writing(self._state, self._work_folder(), self._holder) as is_new:
            if is_new:
                with disk_errors("finish an interrupted write"):
                    Swap(self._root, self._work_folder()).recover()
            yield

    def apply(self, changes: Sequence[Change], operation: Operation) -> None:
        from chorus_adapters.disk.checks import checked_edits
        from chorus_adapters.disk.swap import Swap

        with self.lock(), disk_errors("write to the vault"):
            if edits := checked_edits(self._root, changes, operation.member):
                Swap(self._root, self._work_folder()).run(edits)

    def _work_folder(self) -> Path:
        """Create and return the folder for the journal and the lock, which git is told to ignore.

        It lies on the vault's own disk, where a rename is atomic.
        """
        work = self._root / ".chorus"
        ignore = work / ".gitignore"
        with disk_errors("write to the vault"):
            if work.is_symlink():
                work.unlink()
            if not (ignore.is_file() and ignore.stat().st_size):
                work.mkdir(parents=True, exist_ok=True)
                # Another writer may have just created the file, and Windows cannot delete it then.
                if ignore.is_symlink():
                    ignore.unlink(missing_ok=True)
                ignore.write_bytes(b"*\n")
        return work
