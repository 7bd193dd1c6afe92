"""Join or report changes by two members that touch different files and yet affect each other.

Sync looks for three cases after the replay, since a merge of single files cannot see them: a note
that was edited while it was merged into another, a file that was added to a renamed folder, and an
inbox item that was triaged twice.
"""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from chorus import lazy
from chorus.model.merge.absorbed import with_edit_of_absorbed
from chorus.model.merge.sides import Side
from chorus.model.note import Note
from chorus.model.text import decode, encode
from chorus_adapters.git.plumbing.records import CommitRecord, Delta, read_tree
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.file_merge import edit_kept

_TRIAGE = lazy.pattern(r"triage: (\w+) to (.*)")  # a commit's subject, with item and destination
_MOST_NAMED = 5

_Commits = list[CommitRecord]


class _Triage(NamedTuple):
    """A commit of `chorus triage`, which filed one inbox item."""

    item: str  # its id, or the start of it
    destination: str  # or `discard`
    record: CommitRecord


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
    """Where one side merged a note into another, move the other side's edits of it there too.

    `merge` is a commit of `chorus merge`, which put the text of the note `source` into the note
    `target` and deleted `source`. Returns `tip`, or a new commit on top of it.
    """
    objects = context.checkout.objects
    source = next((delta.path for delta in merge.deltas if delta.new is None), None)
    if source is None:
        return tip
    edits = _changes_to(source, others)
    changed = [delta for delta in merge.deltas if delta.old and delta.new]
    if not edits or not changed:
        return tip
    _, first_edit = edits[0]
    last_editing_commit, _ = edits[-1]

    def growth(delta: Delta) -> int:
        return objects.size(delta.new) - objects.size(delta.old)

    # The target grew the most. The other notes of that commit only had their links mended.
    target = max(changed, key=growth).path
    tree = read_tree(context.checkout.git, tip, [source, target])
    base = objects.read_small(first_edit.old)
    edited = objects.read_small(tree.get(source))
    kept = objects.read_small(tree.get(target))
    if base is None or edited is None or kept is None:
        return tip
    merged = with_edit_of_absorbed(
        Side(decode(kept), context.author(merge), merge.time),
        Note(source, decode(base)),
        # What was added to the note belongs after the text that was moved with it.
        Side(decode(edited), context.author(last_editing_commit), merge.time + 1),
    )
    if merged is None:
        return tip
    if edit_kept(source) in context.notices:  # The replay's notice is no longer true.
        context.notices.remove(edit_kept(source))
    context.tell(f"{source} was merged into {target}, so the edits made meanwhile are there now.")
    files = {source: None, target: tree[target]._replace(blob=objects.add(encode(merged)))}
    return context.write(tip, [context.draft("carry edits into a merged note", files)])


def _changes_to(path: str, records: _Commits) -> list[tuple[CommitRecord, Delta]]:
    return [(record, delta) for record in records for delta in record.deltas if delta.path == path]


def _report_files_left_behind(
    context: SyncContext, tip: str, own: _Commits, others: _Commits
) -> None:
    """Tell the member of files that one side added to a folder which the other side renamed."""
    folders = dict(_renamed_folders(own))
    added = _added_paths(others)
    for old, new in folders.items():
        if not any(path.startswith(f"{old}/") for path in added):
            continue
        tree = read_tree(context.checkout.git, tip, [old])
        left = sorted(path for path in tree if path.startswith(f"{old}/"))
        # If older files are still there too, the folder as a whole was not renamed.
        if not left or not added.issuperset(left):
            continue
        names = ", ".join(left[:_MOST_NAMED])
        if len(left) > _MOST_NAMED:
            names += " and more"
        context.tell(
            f"The folder {old} was renamed to {new}, while another member added {names}. "
            f"Move what is left in {old} to {new}."
        )


def _added_paths(records: _Commits) -> set[str]:
    """Return the paths at which these commits created a file, or to which they moved one."""
    paths = set()
    for record in records:
        for delta in record.deltas:
            is_new_path = delta.old is None or delta.path != delta.old_path
            if delta.new and is_new_path:
                paths.add(delta.path)
    return paths


def _renamed_folders(records: _Commits) -> Iterator[tuple[str, str]]:
    """Yield the old and new name of each folder that these commits may have renamed.

    A move from `a/x/n.md` to `b/x/n.md` yields (`a/x`, `b/x`) and (`a`, `b`).
    """
    for record in records:
        for delta in record.deltas:
            old, new = PurePosixPath(delta.old_path), PurePosixPath(delta.path)
            while old != new and old.name == new.name:
                old, new = old.parent, new.parent
                if old.name and new.name:
                    yield str(old), str(new)


def _report_double_triage(context: SyncContext, outgoing: _Commits, incoming: _Commits) -> None:
    """Tell the member of each inbox item that both sides triaged, unless both discarded it."""
    our_triages, their_triages = _triages(outgoing), _triages(incoming)
    for ours in our_triages:
        for theirs in their_triages:
            is_same_item = ours.item.startswith(theirs.item) or theirs.item.startswith(ours.item)
            is_same_commit = ours.record.operation_id == theirs.record.operation_id
            both_discarded = ours.destination == "discard" and theirs.destination == "discard"
            if is_same_item and not is_same_commit and not both_discarded:
                context.tell(
                    f"The inbox item {ours.item} was triaged twice: "
                    f"by {context.author(ours.record)} to {ours.destination}, "
                    f"and by {context.author(theirs.record)} to {theirs.destination}. "
                    "Remove the copy that you do not need."
                )


def _triages(records: _Commits) -> list[_Triage]:
    """Find the commits of `chorus triage` by their subjects."""
    triages = []
    for record in records:
        if match := _TRIAGE.match(record.message):
            triages.append(_Triage(match[1].lower(), match[2], record))
    return triages
