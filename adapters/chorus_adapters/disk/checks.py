"""Check a set of changes before a store writes them to disk."""

import os
from collections.abc import Sequence
from pathlib import Path

from chorus.errors import ReadOnly, StaleVersion, StorageError, UnsafePath
from chorus.model.paths import is_private, owner_of
from chorus.model.text import same_file_key
from chorus.ports.store import Change
from chorus_adapters.disk.files import file_at, real_path, version_of
from chorus_adapters.disk.live import read_settled
from chorus_adapters.disk.staging import FileEdit


def checked_edits(root: Path, changes: Sequence[Change], member: str) -> list[FileEdit]:
    """Check each change and turn it into an edit of the real file.

    Changes that change nothing are left out.
    """
    leaving = {same_file_key(change.path) for change in changes if change.data is None}
    edits = [_checked_edit(root, change, member, leaving) for change in changes]
    return [edit for edit in edits if edit.old != edit.new]


def _checked_edit(root: Path, change: Change, member: str, leaving: set[str]) -> FileEdit:
    """Refuse a change to a file that is an unsafe link, has changed meanwhile or is read-only.

    `leaving` has the `same_file_key` of each file that the same write deletes.
    """
    path = real_path(root, change.path)
    if owner_of(path) != owner_of(change.path) or is_private(path) != is_private(change.path):
        raise UnsafePath(
            f"{change.path} is a symbolic link to {path}, which has other writers or readers. "
            "Name that note itself, or replace the link by a file."
        )
    file = file_at(root, path)
    folders_in_the_vault = file.parents[: path.count("/")]
    if file.is_dir() or any(map(os.path.isfile, folders_in_the_vault)):
        raise StorageError(
            f"Could not write {path}: a file and a folder would have the same name. "
            "Rename the one that is there."
        )
    old = read_settled(file)
    # Where case is ignored, a file that only changes its case answers to its new name already.
    if old is not None and same_file_key(path) in leaving and change.expect is None:
        old = old if file.name in os.listdir(file.parent) else None
    version = None if old is None else version_of(old)
    if change.expect != version:
        raise StaleVersion(f"{path} changed while it was being written. Try again.", path=path)
    if old not in (None, change.data) and not os.access(file, os.W_OK):
        raise ReadOnly(f"{path} is read-only. Make it writable, then try again.")
    return FileEdit(path, old, change.data, (member, member))
