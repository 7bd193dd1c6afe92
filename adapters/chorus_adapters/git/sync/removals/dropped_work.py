"""Find the changes of a merge commit's parents that are missing from its result.

Obsidian Git on a phone drops changes after every conflict: it commits a merge that has both parents
and only its own files. `merge_repair.py` brings back what is found here.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

from chorus import lazy
from chorus.model.merge.files import FileVersion, combine, is_drawing
from chorus.model.merge.repair.comparing import is_reworded, normalized, units_of
from chorus.model.merge.repair.finding import find_loss
from chorus.model.merge.repair.losses import Loss
from chorus.model.merge.repair.restoring import bring_back
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle
from chorus.model.paths import is_note
from chorus.model.text import decode, is_text
from chorus_adapters.git.clone.moves import distinctive_lines
from chorus_adapters.git.plumbing.records import (
    CommitRecord,
    Delta,
    TreeEntry,
    files_after,
    is_file,
    read_diff,
    read_log,
    read_range,
)
from chorus_adapters.git.sync.changes import SideChanges
from chorus_adapters.git.sync.context import UNKNOWN, SyncContext
from chorus_adapters.git.sync.markers import without_committed_markers
from chorus_adapters.git.sync.removals.line_changes import (
    LineChanges,
    is_among,
    line_changes,
    lines_of,
)
from chorus_adapters.git.sync.renames import is_real_rename

# A merge of two versions of a note keeps only one side's value of these, and rightly so.
_BOOKKEEPING = lazy.pattern(r"(?:updated|modified|created|author|title):", re.IGNORECASE)
_PAST_COMMITS = "--max-count=500"  # of one file


class Dropped(NamedTuple):
    """One side's change to one file, which the merge does not show in full."""

    path: str
    writer: str
    base: TreeEntry | None
    had: TreeEntry | None  # None: the side had deleted the file
    merged: TreeEntry | None
    merged_path: str  # another path, if the side's rename was dropped
    is_blind: bool  # the merge took no file as this side had it
    loss: Loss | None = None  # for a note
    is_settled: bool = False  # whoever merged rewrote the passages that both sides had changed
    restored_before: LineChanges | None = None  # what had already been brought back once

    @property
    def was_restored(self) -> bool:
        """Whether an earlier repair had already brought the whole file back."""
        return self.restored_before is not None and self.restored_before.has_created


def unmarked_text(
    context: SyncContext, path: str, entry: TreeEntry | None, commit: str | None
) -> str:
    """Return a note's text as of a commit, with its conflict markers resolved.

    Restoring text into a note that still has markers could break them apart.
    """
    data = context.checkout.objects.read_small(entry) or b""
    clean = without_committed_markers(context, path, data, commit) if commit else {}
    return decode(clean.get(path, data))


def find_dropped(context: SyncContext, merge: CommitRecord) -> list[Dropped]:
    if merge.operation == "sync" and merge.message.startswith("sync: merge\n"):
        return []  # Sync made this one by its own rules, from the two sides alone.
    dropped: list[Dropped] = []
    first, *others = merge.parents
    for other in others:
        base = context.merge_base(first, other)
        if base or not context.checkout.layout.shallow_commits():
            for side, opposite in ((first, other), (other, first)):
                dropped += _MergeSide(context, merge, base, side, opposite).dropped()
    return dropped


