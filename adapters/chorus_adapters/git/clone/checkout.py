"""Change a clone's files, its branch and git's index together, under one journal.

Writes and sync both change the clone through `Checkout`, which also takes the locks. `advance`
replaces the files with a `Swap`, and saves the move of the branch in the swap's journal. The swap
then calls `_after_swap` to make that move, also when it is being finished after a crash.
"""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from chorus import system
from chorus.errors import ChorusError, ConfigError
from chorus_adapters.disk.files import disk_errors, remove, replace
from chorus_adapters.disk.lock import locked_for_writing
from chorus_adapters.disk.spelling import Spelling
from chorus_adapters.disk.staging import FileEdit, StreamedEdit
from chorus_adapters.disk.swap import Swap
from chorus_adapters.git.clone.damage import repair_clone
from chorus_adapters.git.plumbing.command import Git, joined
from chorus_adapters.git.plumbing.failures import failure
from chorus_adapters.git.plumbing.layout import BRANCHES, Layout
from chorus_adapters.git.plumbing.locks import index_lock, outwait_ref_locks, release_index_lock
from chorus_adapters.git.plumbing.objects import Files, Objects


class Checkout:
    """The clone's live files, branch and git index, with the locks and journal that guard them.

    `holder` names this process to others that wait for a lock. The journal lies in `layout.work`,
    CHORUS's own folder inside `.git`.
    """

    def __init__(self, root: Path, state: Path, holder: str, today: date | None = None) -> None:
        self.layout = Layout(root)
        if not self.layout.exists():
            raise ConfigError(
                f"{root} is not a git clone. Run `chorus init` there, or set CHORUS_BACKEND=folder."
            )
        self.git = Git(self.layout)
        self.objects = Objects(self.git, today)
        self._swap = Swap(self.layout.root, self.layout.work, self._after_swap)
        self.live = self._swap.live
        self.require_room = self._swap.require_room
        self.repairs: list[str] = []  # what was repaired in `.git`, for the member to hear of
        self._state = state
        self._holder = holder

    def spelling(self) -> Spelling:
        """Return what tells in which letter case this disk shows a path."""
        return Spelling(self.layout.root, self.layout.git_dir / "HEAD")

    @contextmanager
    def write_lock(self, wait: float | None = None) -> Iterator[None]:
        """Keep other CHORUS processes out, and finish what a killed one left."""
        with locked_for_writing(self._state, self.layout.work, self._holder, wait) as is_new:
            if is_new:  # This process did not hold the lock already.
                with disk_errors("finish an interrupted write"):
                    self._recover(wait)
            yield

    @contextmanager
    def exclusive(self, wait: float | None = None) -> Iterator[None]:
        """Take the write lock and git's index lock. Never hold them during a network call."""
        with (
            self.write_lock(wait),
            disk_errors("write to the vault"),
            index_lock(self.layout, wait),
            closing(self.objects),
        ):
            yield

    def advance(
        self,
        old: str | None,
        new: str | None,
        files: Files,
        edits: Iterable[FileEdit | StreamedEdit],
        respelled: Sequence[str] = (),
    ) -> None:
        """Apply `edits` to the live files, and move the branch from the commit `old` to `new`.

        `files` are the new entries for git's index. `respelled` are folders to be renamed to
        another letter case: where the disk ignores case, moving their files would not rename them.
        """
        no_blob = "0" * (len(new) if new else 40)
        deleted = [f"0 {no_blob}\t{path}" for path, entry in files.items() if not entry]
        written = [f"{entry.mode} {entry.blob}\t{path}" for path, entry in files.items() if entry]
        index = deleted + written  # as `git update-index --index-info` reads them
        move = {
            "branch": self.layout.branch(),
            "old": old,
            "new": new,
            "index": index,
            "respelled": list(respelled),
        }
        self._swap.run(edits, follow_up=move)

    def edit(self, edits: Iterable[FileEdit | StreamedEdit]) -> None:
        """Change live files alone, as a person would."""
        self._swap.run(edits)

    @contextmanager
    def index_copy(self) -> Iterator[dict[str, str]]:
        """Yield an environment in which git changes a copy of the index, which then replaces it."""
        index = self.layout.git_dir / "index"
        copy = self.layout.work / f"index-{os.urandom(4).hex()}"
        try:
            if index.exists():
                # `copy2` keeps the index's modification time, which git compares with each file's.
                system.when_free(shutil.copy2, index, copy)
            yield {"GIT_INDEX_FILE": str(copy), "GIT_OPTIONAL_LOCKS": "1"}
            if copy.exists():
                replace(copy, index)
        finally:
            remove(copy)

    def _recover(self, wait: float | None) -> None:
        """Clean up after a killed process, and finish its swap if it had begun one."""
        release_index_lock(self.layout)
        self.repairs += repair_clone(self.git, thorough=False)
        for leftover in self.layout.work.glob("index-*"):
            remove(leftover)
        if self._swap.is_interrupted():
            with index_lock(self.layout, wait):
                self._swap.recover()

    def _after_swap(self, move: dict[str, Any]) -> None:
        try:
            with disk_errors("commit"):
                self._update_branch_and_index(move)
        except ChorusError as error:
            error.message += " The change is in the notes, and the next write or sync commits it."
            error.args = (error.message,)
            raise

    def _update_branch_and_index(self, move: dict[str, Any]) -> None:
        """Move the branch and update git's index, once the files have been swapped.

        `move` is what `advance` put into the journal: the name of the `branch`, its `old` and `new`
        commits, the lines for git's `index`, and the `respelled` folders.
        """
        # If another git has moved on since a kill, the files count as hand edits.
        if self.layout.branch() != move["branch"]:
            return
        for folder in move.get("respelled", ()):
            self.spelling().respell_folder(folder)
        if move["old"] != move["new"] and self.layout.head() == move["old"]:
            self._move_branch(move["branch"], move["old"], move["new"])
        if self.layout.head() == move["new"] and move["index"]:
            with self.index_copy() as env:
                feed = joined(move["index"])
                self.git.run("update-index", "--replace", "-z", "--index-info", feed=feed, env=env)

    def _move_branch(self, branch: str, old: str | None, new: str) -> None:
        outwait_ref_locks(self.layout, BRANCHES + branch)
        result = self.git.attempt("update-ref", "-m", "chorus", BRANCHES + branch, new, old or "")
        if result.status != 0 and self.layout.head() == old:
            raise failure("update-ref", result.errors)
