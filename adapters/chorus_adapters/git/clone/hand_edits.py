"""Find what the member has changed by hand and not yet committed, and plan its commit.

Both `commit.py`, for the files that a write touches, and `../sync/gather.py`, for all files, commit
hand edits with this. The one commit that is made here is that of renames which changed only letter
case.

*Twins* are paths that differ only in letter case or Unicode form, and so are one file on some
disks. A *draft* is a commit that is planned and not yet written.
"""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from chorus.model.text import counted, same_file_key
from chorus.ports.store import Operation
from chorus_adapters.disk.files import file_at
from chorus_adapters.disk.spelling import composed
from chorus_adapters.git.clone.checkout import Checkout
from chorus_adapters.git.clone.file_names import paths_with_twins
from chorus_adapters.git.clone.hold_back import OutgoingCheck, clean_message
from chorus_adapters.git.clone.merged_drafts import MergedDrafts
from chorus_adapters.git.plumbing.command import fields
from chorus_adapters.git.plumbing.layout import Layout
from chorus_adapters.git.plumbing.objects import Files, NewCommit
from chorus_adapters.git.plumbing.records import (
    CLONE,
    EXECUTABLE,
    FILE,
    SEEN,
    SYMLINK,
    TreeEntry,
    entry_of,
    read_tree,
)

_ABSENT = "000000"  # git's mode for a missing file


class Changed(NamedTuple):
    """This describes one file that differs from the last commit."""

    committed: TreeEntry | None
    mode: str | None  # of the live file; None if it is gone


class Status(NamedTuple):
    """This holds what `git status` reports."""

    changed: dict[str, Changed]
    ignored: list[str]  # files, and folders with a final `/`
    repositories: list[str]  # folders that have a `.git` of their own


def read_status(checkout: Checkout) -> Status:
    """Ask git what differs from the last commit."""
    options = ("--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
    with checkout.index_copy() as env:
        lines = fields(checkout.git.run("status", *options, "--ignored=matching", env=env))
    status = Status({}, [], [])
    for line in lines:
        if line[0] == "1":  # a tracked file that has changed
            _, _, _, mode, _, live_mode, blob, _, path = line.split(" ", 8)
            status.changed[path] = _changed(entry_of(mode, blob), live_mode)
        elif line[0] == "u":  # an unmerged file, of whose three versions "ours" is the committed
            _, _, _, _, mode, _, live_mode, _, blob, _, path = line.split(" ", 10)
            status.changed[path] = _changed(entry_of(mode, blob), live_mode)
        elif line[0] == "!":
            status.ignored.append(line[2:])
        elif line[0] == "?" and line.endswith("/"):  # an untracked folder that git does not enter
            status.repositories.append(line[2:-1])
        elif line[0] == "?":  # an untracked file
            path = line[2:]
            committed = status.changed[path].committed if path in status.changed else None
            status.changed[path] = Changed(committed, _live_mode(checkout.layout, path))
    return status._replace(changed=_without_case_twins(checkout, status.changed))


def _changed(committed: TreeEntry | None, mode: str) -> Changed:
    return Changed(committed, None if mode == _ABSENT else mode)


def _live_mode(layout: Layout, path: str) -> str:
    file = file_at(layout.root, path)
    if file.is_symlink():
        return SYMLINK
    # Git goes by this bit. `os.access` would allow anything on many network and cloud drives.
    with suppress(OSError):
        if layout.is_on("core.filemode", default=True) and file.stat().st_mode & stat.S_IXUSR:
            return EXECUTABLE
    return FILE


def _without_case_twins(checkout: Checkout, changed: dict[str, Changed]) -> dict[str, Changed]:
    """Leave out what only seems changed, because this disk holds two paths as one file."""
    spelling = checkout.spelling()
    if not changed or not spelling.ignores_case:
        return changed
    tracked = read_tree(checkout.git, checkout.layout.head())
    # Sync joins twins that are both tracked, and merges a hand edit into the result.
    left_out = paths_with_twins(tracked)
    tracked_by_key = {same_file_key(path): path for path in tracked}
    for path in changed:
        if path in tracked:
            continue
        tracked_twin = tracked_by_key.get(same_file_key(path))
        if tracked_twin is not None and spelling.is_same_file(path, tracked_twin):
            left_out.add(path)
    return {path: change for path, change in changed.items() if path not in left_out}


def commit_respellings(checkout: Checkout, member: str) -> None:
    """Commit the renames that changed only letter case, which git misses if the disk ignores it."""
    spelling, head = checkout.spelling(), checkout.layout.head()
    if not spelling.ignores_case:
        return
    tracked = read_tree(checkout.git, head)
    with_twins = paths_with_twins(tracked)
    on_disk = {path: spelling.on_disk(path) for path in tracked if path not in with_twins}
    renamed = {old: new for old, new in on_disk.items() if new != old}
    held = OutgoingCheck(checkout.git).by_name(renamed, new=())
    files: Files = {}
    for old, new in renamed.items():
        if old not in held:
            files |= {old: None, new: tracked[old]}
    if files:
        names = [path for path, entry in files.items() if entry]
        draft = hand_edit_draft(checkout, member, files, names)
        commit = checkout.objects.write(head, [draft], member)
        checkout.advance(head, commit, files, edits=[])


def name_in_git(checkout: Checkout, path: str, tracked: Iterable[str]) -> str:
    """Return the path under which git keeps this file, on a disk that ignores letter case."""
    spelling = checkout.spelling()
    shown = composed(spelling.on_disk(path))
    tracked_forms = [name for name in tracked if composed(name) == shown]
    for name in (*tracked_forms, shown):
        if name == path or spelling.is_same_file(name, path):
            return name
    return spelling.on_disk(path)


def hand_edit_draft(checkout: Checkout, member: str, files: Files, names: list[str]) -> NewCommit:
    """Plan the commit of a hand edit. `names` are the paths that its message names or counts.

    Its trailers name this clone and the last shared commit that its editor can have seen. With
    them, every clone can check whether an old copy of a file was saved over a newer one.
    """
    summary = clean_message(names[0]) if len(names) == 1 else counted(len(names), "file")
    trailers = {CLONE: clone_id(checkout.layout)}
    head = checkout.layout.head()
    before_merge = MergedDrafts(checkout).last_seen(head, files) if head else None
    if seen := before_merge or checkout.layout.shared_head():
        trailers[SEEN] = seen
    return checkout.objects.draft(Operation("hand-edit", member, summary), files, trailers)


def clone_id(layout: Layout) -> str:
    """Return this clone's random id, creating it on first use."""
    file = layout.work / "clone-id"
    with suppress(OSError, ValueError):
        if (known := file.read_text(encoding="ascii")).isalnum():
            return known
    new = os.urandom(4).hex()
    file.write_text(new, encoding="utf-8")
    return new
