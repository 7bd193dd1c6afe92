"""Bring the live files from one commit to another, and keep every uncommitted edit.

Sync does this after the replay and the repairs, and `removals/restore.py` after a restore.

An uncommitted edit is merged into the incoming version. A large or Git LFS file is *streamed* to
the disk and never merged. A file that is set aside is said to be *behind*. *Twins* are paths that
differ only in letter case or Unicode form, and so are one file on some disks.
"""

import errno
import os
from collections.abc import Iterator
from functools import cached_property, partial
from pathlib import Path

from chorus.errors import GitError
from chorus.model.limits import NOTE_BYTES
from chorus.model.paths import beside, folder_of, is_note
from chorus.model.text import counted, same_file_key
from chorus_adapters.disk.files import (
    FileFailed,
    file_at,
    naming_failures,
    replace,
    size_of,
    stamp_of,
)
from chorus_adapters.disk.spelling import composed
from chorus_adapters.disk.staging import FileEdit, StreamedEdit
from chorus_adapters.disk.swap import with_save
from chorus_adapters.git.clone import set_aside
from chorus_adapters.git.clone.file_names import folders_of, is_safe
from chorus_adapters.git.clone.merged_drafts import MergedDrafts
from chorus_adapters.git.plumbing.conversion import Conversion
from chorus_adapters.git.plumbing.ignoring import ignore_rules
from chorus_adapters.git.plumbing.records import (
    EXECUTABLE,
    SUBMODULE,
    CommitRecord,
    Delta,
    TreeEntry,
    files_after,
    read_tree,
)
from chorus_adapters.git.sync import lfs
from chorus_adapters.git.sync.changes import SideChanges
from chorus_adapters.git.sync.context import UNKNOWN, SyncContext
from chorus_adapters.git.sync.file_merge import both_kept
from chorus_adapters.git.sync.markers import without_live_markers
from chorus_adapters.git.sync.renames import is_real_rename

_MOST_NOTICES = 5


def update_files(
    context: SyncContext,
    head: str | None,
    tip: str | None,
    deltas: list[Delta],
    records: list[CommitRecord],
) -> None:
    """Move the clone from `head` to `tip`, which differ by `deltas`. Needs the exclusive lock.

    A file that cannot be written is set aside, and each later call tries it again.
    `records` are the commits that tell who changed each file.
    """
    checkout = context.checkout
    aside = set_aside.SetAside(checkout)
    if head == tip and not deltas and not aside.files:
        return
    deltas = _with_retries(context, tip, deltas, aside.files)
    update = _FileUpdate(context, tip, SideChanges(records, deltas), aside)
    while True:
        try:
            checkout.advance(head, tip, files_after(deltas), update.edits(), update.respelled())
            break
        except FileFailed as failure:
            if not update.give_up(failure.path, failure.strerror or "it cannot be written"):
                raise
    aside.save(update.behind)
    committed = read_tree(checkout.git, tip, list(update.behind))
    aside.hide_from_git(committed.keys() & update.behind)
    for path, behind in list(update.behind.items())[:_MOST_NOTICES]:
        context.tell(set_aside.notice(path, behind))
    if (more := len(update.behind) - _MOST_NOTICES) > 0:
        context.tell(f"{counted(more, 'more file')} set aside. `chorus doctor` counts them.")


def _with_retries(
    context: SyncContext, tip: str | None, deltas: list[Delta], behind: dict[str, set_aside.Behind]
) -> list[Delta]:
    """Add the files that were set aside, each from the version that the disk still has."""
    if not behind:
        return deltas
    touching, others = [], []  # the deltas that touch such a file, and the rest
    for delta in deltas:
        if delta.path in behind or delta.old_path in behind:
            touching.append(delta)
        else:
            others.append(delta)
    # What the disk has at each of these paths. A rename becomes a deletion and a new file.
    on_disk: dict[str, TreeEntry | None] = {delta.path: None for delta in touching}
    on_disk |= {delta.old_path: delta.old for delta in touching}
    on_disk |= {path: file.entry for path, file in behind.items()}
    new = read_tree(context.checkout.git, tip, list(on_disk))
    return others + [Delta(path, path, entry, new.get(path)) for path, entry in on_disk.items()]


