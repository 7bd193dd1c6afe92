"""Read a vault's files from disk. Reading takes no lock and creates nothing."""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from chorus.errors import ChorusError, LimitExceeded
from chorus.model.paths import check_inside, file_name, folder_of
from chorus.model.text import as_unicode
from chorus.ports.store import Blob
from chorus_adapters.disk.files import (
    disk_errors,
    file_at,
    read_bytes,
    real_path,
    version_of,
)


class FolderReader:
    """This implements the reading methods of `Store` for the folder store and the git store."""

    def __init__(self, root: Path, state: Path, holder: str) -> None:
        """`state` and `holder`, this process's name, are for the write lock of the subclasses."""
        self._root = root
        self._state = state
        self._holder = holder

    def scan(self) -> Mapping[str, str]:
        from chorus_adapters.disk.scan import scan

        return scan(self._root)

    def paths(self) -> list[str]:
        return sorted(self.scan())

    def names(self, folder: str) -> list[str]:
        folder = folder.rstrip("/")
        place = file_at(self._root, real_path(self._root, folder)) if folder else self._root
        with disk_errors(f"list {folder or 'the vault'}"):
            if not place.is_dir():
                return []
            with os.scandir(place) as entries:
                visible = [entry for entry in entries if _is_visible(entry.name)]
            return sorted(
                f"{entry.name}/" if os.path.isdir(entry) else entry.name for entry in visible
            )

    def read(self, path: str, *, limit: int | None = None) -> Blob | None:
        return self._read(str(file_at(self._root, real_path(self._root, path))), path, limit)

    def _read(self, file: str, path: str, limit: int | None) -> Blob | None:
        """Read a regular file. Return None for anything else, including a symbolic link."""
        try:
            status = os.lstat(file)
        except (OSError, ValueError):
            return None
        if not stat.S_ISREG(status.st_mode):  # Not a folder, and not a pipe, which would block.
            return None
        if limit is not None and status.st_size > limit:
            raise LimitExceeded(
                f"{path} is larger than the limit of {limit / 2**20:.3g} MB. Split it."
            )
        with disk_errors(f"read {path}"):
            try:
                data = read_bytes(file)
            except FileNotFoundError:
                return None
        return Blob(data, version_of(data))

    def read_many(self, paths: Sequence[str], *, limit: int) -> Iterator[Blob | ChorusError | None]:
        # Following links costs more than reading, so it is done once for each folder.
        @cache
        def real_folder(folder: str) -> str:
            real = real_path(self._root, folder) if folder else ""
            return os.path.join(self._root, real, "")  # It ends in a separator.

        for path in paths:
            try:
                check_inside(path)
                file = real_folder(folder_of(path)) + file_name(path)
                # If the file itself is a symbolic link, only the slower `read` follows it.
                yield self._read(file, path, limit) or self.read(path, limit=limit)
            except ChorusError as error:
                yield error


def _is_visible(name: str) -> bool:
    """Return whether a name is valid Unicode and not hidden."""
    return name[0] != "." and as_unicode(name) == name
