"""Delete an entry again if one member deleted it while another's clone was getting it back.

When a faulty merge commit drops an entry, sync restores it in a commit called a *repair*
(`merge_repair.py`). A merge with a clone that still has the entry brings it back too. If two sides
both have the faulty merge, their common base lacks the entry. A merge that joins them then sees one
side add the entry, and misses that the other deleted it on purpose. That goes for git's merges and
for sync's own.
"""

from chorus.model.note import Note
from chorus.model.paths import is_note
from chorus.model.text import decode, encode
from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import (
    RESTORED,
    CommitRecord,
    read_diff,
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
    revived = _revived_lines(context, merge)
    since = read_range(git, tip, merge.id) if revived else []
    files: Files = {}
    for path, entry in read_tree(git, tip, sorted(revived)).items():
        unwanted = revived.get(path, set()) - _wanted_lines(context, since, path)
        text = decode(objects.read_small(entry) or b"")
        rest = _without_entries(Note(path, text), unwanted)
        if rest != text:
            files[path] = entry._replace(blob=objects.add(encode(rest)))
    return files


def _revived_lines(context: SyncContext, merge: CommitRecord) -> dict[str, set[str]]:
    """Return by path the lines that one side deleted, and the other got back without a member."""
    git, objects = context.checkout.git, context.checkout.objects
    first, second = merge.parents
    base = context.merge_base(first, second) if _may_revive(context, first, second) else None
    if base is None:
        return {}
    sides = {first: read_range(git, first, second), second: read_range(git, second, first)}
    revived: dict[str, set[str]] = {}
    for deleting, other in ((first, second), (second, first)):
        commits = (record for record in sides[deleting] if not record.is_merge)
        edited = {delta.path for record in commits for delta in record.deltas}
        for path, _, old, new in read_diff(git, base, other, renames=False):
            if path not in edited or not is_note(path):
                continue
            before, after = (decode(objects.read_small(entry) or b"") for entry in (old, new))
            # Where the base has the line, the merge has seen its deletion. What is left is a twin.
            gained = set(lines_of(after)).difference(lines_of(before))
            unwanted = gained - _wanted_lines(context, sides[other], path)
            if unwanted and (deleted := unwanted & _deleted_lines(context, sides[deleting], path)):
                revived.setdefault(path, set()).update(deleted)
    return revived


def _may_revive(context: SyncContext, first: str, second: str) -> bool:
    """Whether either side has a merge or a repair. Most have none, and then need not be read."""
    kinds = ("--merges", f"--grep=^{RESTORED}: ")
    sides = f"{first}...{second}"
    return any(context.checkout.git.text("rev-list", "-1", kind, sides, "--") for kind in kinds)


def _deleted_lines(context: SyncContext, records: list[CommitRecord], path: str) -> set[str]:
    """Return the lines of which these commits removed every copy, on purpose.

    A note that was deleted whole, and is still there, stays whole.
    """
    changes = line_changes(context, records, {path})
    return set() if changes.has_deleted else changes.removed - changes.left_elsewhere


def _wanted_lines(context: SyncContext, records: list[CommitRecord], path: str) -> set[str]:
    """Return the lines that a member has typed or restored in one of these commits."""
    by_members = [record for record in records if not repaired_merge(record)]
    return line_changes(context, by_members, {path}).added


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
