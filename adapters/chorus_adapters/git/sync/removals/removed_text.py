"""Find the commits that may have removed text by accident, and add them to the ledger.

Sync checks both outgoing and incoming commits. It looks for an old copy of a file that was saved
over a newer one, removed entries of other members, broken settings and large deletions.
It skips merge commits, which `dropped_work.py` examines.

A *save* is a commit of files as an editor left them, and the *editor* is the member who made the
commit. `_Commit.removals` judges one commit, and `note_history.py` tells it what came before.
"""

import re
from collections.abc import Iterator
from functools import cached_property, partial

from chorus.model.credentials.detector import mask_credentials
from chorus.model.markdown.entries import parse_entry
from chorus.model.merge.logs import removed_entries
from chorus.model.merge.repair.comparing import normalized, units_of
from chorus.model.merge.repair.losses import Loss, loss_of_units
from chorus.model.merge.repair.old_copies import (
    EarlierChange,
    OldCopy,
    find_old_copy,
    others_text_taken,
)
from chorus.model.note import Note
from chorus.model.paths import is_note, is_private
from chorus.model.text import counted, decode, one_line, shorten
from chorus_adapters.git.clone.moves import distinctive_lines, has_moved
from chorus_adapters.git.plumbing.records import (
    CLONE,
    SEEN,
    CommitRecord,
    Delta,
    is_file,
    read_diff,
)
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.removals.large_deletions import large_deletion
from chorus_adapters.git.sync.removals.ledger import (
    ENTRIES,
    OLD_COPY,
    SETTINGS,
    Ledger,
    LedgerItem,
    LostFile,
)
from chorus_adapters.git.sync.removals.line_changes import is_meant, removal_id
from chorus_adapters.git.sync.removals.note_history import NoteHistory

# The operations whose commits are examined. None stands for a commit that CHORUS did not make. The
# other operations only add, or remove exactly what their member asked for.
_MAY_REMOVE = {None, "hand-edit", "edit", "sync"}


def record_own_removals(context: SyncContext, ledger: Ledger, records: list[CommitRecord]) -> None:
    """Add the removals of these commits to the ledger, and close those they restore or dismiss.

    A large deletion is left out, since on its way to the remote it needs a confirmation instead.
    """
    _record_removals(context, ledger, records)


def record_incoming_removals(
    context: SyncContext, ledger: Ledger, records: list[CommitRecord]
) -> None:
    """As `record_own_removals`, for commits from the remote, and with their large deletions."""
    start = records[0].parents[0] if records and records[0].parents else None
    deleted = _record_removals(context, ledger, records, with_large=True)
    if start and len(records) > 1:  # Many small deletions add up.
        deltas = read_diff(context.checkout.git, start, records[-1].id)
        if large := large_deletion(context, "What came in", start, deltas, deleted):
            ledger.add(large._replace(member=context.author(records[-1])))


def _record_removals(
    context: SyncContext, ledger: Ledger, records: list[CommitRecord], *, with_large: bool = False
) -> set[str]:
    """Add each commit's removals to the ledger. Returns the paths that went in large deletions."""
    history = NoteHistory(context, records)
    deleted: set[str] = set()
    for record in records:
        may_remove = len(record.parents) == 1 and record.operation in _MAY_REMOVE
        items = []
        # A commit that restores only repeats the removals of others.
        if may_remove and not record.is_restoring:
            editor = context.author(record)
            large = large_deletion(context, editor, record.parents[0], record.deltas)
            in_bulk = {file.path for file in large.files} if large else set()
            deleted |= in_bulk
            items = list(_Commit(context, ledger, history, record, in_bulk).removals())
            if large and with_large:
                items.append(large)
        for item in items:
            if item.id not in ledger:
                ledger.add(item)
        ledger.follow(record, but={item.id for item in items})
    return deleted


