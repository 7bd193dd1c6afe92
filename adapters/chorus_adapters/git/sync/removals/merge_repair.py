"""Restore, in a new commit, the work that a merge commit dropped.

This is step 6 of sync, and `dropped_work.py` finds what is missing. What cannot be restored cleanly
goes into the ledger, for a member to restore or dismiss.

A `Dropped` is one parent's change to one file that the merge lacks, and that parent is "the dropped
side". A `Loss` is the missing text of a note. To give up a part of it is to leave that unrestored.

`audit_merge` makes the same search for `lint`, and changes nothing.
"""

import re
from collections.abc import Sequence

from chorus.model.merge.files import FileVersion, combine
from chorus.model.merge.repair.comparing import normalized, units_of
from chorus.model.merge.repair.losses import Loss, loss_of_units
from chorus.model.merge.repair.restoring import bring_back, bring_back_undisputed
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle
from chorus.model.merge.units import is_entry
from chorus.model.names import fingerprint
from chorus.model.text import counted, encode
from chorus.ports.removals import DroppedWork
from chorus.trace import trace
from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import (
    DISMISSED,
    RESTORED,
    CommitRecord,
    TreeEntry,
    read_log,
    read_range,
    read_tree,
)
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.rebase import must_merge
from chorus_adapters.git.sync.removals.dropped_work import Dropped, find_dropped, unmarked_text
from chorus_adapters.git.sync.removals.ledger import MERGE, Ledger, LedgerItem, LostFile, LostText
from chorus_adapters.git.sync.removals.line_changes import LineChanges, is_among, line_changes


def repair_id(merge: str) -> str:
    """The id of a merge's repair, as written in the trailer of the commit that makes it."""
    return merge[:12]


def repaired_merge(record: CommitRecord) -> str | None:
    """The `repair_id` of the merge that this commit repairs, if it is such a repair."""
    merge = record.trailer(RESTORED) or ""
    return merge if record.operation == "sync" and re.fullmatch("[0-9a-f]{12}", merge) else None


def _ledger_id(merge: str) -> str:
    """The id of the ledger item for what a merge dropped and sync could not restore."""
    return fingerprint(merge)


def repair_merges(
    context: SyncContext,
    ledger: Ledger,
    records: list[CommitRecord],
    tip: str,
    to_replay: Sequence[CommitRecord] = (),
) -> str:
    """Check the merges among these commits. Returns the tip, or a repair on top of it.

    `to_replay` are the unshared commits that will be replayed on the result.
    """
    for merge in (record for record in records if record.is_merge):
        if dropped := find_dropped(context, merge):
            trace(f"the merge {merge.id[:8]} dropped changes to {len(dropped)} files")
            tip = _Repair(context, ledger, merge, dropped, tip, to_replay).run()
    return tip


def unshared_repairs(
    context: SyncContext, outgoing: list[CommitRecord], theirs: str
) -> dict[str, CommitRecord]:
    """Map the id of each local commit that repairs one of the remote's merges to that merge.

    If the remote has new commits, sync does not replay these repairs but makes them again, since
    the new commits may have brought the same text back in another way.
    """
    if must_merge(outgoing):
        return {}
    git = context.checkout.git
    repairs = {}
    for record in outgoing:
        merge = repaired_merge(record)
        if merge and context.is_ancestor(merge, theirs):
            repairs[record.id] = read_log(git, "-1", "--no-patch", merge, "--")[0]
    return repairs


def audit_merge(context: SyncContext, merge: str) -> list[DroppedWork]:
    """The files in which a merge dropped work, and whether a later commit has dealt with that."""
    git = context.checkout.git
    [record] = read_log(git, "-1", "--no-patch", merge, "--")
    paths = dict.fromkeys(file.path for file in find_dropped(context, record))
    closing = f"--grep=^Chorus-(Restored|Dismissed): .*({repair_id(merge)}|{_ledger_id(merge)})"
    is_back = bool(paths and git.text("rev-list", "-1", "-E", closing, f"{merge}..HEAD", "--"))
    return [DroppedWork(path, is_back) for path in paths]


