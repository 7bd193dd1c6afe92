"""Merge the local and the remote version of one file, for the replay in `rebase.py`.

It reads both from git's object store, passes them to `chorus.model.merge`, and stores the result.
It also words two notices that other steps give too, `edit_kept` and `both_kept`.

*Ours* is the local side, and *theirs* the remote's. Many local commits may have changed one note,
and to merge each version would be slow. So a note first gets a *placeholder* in place of a blob id.
`FileMerge.finish` then merges its last version, and derives the earlier ones from that if it can.
"""

from collections.abc import Iterable
from typing import NamedTuple

from chorus.model.merge.files import FileVersion, combine, is_drawing
from chorus.model.merge.style import MergeStyle
from chorus.model.patches import undo_change
from chorus.model.paths import beside, is_note, is_private
from chorus.model.text import decode, is_text
from chorus.trace import trace
from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import FILE, CommitRecord, TreeEntry, is_file
from chorus_adapters.git.sync.changes import SideChanges
from chorus_adapters.git.sync.context import UNKNOWN, SyncContext
from chorus_adapters.git.sync.markers import ready_to_merge

# The operations whose new notes hold a member's own words. None is a commit by another git. The
# others make notes from a pattern, such as a report or a member's first files.
_WRITING_NOTES = {None, "hand-edit", "capture", "reflect", "share", "triage"}

Ours = tuple[str, TreeEntry]  # a side's path for the file, and its version
Theirs = tuple[str, TreeEntry | None]


class _Side(NamedTuple):
    """One side's version of a file, with that side's commits that created and last changed it."""

    path: str
    entry: TreeEntry
    creator: CommitRecord | None
    last_change: CommitRecord | None


class _Note(NamedTuple):
    """A note that both sides changed. It may have many local versions to merge with theirs."""

    path: str
    base: TreeEntry | None
    their_path: str
    their_entry: TreeEntry


