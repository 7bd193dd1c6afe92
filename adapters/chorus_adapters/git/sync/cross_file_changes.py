"""Join or report changes by two members that touch different files and yet affect each other.

Sync looks for three cases after the replay, since a merge of single files cannot see them: a note
that was edited while it was merged into another, a file that was added to a renamed folder, and an
inbox item that was triaged twice.
"""

from collections.abc import Iterator
from pathlib import PurePosixPath

from chorus import lazy
from chorus.model.merge.absorbed import with_edit_of_absorbed
from chorus.model.merge.sides import Side
from chorus.model.note import Note
from chorus.model.text import decode, encode
from chorus_adapters.git.plumbing.records import CommitRecord, read_tree
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.file_merge import edit_kept

_TRIAGE = lazy.pattern(r"triage: (\w+) to (.*)")
_MOST_NAMED = 5

_Commits = list[CommitRecord]


def reconciled(context: SyncContext, tip: str, outgoing: _Commits, incoming: _Commits) -> str:
    """Join the changes that can be joined, and give a notice for the others.

    `tip` is the commit that the replay ended with. Returns it, or a new commit on top of it.
    """
    _report_double_triage(context, outgoing, incoming)
    for own, others in ((outgoing, incoming), (incoming, outgoing)):
        _report_files_left_behind(context, tip, own, others)
        for record in own:
            if record.operation == "merge":
                tip = _with_edit_carried_over(context, tip, record, others)
    return tip


def _with_edit_carried_over(
    context: SyncContext, tip: str, merge: CommitRecord, others: _Commits
) -> str:
    """Where one side merged a note into another, move the other side's edits of it there too."""
    objects = context.checkout.objects
    source = next((delta.path for delta in merge.deltas if delta.new is None), None)
    edits = [(r, delta) for r in others for delta in r.deltas if delta.path == source]
    changed = [delta for delta in merge.deltas if delta.old and delta.new]
    if source is None or not edits or not changed:
        return tip
    # The other notes of that commit only had their links mended.
    target = max(changed, key=lambda delta: objects.size(delta.new) - objects.size(delta.old)).path
    tree = read_tree(context.checkout.git, tip, [source, target])
    versions = edits[0][1].old, tree.get(source), tree.get(target)
    base, edited, kept = map(objects.read_small, versions)
    if base is None or edited is None or kept is None:
        return tip
    merged = with_edit_of_absorbed(
        Side(decode(kept), context.author(merge), merge.time),
        Note(source, decode(base)),
        # What was added to the note belongs after the text that was moved with it.
        Side(decode(edited), context.author(edits[-1][0]), merge.time + 1),
    )
    if merged is None:
        return tip
    if edit_kept(source) in context.notices:
        context.notices.remove(edit_kept(source))
    context.tell(f"{source} was merged into {target}, so the edits made meanwhile are there now.")
    files = {source: None, target: tree[target]._replace(blob=objects.add(encode(merged)))}
    return context.write(tip, [context.draft("carry edits into a merged note", files)])


def _report_files_left_behind(
    context: SyncContext, tip: str, own: _Commits, others: _Commits
) -> None:
    """Tell the member of files that one side added to a folder which the other side renamed."""
    folders = dict(_renamed_folders(own))
    added = {
        d.path for r in others for d in r.deltas if d.new and (not d.old or d.path != d.old_path)
    }
    for old, new in folders.items():
        if any(path.startswith(f"{old}/") for path in added):
            tree = read_tree(context.checkout.git, tip, [old])
            left = sorted(path for path in tree if path.startswith(f"{old}/"))
            if left and added.issuperset(left):
                names = ", ".join(left[:_MOST_NAMED]) + " and more" * (len(left) > _MOST_NAMED)
                context.tell(
                    f"The folder {old} was renamed to {new}, while another member added {names}. "
                    f"Move what is left in {old} to {new}."
                )


def _renamed_folders(records: _Commits) -> Iterator[tuple[str, str]]:
    """Yield the old and new name of each folder that these commits may have renamed.

    A move from `a/x/n.md` to `b/x/n.md` yields (`a/x`, `b/x`) and (`a`, `b`).
    """
    for delta in (delta for record in records for delta in record.deltas):
        old, new = PurePosixPath(delta.old_path), PurePosixPath(delta.path)
        while old != new and old.name == new.name:
            old, new = old.parent, new.parent
            if old.name and new.name:
                yield str(old), str(new)


def _report_double_triage(context: SyncContext, outgoing: _Commits, incoming: _Commits) -> None:
    ours, theirs = (
        [(found[1].lower(), found[2], r) for r in side if (found := _TRIAGE.match(r.message))]
        for side in (outgoing, incoming)
    )
    for id, home, own in ours:
        for other_id, other_home, other in theirs:
            is_same_item = id.startswith(other_id) or other_id.startswith(id)
            is_same_commit = own.operation_id == other.operation_id
            if is_same_item and not is_same_commit and {home, other_home} != {"discard"}:
                context.tell(
                    f"The inbox item {id} was triaged twice: by {context.author(own)} to {home}, "
                    f"and by {context.author(other)} to {other_home}. Remove the copy that you do "
                    "not need."
                )
