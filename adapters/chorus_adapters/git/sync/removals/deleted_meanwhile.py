"""Delete an entry again if one member deleted it while another's sync was restoring it.

When a faulty merge commit drops an entry, sync restores it in a commit called a *repair*
(`merge_repair.py`). If both sides have the faulty merge, their common base lacks the entry. Merging
their files then sees one side add the entry, and misses that the other deleted it on purpose. So
`run.py` calls this right after it has joined the two sides.
"""

from chorus.model.note import Note
from chorus.model.paths import is_note
from chorus.model.text import decode, encode
from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import RESTORED, CommitRecord, read_tree
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.removals.line_changes import is_among, line_changes
from chorus_adapters.git.sync.removals.merge_repair import repaired_merge


def without_deleted_entries(
    context: SyncContext, tip: str, outgoing: list[CommitRecord], incoming: list[CommitRecord]
) -> str:
    """Write commits that delete such entries again, if there are any, and return the new tip."""
    if not any(record.is_merge for record in outgoing):
        return tip  # These commits were replayed one by one, so no deletion was missed.
    for repairing, deleting in ((incoming, outgoing), (outgoing, incoming)):
        for repair in filter(repaired_merge, repairing):
            if files := _deleted_again(context, tip, repair, deleting):
                trailers = {RESTORED: repaired_merge(repair) or ""}
                draft = context.draft("delete again what was deleted meanwhile", files, trailers)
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
        unwanted = brought_back & line_changes(context, deleting, {path}).removed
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
