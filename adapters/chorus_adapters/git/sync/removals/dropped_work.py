"""Find the changes of a merge commit's parents that are missing from its result.

Obsidian Git on a phone drops changes after every conflict: it commits a merge that has both parents
and only its own files. `merge_repair.py` brings back what is found here.

Each parent of the merge is a *side*. A file that a side changed since the merge base is suspect if
the merge has it otherwise than that side. A suspect note is then compared unit by unit, and any
other file as a whole.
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
_PAST_COMMITS = "--max-count=500"  # how far back `_past` reads the history of one file


class Dropped(NamedTuple):
    """One side's change to one file, which the merge does not show in full."""

    path: str
    writer: str  # who last changed the file on that side
    base: TreeEntry | None  # the file in the merge base
    had: TreeEntry | None  # the file on that side; None if the side had deleted it
    merged: TreeEntry | None  # the file in the merge
    merged_path: str  # another path, if the side's rename was dropped
    is_blind: bool  # the merge took no file as this side had it
    loss: Loss | None = None  # the dropped text of a note; None if the file is treated as a whole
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
    """Return what a merge commit dropped of each of its parents' changes."""
    if merge.is_sync_merge:
        return []  # Sync made this one by its own rules, from the two sides alone.
    dropped: list[Dropped] = []
    first, *others = merge.parents
    for other in others:
        base = context.merge_base(first, other)
        # In a shallow clone, a missing base may only have been cut off.
        if base or not context.checkout.layout.shallow_commits():
            for side, opposite in ((first, other), (other, first)):
                dropped += _MergeSide(context, merge, base, side, opposite).dropped()
    return dropped


