"""These commands keep members in step: `sync` and `conflicts`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from chorus.cli import output
from chorus.cli.command import Argument, Command, argument, confirming, flag, memory, optional
from chorus.cli.output import Line, faint, good, place, warning, who
from chorus.errors import ChorusError, UsageError
from chorus.model.text import counted

if TYPE_CHECKING:
    from chorus.ops.share.conflicts import Conflicts
    from chorus.ops.share.sync import Synced

_SETTLE = "Settle with `chorus conflicts NOTE --keep MEMBER`, or edit the note."


def _sync(args: Namespace) -> Synced | None:
    """Sync once, or with `--watch` keep syncing and print each outcome as it comes."""
    removal_options = {"restore": args.restore, "dismiss": args.dismiss}
    if not args.watch:
        return confirming(args, lambda yes: memory(args).sync(yes=yes, **removal_options))
    if args.yes or any(removal_options.values()):
        raise UsageError(
            "--yes, --restore and --dismiss are for one sync. Run that first, then --watch."
        )
    for outcome in memory(args).watch(args.interval):
        if isinstance(outcome, ChorusError):
            output.fail(outcome, args.json)
        else:
            output.report(outcome, partial(_show_synced, outcome, args), args.json)
        sys.stdout.flush()
    return None


def _show_synced(synced: Synced, args: Namespace) -> Iterator[Line]:
    if synced.pulled or synced.pushed:
        yield [good("Synced: "), f"{counted(synced.pulled, 'change')} in, {synced.pushed} out"]
    else:
        yield "Nothing came in, and nothing went out."
    yield from ([warning("Open conflict in "), place(path)] for path in synced.conflicts)
    if synced.conflicts:
        yield [faint(f"Both versions are kept. {_SETTLE}")]
    # A removal that is new has a notice of its own.
    told = " ".join(synced.notices)
    waiting = [removal for removal in synced.removals if removal.id not in told]
    for removal in waiting:
        yield [warning(f"Open removal {removal.id}: "), removal.summary]
    if waiting:
        yield [faint("Run `chorus sync --restore [ID]`, or `chorus sync --dismiss [ID]`.")]


def _show_conflicts(listed: Conflicts, args: Namespace) -> Iterator[Line]:
    if listed.settled:
        yield [good(f"Settled {counted(listed.settled, 'conflict')}, keeping "), who(args.keep)]
    elif not listed.conflicts:
        yield "No open conflicts."
    for conflict in listed.conflicts:
        yield [place(f"{conflict.path}:{conflict.line}")]
        for version in conflict.versions:
            words = version.text.strip().replace("\n", "\n    ") or "(removed this)"
            yield ["  ", who(version.member), ": ", words]
    if listed.conflicts:
        yield [faint(_SETTLE)]


def _one_or_all(name: str, help: str) -> Argument:
    """Declare an option that takes an id, and means all when it is given alone."""
    return argument(name, help, nargs="?", const=True, default=False, metavar="ID")


COMMANDS = (
    Command(
        "sync",
        "Commit my hand edits, take in what others shared, and share",
        ["chorus sync", "chorus sync --watch"],
        [
            flag("--yes", "confirm sharing the deletion of a large part of the vault"),
            _one_or_all("--restore", "put back one reported removal, or all"),
            _one_or_all("--dismiss", "close one reported removal for every member, or all"),
            flag("--watch", "keep syncing until interrupted"),
            argument(
                "--interval",
                "with --watch, how often to ask the remote (default 10)",
                type=float,
                default=10,
                metavar="SECONDS",
            ),
        ],
        _sync,
        _show_synced,
    ),
    Command(
        "conflicts",
        "List passages that two members changed differently, or settle them",
        ["chorus conflicts", 'chorus conflicts "Launch plan" --keep alice'],
        [
            optional("note", "only this note"),
            argument("--keep", "settle by keeping this member's versions", metavar="MEMBER"),
        ],
        lambda args: memory(args).conflicts(args.note, args.keep),
        _show_conflicts,
    ),
)
