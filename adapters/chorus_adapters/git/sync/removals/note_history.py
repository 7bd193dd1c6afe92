"""Tell what came before a save: the earlier changes of its notes, and which its editor had seen.

`removed_text.py` asks this to recognise an old copy. A *save* is a commit of files as an editor
left them. Any clone can read the history and its trailers. The clone that made the save knows more,
from git's reflog and from `../../clone/merged_drafts.py`.
"""

from collections.abc import Iterator
from functools import cached_property

from chorus.model.merge.repair.old_copies import LineEffect, effect_of
from chorus.model.text import decode
from chorus_adapters.git.clone.hand_edits import clone_id
from chorus_adapters.git.clone.merged_drafts import MergedDrafts
from chorus_adapters.git.plumbing.records import (
    CLONE,
    FILE,
    CommitRecord,
    Delta,
    TreeEntry,
    as_pathspec,
    read_log,
)
from chorus_adapters.git.sync.context import SyncContext

_COMMITS_BACK = 1000  # how old an editor's copy can be and still be recognised
_REVISIONS_BACK = 200  # of one note
_REFLOG_BACK = 100  # entries of HEAD's reflog
_FILES_OF_A_SAVE = 20  # More at once are a program's work, and not an editor's.


class NoteHistory:
    """The earlier changes of the notes that some commits edit by hand, read in one go."""

    def __init__(self, context: SyncContext, records: list[CommitRecord]) -> None:
        self._git, self._objects = context.checkout.git, context.checkout.objects
        self._layout = context.checkout.layout
        self._records = records
        self._effects: dict[Delta, LineEffect] = {}
        self._merged_drafts = MergedDrafts(context.checkout)

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        """Map each recent commit, newest first, to its parents."""
        count = f"--max-count={len(self._records) + _COMMITS_BACK}"
        tips = {record.id for record in self._records}
        tips -= {parent for record in self._records for parent in record.parents}
        lines = self._git.text("rev-list", "--topo-order", "--parents", count, *tips, "--")
        return {commit: parents for commit, *parents in map(str.split, lines.split("\n"))}

    @cached_property
    def _changes(self) -> dict[str, list[tuple[CommitRecord, Delta]]]:
        """For each path, the commits that changed it, newest first. Merges only pass changes on."""
        saves = (record for record in self._records if record.is_a_save)
        edited = {delta.old_path for save in saves for delta in save.deltas if delta.old}
        ids = "".join(f"{commit}\n" for commit in self._parents).encode()
        options = ("--no-walk=unsorted", "--no-merges", "--stdin")
        changes: dict[str, list[tuple[CommitRecord, Delta]]] = {}
        for record in read_log(self._git, *options, "--", *as_pathspec(sorted(edited)), feed=ids):
            for delta in record.deltas:
                changes.setdefault(delta.path, []).append((record, delta))
        return changes

    def before(self, save: CommitRecord, path: str) -> list[tuple[CommitRecord, Delta]]:
        """The changes of a note that led up to a commit, newest first."""
        ancestors = self.ancestors(save.id)
        changes = [
            (record, delta)
            for record, delta in self._changes.get(path, ())
            if record.id in ancestors and delta.new
        ]
        return changes[:_REVISIONS_BACK]

    @cached_property
    def _checked_out(self) -> list[str]:
        """The commits that this clone has lately had, newest first, also those since rebased."""
        return self._reflog()

    def _reflog(self, *filters: str) -> list[str]:
        count = f"--max-count={len(self._records) + _REFLOG_BACK}"
        listing = self._git.attempt("rev-list", "-g", *filters, count, "HEAD", "--")
        return decode(listing.output).split()

    def versions_here(self, save: CommitRecord, path: str) -> Iterator[str]:
        """What a note has been in this clone before a save, if the save was made here."""
        start = self._position_before(save) if len(save.deltas) <= _FILES_OF_A_SAVE else None
        if start is None:
            return
        known = set()
        for commit in self._checked_out[start : start + _REFLOG_BACK]:
            blob = self._objects.id_at(commit, path)
            if blob and blob not in known:
                known.add(blob)
                yield decode(self._objects.read_small(TreeEntry(FILE, blob)) or b"")

    def _position_before(self, save: CommitRecord) -> int | None:
        """Where the commits before a save begin in `_checked_out`, if the save was made here."""
        if save.id in self._checked_out:
            return self._checked_out.index(save.id) + 1
        # A write commits hand edits along with its own change, and only the latter is checked out.
        parent = save.parents[0]
        if parent in self._checked_out and save.trailer(CLONE) == self._clone_id:
            return self._checked_out.index(parent)
        return None

    def effect(self, delta: Delta) -> LineEffect:
        if delta not in self._effects:
            old, new = map(self._objects.read_small, (delta.old, delta.new))
            self._effects[delta] = effect_of(old, new or b"")
        return self._effects[delta]

    def ancestors(self, commit: str) -> set[str]:
        ancestors: set[str] = set()
        waiting = list(self._parents.get(commit, ()))
        while waiting:
            parent = waiting.pop()
            if parent not in ancestors:
                ancestors.add(parent)
                waiting += self._parents.get(parent, ())
        return ancestors

    def seen_before_merge(self, save: CommitRecord, path: str) -> str | None:
        """If changes were merged into a note before its save, the last shared commit until then."""
        seen = self._merged_drafts.last_seen(save.parents[0], [path])
        return seen if seen and seen in self._parents and self._is_made_here(save) else None

    @cached_property
    def _committed_by_git_here(self) -> set[str]:
        """The recent commits that plain git made in this clone, as it does for Obsidian Git."""
        made = ("--grep-reflog=^commit", "--grep-reflog=^[^:]*(pick):")  # also in a rebase
        return set(self._reflog("--basic-regexp", *made))

    @cached_property
    def _clone_id(self) -> str:
        return clone_id(self._layout)

    def _is_made_here(self, save: CommitRecord) -> bool:
        """Whether a save was surely made in this clone."""
        if clone := save.trailer(CLONE):
            return clone == self._clone_id
        return save.id in self._committed_by_git_here

    def is_from_other_device(self, earlier: CommitRecord, save: CommitRecord) -> bool:
        """Whether two saves are known to come from different clones, or from a clone and a phone.

        A commit by another git names no clone, so only the clone that made it can tell.
        """
        if earlier.trailer(CLONE) and save.trailer(CLONE):
            return earlier.trailer(CLONE) != save.trailer(CLONE)
        if not self._is_made_here(save) or self._is_made_here(earlier):
            return False
        if earlier.trailer(CLONE):
            return True
        # The reflog also lacks a commit that is older than it, or that got a new id in a replay.
        is_older = self.ancestors(earlier.id).isdisjoint(self._checked_out)
        return not is_older and not earlier.was_replayed

    def came_later(self, record: CommitRecord, save: CommitRecord, seen: str | None) -> bool:
        """Whether a commit that stands before a save in history was made without its knowledge.

        `seen` is the newest shared commit that the editor had, if that is known.
        """
        if seen and seen in self._parents:
            return record.id != seen and record.id not in self.ancestors(seen)
        return record.time > save.time
