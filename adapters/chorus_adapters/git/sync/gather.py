"""Commit the member's hand edits at the start of a sync, except what must stay on this machine.

A file that is larger than a note may be, or is kept in Git LFS, is *streamed*: git reads it from
the disk, and it is never held in memory whole. A `Hold` says why a changed file is held back.

`Gathering` works in two steps. `_find_changes` asks git what has changed, resolves conflict markers
in those files, and leaves out what is held back by its name. `_commit` checks the content of the
rest, and commits what passes. What a write needs too, such as reading git's status, is in
`../clone/hand_edits.py`.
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
from chorus_adapters.git.clone.file_names import is_safe
from chorus_adapters.git.clone.hand_edits import (
    Changed,
    Status,
    commit_respellings,
    hand_edit_draft,
    read_status,
)
from chorus_adapters.git.clone.hold_back import Hold, tracked_by_mistake, until_renamed
from chorus_adapters.git.clone.merged_drafts import MergedDrafts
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
_MOST_NOTICES = 10  # of one sort


class Gathering:
    """This finds and commits hand edits. One sync may run it several times."""

    def __init__(self, context: SyncContext, *, yes: bool) -> None:
        self._context = context
        self._checkout = context.checkout
        self._root = context.checkout.layout.root
        self._yes = yes  # The member has agreed to a large deletion.
        self.commits: set[str] = set()  # those made here, which need no second check
        # Each large file that was handed to git, by its path and stamp: its blob, or why not.
        self._stored: dict[tuple[str, str | None], str | Hold] = {}
        # `_find_changes` sets these anew, for the `_commit` that follows it.
        self._holds: dict[str, Hold] = {}  # the files that wait for the member to act
        self._repositories: list[str] = []  # the folders that are git repositories of their own
        self._resolved_markers = False

    def run(self, wait: float | None) -> None:
        """Take the lock and commit the hand edits.

        If there are large files, the lock is released while git stores them, so that no write has
        to wait. The changes are then found again.
        """
        with self._checkout.exclusive(wait):
            changed = self._find_changes()
            conversion = Conversion(self._checkout.git, self._checkout.objects, changed)
            large = [path for path in changed if self._is_streamed(path, conversion)]
            if not large:
                self._commit(changed, conversion)
                return
        for path in large:
            with suppress(OSError, GitError):  # `_commit` tries again, and reports a failure.
                self._store_streamed(path, conversion)
        with self._checkout.exclusive(wait):
            self.run_locked()

    def run_locked(self) -> None:
        """Commit the hand edits. The caller holds the lock."""
        changed = self._find_changes()
        self._commit(changed, Conversion(self._checkout.git, self._checkout.objects, changed))

    def _find_changes(self) -> dict[str, Changed]:
        """Return the files that differ from the last commit, except those held back by name.

        First it commits renames of letter case, and resolves conflict markers in the live files.
        """
        commit_respellings(self._checkout, self._context.member)
        status = read_status(self._checkout)
        marker_edits = list(self._marker_edits(status.changed))
        if marker_edits:
            self._checkout.edit(marker_edits)
            status = read_status(self._checkout)
        self._resolved_markers = bool(marker_edits)
        self._tell_of_nested_repositories(status)
        self._tell_of_globally_ignored(status)
        set_aside = SetAside(self._checkout).files
        changed = {
            path: change
            for path, change in status.changed.items()
            # A missing file whose name this disk cannot hold was never here. The repairs rename it.
            if path not in set_aside and (change.mode is not None or is_safe(path))
        }
        holds = self._holds_by_name(changed)
        self._holds = {path: hold for path, hold in holds.items() if not hold.is_for_good}
        self._repositories = status.repositories
        return {path: change for path, change in changed.items() if path not in holds}

    def _holds_by_name(self, changed: dict[str, Changed]) -> dict[str, Hold]:
        """Find the files that are held back by name, and report any that git should not track."""
        new = {path for path, change in changed.items() if not change.committed}
        holds = self._context.check.by_name(changed, new=new)
        if self._checkout.layout.upstream() and not self._context.rules.may_rename():
            holds = until_renamed(new) | holds
        tracked = [path for path, hold in holds.items() if hold.is_for_good and path not in new]
        if tracked:
            self._context.tell(tracked_by_mistake(tracked))
        return holds

    def _commit(self, changed: dict[str, Changed], conversion: Conversion) -> None:
        """Make one commit of the changes that may be shared, and move the branch to it."""
        checkout = self._checkout
        files = self._read_changes(changed, conversion)
        for path in self._halves_of_held_moves(files, changed):
            del files[path]
        self._tell_of_holds()
        head = checkout.layout.head()
        if head:
            MergedDrafts(checkout).forget_discarded(head, edited=changed)
        deltas = [
            Delta(path, path, changed[path].committed, entry)
            for path, entry in files.items()
            if entry != changed[path].committed
        ]
        if not self._yes:
            require_small_deletion(self._context, head, deltas)
        new_head = self._write_commit(head, deltas) if deltas else head
        if files:
            checkout.advance(head, new_head, files, edits=[])

    def _write_commit(self, head: str | None, deltas: list[Delta]) -> str:
        context = self._context
        edited = {delta.path: delta.new for delta in deltas}
        if self._resolved_markers:
            draft = context.draft(COMPLETE_A_MERGE, edited)
        else:
            draft = hand_edit_draft(self._checkout, context.member, edited, list(edited))
        commit = context.write(head, [draft])
        self.commits.add(commit)
        trace(f"gathered {counted(len(deltas), 'hand edit')} as {commit[:8]}")
        return commit

    def _read_changes(self, changed: dict[str, Changed], conversion: Conversion) -> Files:
        """Return what to commit for these files. One that cannot be read gets a notice instead."""
        files: Files = {}
        for path, change in changed.items():
            try:
                files |= self._read_change(path, change, conversion)
            except (OSError, GitError) as error:
                cause = error.strerror if isinstance(error, OSError) else error.cause
                self._context.tell(
                    f"{path} cannot be read ({cause}), so it is not shared. Check it."
                )
        return files

    def _read_change(self, path: str, change: Changed, conversion: Conversion) -> Files:
        """Return what to commit for one file: its new entry, its deletion, or nothing."""
        if change.mode is None:
            return {} if self._is_evicted(path) else {path: None}
        if self._is_streamed(path, conversion):
            blob_or_hold = self._store_streamed(path, conversion)
        else:
            data = self._checkout.live(path)
            if data is None:
                return {}  # A file that has only just gone may be in the middle of a save.
            blob_or_hold = self._store_small(path, change, data, conversion)
        if isinstance(blob_or_hold, Hold):
            self._holds[path] = blob_or_hold
            return {}
        return {path: TreeEntry(change.mode, blob_or_hold)}

    def _store_small(
        self, path: str, change: Changed, data: bytes, conversion: Conversion
    ) -> str | Hold:
        """Check and store a file that is in memory. Returns its blob's id, or why it is held."""
        objects, check = self._checkout.objects, self._context.check
        if change.mode == SYMLINK:
            return check.by_target(path, data) or objects.add(data)
        before = objects.read_small(change.committed)
        hold = check.by_size(path, len(data)) or check.by_content(path, before, data)
        return hold or conversion.stored(path, data)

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
        """Check and store a large file, once for each stamp. Returns its blob's id, or its hold."""
        check, file = self._context.check, file_at(self._root, path)

        def size_hold() -> Hold | None:
            return None if conversion.is_in_lfs(path) else check.by_size(path, size_of(file))

        key = (path, stamp_of(file))
        if key not in self._stored:
            hold = size_hold() or check.by_chunks(path, _chunks(file))
            self._stored[key] = hold or conversion.stored_file(path)
        # The size is checked again, since the remote may have refused a file of this size since.
        return size_hold() or self._stored[key]

    def _halves_of_held_moves(self, files: Files, changed: dict[str, Changed]) -> list[str]:
        """Return the files whose text was moved into a held-back file, and which must wait too.

        Sharing only the removal of that text would delete it for everyone else.
        """
        held = [*self._holds, *self._files_in(self._repositories)]
        if not held:
            return []
        objects = self._checkout.objects
        gained: set[bytes] = set()
        for path in held:
            before = objects.read_small(changed[path].committed) if path in changed else None
            gained |= distinctive_lines(self._small_file(path)) - distinctive_lines(before)
        waiting = []
        for path, entry in files.items():
            old = changed[path].committed
            old_lines = distinctive_lines(objects.read_small(old))
            new_lines = distinctive_lines(objects.read_small(entry))
            is_moved = has_moved(old_lines - new_lines, gained)
            if not is_moved and old is not None and entry is None:
                is_moved = self._resembles_held_file(path, old, held)
            if is_moved:
                waiting.append(path)
                self._context.tell(waiting_notice(path))
        return waiting

    def _resembles_held_file(self, path: str, old: TreeEntry, held: list[str]) -> bool:
        """Return whether a deleted file has the name of a held one, or its size if not empty."""
        size = self._checkout.objects.size(old)
        for held_path in held:
            if has_same_name(path, held_path):
                return True
            if size > 0 and size == size_of(file_at(self._root, held_path)):
                return True
        return False

    def _files_in(self, folders: list[str]) -> Iterator[str]:
        """Yield the notes in these nested git repositories, where a shared note may have moved."""
        for folder in folders:
            for place, subfolders, names in os.walk(self._root / folder):
                subfolders[:] = [name for name in subfolders if not name.startswith(".")]
                inside = Path(place).relative_to(self._root).as_posix()
                yield from (f"{inside}/{name}" for name in names if is_note(name))

    def _small_file(self, path: str) -> bytes | None:
        """Read a live file, or return None if it is missing, unreadable or larger than a note."""
        with suppress(OSError):
            if size_of(file_at(self._root, path)) <= NOTE_BYTES:
                return self._checkout.live(path)
        return None

    def _tell_of_holds(self) -> None:
        notices = list(dict.fromkeys(hold.notice for hold in self._holds.values()))
        for notice in notices[:_MOST_NOTICES]:
            self._context.tell(notice)
        if more := len(notices[_MOST_NOTICES:]):
            self._context.tell(f"{counted(more, 'more file')} held back for such reasons.")

    def _tell_of_nested_repositories(self, status: Status) -> None:
        """Tell the member of visible folders that are not shared, since each has its own `.git`."""
        for folder in status.repositories:
            if not is_private(f"{folder}/") and not is_hidden(folder):
                self._context.tell(
                    f"{folder}/ is a git repository of its own, so it is not shared. To share "
                    f"it, move {folder}/.git out of the vault. If not, add it to .gitignore."
                )

    def _tell_of_globally_ignored(self, status: Status) -> None:
        """Tell the member of visible files that their global ignore rules keep from the group."""
        paths = [
            path
            for path in status.ignored
            if not is_hidden(path) and not is_private(path) and not tool_part(path)
        ]
        rules = ignore_rules(self._checkout.git, paths)
        global_rules = [(path, rule) for path, rule in rules.items() if rule.is_global]
        for path, rule in global_rules[:_MOST_NOTICES]:
            self._context.tell(
                f"{path} is not shared, because of `{rule.pattern}` in your {rule.source}. To "
                f"share it, add `!{rule.pattern}` to the vault's .gitignore; if not, add "
                f"`{rule.pattern}` there."
            )

    def _marker_edits(self, changed: dict[str, Changed]) -> Iterator[FileEdit]:
        """Yield the edits that resolve git's conflict markers in the changed files."""
        context = self._context
        members = (context.member, context.member)
        for path, change in changed.items():
            is_edited_file = change.committed is not None and change.mode not in (None, SYMLINK)
            data = self._small_file(path) if is_edited_file else None
            for target, clean in without_live_markers(context, path, data or b"").items():
                old = data if target == path else None
                yield FileEdit(target, old, clean, members, context.merge_style(path))


def _chunks(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        yield from iter(partial(stream.read, _CHUNK_BYTES), b"")
