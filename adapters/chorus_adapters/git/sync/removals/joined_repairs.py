"""Delete an entry again if one member deleted it while another's clone was getting it back.

When a faulty merge commit drops an entry, sync restores it in a commit called a *repair*
(`merge_repair.py`). If two sides both have the faulty merge, their common base lacks the entry. A
merge that joins them then sees one side add the entry, and misses that the other deleted it on
purpose. That goes for git's merges and for sync's own.
"""

from chorus.model.note import Note
from chorus.model.paths import is_note
from chorus.model.text import decode, encode
from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import (
    RESTORED,
    CommitRecord,
    read_log,
    read_range,
    read_tree,
)
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.removals.line_changes import is_among, line_changes, lines_of
from chorus_adapters.git.sync.removals.merge_repair import repair_id, repaired_merge


def mend_own_join(context: SyncContext, merge: str) -> str:
    """Mend the merge that this sync has just made. Returns it, or a commit on top of it."""
    [record] = read_log(context.checkout.git, "-1", "--no-patch", merge, "--")
    return _committed(context, merge, record, _without_deleted(context, merge, record))


def mend_joins(context: SyncContext, tip: str, records: list[CommitRecord]) -> str:
    """Mend the merges that another git made among these commits, and return the new tip."""
    for merge in records:
        if len(merge.parents) != 2 or merge.is_sync_merge:
            continue
        files = _without_deleted(context, tip, merge)
        for path in files:
            context.tell(
                f"The merge {merge.id[:8]} by {context.author(merge)} brought back an entry that "
                f"had been deleted from {path}. Sync has deleted it again."
            )
        tip = _committed(context, tip, merge, files)
    return tip


def _committed(context: SyncContext, tip: str, merge: CommitRecord, files: Files) -> str:
    if not files:
        return tip
    trailers = {RESTORED: repair_id(merge.id)}
    draft = context.draft("delete again what was deleted meanwhile", files, trailers)
    return context.write(tip, [draft])


def _without_deleted(context: SyncContext, tip: str, merge: CommitRecord) -> Files:
    """Return those notes of the tip that have such entries of this merge, without the entries."""
    git, objects = context.checkout.git, context.checkout.objects
    first, second = merge.parents
    # Most merges join no repair, and this spares reading their sides.
    if not git.text("rev-list", "-1", f"--grep=^{RESTORED}: ", f"{first}...{second}", "--"):
        return {}
    sides = read_range(git, first, second), read_range(git, second, first)
    repairs = [record for side in sides for record in side if repaired_merge(record)]
    paths = {delta.path for repair in repairs for delta in repair.deltas if is_note(delta.path)}
    base = context.merge_base(first, second)
    if not paths or base is None:
        return {}
    since = read_range(git, tip, merge.id)
    files: Files = {}
    for path, entry in read_tree(git, tip, sorted(paths)).items():
        unwanted: set[str] = set()
        for deleting, other in (sides, sides[::-1]):
            unwanted |= _deleted_for_good(context, path, deleting, other + since)
        if not unwanted:
            continue
        unwanted &= line_changes(context, repairs, {path}).added
        # Where the base has the line, the merge has seen its deletion. What is left is a twin.
        unwanted -= set(lines_of(decode(objects.find(f"{base}:{path}") or b"")))
        text = decode(objects.read_small(entry) or b"")
        rest = _without_entries(Note(path, text), unwanted)
        if rest != text:
            files[path] = entry._replace(blob=objects.add(encode(rest)))
    return files


def _deleted_for_good(
    context: SyncContext, path: str, deleting: list[CommitRecord], others: list[CommitRecord]
) -> set[str]:
    """Return the lines of which `deleting` removed every copy, and that nobody wants back.

    A line is wanted if a member has typed or restored it in one of the `others`. A note that was
    deleted whole, and is still there, stays whole.
    """
    changes = line_changes(context, deleting, {path})
    deleted = changes.removed - changes.left_elsewhere
    if not deleted or changes.has_deleted:
        return set()
    by_members = [record for record in others if not repaired_merge(record)]
    return deleted - line_changes(context, by_members, {path}).added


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
