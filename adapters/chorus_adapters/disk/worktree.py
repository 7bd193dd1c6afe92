"""Tell cheaply which files of a vault on disk may have changed. This is the `Worktree` port.

The index uses it to look at a few files without a scan of the whole vault. It serves both the
folder and the git backend, and has nothing to do with `git worktree`.
"""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path


class FolderWorktree:
    """This implements the `Worktree` port, where its methods are described."""

    def __init__(self, root: Path, uncommitted: Callable[[], list[str]] = list) -> None:
        """`uncommitted` lists the notes that differ from the last commit. Without git, none do."""
        self._root = root
        self._uncommitted = uncommitted

    def stamps(self, paths: Iterable[str]) -> Mapping[str, str]:
        from chorus_adapters.disk.scan import stamps_of

        return stamps_of(self._root, paths)

    def uncommitted(self) -> list[str]:
        return self._uncommitted()
