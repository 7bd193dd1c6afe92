"""Commit the member's hand edits at the start of a sync, except what must stay on this machine.

A file that is larger than a note may be, or is kept in Git LFS, is *streamed*: git reads it from
the disk, and it is never held in memory whole. A `Hold` says why a changed file is held back.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from chorus.errors import GitError
from chorus.model.limits import NOTE_BYTES
from chorus.model.paths import file_name, is_hidden, is_note, is_private
from chorus.model.text import counted
from chorus.model.tool_files import tool_part
from chorus.trace import trace
from chorus_adapters.disk.files import file_at, size_of, stamp_of
from chorus_adapters.disk.staging import FileEdit
from chorus_adapters.git.clone.hand_edits import (
    Changed,
    Status,
    commit_respellings,
    forget_drafts,
    hand_edit_draft,
    read_status,
)
from chorus_adapters.git.clone.hold_back import Hold, tracked_by_mistake, until_renamed
from chorus_adapters.git.clone.moves import (
    distinctive_lines,
    has_moved,
    has_same_name,
    waiting_notice,
)
from chorus_adapters.git.clone.set_aside import SetAside
from chorus_adapters.git.plumbing.conversion import Conversion
from chorus_adapters.git.plumbing.ignoring import ignore_rules
from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import COMPLETE_A_MERGE, SYMLINK, Delta, TreeEntry
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.markers import without_live_markers
from chorus_adapters.git.sync.removals.large_deletions import require_small_deletion

_CHUNK_BYTES = 4 * 1024 * 1024
_NOTICES = 10


class Gathering:
    """This finds and commits hand edits. One sync may run it several times."""

    def __init__(self, context: SyncContext, *, yes: bool) -> None:
        self._context = context
        self._checkout = context.checkout
        self._root = context.checkout.layout.root
        self._yes = yes
        self.commits: set[str] = set()  # those made here, which need no second check
        # Each large file that was handed to git, by its path and stamp: its blob, or why not.
        self._stored: dict[tuple[str, str | None], str | Hold] = {}
        # What the last look at the files found, beside the changes.
        self._holds: dict[str, Hold] = {}
        self._repositories: list[str] = []
        self._has_merged = False

    def run(self, wait: float | None) -> None:
        """Take the lock and commit. Large files are stored in between, so that no write waits."""
        with self._checkout.exclusive(wait):
            changed = self._find_changes()
            conversion = Conversion(self._checkout.git, self._checkout.objects, changed)
            large = [path for path in changed if self._is_streamed(path, conversion)]
            if not large:
                self._commit(changed, conversion)
                return
        for path in large:
            with suppress(OSError, GitError):  # It is met again, and named, under the lock.
                self._store_streamed(path, conversion)
        with self._checkout.exclusive(wait):
            self.run_locked()

    def run_locked(self) -> None:
        changed = self._find_changes()
        self._commit(changed, Conversion(self._checkout.git, self._checkout.objects, changed))

    def _find_changes(self) -> dict[str, Changed]:
        """Return the files that differ from the last commit, except those held back by name.

        First it commits renames of letter case, and resolves conflict markers in the live files.
        """
        commit_respellings(self._checkout, self._context.member)
        status = read_status(self._checkout)
        if mended := list(self._marker_edits(status.changed)):
            self._checkout.edit(mended)
            status = read_status(self._checkout)
        self._has_merged = bool(mended)
        self._tell_of_unseen(status)
        behind = SetAside(self._checkout).files
        changed = {path: each for path, each in status.changed.items() if path not in behind}
        new = {path for path, each in changed.items() if not each.committed}
        holds = self._context.check.by_name(changed, new=new)
        if self._checkout.layout.upstream() and not self._context.rules.may_rename():
            holds = until_renamed(new) | holds
        if tracked := [path for path in holds if holds[path].is_for_good and path not in new]:
            self._context.tell(tracked_by_mistake(tracked))
        self._holds = {path: hold for path, hold in holds.items() if not hold.is_for_good}
        self._repositories = status.repositories
        return {path: each for path, each in changed.items() if path not in holds}

    def _commit(self, changed: dict[str, Changed], conversion: Conversion) -> None:
        context, checkout = self._context, self._checkout
        files: Files = {}
        for path, each in changed.items():
            try:
                files |= self._read_change(path, each, conversion)
            except (OSError, GitError) as error:
                cause = error.strerror if isinstance(error, OSError) else error.cause
                context.tell(f"{path} cannot be read ({cause}), so it is not shared. Check it.")
        for path in self._halves_of_held_moves(files, changed):
            del files[path]
        self._tell_of_holds()
        head = checkout.layout.head()
        deltas = [
            Delta(path, path, changed[path].committed, entry)
            for path, entry in files.items()
            if entry != changed[path].committed
        ]
        if not self._yes:
            require_small_deletion(context, head, deltas)
        new = head
        if deltas:
            edited = {delta.path: delta.new for delta in deltas}
            if self._has_merged:
                draft = context.draft(COMPLETE_A_MERGE, edited)
            else:
                draft = hand_edit_draft(checkout, context.member, edited, list(edited))
            new = context.write(head, [draft])
            self.commits.add(new)
            trace(f"gathered {counted(len(deltas), 'hand edit')} as {new[:8]}")
        if files:
            checkout.advance(head, new, files, [])
        forget_drafts(checkout.layout)

    def _read_change(self, path: str, each: Changed, conversion: Conversion) -> Files:
        """Return what to commit for one file: its new entry, its deletion, or nothing."""
        objects, check = self._checkout.objects, self._context.check
        if each.mode is None:
            return {} if self._is_evicted(path) else {path: None}
        if self._is_streamed(path, conversion):
            stored = self._store_streamed(path, conversion)
        elif (data := self._checkout.live(path)) is None:
            return {}  # A file that has only just gone may be in the middle of a save.
        elif each.mode == SYMLINK:
            stored = check.by_target(path, data) or objects.add(data)
        else:
            before = objects.read_small(each.committed)
            hold = check.by_size(path, len(data)) or check.by_content(path, before, data)
            stored = hold or conversion.stored(path, data)
        if isinstance(stored, Hold):
            self._holds[path] = stored
            return {}
        return {path: TreeEntry(each.mode, stored)}

    def _is_evicted(self, path: str) -> bool:
        """Return whether iCloud has put a placeholder where the file was, which is no deletion."""
        if not os.path.lexists(file_at(self._root, path).with_name(f".{file_name(path)}.icloud")):
            return False
        self._context.tell(
            f"iCloud has moved {path} off this machine, so it cannot be recalled here. "
            "Choose Keep Downloaded for the vault's folder."
        )
        return True

    def _is_streamed(self, path: str, conversion: Conversion) -> bool:
        file = file_at(self._root, path)
        is_large = size_of(file) > NOTE_BYTES or conversion.is_in_lfs(path)
        return is_large and os.path.isfile(file) and not os.path.islink(file)

    def _store_streamed(self, path: str, conversion: Conversion) -> str | Hold:
        check, file = self._context.check, file_at(self._root, path)
        key = (path, stamp_of(file))
        if key not in self._stored:
            hold = None if conversion.is_in_lfs(path) else check.by_size(path, size_of(file))
            self._stored[key] = (
                hold or check.by_chunks(path, _chunks(file)) or conversion.stored_file(path)
            )
        stored = self._stored[key]
        # The remote may have refused a file of this size since.
        return (not conversion.is_in_lfs(path) and check.by_size(path, size_of(file))) or stored

    def _halves_of_held_moves(self, files: Files, changed: dict[str, Changed]) -> list[str]:
        """Return the files whose text was moved into a held-back file, and which must wait too."""
        held = [*self._holds, *self._files_in(self._repositories)]
        if not held:
            return []
        objects = self._checkout.objects
        gained: dict[str, set[bytes]] = {}
        for path in held:
            before = objects.read_small(changed[path].committed) if path in changed else None
            gained[path] = distinctive_lines(self._small_file(path)) - distinctive_lines(before)
        all_gained = set().union(*gained.values())
        waiting = []
        for path, entry in files.items():
            old = changed[path].committed
            lost = distinctive_lines(objects.read_small(old)) - distinctive_lines(
                objects.read_small(entry)
            )
            is_moved = has_moved(lost, all_gained)
            if is_moved or (old and not entry and self._is_held_elsewhere(path, old, held)):
                waiting.append(path)
                self._context.tell(waiting_notice(path))
        return waiting

    def _is_held_elsewhere(self, path: str, old: TreeEntry, held: list[str]) -> bool:
        size = self._checkout.objects.size(old)
        return any(
            has_same_name(path, p) or 0 < size == size_of(file_at(self._root, p)) for p in held
        )

    def _files_in(self, folders: list[str]) -> Iterator[str]:
        """Yield the notes in these nested git repositories, where a shared note may have moved."""
        for folder in folders:
            for place, subfolders, names in os.walk(self._root / folder):
                subfolders[:] = [name for name in subfolders if not name.startswith(".")]
                inside = Path(place).relative_to(self._root).as_posix()
                yield from (f"{inside}/{name}" for name in names if is_note(name))

    def _small_file(self, path: str) -> bytes | None:
        with suppress(OSError):
            return (
                self._checkout.live(path)
                if size_of(file_at(self._root, path)) <= NOTE_BYTES
                else None
            )
        return None

    def _tell_of_holds(self) -> None:
        notices = list(dict.fromkeys(hold.notice for hold in self._holds.values()))
        for notice in notices[:_NOTICES]:
            self._context.tell(notice)
        if more := len(notices[_NOTICES:]):
            self._context.tell(f"{counted(more, 'more file')} held back for such reasons.")

    def _tell_of_unseen(self, status: Status) -> None:
        """Tell the member of files that Obsidian shows and that git does not share.

        Those are in a nested repository, or match one of the member's global ignore rules.
        """
        for folder in status.repositories:
            if not is_private(f"{folder}/") and not is_hidden(folder):
                self._context.tell(
                    f"{folder}/ is a git repository of its own, so it is not shared. To share "
                    f"it, move {folder}/.git out of the vault. If not, add it to .gitignore."
                )
        visible = (p for p in status.ignored if not is_hidden(p) and not is_private(p))
        rules = ignore_rules(self._checkout.git, (p for p in visible if not tool_part(p)))
        for path, rule in [each for each in rules.items() if each[1].is_global][:_NOTICES]:
            self._context.tell(
                f"{path} is not shared, because of `{rule.pattern}` in your {rule.source}. To "
                f"share it, add `!{rule.pattern}` to the vault's .gitignore; if not, add "
                f"`{rule.pattern}` there."
            )

    def _marker_edits(self, changed: dict[str, Changed]) -> Iterator[FileEdit]:
        context = self._context
        members = (context.member, context.member)
        for path, each in changed.items():
            is_text_file = each.committed and each.mode not in (None, SYMLINK)
            data = self._small_file(path) if is_text_file else None
            for target, clean in without_live_markers(context, path, data or b"").items():
                old = data if target == path else None
                yield FileEdit(target, old, clean, members, context.merge_style(path))


def _chunks(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        yield from iter(partial(stream.read, _CHUNK_BYTES), b"")
