"""Mend what goes wrong when a merge joins a repair with work that was done beside it.

When a faulty merge commit drops text, sync restores it in a commit called a *repair*
(`merge_repair.py`). If two sides both have the faulty merge, their common base lacks that text, so
merging them sees the repair add something new. That is wrong in two cases:

- The other side has deleted the entry on purpose. It is deleted again.
- The other side has got the text back too, in another place. Git keeps both, and one is taken out.
"""

from functools import partial

from chorus.model.merge.repair.doubled_text import without_second_copies
from chorus.model.note import Note
from chorus.model.paths import is_note
from chorus.model.text import decode, encode
from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import RESTORED, CommitRecord, read_range, read_tree
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.removals.line_changes import is_among, line_changes
from chorus_adapters.git.sync.removals.merge_repair import repair_id, repaired_merge


def without_deleted_entries(
    context: SyncContext, tip: str, outgoing: list[CommitRecord], incoming: list[CommitRecord]
) -> str:
    """Mend the join that this sync has just made. Returns the tip, or commits on top of it."""
    if not any(record.is_merge for record in outgoing):
        return tip  # These commits were replayed one by one, so no deletion was missed.
    for repairing, deleting in ((incoming, outgoing), (outgoing, incoming)):
        for repair in filter(repaired_merge, repairing):
            if files := _deleted_again(context, tip, repair, deleting):
                trailers = {RESTORED: repaired_merge(repair) or ""}
                draft = context.draft("delete again what was deleted meanwhile", files, trailers)
                tip = context.write(tip, [draft])
    return tip


def mend_joins(context: SyncContext, tip: str, records: list[CommitRecord]) -> str:
    """Mend the joins that another git made among these commits, and return the new tip."""
    for merge in records:
        if len(merge.parents) == 2 and not merge.is_sync_merge and _joins_a_repair(context, merge):
            tip = _mend_join(context, tip, merge)
    return tip


def _joins_a_repair(context: SyncContext, merge: CommitRecord) -> bool:
    """Whether only one parent has some commit that restores. This spares reading both sides."""
    sides = "...".join(merge.parents)
    return bool(context.checkout.git.text("rev-list", "-1", f"--grep=^{RESTORED}: ", sides, "--"))


def _mend_join(context: SyncContext, tip: str, merge: CommitRecord) -> str:
    git = context.checkout.git
    first, second = merge.parents
    sides = read_range(git, first, second), read_range(git, second, first)
    # What somebody has written anew since the merge is wanted.
    edits_since = [record for record in read_range(git, tip, merge.id) if not record.is_restoring]
    trailers = {RESTORED: repair_id(merge.id)}
    for repairing, other in (sides, sides[::-1]):
        for repair in filter(repaired_merge, repairing):
            if files := _deleted_again(context, tip, repair, other + edits_since):
                draft = context.draft("delete again what was deleted meanwhile", files, trailers)
                tip = context.write(tip, [draft])
            if files := _kept_once(context, tip, repair, merge):
                draft = context.draft("keep once what came back twice", files, trailers)
                tip = context.write(tip, [draft])
    return tip


def _deleted_again(
    context: SyncContext, tip: str, repair: CommitRecord, deleting: list[CommitRecord]
) -> Files:
    """Return the tip's notes without the entries that `repair` added and `deleting` removed."""
    objects = context.checkout.objects
    edited = {delta.path for record in deleting for delta in record.deltas}
    paths = [delta.path for delta in repair.deltas if is_note(delta.path) and delta.path in edited]
    if not paths:
        return {}
    files: Files = {}
    for path, entry in read_tree(context.checkout.git, tip, paths).items():
        brought_back = line_changes(context, [repair], {path}).added
        changes = line_changes(context, deleting, {path})
        unwanted = brought_back & (changes.removed - changes.left_elsewhere)
        if not unwanted:
            continue
        text = decode(objects.read_small(entry) or b"")
        rest = _without_entries(Note(path, text), unwanted)
        if rest != text:
            files[path] = entry._replace(blob=objects.add(encode(rest)))
    return files


def _without_entries(note: Note, unwanted: set[str]) -> str:
    """Return the note's text without the entries that consist of unwanted lines.

    Only entries are taken out. Other lines have no stamp, and could be confused with an unrelated
    line that has the same words.
    """
    lines = list(note.lines)
    for entry in reversed(note.entries):
        if is_among("".join(lines[entry.start : entry.end]), unwanted):
            del lines[entry.start : entry.end]
    return note.parts.head + "".join(lines)


def _kept_once(context: SyncContext, tip: str, repair: CommitRecord, merge: CommitRecord) -> Files:
    """Return the tip's notes with one copy of the text that `repair` added and `merge` doubled."""
    objects = context.checkout.objects
    # Git can only have doubled text in a note that it changed.
    merged_paths = {delta.path for delta in merge.deltas}
    paths = [delta.path for delta in repair.deltas if delta.path in merged_paths]
    paths = list(filter(is_note, paths))
    if not paths:
        return {}
    files: Files = {}
    for path, entry in read_tree(context.checkout.git, tip, paths).items():
        brought_back = line_changes(context, [repair], {path}).added
        text = decode(objects.read_small(entry) or b"")
        merged, *sides = (
            decode(objects.find(f"{commit}:{path}") or b"") for commit in (merge.id, *merge.parents)
        )
        rest = without_second_copies(text, merged, sides, partial(is_among, lines=brought_back))
        if rest != text:
            files[path] = entry._replace(blob=objects.add(encode(rest)))
    return files
