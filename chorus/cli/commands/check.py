"""Define the commands that check and repair: `lint`, `sweep`, `health`, `doctor`, `migrate`.

`lint` is declared here, but run and shown by `../linting.py`, which is imported only for it.
"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from chorus.api import Chorus
from chorus.cli.command import Command, argument, flag, memory, optional
from chorus.cli.commands.organize import PREVIEW
from chorus.cli.output import Line, bad, faint, good, place, strong, warning, who
from chorus.model.text import counted

if TYPE_CHECKING:
    from chorus.ops.check.health import Health
    from chorus.ops.check.lint import Linted
    from chorus.ops.check.migrate import Migrated
    from chorus.ops.check.sweep import Swept
    from chorus.setup.doctor import Diagnosis

_APPLY = flag("--apply", "make the changes (default: preview)")
_MAX_LISTED = 10  # paths that `health` lists under one title


def _lint(args: Namespace) -> Linted:
    from chorus.cli import linting

    return linting.run(args)


def _show_findings(linted: Linted, args: Namespace) -> Iterator[Line]:
    from chorus.cli import linting

    return linting.show(linted, args)


def _show_swept(swept: Swept, args: Namespace) -> Iterator[Line]:
    for repair in swept.repairs:
        yield [place(repair.path), f": {repair.message} ", faint(f"[{repair.rule}]")]
    if not swept.repairs:
        yield "Nothing can be repaired mechanically. `chorus lint` shows what else there is."
    else:
        yield [good(f"Made {counted(len(swept.repairs), 'repair')}.") if swept.applied else PREVIEW]


def _show_health(health: Health, args: Namespace) -> Iterator[Line]:
    """Show the counts of notes, what each member wrote, the inboxes, and the notes to look at."""
    kinds = ", ".join(f"{count} {kind}" for kind, count in health.kinds.items())
    yield [strong(counted(health.notes, "note")), faint(f"  (captured: {kinds or 'none'})")]
    yield from _show_activity(health)
    yield from _show_inboxes(health)
    yield from _show_paths("Open conflicts", health.conflicts)
    yield from _show_paths("Statements that disagree", health.disagreements)
    pairs = [" and ".join(pair) for pair in health.duplicates]
    yield from _show_paths("Possible duplicates", pairs)
    yield from _show_paths("Stale", health.stale)
    yield from _show_paths("No links in or out", health.orphans)
    if health.path:
        yield [good("Written to "), place(health.path)]


def _show_activity(health: Health) -> Iterator[Line]:
    for activity in health.members:
        wrote = f"{counted(activity.notes, 'note')}, {counted(activity.lines, 'line')}"
        if activity.edits:
            wrote += f", {counted(activity.edits, 'edit')} by hand"
        last_active = activity.last_active or "never"
        yield ["  ", who(activity.member), f": {wrote}, last wrote {last_active}"]


def _show_inboxes(health: Health) -> Iterator[Line]:
    for inbox in health.inboxes:
        if inbox.items:
            days = inbox.oldest_days
            age = f", the oldest for {counted(days, 'day')}" if days else ""
            name = "Group inbox" if inbox.inbox == "group" else f"Inbox of {inbox.inbox}"
            yield f"{name}: {counted(inbox.items, 'item')}{age}"


def _show_paths(title: str, paths: Sequence[str]) -> Iterator[Line]:
    """Show a title with the number of paths, and then the first few of them."""
    yield [f"{title}: ", warning(str(len(paths))) if paths else good("none")]
    for path in paths[:_MAX_LISTED]:
        yield [place(f"  {path}")]
    if len(paths) > _MAX_LISTED:
        yield [faint(f"  … and {len(paths) - _MAX_LISTED:,} more, which --json lists")]


def _show_diagnosis(diagnosis: Diagnosis, args: Namespace) -> Iterator[Line]:
    for check in diagnosis.checks:
        style = {"ok": good, "warn": warning, "fail": bad}[check.status]
        yield [style(f"{check.status:<5}"), strong(f"{check.name:<13}"), check.message]
        if check.fix:
            yield [" " * 18, faint(check.fix)]


def _show_migrated(migrated: Migrated, args: Namespace) -> Iterator[Line]:
    yield from (f"{move.source} → {move.target}" for move in migrated.moves)
    yield from (f"links mended in {path}" for path in migrated.mended)
    if not migrated.needed:
        yield [good("The vault has schema 5 already, and nothing needs to move.")]
        return
    if not migrated.moves:
        yield "No file is at a retired path."
    yield [good("The vault has schema 5.") if migrated.applied else PREVIEW]


COMMANDS = (
    Command(
        "lint",
        "Check the vault; needs no settings and writes nothing",
        ["chorus lint", "chorus lint . --format github --commits origin/main~5..HEAD --strict"],
        [
            optional("path", "a vault, or a file or folder in one"),
            argument(
                "--format", "default: text", choices=("text", "json", "github"), default="text"
            ),
            argument("--commits", "also audit who wrote these commits", metavar="RANGE"),
            flag("--strict", "fail on warnings too"),
        ],
        _lint,
        _show_findings,
        lambda linted: 0 if linted.passed else 1,
    ),
    Command(
        "sweep",
        "Preview or make the mechanical repairs of what lint finds",
        ["chorus sweep", "chorus sweep --apply"],
        [_APPLY],
        lambda args: memory(args).sweep(apply=args.apply),
        _show_swept,
    ),
    Command(
        "health",
        "Show activity, inbox age, and stale, orphaned or doubled notes",
        ["chorus health", "chorus health --write"],
        [flag("--write", "save it as a note with charts, under _agent/health/")],
        lambda args: memory(args).health(write=args.write),
        _show_health,
    ),
    Command(
        "doctor",
        "Check this machine's set-up, with a fix for each problem",
        ["chorus doctor"],
        [],
        lambda args: Chorus.doctor(vault=args.vault, member=args.member),
        _show_diagnosis,
        lambda diagnosis: 0 if diagnosis.passed else 1,
    ),
    Command(
        "migrate",
        "Preview or make the move from schema 4 to 5",
        ["chorus migrate", "chorus migrate --apply"],
        [_APPLY],
        lambda args: memory(args).migrate(apply=args.apply),
        _show_migrated,
    ),
)
