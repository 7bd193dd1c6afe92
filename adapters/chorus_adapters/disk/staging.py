"""Stage and apply the edit of one file, as one step of the all-or-nothing write in `swap.py`.

Each action can be repeated after the process is killed. `write_durably` and `replace_durably` also
serve the git backend's own records, such as the list of set-aside files.

To *stage* an edit is to write its new content to a temporary file, its *slot*. A staged edit is
called a *step*. Applying it exchanges the slot with the live file, so that the slot then holds the
*displaced* file, which is the one that was in the vault. Two more files may lie beside a slot:
`<slot>.base` has the bytes that the edit expected to replace, and `<slot>.aside` has the displaced
file where the disk cannot exchange two files.
"""

import errno
import os
import shutil
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from chorus.model.merge.style import MergeStyle
from chorus.model.paths import beside
from chorus_adapters.disk.files import (
    file_at,
    naming_failures,
    read_bytes,
    replace,
    stamp_of,
    version_of,
)
from chorus_adapters.disk.live import put, read_settled

Write = Callable[[Path, bytes], object]  # `write_durably`, or a write that does not wait for disk


class FileEdit(NamedTuple):
    """An edit changes a file's bytes from `old` to `new`. None stands for no file.

    If someone has saved the file since it held `old`, their changes are merged in.
    """

    path: str
    old: bytes | None
    new: bytes | None
    members: tuple[str, str]  # the author of such a save, and the author of `new`
    style: MergeStyle = MergeStyle.NOTE
    moved_to: str | None = None  # where a save to this deleted file belongs
    executable: bool | None = None  # None: as it is


class StreamedEdit(NamedTuple):
    """A streamed edit replaces or deletes a file that is too large for memory.

    Such a file is never merged.
    """

    path: str
    fill: Callable[[Path], object] | None  # writes the new content to a file; None deletes
    stamp: str | None  # of the file that is expected there; any other is kept beside the new one
    members: tuple[str, str]
    executable: bool | None = None


class StagedEdit(NamedTuple):
    """A staged edit has its new bytes in a temporary file, its slot.

    The slot later trades places with the live file.
    """

    path: str
    slot: str  # the name of the temporary file
    version: str | None  # of the new bytes; None for a deletion
    size: int  # of the new bytes
    members: tuple[str, str]
    style: MergeStyle
    moved_to: str | None
    is_streamed: bool = False  # then `version` is a stamp, as is `expected`
    expected: str | None = None  # the file that a streamed edit expects to replace