class FileMerge:
    """Merges files for a replay. Notes wait until `finish`, which merges each only once."""

    def __init__(self, context: SyncContext, ours: SideChanges, theirs: SideChanges) -> None:
        self._context = context
        self._objects = context.checkout.objects
        self._ours, self._theirs = ours, theirs
        self._results: dict[tuple[str, TreeEntry | None, Ours, Theirs], Files] = {}
        # Each note's local versions in order, by the placeholder for their merged blob.
        self._deferred: dict[_Note, dict[str, _Side]] = {}

    def __call__(self, path: str, base: TreeEntry | None, ours: Ours, theirs: Theirs) -> Files:
        """Return the files that result at `path`. Two versions that cannot merge give two files."""
        key = (path, base, ours, theirs)
        if key not in self._results:
            self._results[key] = self._merge(path, base, ours, theirs)
        return self._results[key]

    def finish(self) -> dict[str, str]:
        """Merge the deferred notes. Returns the real blob for each placeholder."""
        blobs: dict[str, str] = {}
        for note, versions in self._deferred.items():
            blobs |= self._merge_versions(note, versions)
            if note.base is None:
                last_version = next(reversed(versions.values()))
                self._tell_of_second_note(note, last_version)
        return blobs

    def _tell_of_second_note(self, note: _Note, ours: _Side) -> None:
        """Say that both sides created this note. The two merge cleanly even if they disagree."""
        creator = self._theirs.creators.get(note.their_path)
        is_written_by_people = all(
            record is not None and record.operation in _WRITING_NOTES
            for record in (creator, ours.creator)
        )
        is_plain_note = self._context.merge_style(note.path) is MergeStyle.NOTE
        if creator and is_written_by_people and is_plain_note:
            self._context.tell(
                f"{self._context.author(creator)} also made {note.path}. It now holds both "
                "texts, so read whether they agree."
            )

    def _merge(self, path: str, base: TreeEntry | None, ours: Ours, theirs: Theirs) -> Files:
        """Take the only changed version, or keep both, or defer a note, or merge the file now."""
        our_path, our_entry = ours
        their_path, their_entry = theirs
        if their_entry is None or their_entry in (base, our_entry):
            return {path: our_entry}
        if our_entry == base:
            return {path: their_entry}
        is_large = any(map(self._objects.is_large, (base, our_entry, their_entry)))
        if is_large or not is_file(our_entry) or not is_file(their_entry):
            self._context.tell(both_kept(path))
            second_path = beside(path, self._context.member, our_entry.blob.encode())
            return {path: their_entry, second_path: our_entry}
        mode = merged_mode(base, [their_entry, our_entry])
        note = _Note(path, base, their_path, their_entry)
        our_side = _side(self._ours, our_path, our_entry)
        if self._is_merged_as_note(path, our_entry, their_entry):
            placeholder = f"to be merged {len(self._results)}"
            self._deferred.setdefault(note, {})[placeholder] = our_side
            return {path: TreeEntry(mode, placeholder)}
        merged = self._combine(note, our_side)
        if len(merged) > 1:
            self._context.tell(both_kept(path))
        return {name: TreeEntry(mode, self._objects.add(data)) for name, data in merged.items()}

    def _is_merged_as_note(self, path: str, *entries: TreeEntry) -> bool:
        """Return whether the path is a shared note, and each version is text and no drawing."""
        if not is_note(path) or is_private(path):
            return False
        for entry in entries:
            data = self._objects.read(entry)
            if not is_text(data) or is_drawing(decode(data)):
                return False
        return True

    def _merge_versions(self, note: _Note, versions: dict[str, _Side]) -> dict[str, str]:
        """Merge the last version, and get each earlier one by undoing the change after it.

        A version for which that fails is merged in full too. Returns each placeholder's blob.
        """
        read = self._objects.read
        base = read(note.base) if is_file(note.base) else b""
        lines_they_changed = set(base.split(b"\n")) ^ set(read(note.their_entry).split(b"\n"))
        blobs = {}
        full_merges = 0
        merged: bytes | None = None
        later_text = b""
        for placeholder, side in reversed(versions.items()):
            text = read(side.entry)
            if merged:
                merged = undo_change(merged, later_text, text, lines_they_changed)
            if not merged:
                merged = self._combine(note, side)[note.path]
                full_merges += 1
            blobs[placeholder] = self._objects.add(merged)
            later_text = text
        trace(f"merged {note.path} {full_merges} times, for {len(versions)} local versions")
        return blobs

    def _combine(self, note: _Note, ours: _Side) -> dict[str, bytes]:
        """Run the three-way merge of one local version with theirs. Returns the bytes by path."""
        theirs = _side(self._theirs, note.their_path, note.their_entry)
        return combine(
            note.path,
            self._objects.read(note.base) if is_file(note.base) else None,
            self._version(ours, note.base),
            self._version(theirs, note.base),
            self._context.merge_style(note.path),
        )

    def _version(self, side: _Side, base: TreeEntry | None) -> FileVersion:
        """Read one side's bytes, with the member and the time that the merge credits them to."""
        # Of two notes made apart, the earlier one's creator stays the author.
        record = side.last_change if base else side.creator
        data = self._objects.read(side.entry)
        if record is None or side.last_change is None:
            return FileVersion(data, UNKNOWN, 0)
        unmarked = ready_to_merge(self._context, side.path, data, side.last_change.id)
        return FileVersion(unmarked, self._context.author(record), record.time)


def _side(changes: SideChanges, path: str, entry: TreeEntry) -> _Side:
    return _Side(path, entry, changes.creators.get(path), changes.authors.get(path))


def edit_kept(path: str) -> str:
    """Return the notice for an edit that won over a deletion."""
    return f"{path} was deleted on one side and changed on the other. It is kept."


def merged_mode(base: TreeEntry | None, sides: Iterable[TreeEntry]) -> str:
    """Return the mode that a side has given the file, such as executable, or else the base's."""
    old = base.mode if base else FILE
    return next((side.mode for side in sides if side.mode != old), old)


def both_kept(path: str) -> str:
    """Return the notice for two versions that became two files."""
    return (
        f"{path} has two versions that cannot be merged. The second is beside it, with its "
        "member's name added. Delete the one that you do not need."
    )
