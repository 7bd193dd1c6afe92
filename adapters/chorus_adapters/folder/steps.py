"""One file's part in a swap. Each action can be repeated after a kill."""

import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from chorus_adapters.folder.combine import beside
from chorus_adapters.folder.files import version_of
from chorus_adapters.folder.live import put, read_settled

Write = Callable[[Path, bytes], object]


class Edit(NamedTuple):
    """Turn `old` into `new`, where None is no file. A save made since `old` is merged in."""

    path: str
    old: bytes | None
    new: bytes | None
    members: tuple[str, str]  # whom to name for such a save, and for `new`
    style: str = "note"
    moved_to: str | None = None  # where a save to this deleted file belongs
    executable: bool | None = None  # None: as it is


class Step(NamedTuple):
    """An edit whose new bytes wait in a slot, until they trade places with the live file."""

    path: str
    slot: str
    version: str | None
    size: int
    members: tuple[str, str]
    style: str
    moved_to: str | None


class Stage:
    def __init__(self, root: Path, folder: Path) -> None:
        self._root = root
        self._folder = folder

    def prepare(self, edit: Edit, write: Write) -> Step:
        """Do all that needs disk space or permission, so that landing only has to rename."""
        live, slot = self._root / edit.path, os.urandom(8).hex()
        _require_writable(next(folder for folder in live.parents if folder.is_dir()))
        if edit.old is not None:
            (self._folder / f"{slot}.base").write_bytes(edit.old)
        if edit.new is not None:
            write(self._folder / slot, edit.new)
            _set_mode(self._folder / slot, live, edit.executable)
        version = None if edit.new is None else version_of(edit.new)
        size = len(edit.new or b"")
        return Step(edit.path, slot, version, size, edit.members, edit.style, edit.moved_to)

    def has_landed(self, step: Step) -> bool:
        slot = self._folder / step.slot
        if step.version is None:
            return os.path.lexists(slot)
        return (
            slot.is_symlink() or not slot.exists() or version_of(slot.read_bytes()) != step.version
        )

    def land(self, step: Step) -> None:
        if self.has_landed(step):
            return
        live, slot = self._root / step.path, self._folder / step.slot
        if step.version is not None:
            self._clear_way(step.path)
            put(slot, live, slot.with_suffix(".aside"))
        elif not self._obstacle(step.path) and (live.is_symlink() or live.is_file()):
            with suppress(FileNotFoundError):
                os.replace(live, slot)
            self._prune(step.path)

    def base(self, step: Step) -> bytes | None:
        file = self._folder / f"{step.slot}.base"
        return file.read_bytes() if file.exists() else None

    def displaced(self, step: Step) -> bytes | None:
        """What was in the live file when the step landed."""
        slot = self._folder / step.slot
        return read_settled(slot if os.path.lexists(slot) else slot.with_suffix(".aside"))

    def live(self, path: str) -> bytes | None:
        return None if self._obstacle(path) else read_settled(self._root / path)

    def _folders(self, path: str) -> list[Path]:
        """Innermost first, without the root."""
        return [self._root / folder for folder in Path(path).parents[:-1]]

    def _obstacle(self, path: str) -> Path | None:
        """A file or a symbolic link that stands where the path needs a folder."""
        folders = reversed(self._folders(path))
        return next((each for each in folders if each.is_symlink() or each.is_file()), None)

    def _clear_way(self, path: str) -> None:
        live = self._root / path
        is_folder = live.is_dir() and not live.is_symlink()
        if obstacle := self._obstacle(path) or (live if is_folder else None):
            obstacle.rename(obstacle.with_name(beside(obstacle.name, "kept", os.urandom(4))))
        live.parent.mkdir(parents=True, exist_ok=True)

    def _prune(self, path: str) -> None:
        with suppress(OSError):
            for folder in self._folders(path):
                folder.rmdir()


def write_durably(file: Path, data: bytes) -> None:
    with file.open("wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def _require_writable(folder: Path) -> None:
    if not os.access(folder, os.W_OK):
        raise PermissionError(0, "Permission denied", str(folder))


def _set_mode(staged: Path, live: Path, executable: bool | None) -> None:
    mode = stat.S_IMODE(
        (live if live.is_file() and not live.is_symlink() else staged).stat().st_mode
    )
    if executable is not None:
        mode = mode | (mode & 0o444) >> 2 if executable else mode & ~0o111
    with suppress(PermissionError):  # some disks keep no modes
        staged.chmod(mode)
