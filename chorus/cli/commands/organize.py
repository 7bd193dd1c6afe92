"""Define the commands that sort notes and review changes.

They are `triage`, `reflect`, `rollup`, `rename`, `merge`, `history` and `undo`. The help lists them
under "Tend", and their operations are in `chorus.ops.organize`.
"""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from chorus.cli.command import NOTE, Command, argument, flag, memory, optional, standard_input
from chorus.cli.commands.write import done, item_line, show_related
from chorus.cli.output import Line, faint, good, place, strong, who
from chorus.cli.statement_text import wrapped
from chorus.errors import LimitExceeded, UsageError
from chorus.model.jsonfile import parse_json, without_fence
from chorus.model.limits import NOTE_BYTES
from chorus.model.text import counted, decode, encode

if TYPE_CHECKING:
    from chorus.ops.organize.history import Change, Changes
    from chorus.ops.organize.reflect import Reflected
    from chorus.ops.organize.rename import Moved
    from chorus.ops.organize.triage import Triaged
    from chorus.ops.organize.undo import Undone

PREVIEW = faint("That was a preview. Run it again with --apply.")


def _show_triaged(triaged: Triaged, args: Namespace) -> Iterator[Line]:
    if triaged.path:
        verb = "Discarded, and noted in " if triaged.to == "discard" else "Moved to "
        yield [good(verb), place(triaged.path)]
        return
    for item in triaged.items:
        yield item_line(item)
        yield [faint(f"          likely: {', '.join(item.homes)}")]
    hint = "Route one with `chorus triage ID --to KIND|NOTE|preference|discard`."
    yield [faint(hint)] if triaged.items else "Both inboxes are empty."


def _reflect(args: Namespace) -> Reflected:
    """Read the proposals as JSON, which may be inside a code fence, and run `reflect` on them."""
    if args.file is None and sys.stdin.isatty():
        raise UsageError("Give a JSON file of proposals, or pipe them in. See `chorus reflect -h`.")
    if args.file in (None, "-"):
        source, data = "Standard input", standard_input()
    else:
        source, data = args.file, _file_bytes(Path(args.file))
    unfenced = encode(without_fence(decode(data)))
    proposals = parse_json(unfenced, source, UsageError)
    return memory(args).reflect(proposals, apply=args.apply)


def _file_bytes(file: Path) -> bytes:
    if not file.is_file():
        raise UsageError(f"{file} is not a file. Give a JSON file, or - for standard input.")
    if file.stat().st_size > NOTE_BYTES:
        raise LimitExceeded(f"{file} is larger than the limit of 10 MB. Split it.")
    return file.read_bytes()


def _show_reflected(reflected: Reflected, args: Namespace) -> Iterator[Line]:
    for outcome in reflected.proposals:
        yield [good(f"{outcome.action:<7}"), place(outcome.path), faint(f"  {outcome.title}")]
    yield from show_related(reflected.related)
    if not reflected.proposals:
        yield "There were no proposals."
    elif not reflected.applied:
        yield [PREVIEW]


def _show_moved(moved: Moved, args: Namespace) -> Iterator[Line]:
    mended = f"; links mended in {counted(len(moved.mended), 'file')}" if moved.mended else ""
    yield [good("Now at "), place(moved.path), mended]


def _history(args: Namespace) -> Changes:
    return memory(args).history(
        args.note, blame=args.blame, limit=args.limit, since=args.since, by=args.by, diff=args.diff
    )


def _show_story(listed: Changes) -> Iterator[Line]:
    """Show `history --diff`: what each change did, in words, day by day from the oldest."""
    days: dict[str, list[Change]] = {}
    for change in reversed(listed.changes):
        day = (change.time or "")[:10]  # such as 2026-03-02
        days.setdefault(day, []).append(change)
    for number, day in enumerate(sorted(days)):
        if number > 0:
            yield ""
        yield [strong(f"{date.fromisoformat(day):%A} {day}")]
        yield from _show_day(days[day])


def _show_day(changes: list[Change]) -> Iterator[Line]:
    for change in changes:
        commit, by = _short_commit(change), _author_of(change)
        undoing = " (an undo)" if change.operation == "undo" else ""
        for line in change.story or [change.summary]:
            yield from wrapped(f"{line}, by {by}{undoing}", label=f"{commit:<8}  ")
            commit = ""  # Only a change's first line shows it.