class _FileUpdate:
    """This turns the changes between two commits into edits of the live files.

    `edits` yields them, and `Checkout.advance` applies them. `behind` collects what is set aside.
    """

    def __init__(
        self,
        context: SyncContext,
        tip: str | None,
        changes: SideChanges,
        aside: set_aside.SetAside,
    ) -> None:
        self._context, self._checkout = context, context.checkout
        self._root, self._objects = context.checkout.layout.root, context.checkout.objects
        self._tip, self._changes, self._aside = tip, changes, aside
        self._edited: set[str] = set()  # the paths whose uncommitted edits were merged
        self._spelling = self._checkout.spelling()  # how this disk compares file names
        gone = [path for path, entry in changes.after.items() if not entry]
        self._leaving = {same_file_key(path): path for path in gone}
        # When the group stops tracking a private file or a program's own, it stays on this disk.
        self._local = context.check.by_name(gone, new=())
        safe = (path for path in changes.after if is_safe(path))
        self._conversion = Conversion(self._checkout.git, self._objects, safe)
        changes.check_moves(self._edited_moves(), partial(is_real_rename, context))
        self._deltas = self._on_this_disk(changes.deltas())
        self.behind: dict[str, set_aside.Behind] = {}
        for path in self._unshared_namesakes():
            self.give_up(path, "you have a file of that name, which stays on this machine")

    def _edited_moves(self) -> list[str]:
        """Return the new paths of notes that arrive renamed and changed, and have local edits."""
        paths = []
        for old, new in self._changes.moves().items():
            entry = self._changes.before[old]
            if not entry or entry == self._changes.after[new] or not is_note(old):
                continue
            if is_safe(old) and not self._is_live(old, entry):
                paths.append(new)
        return paths

    def _unshared_namesakes(self) -> set[str]:
        """Return the incoming new paths at which the member has a private, held or ignored file.

        Such a file must not be merged into the shared one.
        """
        taken = set()
        for path, old_path, old, new in self._deltas:
            if not new or (old and path == old_path):
                continue  # The path is not new.
            has_file = os.path.isfile(file_at(self._root, path))
            if (
                has_file
                and same_file_key(path) not in self._leaving
                and not self._is_live(path, new)
            ):
                taken.add(path)
        holds = self._context.check.by_name(taken, new=())
        rules = ignore_rules(self._checkout.git, taken)
        return {*holds, *(path for path, rule in rules.items() if not rule.is_exception)}

    def give_up(self, path: str, cause: str) -> bool:
        """Set aside the change that touches this path. Return False if no such change is left."""
        for delta in self._deltas:
            if path in (delta.path, delta.old_path) and delta.path not in self.behind:
                self.behind[delta.path] = set_aside.Behind(None, cause)
                self.behind[delta.old_path] = set_aside.Behind(delta.old, cause)
                return True
        return False

    def edits(self) -> Iterator[FileEdit | StreamedEdit]:
        """Yield the edits to the live files. A change that cannot be prepared is set aside."""
        for delta in self._deltas:
            if delta.path in self.behind:
                continue
            try:
                yield from self._edits_of(delta)
            except FileFailed as failure:
                self.give_up(delta.path, failure.strerror or "it cannot be read")
            except GitError as error:  # A filter of the member's own has failed on this file.
                self.give_up(delta.path, error.cause)
        # Before the branch moves: after a kill, these files must not look edited by hand.
        if self.behind:
            self._aside.save(self._aside.files | self.behind)
        if self._edited:
            self._record_merged_drafts()

    def _record_merged_drafts(self) -> None:
        """Keep what a later sync needs to tell whether an uncommitted edit was an old copy."""
        head, fetched = self._checkout.layout.head(), self._checkout.layout.shared_head()
        if head and fetched and (shared := self._context.merge_base(head, fetched)):
            deltas = [delta for delta in self._deltas if delta.old_path in self._edited]
            MergedDrafts(self._checkout).add(deltas, shared)

    def respelled(self) -> list[str]:
        """The folders that only change their letter case."""
        if not self._spelling.ignores_case:
            return []
        old_spellings = {
            same_file_key(folder): folder
            for path in self._leaving.values()
            for folder in folders_of(path)
        }
        parents = {folder_of(path) for path, entry in self._changes.after.items() if entry}
        new_folders = {folder for parent in parents for folder in folders_of(f"{parent}/")}
        return sorted(
            folder
            for folder in new_folders
            if composed(old_spellings.get(same_file_key(folder), folder)) != composed(folder)
        )

    def _on_this_disk(self, deltas: list[Delta]) -> list[Delta]:
        """Adjust the deltas to what has to change on this disk.

        Submodules and unsafe names are left out. A file is not deleted if it is meant to stay on
        this machine, or if it is also the file of a twin that stays.
        """
        by_path: dict[str, Delta] = {}
        for delta in deltas:
            old, new = _on_disk(delta.old_path, delta.old), _on_disk(delta.path, delta.new)
            if delta.old_path in self._local:
                delta, old = delta._replace(old_path=delta.path), None
            if old or new:
                by_path[delta.path] = delta._replace(old=old, new=new)
        for delta in list(by_path.values()):
            if delta.old and (twin := self._staying_twin(delta.old_path)):
                del by_path[delta.path]
                if delta.new:
                    by_path[delta.path] = Delta(delta.path, delta.path, None, delta.new)
                by_path[twin] = self._twin_delta(twin, delta.old, by_path.get(twin))
        return list(by_path.values())

    @cached_property
    def _staying(self) -> dict[str, tuple[str, TreeEntry]]:
        """Map the `same_file_key` of each file tracked before and after to its path and entry."""
        before = self._changes.before
        tree = read_tree(self._checkout.git, self._tip)
        return {
            same_file_key(path): (path, entry)
            for path, entry in tree.items()
            if before.get(path, entry) is not None
        }

    def _staying_twin(self, path: str) -> str | None:
        """For a path that is removed, return the twin that stays and is the same file here."""
        if self._changes.after.get(path) or not self._spelling.ignores_case:
            return None
        twin, _ = self._staying.get(same_file_key(path), (None, None))
        return twin if twin and self._spelling.is_same_file(path, twin) else None

    def _twin_delta(self, path: str, leaving: TreeEntry, own: Delta | None) -> Delta:
        """Return the delta for the twin that stays at `path`, when its other twin is removed.

        The disk had one file for both, which may hold the content of either. `leaving` is the
        removed twin's entry, and `own` is the staying twin's own change, if it has one.
        """
        _, entry = self._staying[same_file_key(path)]
        if self._conversion.stored_file(path) == leaving.blob:
            return Delta(path, path, leaving, entry)
        return Delta(path, path, own.old if own else entry, entry)

    def _edits_of(self, delta: Delta) -> list[FileEdit | StreamedEdit]:
        with naming_failures(delta.path):
            for path in {delta.path, delta.old_path}:
                self._checkout.require_room(path)
            if self._is_streamed(delta):
                return list(self._streamed_edits(delta))
            edits = self._merged_edits(delta)
            return [edit for edit in edits if edit.old != edit.new or edit.executable is not None]

    def _is_streamed(self, delta: Delta) -> bool:
        if self._conversion.is_in_lfs(delta.path):
            return True
        sizes = [size_of(file_at(self._root, path)) for path in (delta.path, delta.old_path)]
        sizes += [self._objects.size(delta.old), self._objects.size(delta.new)]
        return max(sizes) > NOTE_BYTES

    def _streamed_edits(self, delta: Delta) -> Iterator[StreamedEdit]:
        """Yield the edits for a large file. A version of the member's own is kept beside it."""
        path, old_path, old, new = delta
        members = self._members(path)
        is_unchanged = old is not None and self._is_live(old_path, old)
        if is_unchanged and (path != old_path or not new):
            yield StreamedEdit(old_path, None, stamp_of(file_at(self._root, old_path)), members)
        if new:
            file = file_at(self._root, path)
            is_free = is_unchanged and self._spelling.is_same_file(path, old_path)
            if file.is_file() and not is_free and not self._is_live(path, new):
                replace(file, file_at(self._root, beside(path, members[0], os.urandom(4))))
                self._context.tell(both_kept(path))
            lfs.note_if_pointer(self._checkout.layout, self._objects.read_small(new))
            fill = partial(self._copy, new)
            yield StreamedEdit(path, fill, stamp_of(file), members, _executable(delta))

    def _copy(self, entry: TreeEntry, file: Path) -> None:
        try:
            self._objects.copy_to(entry, file)
        except GitError as error:  # As when git has too little memory for this one file.
            raise OSError(errno.ENOMEM, error.cause) from error

    def _is_live(self, path: str, entry: TreeEntry) -> bool:
        """Whether the live file at this path has exactly this entry's content."""
        file = file_at(self._root, path)
        is_plain_file = file.is_file() and not file.is_symlink()
        return is_plain_file and self._conversion.stored_file(path) == entry.blob

    def _merged_edits(self, delta: Delta) -> Iterator[FileEdit]:
        """Yield the edits for an ordinary file, with the member's uncommitted text merged in.

        That text may be in the file itself, or in an untracked file at the path where it arrives.
        """
        path, old_path, old, _ = delta
        previous = self._checkout.live(old_path) if old else None
        is_moved = path != old_path
        is_new_path = is_moved or not old
        in_the_way = self._untracked(path) if is_new_path else None
        edit = self._edit(delta, previous or in_the_way)
        edit = edit._replace(old=in_the_way if is_new_path else previous)
        edits = [edit]  # The first is for `path`. A merge that keeps two files adds another.
        if old and previous is not None:
            if is_moved:
                yield FileEdit(old_path, previous, None, edit.members, edit.style, moved_to=path)
            edits = self._with_local_edit(edit, old_path, old, previous)
        if in_the_way:
            edits = [*with_save(edits[0], None, in_the_way), *edits[1:]]
        yield from edits

    def _with_local_edit(
        self, edit: FileEdit, path: str, committed: TreeEntry, live: bytes
    ) -> list[FileEdit]:
        """Merge into `edit` whatever the live file at `path` has beyond its committed version."""
        base = self._conversion.live(path, committed, live)
        if live == base or self._conversion.stored(path, live) == committed.blob:
            return [edit]
        self._edited.add(path)
        unmarked = without_live_markers(self._context, path, live)
        saved = unmarked[path] if len(unmarked) == 1 else live
        return list(with_save(edit, base, saved))

    def _edit(self, delta: Delta, like: bytes | None) -> FileEdit:
        """Return the edit that writes the incoming version, with line endings as in `like`."""
        data = self._conversion.live(delta.path, delta.new, like) if delta.new else None
        lfs.note_if_pointer(self._checkout.layout, data)
        style, members = self._context.merge_style(delta.path), self._members(delta.path)
        return FileEdit(delta.path, None, data, members, style, executable=_executable(delta))

    def _members(self, path: str) -> tuple[str, str]:
        """Return the authors of a file's local edit and of its incoming change."""
        record = self._changes.authors.get(path)
        return self._context.member, self._context.author(record) if record else UNKNOWN

    def _untracked(self, path: str) -> bytes | None:
        """Return the content of a live file that is in the way at this path, if there is one.

        Where case is ignored, a file that is leaving answers to its new name too, and does not
        count.
        """
        leaving = self._leaving.get(same_file_key(path))
        if leaving and self._spelling.is_same_file(leaving, path):
            return None
        return self._checkout.live(path)


def _executable(delta: Delta) -> bool | None:
    """Whether the file is to be executable, or None if it neither was nor will be."""
    was, now = (bool(entry and entry.mode == EXECUTABLE) for entry in (delta.old, delta.new))
    return now if now or was else None


def _on_disk(path: str, entry: TreeEntry | None) -> TreeEntry | None:
    """Return the entry, or None if it is never written here: a submodule, or an unsafe name."""
    return entry if entry and entry.mode != SUBMODULE and is_safe(path) else None
