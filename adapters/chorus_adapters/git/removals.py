"""Removals that may be accidents: noticing them, and taking them back."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from chorus.errors import NeedsConfirmation
from chorus.model.entries import Entry as LogEntry
from chorus.model.merge import removed_entries
from chorus.model.note import Note
from chorus.model.paths import file_name
from chorus.model.text import counted, one_line, shorten, split_lines
from chorus.ports.store import Change, Operation
from chorus_adapters.folder.combine import Version, combine, decode, encode
from chorus_adapters.folder.files import version_of
from chorus_adapters.folder.steps import Edit, write_durably
from chorus_adapters.git.commit import commit_changes
from chorus_adapters.git.context import Context
from chorus_adapters.git.records import Delta, Record, is_file, read_tree

# A deletion is large if it takes this many files and this share of the vault, or very many.
_MANY, _SHARE, _VERY_MANY = 10, 0.2, 200


class _Removal(NamedTuple):
    path: str
    blob: str  # the file before
    lines: list[int]  # none: the file itself was deleted


class _Deletion(NamedTuple):
    paths: list[str]
    summary: str


def require_small_deletion(context: Context, before: str | None, deltas: list[Delta]) -> None:
    """`deltas` lead on from the commit `before`."""
    if large := _large_deletion(context, before, deltas):
        raise NeedsConfirmation(
            f"This would delete {large.summary}, for everyone. Nothing was shared. Run "
            "`chorus sync --yes` if you mean it, or `chorus sync --restore` to get them back.",
            paths=large.paths,
        )


def report_large_deletion(context: Context, before: str | None, deltas: list[Delta]) -> None:
    """One that arrives may come from plain git, which asked nobody."""
    if large := _large_deletion(context, before, deltas):
        context.tell(
            f"What came in deleted {large.summary}. If that was a mistake, run "
            "`chorus sync --restore` to get them back for everyone."
        )


def report_removed_lines(context: Context, records: list[Record], tip: str) -> None:
    """Log lines that a hand edit took from other members, and that are still missing at `tip`."""
    by_hand = (each for each in records if each.operation in (None, "hand-edit"))
    if removals := [found for each in by_hand for found in _removed_lines(context, each, tip)]:
        _remember(context, removals)


def restore(context: Context) -> None:
    """Put back what was last reported."""
    checkout, file = context.checkout, _record_file(context)
    if not file.exists():
        context.tell("There is nothing to restore: no sync has reported a removal.")
        return
    removals = [_Removal(*each) for each in json.loads(file.read_bytes())]
    with checkout.exclusive():
        missing = (each for each in removals if not each.lines and checkout.live(each.path) is None)
        members = (context.member, context.member)
        checkout.edit(Edit(e.path, None, checkout.objects.find(e.blob), members) for e in missing)
    for removal in removals:
        if removal.lines:
            _restore_lines(context, removal)
    file.unlink()
    context.tell(
        f"Restored what was removed from {counted(len({e.path for e in removals}), 'file')}."
    )


def _large_deletion(context: Context, before: str | None, deltas: list[Delta]) -> _Deletion | None:
    """A large one is remembered for `restore`."""
    added = [(each.path, each.new) for each in deltas if each.new and not each.old]
    moved = {key for path, entry in added for key in (file_name(path), entry.blob)}
    gone = [
        _Removal(each.path, each.old.blob, [])
        for each in deltas
        if each.old and not each.new and not moved & {file_name(each.path), each.old.blob}
    ]
    if len(gone) < _MANY:
        return None
    total = len(read_tree(context.checkout.git, before))
    if len(gone) < min(_VERY_MANY, _SHARE * total):
        return None
    _remember(context, gone)
    summary = f"{len(gone):,} of the vault's {total:,} files, such as {gone[0].path}"
    return _Deletion([each.path for each in gone], summary)


def _removed_lines(context: Context, record: Record, tip: str) -> Iterator[_Removal]:
    objects = context.checkout.objects
    for delta in record.deltas if len(record.parents) == 1 else []:
        if is_file(delta.old) and context.merge_style(delta.old_path) == "log":
            before, editor = decode(objects.read(delta.old)), context.author(record)
            taken = removed_entries(before, decode(objects.read_or_none(delta.new) or b""))
            missing = removed_entries(before, decode(objects.find(f"{tip}:{delta.path}") or b""))
            if lost := [each for each in taken if each.member != editor and each in missing]:
                context.tell(_notice(editor, delta.path, lost))
                body = Note(delta.path, before).first_line - 1
                lines = [body + at for each in lost for at in range(each.start, each.end)]
                yield _Removal(delta.path, delta.old.blob, lines)


def _notice(editor: str, path: str, lost: list[LogEntry]) -> str:
    members = ", ".join(sorted({each.member for each in lost}))
    return (
        f"A hand edit by {editor} removed {counted(len(lost), 'log line')} of {members} from {path}"
        f' ("{shorten(one_line(lost[0].text), 80)}"). To restore, run `chorus sync --restore`.'
    )


def _restore_lines(context: Context, removal: _Removal) -> None:
    checkout, path, lost = context.checkout, removal.path, set(removal.lines)
    with checkout.exclusive():
        before, live = checkout.objects.find(removal.blob) or b"", checkout.live(path)
    kept = (line for at, line in enumerate(split_lines(decode(before))) if at not in lost)
    change = Change(path, before, None)
    if live is not None:
        sides = Version(live, context.member, 1), Version(before, context.member, 0)
        merged = combine(path, encode("".join(kept)), *sides, "log")[path]
        change = Change(path, merged, version_of(live))
    commit_changes(checkout, [change], Operation("sync", context.member, f"restore {path}"))


def _remember(context: Context, removals: list[_Removal]) -> None:
    draft = _record_file(context).with_suffix(".draft")
    write_durably(draft, json.dumps(removals).encode())
    draft.replace(_record_file(context))


def _record_file(context: Context) -> Path:
    return context.checkout.layout.work / "removed.json"