def _show_history(listed: Changes, args: Namespace) -> Iterator[Line]:
    if not listed.changes:
        yield "Nothing was changed." if args.since or args.by else "No commit has touched this yet."
    elif args.diff:
        yield from _show_story(listed)
    else:
        yield from _show_columns(listed.changes, args.blame)


def _show_columns(changes: Sequence[Change], is_blame: bool) -> Iterator[Line]:
    """Show each change's commit, time and author, then its summary or the blamed line."""
    author_width = max(len(_author_of(change)) for change in changes)
    any_verified = any(change.verified for change in changes)
    for change in changes:
        cells = [
            faint(f"{_short_commit(change):<8} {_time_of(change):<16} "),
            who(f"{_author_of(change):<{author_width}} "),
        ]
        if any_verified:
            cells.append(good("verified " if change.verified else " " * 9))
        yield [*cells, f"{change.line:>4} {change.text}" if is_blame else change.summary]


def _short_commit(change: Change) -> str:
    return (change.commit or "")[:8]


def _author_of(change: Change) -> str:
    return change.member or change.author or "-"


def _time_of(change: Change) -> str:
    """Return a time such as `2026-03-02 14:05`, or why the change has none."""
    if change.time:
        return change.time[:16].replace("T", " ")
    return "before the clone" if change.commit else "not committed"


def _show_undone(undone: Undone, args: Namespace) -> Iterator[Line]:
    change = undone.changes[0]
    by: Line = [", by ", who(_author_of(change))] if args.commit else []
    yield [good("Undid "), change.summary, *by]
    yield from ([place(f"  {path}")] for path in undone.paths)


COMMANDS = (
    Command(
        "triage",
        "List both inboxes with likely homes, or route one item",
        ["chorus triage", 'chorus triage 3f9a1c20 --to decision --title "Use Postgres"'],
        [
            optional("id", "an item's id, or its first four characters or more"),
            argument("--to", "a kind, a note, preference or discard", metavar="HOME"),
            argument("--title", "for a new note (default: the item's first words)"),
        ],
        lambda args: memory(args).triage(args.id, args.to, args.title),
        _show_triaged,
    ),
    Command(
        "reflect",
        "Preview or apply a JSON list of proposals: {kind, title, body}",
        ["chorus reflect proposals.json", "chorus reflect --apply < proposals.json"],
        [optional("file", "default: standard input"), flag("--apply", "apply all, or none")],
        _reflect,
        _show_reflected,
    ),
    Command(
        "rollup",
        "Write or complete the group's rollup of a period",
        ["chorus rollup week", "chorus rollup month --date 2026-01-15"],
        [
            argument("period", "week, month, quarter or year"),
            argument("--date", "a day in the period (default: today)"),
        ],
        lambda args: memory(args).rollup(args.period, args.date),
        done("Rolled up in"),
    ),
    Command(
        "rename",
        "Give a note a new title, and mend every link",
        ['chorus rename "Acme Corp" "Acme Group"'],
        [
            NOTE,
            argument("title", "the new title; the old one stays as an alias"),
            flag("--force", "pass the duplicate gate; never overwrites"),
        ],
        lambda args: memory(args).rename(args.note, args.title, force=args.force),
        _show_moved,
    ),
    Command(
        "merge",
        "Move a note's text into another, and mend every link",
        ['chorus merge "ACME Inc" --into "Acme Corp"'],
        [NOTE, argument("--into", "the note that stays", required=True, metavar="NOTE")],
        lambda args: memory(args).merge(args.note, args.into),
        _show_moved,
    ),
    Command(
        "history",
        "Show who changed what and when, down to the line",
        [
            'chorus history --diff --since "last week"',
            "chorus history --by bob",
            'chorus history "Acme Corp" --blame',
        ],
        [
            optional("note", "only this note, across renames"),
            flag("--diff", "tell what each change did, in words, oldest first"),
            argument("--since", 'a day, or monday, 7d or "last week"', metavar="DATE"),
            argument("--by", "only this member's changes", metavar="MEMBER"),
            flag("--blame", "who wrote each line"),
            argument("--limit", "how many (default: 50)", type=int, default=50, metavar="N"),
        ],
        _history,
        _show_history,
    ),
    Command(
        "undo",
        "Take back my last operation, or anyone's change, keeping what came after",
        ["chorus undo", "chorus undo 3f9a1c20"],
        [optional("commit", "a change's id in `chorus history` (default: my last operation)")],
        lambda args: memory(args).undo(args.commit),
        _show_undone,
    ),
)
