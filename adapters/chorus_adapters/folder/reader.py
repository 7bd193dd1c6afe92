"""The reading half of a store on disk. It takes no lock and creates nothing."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from chorus.errors import ChorusError, LimitExceeded
from chorus.ports.store import Blob
from chorus_adapters.folder.files import disk_errors, real_path, version_of


class FolderReader:
    def __init__(self, root: Path, state: Path, holder: str) -> None:
        self._root = root
        self._state = state
        self._holder = holder

    def scan(self) -> Mapping[str, str]:
        from chorus_adapters.folder.scan import scan

        return scan(self._root)

    def names(self, folder: str) -> list[str]:
        folder = folder.rstrip("/")
        place = self._root / real_path(self._root, folder) if folder else self._root
        with disk_errors(f"list {folder or 'the vault'}"):
            if not place.is_dir():
                return []
            with os.scandir(place) as entries:
                visible = [entry for entry in entries if not entry.name.startswith(".")]
            return sorted(entry.name + "/" * os.path.isdir(entry) for entry in visible)

    def read(self, path: str, *, limit: int | None = None) -> Blob | None:
        file = self._root / real_path(self._root, path)
        # Not a folder, and not a pipe, which would block.
        if not os.path.isfile(file):
            return None
        with disk_errors(f"read {path}"):
            try:
                if limit is not None and file.stat().st_size > limit:
                    raise LimitExceeded(
                        f"{path} is larger than the limit of {limit / 2**20:.3g} MB. Split it."
                    )
                data = file.read_bytes()
            except FileNotFoundError:
                return None
        return Blob(data, version_of(data))

    def read_many(self, paths: Sequence[str], *, limit: int) -> Iterator[Blob | ChorusError | None]:
        for path in paths:
            try:
                yield self.read(path, limit=limit)
            except ChorusError as error:
                yield error
