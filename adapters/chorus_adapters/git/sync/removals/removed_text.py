"""Find the commits that may have removed text by accident, and add them to the ledger.

Sync checks both outgoing and incoming commits. It looks for an old copy of a file that was saved
over a newer one, removed entries of other members, broken settings and large deletions.
It skips merge commits, which `dropped_work.py` examines.

A *save* is a commit of files as an editor left them, and the *editor* is the member who made the
commit. `_Commit.removals` judges one commit, and `_NoteHistory` tells it what came before.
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
    LineEffect,
    OldCopy,
    effect_of,
    find_old_copy,
    others_text_taken,
)
from chorus.model.note import Note
from chorus.model.paths import is_note, is_private
from chorus.model.text import counted, decode, one_line, shorten
from chorus_adapters.git.clone.hand_edits import clone_id
from chorus_adapters.git.clone.merged_drafts import MergedDrafts
from chorus_adapters.git.clone.moves import distinctive_lines, has_moved
from chorus_adapters.git.plumbing.records import (
    CLONE,
    FILE,
    SEEN,
    CommitRecord,
    Delta,
    TreeEntry,
    as_pathspec,
    is_file,
    read_diff,
    read_log,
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

# The operations whose commits are examined. None stands for a commit that CHORUS did not make. The
# other operations only add, or remove exactly what their member asked for.
_MAY_REMOVE = {None, "hand-edit", "edit", "sync"}
_COMMITS_BACK = 1000  # how old an editor's copy can be and still be recognised
_REVISIONS_BACK = 200  # of one note
_REFLOG_BACK = 100  # entries of HEAD's reflog
_FILES_OF_A_SAVE = 20  # More at once are a program's work, and not an editor's.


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
    history = _NoteHistory(context, records)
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


class _NoteHistory:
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
        count = f"--max-count={len(self._records) + _REFLOG_BACK}"
        return decode(self._git.attempt("rev-list", "-g", count, "HEAD", "--").output).split()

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
        return seen if seen and seen in self._parents and self.is_made_here(save) else None

    @cached_property
    def _committed_by_git_here(self) -> set[str]:
        """The recent commits that plain git made in this clone, as it does for Obsidian Git."""
        made = ("--grep-reflog=^commit", "--grep-reflog=^[^:]*(pick):")  # also in a rebase
        options = ("-g", "--basic-regexp", *made, f"--max-count={len(self._parents)}")
        return set(decode(self._git.attempt("rev-list", *options, "HEAD", "--").output).split())

    @cached_property
    def _clone_id(self) -> str:
        return clone_id(self._layout)

    def is_made_here(self, save: CommitRecord) -> bool:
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
        if not self.is_made_here(save) or self.is_made_here(earlier):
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


class _Commit:
    """This examines one commit, and makes a ledger item for each removal that looks accidental.

    It skips the paths in `known`, which are part of a large deletion.
    """

    def __init__(
        self,
        context: SyncContext,
        ledger: Ledger,
        history: _NoteHistory,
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
            is_own_typing=is_own_save
            and not self._history.is_from_other_device(record, self._record),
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