class _MergeSide:
    """This compares one parent of a merge, `side`, with the result. `other` is its opposite."""

    def __init__(
        self, context: SyncContext, merge: CommitRecord, base: str | None, side: str, other: str
    ) -> None:
        self._context = context
        self._git, self._objects = context.checkout.git, context.checkout.objects
        self._base, self._side, self._other, self._merge = base, side, other, merge.id
        self._own_deltas = read_diff(self._git, base, side, renames=False)
        # What the merge has at each path where it differs from this side.
        self._differs = files_after(read_diff(self._git, side, merge.id, renames=False))
        self._known_changes: dict[tuple[str, frozenset[str]], LineChanges] = {}

    def dropped(self) -> Iterator[Dropped]:
        if not any(delta.path in self._differs for delta in self._own_deltas):
            return
        for delta in self._changes.deltas():
            is_suspect = delta.path in self._differs or delta.old_path in self._differs
            if is_suspect and (file := self._dropped(delta)):
                yield file

    @cached_property
    def _records(self) -> list[CommitRecord]:
        """The commits that only this side has, oldest first."""
        return read_range(self._git, self._side, self._other)

    @cached_property
    def _changes(self) -> SideChanges:
        return SideChanges(self._records, self._own_deltas)

    @cached_property
    def _other_records(self) -> list[CommitRecord]:
        return read_range(self._git, self._other, self._side)

    @cached_property
    def _other_changes(self) -> SideChanges:
        deltas = read_diff(self._git, self._base, self._other, renames=False)
        changes = SideChanges(self._other_records, deltas)
        edited = {delta.old_path for delta in self._own_deltas}
        moved = [new for old, new in changes.moves().items() if old in edited]
        changes.check_moves(moved, partial(is_real_rename, self._context))
        return changes

    def _merged(self, path: str) -> TreeEntry | None:
        """Return the merge's version of a file that this side changed."""
        return self._differs.get(path, self._changes.after.get(path))

    def _dropped(self, delta: Delta) -> Dropped | None:
        """Describe what the merge dropped of one change by this side, or None if nothing."""
        record = self._changes.authors.get(delta.path)
        writer = self._context.author(record) if record else UNKNOWN
        path, merged_path = self._places(delta)
        merged = self._merged(merged_path)
        file = Dropped(path, writer, delta.old, delta.new, merged, merged_path, self._is_blind)
        if delta.new is None:
            is_revived = merged == delta.old and self._was_deleted(delta.path)
            return file if is_revived else None
        has_same_content = delta.new == delta.old  # as when the side only renamed the file
        if merged is None and (has_same_content or self._is_elsewhere(delta.new)):
            return None
        if merged == delta.new or has_same_content:
            return _if_rename_dropped(file)
        paths = {delta.path, delta.old_path}
        restores = (commit for commit in self._records if commit.is_restoring)
        file = file._replace(restored_before=line_changes(self._context, restores, paths))
        if self._is_prose(file):
            return self._dropped_text(file, paths)
        return file if self._is_replaced(file) else None

    def _is_prose(self, file: Dropped) -> bool:
        """Whether the file is a note that is text, and no drawing, in all three versions."""
        texts = [self._text(entry) for entry in (file.base, file.had, file.merged)]
        if not is_note(file.path) or None in texts:
            return False
        return not any(is_drawing(text) for text in texts if text)

    def _places(self, delta: Delta) -> tuple[str, str]:
        """Where the file belongs, and where the merge has it."""
        if delta.new and self._merged(delta.path) is None:
            if self._merged(delta.old_path):
                return delta.path, delta.old_path
            if moved := self._other_changes.moves().get(delta.old_path):
                return moved, moved
        return delta.path, delta.path

    def _was_deleted(self, path: str) -> bool:
        """Whether an ordinary commit, and not just a merge, deleted the file on this side."""
        commits = (record for record in self._records if not record.is_merge)
        deltas = (delta for record in commits for delta in record.deltas)
        if any(delta.path == path and not delta.new for delta in deltas):
            return True
        return self._has_merges and self._past({path}).has_deleted

    def _is_elsewhere(self, entry: TreeEntry) -> bool:
        """Whether the merge has the file under a name that it gave it by itself."""
        lines = distinctive_lines(self._objects.read_small(entry))
        made = self._made_by_the_merge
        if entry.blob in made:
            return True
        return bool(lines) and any(lines <= made_lines for made_lines in made.values())

    @cached_property
    def _made_by_the_merge(self) -> dict[str, set[bytes]]:
        """The lines of each blob that the merge has, and neither side had at its path."""
        theirs = self._other_changes.after
        made = {}
        for path, entry in self._differs.items():
            if entry and entry != theirs.get(path, self._changes.before.get(path)):
                made[entry.blob] = distinctive_lines(self._objects.read_small(entry))
        return made

    def _text(self, entry: TreeEntry | None) -> str | None:
        """A note's text, which is empty where there is no file. None if it is not text."""
        data = self._objects.read_small(entry) if is_file(entry) else b""
        return decode(data) if data is not None and is_text(data) else None

    def _is_replaced(self, file: Dropped) -> bool:
        """Whether a file that is no note gave way to the old version, or to the other side's."""
        other = self._other_changes.after.get(file.merged_path, file.base)
        if file.merged not in (None, file.base, other):
            return False  # Whoever merged made a version of their own.
        if file.had in self._differs.values():
            return False  # This side's version is kept at another path.
        base, had, merged = map(self._objects.read_small, (file.base, file.had, file.merged))
        if had is None or merged is None:
            return True
        sides = FileVersion(had, file.writer, 0), FileVersion(merged, UNKNOWN, 1)
        return combine(file.path, base, *sides, MergeStyle.NOTE) != {file.path: merged}

    def _dropped_text(self, note: Dropped, paths: set[str]) -> Dropped | None:
        """Return the note with its `loss` filled in, or None if the merge dropped nothing of it."""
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
        shown = _normalized_units(merged)
        typed = sorted(shown - known)  # the text that whoever merged wrote themselves
        twins = _twins_left(theirs, merged)

        def is_to_go(unit: str) -> bool:
            return normalized(unit) not in twins and self._was_removed(unit, had, paths)

        loss = find_loss(
            base,
            had,
            merged,
            is_kept=lambda unit: self._is_kept(unit, typed, paths),
            was_removed=is_to_go,
        )
        if loss is None or not _matters(loss):
            return _if_rename_dropped(note)
        if not base and set(units_of(loss.rest)) <= {*units_of(theirs), "\n"}:
            loss = loss._replace(rest="")  # Both made the note, and only one version was kept.
        style = self._context.merge_style(note.path)
        if merged and bring_back(loss, Side(merged, UNKNOWN, 1), note.writer, style) == merged:
            return _if_rename_dropped(note)  # Restoring would change nothing.
        their_additions = _normalized_units(theirs) - _normalized_units(base)
        theirs_is_lost = any(not _BOOKKEEPING.match(unit) for unit in their_additions - shown)
        return note._replace(loss=loss, is_settled=bool(typed) and theirs_is_lost)

    def _is_kept(self, unit: str, typed: list[str], paths: set[str]) -> bool:
        """Whether whoever merged kept the unit in another form, or had deleted it before."""
        words = normalized(unit)
        if any(words in typed_unit for typed_unit in typed):
            return True
        if not self._is_blind and is_reworded(unit, typed):
            return True
        if is_among(unit, self._line_changes(self._other, paths).removed):
            return True
        if not self._has_merges:
            return False
        own = self._own_lines(paths)
        if any(line in own.added and line not in own.removed for line in lines_of(unit)):
            return False  # Somebody on this side wrote it, and nobody there has deleted it since.
        if is_among(unit, own.added & own.left_elsewhere):
            return False  # It was written in two places, and deleted in only one.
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
        return all(delta.path in self._differs for delta in self._own_deltas)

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
        """What the commits that only this parent has did to the file."""
        key = (parent, frozenset(paths))
        if key not in self._known_changes:
            records = self._records if parent == self._side else self._other_records
            self._known_changes[key] = line_changes(self._context, records, paths)
        return self._known_changes[key]


def _if_rename_dropped(file: Dropped) -> Dropped | None:
    """For a file whose content is not lost: return it only if the merge has it at the old path."""
    return file if file.path != file.merged_path else None


def _normalized_units(text: str) -> set[str]:
    return set(map(normalized, units_of(text)))


def _twins_left(theirs: str, merged: str) -> set[str]:
    """The units of which the merge has deleted a copy, and kept another of the other side's.

    The merge has not dropped such a deletion, and to repeat it would take the wrong copy.
    """
    before, after = (Counter(map(normalized, units_of(text))) for text in (theirs, merged))
    return (before - after).keys() & after.keys()


def _matters(loss: Loss) -> bool:
    """Whether a loss is about more than blank lines and properties such as `updated`."""
    had, rest = Counter(units_of(loss.had)), Counter(units_of(loss.rest))
    differing = (had - rest) + (rest - had)
    return any(unit.strip() and not _BOOKKEEPING.match(unit) for unit in differing)
