"""Work out which lines of a file some commits added, and which they removed on purpose.

The other files of this folder ask this before they bring text back or remove it again. A repair
must repeat only the removals that someone meant, or it would delete text that was lost by accident.
A removal counts as meant unless it was reported as a possible accident, under its `removal_id`.

A *restore* is a commit that sync made to undo a removal or to repair a merge.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from chorus.model.names import fingerprint
from chorus.model.patches import changed_parts
from chorus.model.text import decode
from chorus_adapters.git.plumbing.records import CommitRecord, Delta
from chorus_adapters.git.sync.context import SyncContext


class LineChanges(NamedTuple):
    """What some commits did to one file. Lines are stripped, and blank ones are left out."""

    added: set[str]
    removed: set[str]  # on purpose
    removed_again: set[str]  # by a restore, which repeats only what was removed on purpose
    removed_by_accident: set[str]  # by a save that may be an old copy
    left_elsewhere: set[str]  # those whose last removal left another copy of them in the file
    has_created: bool  # one of the commits created the file
    has_deleted: bool  # the last one to touch the file, merges aside, deleted it


def line_changes(
    context: SyncContext, records: Iterable[CommitRecord], paths: set[str]
) -> LineChanges:
    """Sum up what some commits, oldest first, did to a file.

    `paths` are the names that the file has had. A merge may be faulty, so it is taken to have added
    only the lines that neither parent had, and to have removed none on purpose.
    """
    objects = context.checkout.objects
    added: set[str] = set()
    removed: dict[str, str] = {}  # each line, with the commit that removed it
    removed_again: dict[str, str] = {}
    by_accident: set[str] = set()
    left_elsewhere: set[str] = set()
    has_created = has_deleted = False
    for record in records:
        for delta in record.deltas:
            if delta.path not in paths:
                continue
            before = objects.read_small(delta.old) or b""
            after = objects.read_small(delta.new) or b""
            parts = list(changed_parts(before, after))
            old = _count(b"\n".join(part.old for part in parts))
            new = _count(b"\n".join(part.new for part in parts))
            for parent in record.parents[1:]:
                old |= _count(objects.find(f"{parent}:{delta.path}"))
            put_in, taken_out = set(new - old), set(old - new)
            added |= put_in
            _forget_undone(context, removed, record, put_in)
            _forget_undone(context, removed_again, record, put_in)
            if not record.is_merge:
                has_created |= delta.old is None
                has_deleted = delta.new is None
            gone = _really_gone(taken_out, put_in, after)
            if gone and not record.is_merge:
                left_elsewhere = (left_elsewhere - gone) | (gone & _count(after).keys())
            if record.is_restoring:
                removed_again |= dict.fromkeys(gone, record.id)
            elif gone and is_meant(context, record, delta):
                removed |= dict.fromkeys(gone, record.id)
            elif not record.is_merge:
                by_accident |= gone
    return LineChanges(
        added,
        set(removed),
        set(removed_again),
        by_accident,
        left_elsewhere,
        has_created,
        has_deleted,
    )


def _forget_undone(
    context: SyncContext, removed: dict[str, str], record: CommitRecord, put_in: set[str]
) -> None:
    """Take out of `removed` the lines whose removal this commit undoes, by putting them in.

    A restore undoes only a removal that came before it. One that was made beside the removal, in
    another clone, knew nothing of it, although git may list it later.
    """
    lines = [line for line in put_in if line in removed]
    undone = {removed[line] for line in lines}
    if record.is_restoring:
        undone = {commit for commit in undone if context.is_ancestor(commit, record.id)}
    for line in lines:
        if removed[line] in undone:
            del removed[line]


def _really_gone(taken_out: set[str], put_in: set[str], note: bytes) -> set[str]:
    """Return the lines that a change removed. `note` is the file after the change.

    A conflict callout shows a line as `> > line`. A line that was only put into such a callout is
    still there. It is gone once the callout is settled without it.
    """
    gone = taken_out - _unquoted(put_in)
    if versions := _unquoted(taken_out):
        lines = set(_count(note))
        gone |= versions - lines - _unquoted(lines)
    return gone


def _unquoted(lines: set[str]) -> set[str]:
    """Return the lines that start with `> > `, as in a conflict callout, without that start."""
    return {line.removeprefix("> >").strip() for line in lines if line.startswith("> > ")}


def is_meant(context: SyncContext, record: CommitRecord, delta: Delta) -> bool:
    """Whether a commit's author chose to remove what it removes from a file.

    That is assumed, unless the removal was reported as a possible accident. A merge or a commit
    that restores never counts, since it only repeats the removals of others.
    """
    if record.is_merge or record.is_restoring:
        return False
    if not context.reported_removals:
        return True
    return removal_id(context, record, delta) not in context.reported_removals


def removal_id(context: SyncContext, record: CommitRecord, delta: Delta) -> str:
    """Return the ledger's id for what a commit removed from one file.

    It is made only of what a rebase leaves unchanged, so every clone arrives at the same id.
    """
    if record.operation_id:
        return fingerprint(record.operation_id, delta.path)
    versions = map(context.checkout.objects.read_small, (delta.old, delta.new))
    before, after = (set(decode(data or b"").split("\n")) for data in versions)
    return fingerprint(record.email, record.date, delta.path, *sorted(before ^ after))


def is_among(unit: str, lines: set[str]) -> bool:
    """Whether every line of the unit is one of `lines`."""
    return lines.issuperset(lines_of(unit))


def lines_of(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, text.split("\n")))


def _count(data: bytes | None) -> Counter[str]:
    return Counter(lines_of(decode(data or b"")))