class Stage:
    """The stage is a folder that holds new files before a swap, and the replaced ones after it."""

    def __init__(self, root: Path, folder: Path) -> None:
        self._root = root
        self._folder = folder

    def prepare(self, edit: FileEdit | StreamedEdit, write: Write) -> StagedEdit:
        """Write an edit's new bytes to a slot.

        All that needs disk space or permission happens here, so that `apply` only has to rename.
        """
        with naming_failures(edit.path):
            self.require_room(edit.path)
            slot = self._folder / os.urandom(8).hex()
            if isinstance(edit, StreamedEdit):
                return self._prepare_streamed(edit, slot)
            if edit.old is not None:
                slot.with_suffix(".base").write_bytes(edit.old)
            if edit.new is not None:
                write(slot, edit.new)
                _set_mode(slot, file_at(self._root, edit.path), edit.executable)
        version = None if edit.new is None else version_of(edit.new)
        size = len(edit.new or b"")
        return StagedEdit(
            edit.path, slot.name, version, size, edit.members, edit.style, edit.moved_to
        )

    def _prepare_streamed(self, edit: StreamedEdit, slot: Path) -> StagedEdit:
        if edit.fill is not None:
            edit.fill(slot)
            _set_mode(slot, file_at(self._root, edit.path), edit.executable)
        version = stamp_of(slot)
        return StagedEdit(
            edit.path,
            slot.name,
            version,
            size=0,
            members=edit.members,
            style=MergeStyle.NOTE,
            moved_to=None,
            is_streamed=True,
            expected=edit.stamp,
        )

    def require_room(self, path: str) -> None:
        """Raise the error that writing to this path would meet, where that can be foreseen."""
        live = file_at(self._root, path)
        with suppress(FileNotFoundError, NotADirectoryError):
            live.lstat()  # It fails for a name that the disk cannot hold.
        folder = next(folder for folder in live.parents if folder.is_dir())
        if not os.access(folder, os.W_OK):
            raise PermissionError(errno.EACCES, "Permission denied", str(folder))

    def is_applied(self, step: StagedEdit) -> bool:
        """Return whether the step has been applied, going by what its slot holds now."""
        slot = self._folder / step.slot
        if step.version is None:  # A deletion moves the live file into the slot.
            return os.path.lexists(slot)
        # Any other step is applied once its new bytes have left the slot.
        if slot.is_symlink() or not slot.exists():
            return True
        in_slot = stamp_of(slot) if step.is_streamed else version_of(read_bytes(slot))
        return in_slot != step.version

    def apply(self, step: StagedEdit) -> None:
        """Put the staged file in its place or delete the live one, unless that is done already."""
        if self.is_applied(step):
            return
        live, slot = file_at(self._root, step.path), self._folder / step.slot
        with naming_failures(step.path):
            if step.version is not None:
                self._clear_way(step.path)
                put(slot, live, slot.with_suffix(".aside"))
            elif not self._obstacle(step.path) and (live.is_symlink() or live.is_file()):
                with suppress(FileNotFoundError):
                    replace(live, slot)
                self._remove_empty_folders(step.path)

    def keep_displaced(self, step: StagedEdit) -> None:
        """Keep the file that a streamed step displaced, if it is not the one that was expected.

        It goes back into the vault under another name, beside the new file.
        """
        displaced = self._displaced_file(step)
        stamp = stamp_of(displaced)
        if stamp is None or stamp in (step.expected, step.version):
            return
        saver = step.members[0]
        kept = file_at(self._root, beside(step.path, saver, stamp.encode()))
        kept.parent.mkdir(parents=True, exist_ok=True)
        replace(displaced, kept)

    def undo_edit(self, step: StagedEdit) -> FileEdit | StreamedEdit:
        """Return the edit that takes back a step which has been applied."""
        if not step.is_streamed:
            return FileEdit(step.path, self.live(step.path), self.displaced(step), step.members)
        old = self._displaced_file(step)
        fill = (lambda slot: shutil.copy2(old, slot)) if old.exists() else None
        return StreamedEdit(step.path, fill, step.version, step.members)

    def base(self, step: StagedEdit) -> bytes | None:
        """Return the bytes that the step expected to replace."""
        file = self._folder / f"{step.slot}.base"
        return file.read_bytes() if file.exists() else None

    def displaced(self, step: StagedEdit) -> bytes | None:
        """Return what the live file really held when the step was applied."""
        return read_settled(self._displaced_file(step))

    def _displaced_file(self, step: StagedEdit) -> Path:
        slot = self._folder / step.slot
        return slot if os.path.lexists(slot) else slot.with_suffix(".aside")

    def live(self, path: str) -> bytes | None:
        """Return what the vault's file holds now."""
        return None if self._obstacle(path) else read_settled(file_at(self._root, path))

    def _folders(self, path: str) -> list[Path]:
        """Return the folders above a path, innermost first and without the root."""
        return list(file_at(self._root, path).parents[: path.count("/")])

    def _obstacle(self, path: str) -> Path | None:
        """Find a file or a symbolic link that stands where the path needs a folder."""
        for folder in reversed(self._folders(path)):
            if folder.is_symlink() or folder.is_file():
                return folder
        return None

    def _clear_way(self, path: str) -> None:
        """Create the path's folders, renaming whatever stands in their way or in the file's."""
        live = file_at(self._root, path)
        is_folder = live.is_dir() and not live.is_symlink()
        obstacle = self._obstacle(path) or (live if is_folder else None)
        if obstacle:
            obstacle.rename(obstacle.with_name(beside(obstacle.name, "kept", os.urandom(4))))
        if not live.parent.is_dir():
            live.parent.mkdir(parents=True, exist_ok=True)

    def _remove_empty_folders(self, path: str) -> None:
        """Remove the folders above a deleted file, as far as they are empty."""
        with suppress(OSError):
            for folder in self._folders(path):
                folder.rmdir()


def write_durably(file: Path, data: bytes) -> None:
    """Write a file, and wait until it is on the disk."""
    with file.open("wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def replace_durably(file: Path, data: bytes) -> None:
    """Replace a file in one step, once its new content is on the disk."""
    temporary = file.with_suffix(".draft")
    write_durably(temporary, data)
    replace(temporary, file)


def _set_mode(staged: Path, live: Path, executable: bool | None) -> None:
    """Give the staged file the permissions of the live file that it replaces."""
    replaces_a_file = live.is_file() and not live.is_symlink()
    if not replaces_a_file and not executable:
        return
    source = live if replaces_a_file else staged
    mode = stat.S_IMODE(source.stat().st_mode)
    if executable:
        mode |= (mode & 0o444) >> 2  # Whoever may read it may run it.
    elif executable is not None:
        mode &= ~0o111
    with suppress(PermissionError):  # some disks keep no modes
        staged.chmod(mode)
