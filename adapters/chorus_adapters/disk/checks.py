"""What must hold before a store makes a set of changes."""

import os
from collections.abc import Sequence
from pathlib import Path

from chorus.errors import ReadOnly, StaleVersion, StorageError, UnsafePath
from chorus.model.paths import is_private, owner_of
from chorus.ports.store import Change
from chorus_adapters.disk.files import real_path, version_of
from chorus_adapters.disk.live import read_settled
from chorus_adapters.disk.steps import Edit


def checked_edits(root: Path, changes: Sequence[Change], member: str) -> list[Edit]:
    """The changes that change something, each at the file that it really means."""
    edits = [_checked(root, change, member) for change in changes]
    return [edit for edit in edits if edit.old != edit.new]


def _checked(root: Path, change: Change, member: str) -> Edit:
    path = real_path(root, change.path)
    if (owner_of(path), is_private(path)) != (owner_of(change.path), is_private(change.path)):
        raise UnsafePath(
            f"{change.path} is a symbolic link to {path}, which has other writers or readers. "
            "Name that note itself, or replace the link by a file."
        )
    file = root / path
    if file.is_dir() or any(folder.is_file() for folder in file.parents):
        raise StorageError(
            f"Could not write {path}: a file and a folder would have the same name. "
            "Rename the one that is there."
        )
    old = read_settled(file)
    if change.expect != (None if old is None else version_of(old)):
        raise StaleVersion(f"{path} changed while it was being written. Try again.", path=path)
    if old not in (None, change.data) and not os.access(file, os.W_OK):
        raise ReadOnly(f"{path} is read-only. Make it writable, then try again.")
    return Edit(path, old, change.data, (member, member))