class _MergeSide:
    """One parent of a merge, compared with the merge's result."""

    def __init__(
        self, context: SyncContext, merge: CommitRecord, base: str | None, side: str, other: str
    ) -> None:
        self._context = context
        self._git, self._objects = context.checkout.git, context.checkout.objects
        self._base, self._side, self._other, self._merge = base, side, other, merge.id
        self._own = read_diff(self._git, base, side, renames=False)
        # Where the merge differs from this side.
        self._differs = files_after(read_diff(self._git, side, merge.id, renames=False))
        self._known_changes: dict[tuple[str, frozenset[str]], LineChanges] = {}

    def dropped(self) -> Iterator[Dropped]:
        if any(delta.path in self._differs for delta in self._own):
            deltas = self._changes.deltas()
            suspects = (d for d in deltas if {d.path, d.old_path} & self._differs.keys())
            yield from filter(None, map(self._dropped, suspects))

    @cached_property
    def _records(self) -> list[CommitRecord]:
        return read_range(self._git, self._side, self._other)

    @cached_property
    def _changes(self) -> SideChanges:
        return SideChanges(self._records, self._own)

    @cached_property
    def _other_records(self) -> list[CommitRecord]:
        return read_range(self._git, self._other, self._side)

    @cached_property
    def _other_changes(self) -> SideChanges:
        deltas = read_diff(self._git, self._base, self._other, renames=False)
        changes = SideChanges(self._other_records, deltas)
        edited = {delta.old_path for delta in self._own}
        moved = [new for old, new in changes.moves().items() if old in edited]
        changes.check_moves(moved, partial(is_real_rename, self._context))
        return changes

    def _merged(self, path: str) -> TreeEntry | None:
        return self._differs.get(path, self._changes.after.get(path))

    def _dropped(self, delta: Delta) -> Dropped | None:
        record = self._changes.authors.get(delta.path)
        writer = self._context.author(record) if record else UNKNOWN
        path, merged_path = self._places(delta)
        merged = self._merged(merged_path)
        found = Dropped(path, writer, delta.old, delta.new, merged, merged_path, self._is_blind)
        if delta.new is None:
            is_revived = found.merged == delta.old and self._was_deleted(delta.path)
            return found if is_revived else None
        if found.merged is None and (delta.new == delta.old or self._is_elsewhere(delta.new)):
            return None
        if found.merged == delta.new or delta.old == delta.new:
            return found if path != merged_path else None
        paths = {delta.path, delta.old_path}
        restores = (each for each in self._records if each.is_restoring)
        found = found._replace(restored_before=line_changes(self._context, restores, paths))
        texts = [self._text(entry) for entry in (delta.old, delta.new, found.merged)]
        if is_note(path) and None not in texts and not any(map(is_drawing, filter(None, texts))):
            return self._dropped_text(found, paths)
        return found if self._is_replaced(found) else None

    def _places(self, delta: Delta) -> tuple[str, str]:
        """Where the file belongs, and where the merge has it."""
        if delta.new and self._merged(delta.path) is None:
            if self._merged(delta.old_path):
                return delta.path, delta.old_path
            if moved := self._other_changes.moves().get(delta.old_path):
                return moved, moved
        return delta.path, delta.path

    def _was_deleted(self, path: str) -> bool:
        commits = (record for record in self._records if not record.is_merge)
        if any(d.path == path and not d.new for record in commits for d in record.deltas):
            return True
        return self._has_merges and self._past({path}).has_deleted

    def _is_elsewhere(self, entry: TreeEntry) -> bool:
        """Whether the merge has the file under a name that it gave it by itself."""
        lines = distinctive_lines(self._objects.read_small(entry))
        made = self._made_by_the_merge
        return entry.blob in made or (bool(lines) and any(lines <= each for each in made.values()))

    @cached_property
    def _made_by_the_merge(self) -> dict[str, set[bytes]]:
        """The lines of each blob that the merge has, and neither side had at its path."""
        theirs = self._other_changes.after
        own = (
            e
            for path, e in self._differs.items()
            if e and e != theirs.get(path, self._changes.before.get(path))
        )
        return {entry.blob: distinctive_lines(self._objects.read_small(entry)) for entry in own}

    def _text(self, entry: TreeEntry | None) -> str | None:
        """A note's text, which is empty where there is no file. None if it is not text."""
        data = self._objects.read_small(entry) if is_file(entry) else b""
        return decode(data) if data is not None and is_text(data) else None

    def _is_replaced(self, file: Dropped) -> bool:
        """Whether a file that is no note gave way to the old version, or to the other side's."""
        other = self._other_changes.after.get(file.merged_path, file.base)
        if file.merged not in (None, file.base, other) or file.had in self._differs.values():
            return False
        base, had, merged = map(self._objects.read_small, (file.base, file.had, file.merged))
        if had is None or merged is None:
            return True
        sides = FileVersion(had, file.writer, 0), FileVersion(merged, UNKNOWN, 1)
        return combine(file.path, base, *sides, MergeStyle.NOTE) != {file.path: merged}

    def _dropped_text(self, note: Dropped, paths: set[str]) -> Dropped | None:
        other = self._other_changes.after.get(note.merged_path, note.base)
        versions = (
            (note.base, self._base),
            (note.had, self._side),
            (note.merged, self._merge),
            (other, self._other),
        )
        base, had, merged, theirs = (
            unmarked_text(self._context, note.merged_path, entry, commit)
            for entry, commit in versions
        )
        known = {normalized(unit) for text in (base, had, theirs) for unit in units_of(text)}
        shown = set(map(normalized, units_of(merged)))
        typed = sorted(shown - known)
        loss = find_loss(
            base,
            had,
            merged,
            is_kept=lambda unit: self._is_kept(unit, typed, paths),
            was_removed=lambda unit: self._was_removed(unit, had, paths),
        )
        if loss is None or not _matters(loss):
            return note if note.path != note.merged_path else None
        if not base and set(units_of(loss.rest)) <= {*units_of(theirs), "\n"}:
            loss = loss._replace(rest="")  # Both made the note, and only one version was kept.
        style = self._context.merge_style(note.path)
        if merged and bring_back(loss, Side(merged, UNKNOWN, 1), note.writer, style) == merged:
            return note if note.path != note.merged_path else None
        their_own = set(map(normalized, units_of(theirs))) - set(map(normalized, units_of(base)))
        theirs_is_lost = any(w not in shown and not _BOOKKEEPING.match(w) for w in their_own)
        return note._replace(loss=loss, is_settled=bool(typed) and theirs_is_lost)

    def _is_kept(self, unit: str, typed: list[str], paths: set[str]) -> bool:
        """Whether whoever merged kept the unit in another form, or had deleted it before."""
        words = normalized(unit)
        if any(words in each for each in typed):
            return True
        if not self._is_blind and is_reworded(unit, typed):
            return True
        if is_among(unit, self._line_changes(self._other, paths).removed):
            return True
        if not self._has_merges or not self._own_lines(paths).added.isdisjoint(lines_of(unit)):
            return False
        # Only a merge put it on this side. That has either kept what an earlier merge dropped,
        # or brought back what somebody had removed.
        past = self._past(paths)
        return is_among(unit, past.removed | past.removed_again)

    @cached_property
    def _has_merges(self) -> bool:
        return any(record.is_merge for record in self._records)

    def _past(self, paths: set[str]) -> LineChanges:
        """What people did to the file in this side's history, also before the merge base."""
        key = ("past", frozenset(paths))
        if key not in self._known_changes:
            options = ("--full-history", "--no-merges", "--date-order", "--reverse", _PAST_COMMITS)
            records = read_log(self._git, *options, self._side, "--", *sorted(paths))
            self._known_changes[key] = line_changes(self._context, records, paths)
        return self._known_changes[key]

    def _own_lines(self, paths: set[str]) -> LineChanges:
        return self._line_changes(self._side, paths)

    @cached_property
    def _is_blind(self) -> bool:
        """Whether the merge kept none of this side's changed files as this side had them.

        Text typed during such a merge is not taken for a rewording of this side's text.
        """
        return all(delta.path in self._differs for delta in self._own)

    def _was_removed(self, unit: str, had: str, paths: set[str]) -> bool:
        """Return whether this side removed the text on purpose.

        A line that an accident took out must not be deleted once more.
        """
        changes = self._own_lines(paths)
        gone = set(lines_of(unit)).difference(lines_of(had))
        if not gone <= changes.removed | changes.removed_again and self._has_merges:
            changes = self._past(paths)
        return gone <= changes.removed | changes.removed_again

    def _line_changes(self, parent: str, paths: set[str]) -> LineChanges:
        key = (parent, frozenset(paths))
        if key not in self._known_changes:
            records = self._records if parent == self._side else self._other_records
            self._known_changes[key] = line_changes(self._context, records, paths)
        return self._known_changes[key]


def _matters(loss: Loss) -> bool:
    had, rest = Counter(units_of(loss.had)), Counter(units_of(loss.rest))
    differing = (had - rest) + (rest - had)
    return any(unit.strip() and not _BOOKKEEPING.match(unit) for unit in differing)
