"""Check a set of changes before a store writes them to disk.

The folder store and the git store call this under the lock, and pass the edits to `swap.py`. It
refuses what only the disk can tell: a file that has changed or is read-only, an unsafe link, or a
clash with a folder. The guards of route, owner and credentials are in `chorus.vault`.
"""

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
    deleted_keys = {same_file_key(change.path) for change in changes if change.data is None}
    edits = [_checked_edit(root, change, member, deleted_keys) for change in changes]
    return [edit for edit in edits if edit.old != edit.new]


def _checked_edit(root: Path, change: Change, member: str, deleted_keys: set[str]) -> FileEdit:
    """Turn one change into an edit, unless its file is an unsafe link, has changed or is read-only.

    `deleted_keys` has the `same_file_key` of each file that the same write deletes.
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
    # To rename `plan.md` to `Plan.md`, a write deletes the one and creates the other. On a disk
    # that ignores case, `Plan.md` seems to exist already, and only the folder's listing can tell.
    may_be_rename = change.expect is None and same_file_key(path) in deleted_keys
    if old is not None and may_be_rename and file.name not in os.listdir(file.parent):
        old = None
    version = None if old is None else version_of(old)
    if change.expect != version:
        raise StaleVersion(f"{path} changed while it was being written. Try again.", path=path)
    changes_existing_file = old is not None and old != change.data
    if changes_existing_file and not os.access(file, os.W_OK):
        raise ReadOnly(f"{path} is read-only. Make it writable, then try again.")
    return FileEdit(path, old, change.data, (member, member))
