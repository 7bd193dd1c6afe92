"""Work out which lines of a file some commits added, and which they removed on purpose.

Sync repeats a removal only if someone meant it. Otherwise one accident could come back with the
repair of another.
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
    added: set[str]
    removed: set[str]  # on purpose
    removed_again: set[str]  # by a restore, which repeats only what was removed on purpose
    removed_by_accident: set[str]  # by a save that may be an old copy
    has_created: bool
    has_deleted: bool


def line_changes(
    context: SyncContext, records: Iterable[CommitRecord], paths: set[str]
) -> LineChanges:
    """Sum up what some commits, oldest first, did to a file.

    A merge may be faulty, so of a merge only the lines count that neither parent had.
    """
    objects = context.checkout.objects
    added: set[str] = set()
    removed: set[str] = set()
    removed_again: set[str] = set()
    by_accident: set[str] = set()
    has_created = has_deleted = False
    for record in records:
        for delta in (each for each in record.deltas if each.path in paths):
            versions = [objects.read_small(entry) or b"" for entry in (delta.old, delta.new)]
            parts = list(changed_parts(*versions))
            old = _count(b"\n".join(part.old for part in parts))
            new = _count(b"\n".join(part.new for part in parts))
            for parent in record.parents[1:]:
                old |= _count(objects.find(f"{parent}:{delta.path}"))
            added |= set(new - old)
            removed -= set(new - old)
            removed_again -= set(new - old)
            if not record.is_merge:
                has_created |= delta.old is None
                has_deleted = delta.new is None
            gone = _really_gone(set(old - new), set(new - old), versions[1])
            if record.is_restoring:
                removed_again |= gone
            elif gone and is_meant(context, record, delta):
                removed |= gone
            elif not record.is_merge:
                by_accident |= gone
    return LineChanges(added, removed, removed_again, by_accident, has_created, has_deleted)


def _really_gone(taken_out: set[str], put_in: set[str], note: bytes) -> set[str]:
    """The lines that a change removed, where a conflict's version of a line counts as that line.

    A line that a merge has put into a conflict is still there. It goes when that is settled.
    """
    gone = taken_out - _unquoted(put_in)
    if versions := _unquoted(taken_out):
        lines = set(_count(note))
        gone |= versions - lines - _unquoted(lines)
    return gone


def _unquoted(lines: set[str]) -> set[str]:
    """The lines that are quoted as in a version of a conflict, without the marks."""
    return {line.removeprefix("> >").strip() for line in lines if line.startswith("> > ")}


def is_meant(context: SyncContext, record: CommitRecord, delta: Delta) -> bool:
    """Whether a commit's author chose to remove what it removes from a file.

    A commit that restores only repeats the removals of others.
    """
    if record.is_merge or record.is_restoring:
        return False
    return (
        not context.reported_removals
        or removal_id(context, record, delta) not in context.reported_removals
    )


def removal_id(context: SyncContext, record: CommitRecord, delta: Delta) -> str:
    """Name a commit's removal from a file by what a rebase leaves unchanged.

    So every clone gives it the same id.
    """
    if record.operation_id:
        return fingerprint(record.operation_id, delta.path)
    versions = map(context.checkout.objects.read_small, (delta.old, delta.new))
    before, after = (set(decode(data or b"").split("\n")) for data in versions)
    return fingerprint(record.email, record.date, delta.path, *sorted(before ^ after))


def is_among(unit: str, lines: set[str]) -> bool:
    return lines.issuperset(lines_of(unit))


def lines_of(text: str) -> Iterator[str]:
    return filter(None, map(str.strip, text.split("\n")))


def _count(data: bytes | None) -> Counter[str]:
    return Counter(lines_of(decode(data or b"")))
