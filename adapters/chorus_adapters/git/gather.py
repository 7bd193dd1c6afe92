"""Committing what the member changed by hand."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from chorus.model.credentials import OVERRIDE_HINT
from chorus.model.paths import is_private
from chorus_adapters.folder.steps import Edit
from chorus_adapters.git.command import fields
from chorus_adapters.git.commit import credential_in, hand_edit
from chorus_adapters.git.context import Context
from chorus_adapters.git.conversion import Conversion
from chorus_adapters.git.markers import without_live_markers
from chorus_adapters.git.names import safe_name
from chorus_adapters.git.objects import Files
from chorus_adapters.git.records import EXECUTABLE, FILE, SYMLINK, Delta, Entry, entry_of
from chorus_adapters.git.removals import require_small_deletion

_ABSENT = "000000"


class _Dirty(NamedTuple):
    committed: Entry | None
    mode: str  # of the live file


def gather(context: Context, *, yes: bool) -> str | None:
    """Under the exclusive lock. Returns the commit, if there was anything to commit."""
    checkout = context.checkout
    dirty = _status(context)
    if mended := list(_marker_edits(context, dirty)):
        checkout.edit(mended)
        dirty = _status(context)
    head, files = checkout.layout.head(), _entries(context, dirty)
    changed = {path: entry for path, entry in files.items() if entry != dirty[path].committed}
    if not yes:
        deltas = [Delta(path, path, dirty[path].committed, new) for path, new in changed.items()]
        require_small_deletion(context, head, deltas)
    if not changed:
        if files:
            checkout.advance(head, head, files, [])
        return None
    if mended:
        draft = context.draft("complete a merge", changed)
    else:
        draft = checkout.objects.draft(hand_edit(context.member, list(changed)), changed)
    new = context.write(head, [draft])
    checkout.advance(head, new, files, [])
    return new


def held_back(found: str) -> str:
    return f"{found}, so it was held back. Remove it, then run `chorus sync`. {OVERRIDE_HINT}"


def _status(context: Context) -> dict[str, _Dirty]:
    options = ("--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
    with context.checkout.index_copy() as env:
        lines = fields(context.checkout.git.run("status", *options, env=env))
    dirty: dict[str, _Dirty] = {}
    for line in lines:
        if line[0] == "1":
            _, _, _, mode, _, live_mode, blob, _, path = line.split(" ", 8)
            dirty[path] = _Dirty(entry_of(mode, blob), live_mode)
        elif line[0] == "u":
            _, _, _, _, mode, _, live_mode, _, blob, _, path = line.split(" ", 10)
            dirty[path] = _Dirty(entry_of(mode, blob), live_mode)
        elif line[0] == "?" and not line.endswith("/"):  # a folder is a repository of its own
            path = line[2:]
            dirty[path] = _Dirty(
                dirty[path].committed if path in dirty else None, _mode(context, path)
            )
    return {path: each for path, each in dirty.items() if each.committed or not is_private(path)}


def _mode(context: Context, path: str) -> str:
    file = context.checkout.layout.root / path
    if file.is_symlink():
        return SYMLINK
    keeps_modes = context.checkout.git.settings.get("core.filemode") != "false"
    return EXECUTABLE if keeps_modes and os.access(file, os.X_OK) else FILE


def _contents(context: Context, dirty: dict[str, _Dirty]) -> Iterator[tuple[str, bytes | None]]:
    for path, each in dirty.items():
        if each.mode == _ABSENT:
            yield path, None
        elif safe_name(path) != path:
            context.tell(f"{path} is not shared, as other systems cannot hold it. Rename it.")
        else:
            try:
                data = context.checkout.live(path)
            except PermissionError:
                context.tell(f"{path} cannot be read, so it is not shared. Check its permissions.")
                continue
            # A file that has only just gone may be in the middle of a save.
            if data is not None:
                yield path, data


def _marker_edits(context: Context, dirty: dict[str, _Dirty]) -> Iterator[Edit]:
    tracked = {
        path: each for path, each in dirty.items() if each.committed and each.mode != SYMLINK
    }
    members = (context.member, context.member)
    for path, data in _contents(context, tracked):
        for target, clean in without_live_markers(context, path, data or b"").items():
            old = data if target == path else None
            yield Edit(target, old, clean, members, context.merge_style(path))


def _entries(context: Context, dirty: dict[str, _Dirty]) -> Files:
    objects = context.checkout.objects
    conversion = Conversion(context.checkout.git, objects, dirty)
    files: Files = {}
    for path, data in _contents(context, dirty):
        committed, mode = dirty[path]
        if data is None:
            files[path] = None
        elif found := credential_in(path, objects.read_or_none(committed), data):
            context.tell(held_back(found))
        else:
            blob = objects.add(data) if mode == SYMLINK else conversion.stored(path, data)
            files[path] = Entry(mode, blob)
    return files