class _Commit:
    """This examines one commit, and makes a ledger item for each removal that looks accidental.

    It skips the paths in `known`, which are part of a large deletion.
    """

    def __init__(
        self,
        context: SyncContext,
        ledger: Ledger,
        history: NoteHistory,
        record: CommitRecord,
        known: set[str],
    ) -> None:
        self._context, self._ledger, self._history = context, ledger, history
        self._record = record
        self._editor = context.author(record)
        self._deltas = [
            delta for delta in record.deltas if is_file(delta.old) and delta.path not in known
        ]

    def removals(self) -> Iterator[LedgerItem]:
        yield from self._broken_settings()
        for delta in self._deltas:
            if self._is_old_canvas(delta):
                yield self._old_canvas_item(delta)
        yield from self._removals_from_notes()

    def _removals_from_notes(self) -> Iterator[LedgerItem]:
        """Yield an item for each note that was saved from an old copy or lost others' entries.

        A save of old copies also gets one for each note of another member that it deleted.
        """
        notes = [delta for delta in self._deltas if self._loses_lines(delta)]
        copies = {delta: copy for delta in notes if (copy := self._old_copy(delta))}
        entries = {delta: loss for delta in notes if (loss := self._others_entries(delta))}
        deleted = [delta for delta in notes if self._deletes_new_note(delta)] if copies else []
        is_accident = self._is_accident(copies, deleted)
        for delta in notes:
            if is_accident and delta in copies:
                yield self._old_copy_item(delta, copies[delta].loss)
            elif delta in entries:
                if delta in copies:
                    loss = copies[delta].loss
                else:
                    loss = self._with_other_lost_text(entries[delta], delta)
                yield self._entries_item(delta, entries[delta], loss)
            elif is_accident and delta in deleted:
                before, _ = self._texts(delta)
                yield self._old_copy_item(delta, Loss(before, ""))

    def _is_accident(self, copies: dict[Delta, OldCopy], deleted: list[Delta]) -> bool:
        """Whether the notes that went back to an earlier version seem to have done so by accident.

        One note that only went back, with nothing typed into it, may be a deletion on purpose.
        Several at once are not, if that undid another member's change.
        """
        if any(copy.has_typing for copy in copies.values()):
            return True
        are_several = len(copies) + len(deleted) > 1
        return are_several and any(self._writer(delta) != self._editor for delta in copies)

    def _broken_settings(self) -> Iterator[LedgerItem]:
        """Yield an item for each settings file that was valid before the commit, and is not now."""
        problem_in = self._context.rules.settings_problem
        read = self._context.checkout.objects.read_small
        for delta in self._deltas:
            if delta.old and delta.new and delta.path.startswith("_agent/"):
                problem = problem_in(delta.path, read(delta.new) or b"")
                if problem and not problem_in(delta.path, read(delta.old) or b""):
                    summary = f"A change by {self._editor} broke {delta.path}: {problem}"
                    file = LostFile(delta.path, delta.old, delta.new.blob)
                    yield LedgerItem(self._id(delta), SETTINGS, self._editor, summary, [file], [])

    def _is_old_canvas(self, delta: Delta) -> bool:
        """Whether a save of a canvas adds cards, and lacks all that another member just added."""
        if not delta.path.endswith(".canvas") or not delta.new or not self._record.is_a_save:
            return False
        before, after = map(_card_ids, self._texts(delta))
        removed, added = before - after, after - before
        if not removed or not added or self._writer(delta) == self._editor:
            return False
        _, last_change = self._history.before(self._record, delta.old_path)[0]
        earlier, later = map(_card_ids, self._texts(last_change))
        newest_cards = later - earlier
        return bool(earlier and newest_cards) and after.isdisjoint(newest_cards)

    def _old_canvas_item(self, delta: Delta) -> LedgerItem:
        summary = (
            f"A save by {self._editor} looks like an old copy of {delta.path}: it took out the "
            f"newest cards of {self._writer(delta)}."
        )
        files = [LostFile(delta.path, delta.old, delta.new.blob)] if delta.old and delta.new else []
        return LedgerItem(self._id(delta), OLD_COPY, self._editor, summary, files, [])

    def _texts(self, delta: Delta) -> tuple[str, str]:
        """Return the file's text before the change and after it."""
        read = self._context.checkout.objects.read_small
        return decode(read(delta.old) or b""), decode(read(delta.new) or b"")

    def _loses_lines(self, delta: Delta) -> bool:
        if not is_note(delta.path) or is_private(delta.path):
            return False
        if self._context.checkout.objects.is_large(delta.new):
            return False
        before, after = (text.split("\n") for text in self._texts(delta))
        return len(after) < len(before) or not set(before) <= set(after)

    @cached_property
    def _added_by_path(self) -> dict[str, set[str]]:
        """For each note, the normalized units that the commit added to it."""
        added = {}
        for delta in self._record.deltas:
            if delta.new and is_note(delta.path):
                before, after = (
                    set(map(normalized, units_of(text))) for text in self._texts(delta)
                )
                added[delta.path] = after - before
        return added

    @cached_property
    def _added(self) -> set[str]:
        """The words of all that the commit added. Text that is among them has only moved."""
        return set().union(*self._added_by_path.values())

    def _old_copy(self, delta: Delta) -> OldCopy | None:
        if not self._record.is_a_save or not delta.new:
            return None
        versions = self._history.versions_here(self._record, delta.old_path)
        return find_old_copy(*self._texts(delta), self._revisions(delta), versions, self._added)

    def _revisions(self, delta: Delta) -> list[EarlierChange]:
        earlier = self._history.before(self._record, delta.old_path)
        seen = self._history.seen_before_merge(self._record, delta.old_path)
        return [self._revision(record, change, seen) for record, change in earlier]

    def _revision(
        self, record: CommitRecord, delta: Delta, seen_before_merge: str | None
    ) -> EarlierChange:
        """Describe an earlier change of a note, as `find_old_copy` needs it."""
        is_own = self._context.author(record) == self._editor
        is_own_save = is_own and record.is_by_hand
        is_own_typing = is_own_save and not self._history.is_from_other_device(record, self._record)

        def seen_with_it() -> set[str]:
            """The commits that the editor has surely seen, if they have seen this one."""
            came_later = partial(self._history.came_later, record, self._record)
            if is_own and record.was_replayed:
                is_out_of_order = True
            elif seen_before_merge:
                is_out_of_order = came_later(seen_before_merge)
            else:
                is_out_of_order = not is_own and came_later(self._record.trailer(SEEN))
            if is_out_of_order or record.is_restoring:
                return set()  # The editor may have seen it without its ancestors.
            return self._history.ancestors(record.id)

        return EarlierChange(
            record.id,
            effect=partial(self._history.effect, delta),
            text=lambda: self._texts(delta)[1],
            is_start=delta.old is None or delta.old_path != delta.path,
            earlier=seen_with_it,
            is_own_typing=is_own_typing,
            is_typed_here=is_own and record.trailer(CLONE) == self._record.trailer(CLONE),
            is_meant=partial(is_meant, self._context, record, delta),
        )

    def _writer(self, delta: Delta) -> str:
        """Who last changed the note before this commit."""
        earlier = self._history.before(self._record, delta.old_path)
        if not earlier:
            return self._editor
        last_record, _ = earlier[0]
        return self._context.author(last_record)

    def _deletes_new_note(self, delta: Delta) -> bool:
        """Whether this deletes a note that another member changed last, and moves it nowhere."""
        if delta.new or self._writer(delta) == self._editor:
            return False
        lost = distinctive_lines(self._context.checkout.objects.read_small(delta.old))
        return not has_moved(lost, {words.encode(errors="replace") for words in self._added})

    def _others_entries(self, delta: Delta) -> Loss | None:
        """Return the loss of the other members' entries that this change removed, if any."""
        before, after = self._texts(delta)
        gone = [entry for entry in removed_entries(before, after) if entry.member != self._editor]
        if not gone:
            return None
        lines = Note(delta.path, before).lines
        names = {entry.member for entry in gone}
        members = set(filter(self._context.rules.is_member, names))
        lost = {
            normalized("".join(lines[entry.start : entry.end]))
            for entry in gone
            if entry.member in members
        }
        # An entry is not lost where it now stands in a conflict, or under another entry.
        added_here = " ".join(self._added_by_path.get(delta.path, ()))
        lost = {words for words in lost if words not in self._added and words not in added_here}
        return loss_of_units(before, lambda unit: normalized(unit) in lost) if lost else None

    def _with_other_lost_text(self, entries: Loss, delta: Delta) -> Loss:
        """The lost entries, with what else of other people the same save by hand took out."""
        if not self._record.is_a_save or not delta.new:
            return entries
        lost = set(entries.lost_units())
        return others_text_taken(*self._texts(delta), self._revisions(delta), self._added, lost)

    def _old_copy_item(self, delta: Delta, loss: Loss) -> LedgerItem:
        lost = loss.lost_units()
        summary = (
            f"A save by {self._editor} looks like an old copy of {delta.path}: it took out "
            f"{counted(len(lost), 'line')}{_example(lost)}."
        )
        if not delta.new:
            summary = f"A save of old copies by {self._editor} also deleted {delta.path}."
        return self._item(OLD_COPY, delta, self._writer(delta), loss, summary)

    def _entries_item(self, delta: Delta, entries: Loss, loss: Loss) -> LedgerItem:
        lost = entries.lost_units()
        members = sorted({entry.member for entry in map(parse_entry, lost) if entry})
        what = "1 entry" if len(lost) == 1 else f"{len(lost):,} entries"
        summary = (
            f"An edit by {self._editor} removed {what} of {', '.join(members)} from "
            f"{delta.path}{_example(lost)}."
        )
        return self._item(ENTRIES, delta, " and ".join(members), loss, summary)

    def _item(self, kind: str, delta: Delta, writer: str, loss: Loss, summary: str) -> LedgerItem:
        text = self._ledger.lost_text(delta.path, writer, loss)
        return LedgerItem(self._id(delta), kind, self._editor, summary, [], [text])

    def _id(self, delta: Delta) -> str:
        return removal_id(self._context, self._record, delta)


def _card_ids(canvas: str) -> set[str]:
    return set(re.findall(r'(?<!\\)"id"\s*:\s*"([^"]*)"', canvas))


def _example(units: list[str]) -> str:
    """Quote the last entry among the units, or else the last unit, for a ledger summary."""
    entries = [entry.text for entry in map(parse_entry, units) if entry]
    choices = entries or units or [""]
    words = one_line(mask_credentials(choices[-1]))
    return f' ("{shorten(words, 80)}")' if words else ""