class _Repair:
    """This repairs one merge: it decides on each dropped file, reports, and writes one commit.

    In its methods, `had` is a file as the dropped side had it, and `now` is the file at the tip.
    What members have decided since the merge is kept. If a later commit has repaired the merge
    already, that is not done again, and only what is still missing goes into the ledger.
    """

    def __init__(
        self,
        context: SyncContext,
        ledger: Ledger,
        merge: CommitRecord,
        dropped: list[Dropped],
        tip: str,
        to_replay: Sequence[CommitRecord],
    ) -> None:
        self._context, self._ledger, self._merge, self._tip = context, ledger, merge, tip
        self._to_replay = to_replay
        self._objects = context.checkout.objects
        self._later = read_range(context.checkout.git, tip, merge.id)
        self._later_edits = [
            record for record in self._later if not record.is_merge and not record.is_restoring
        ]
        # Two clones may notice one merge. Whichever comes second finds the other's commit.
        self._repairs = [
            record for record in self._later if repair_id(merge.id) in record.listed(RESTORED)
        ]
        self._is_done = bool(self._repairs)
        self._dropped = self._to_repair(dropped)
        wanted = {path for file in self._dropped for path in (file.path, file.merged_path)}
        self._now = read_tree(context.checkout.git, tip, sorted(wanted))
        self._files: Files = {}  # for the repair's commit
        # These two are for the ledger.
        self._lost_files: list[LostFile] = []
        self._lost_texts: list[LostText] = []

    def run(self) -> str:
        """Return the repair's commit, or the tip if there is nothing to commit."""
        for file in self._dropped:
            self._repair(file)
        self._report()
        if not self._files:
            return self._tip
        summary = f"bring back what the merge {self._merge.id[:8]} dropped"
        draft = self._context.draft(summary, self._files, {RESTORED: repair_id(self._merge.id)})
        return self._context.write(self._tip, [draft])

    def _to_repair(self, dropped: list[Dropped]) -> list[Dropped]:
        """Return the dropped files under today's paths, except those that must not be shared."""
        paths = {file.path for file in dropped}
        new_paths = {file.path for file in dropped if not file.base}
        held = self._context.check.by_name(paths, new=new_paths)
        files = [self._as_moved_since(file) for file in dropped if file.path not in held]
        # If a merge drops text that was restored before, someone may not want it, so a member
        # decides. But a merge that kept none of the side's files (`is_blind`), and dropped its new
        # work too, was not choosing. Then the earlier restoring is ignored.
        if all(file.is_blind for file in dropped) and any(map(_has_newer_work, dropped)):
            return [file._replace(restored_before=None) for file in files]
        return files

    def _as_moved_since(self, file: Dropped) -> Dropped:
        """Follow the file through the renames that came after the merge."""
        path = file.merged_path
        for record in self._later:
            for delta in record.deltas:
                if delta.old_path == path:
                    path = delta.path
                    break
        return file if path == file.merged_path else file._replace(path=path, merged_path=path)

    def _repair(self, file: Dropped) -> None:
        """Choose the file's repaired version and path, and add any change to `_files`."""
        is_renamed = file.path != file.merged_path and file.path not in self._now
        now = self._now.get(file.merged_path if is_renamed else file.path)
        if now == file.had:
            repaired = now
        elif file.had is None:  # A deletion was dropped. It is repeated if the file is unchanged.
            repaired = None if now == file.base else now
        elif file.loss:
            repaired = self._repaired_note(file, file.had, file.loss, now)
        elif file.had in (file.base, file.merged):
            repaired = now  # Only its rename was dropped.
        else:
            repaired = self._repaired_file(file, file.had, now)
        if self._is_done and (is_renamed or not file.loss):
            return  # Only lines that `_deleted_next` names can still come back.
        if is_renamed and now:
            self._files |= {file.merged_path: None, file.path: repaired}
        elif repaired != now:
            self._files[file.path] = repaired

    def _repaired_file(
        self, file: Dropped, had: TreeEntry, now: TreeEntry | None
    ) -> TreeEntry | None:
        """The version to keep of a file that is not repaired as a note, such as an attachment."""
        is_touched_since = any(
            delta.path == file.path for record in self._later_edits for delta in record.deltas
        )
        if now == had or (self._is_done and is_touched_since) or not self._may_return(file, had):
            return now
        if now == file.base and not file.was_restored and not is_touched_since:
            return had
        if merged := self._merged_file(file, had, now):
            return merged
        self._lost_files.append(LostFile(file.path, had, now.blob if now else None))
        return now

    def _merged_file(
        self, file: Dropped, had: TreeEntry, now: TreeEntry | None
    ) -> TreeEntry | None:
        """Merge the dropped version with today's, or return None if that gives no single file."""
        base, had_data, now_data = map(self._objects.read_small, (file.base, had, now))
        if had_data is None or now_data is None or self._is_done:
            return None
        dropped = FileVersion(had_data, file.writer, 0)
        current = FileVersion(now_data, self._context.member, 1)
        merged = combine(file.path, base, dropped, current, MergeStyle.NOTE)
        if len(merged) != 1:
            return None
        return had._replace(blob=self._objects.add(merged[file.path]))

    def _may_return(self, file: Dropped, had: TreeEntry) -> bool:
        """Whether the dropped content passes the check of what may leave this machine."""
        check, data = self._context.check, self._objects.read_small(had)
        if data is None:
            return check.by_chunks(file.path, self._objects.chunks(had)) is None
        return check.by_content(file.path, self._objects.read_small(file.merged), data) is None

    def _repaired_note(
        self, file: Dropped, had: TreeEntry, whole: Loss, now: TreeEntry | None
    ) -> TreeEntry | None:
        """The version to keep of a note. `whole` is all that the merge dropped of it.

        Credentials, and text that was deleted since, stay out. Text that is disputed, or was
        brought back once before, is left for the ledger.
        """
        loss = whole.without_credentials()
        if loss != whole:
            self._context.tell(
                f"The merge {self._merge.id[:8]} dropped a credential from {file.path}. That stays "
                "out. It is still in the history, so revoke it."
            )
        since = line_changes(self._context, self._later, {file.path})
        if now is None and since.has_deleted and file.merged is None:
            return None
        loss = self._without_deleted_since(loss, file.path, since)
        back_before = file.restored_before.added if file.restored_before else set()
        deleted_next = self._deleted_next(file.path) if now else set()

        def stays_out(unit: str) -> bool:
            return is_among(unit, back_before) and not is_among(unit, deleted_next)

        # A second repair only adds. What the first one deleted may have been restored since.
        returning = _only_adding(loss, deleted_next) if self._is_done else loss.giving_up(stays_out)
        text = unmarked_text(self._context, file.merged_path, now, self._tip)
        style = self._context.merge_style(file.path)
        side = Side(text, self._context.member, 1)
        is_whole = returning == whole and not self._is_done
        if self._objects.is_large(now) or (self._is_done and not returning.lost_units()):
            repaired = text
        elif now == file.base and is_whole and _keeps_all(whole, text):
            return had  # Only the dropped side changed the note, and all of that may come back.
        elif now:
            repaired = bring_back_undisputed(returning, side, file.writer, style)
        else:
            repaired = _note_anew(file, returning)
        self._record_what_is_left(file, loss, back_before, side._replace(text=repaired), style)
        return now if repaired == text else had._replace(blob=self._objects.add(encode(repaired)))

    def _deleted_next(self, path: str) -> set[str]:
        """The lines of a note that the commits to be replayed take out of it on purpose.

        These always come back, only to be deleted. A replay would otherwise find nothing to delete,
        so history would not show the deletion, and other clones would offer to restore the lines.
        """
        changes = line_changes(self._context, self._to_replay, {path})
        return set() if changes.has_deleted else changes.removed - changes.added

    def _without_deleted_since(self, loss: Loss, path: str, since: LineChanges) -> Loss:
        """Take out of a loss what someone has deleted or reworded since the merge."""
        was_back = line_changes(self._context, self._repairs, {path}).added
        # A later commit may have removed again what a repair brought back. That counts as a
        # removal by that commit, and no longer as a loss of this merge.
        lost_again = was_back & (since.removed_by_accident | since.removed_again)
        deleted = since.removed | lost_again
        loss = loss.without_deleted_entries(
            lambda unit: is_among(unit, since.removed), lambda unit: is_among(unit, since.added)
        )
        return loss.without_deleted(lambda unit: is_among(unit, deleted))

    def _record_what_is_left(
        self, file: Dropped, loss: Loss, back_before: set[str], now: Side, style: MergeStyle
    ) -> None:
        """Keep for the ledger the part of a loss that the repaired note, `now`, still lacks.

        If whoever merged rewrote the disputed passages (`is_settled`), their choice stands. Then
        only the lines in `back_before`, which had been restored once before, go into the ledger.
        """
        shown = " ".join(map(normalized, units_of(now.text)))
        if now.text:
            loss = loss.giving_up(lambda unit: normalized(unit) in shown)
        if file.is_settled:
            loss = loss.giving_up(lambda unit: not is_among(unit, back_before))
        if loss.lost_units() and bring_back(loss, now, file.writer, style) != now.text:
            self._lost_texts.append(self._ledger.lost_text(file.path, file.writer, loss))

    def _report(self) -> None:
        """Tell the member what was restored, and add what was not to the ledger."""
        merge, merger = self._merge.id, self._context.author(self._merge)
        writers = " and ".join(sorted({file.writer for file in self._dropped}))
        is_left = bool(self._lost_files or self._lost_texts)
        has_restored = not is_left if self._is_done else bool(self._files)
        if has_restored:
            paths = [file.path for file in self._dropped]
            self._context.tell(
                f"The merge {merge[:8]} by {merger} dropped work of {writers} in {_listed(paths)}. "
                "Sync has restored what merges cleanly. Obsidian Git on a phone makes such a merge "
                "after a conflict; pulling before typing avoids it."
            )
        if is_left:
            files, texts = self._lost_files, self._lost_texts
            paths = [file.path for file in files] + [text.path for text in texts]
            summary = (
                f"The merge {merge[:8]} by {merger} left out changes by {writers} to "
                f"{_listed(paths)}, which both sides had changed or which were dropped before."
            )
            self._ledger.add(LedgerItem(_ledger_id(merge), MERGE, merger, summary, files, texts))
            for record in self._later:  # One of them may have closed the item already.
                if _ledger_id(merge) in record.listed(RESTORED) | record.listed(DISMISSED):
                    self._ledger.follow(record)


def _has_newer_work(file: Dropped) -> bool:
    """Whether some of what was dropped had not been brought back before."""
    before = file.restored_before
    if before is None:
        return False
    if file.loss:
        return not all(is_among(unit, before.added) for unit in file.loss.lost_units())
    return not before.has_created and not before.added


def _only_adding(loss: Loss, lines: set[str]) -> Loss:
    """The part of a loss that consists of these lines, and that deletes and replaces nothing."""
    units = {unit for unit in loss.lost_units() if is_among(unit, lines)}
    return loss_of_units(loss.had, units.__contains__)


def _keeps_all(loss: Loss, text: str) -> bool:
    """Whether `loss.rest`, the note without the lost text, has every unit of `text`."""
    return set(units_of(text)) <= {*units_of(loss.rest), "\n"}


def _note_anew(file: Dropped, loss: Loss) -> str:
    """The text with which to recreate a missing note, or nothing if it is not to be recreated."""
    lost = loss.lost_units()
    if not lost or file.merged is not None or file.was_restored:
        return ""
    is_new = file.base is None
    return loss.had if is_new or any(map(is_entry, lost)) else ""


def _listed(paths: list[str]) -> str:
    """Name the first three paths for a notice, and count the rest."""
    more = f" and {counted(len(paths) - 3, 'more file')}" if len(paths) > 3 else ""
    return ", ".join(paths[:3]) + more
