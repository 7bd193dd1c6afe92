"""These commands keep members in step: `sync`, `conflicts`, `share` and `members`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from chorus.cli import output
from chorus.cli.command import NOTE, Argument, Command, argument, confirming, flag, memory, optional
from chorus.cli.output import Line, faint, good, place, warning, who
from chorus.errors import ChorusError, UsageError
from chorus.model.text import counted, one_line

if TYPE_CHECKING:
    from chorus.ops.organize.members import Members
    from chorus.ops.syncing.conflicts import Conflicts
    from chorus.ops.syncing.sync import Synced
    from chorus.ops.write.share import Shared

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
    # A removal is text that a commit took out, perhaps by accident. A new one has a notice of its
    # own, so only the others are listed here.
    notices = " ".join(synced.notices)
    waiting = [removal for removal in synced.removals if removal.id not in notices]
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


def _show_shared(shared: Shared, args: Namespace) -> Iterator[Line]:
    yield [good("Moved to "), place(shared.path), faint("  The next sync gives it to the group.")]
    yield from ([good("Copied "), place(path)] for path in shared.attachments)


def _show_members(listed: Members, args: Namespace) -> Iterator[Line]:
    """Show the active members and those who left, and with `--leave` what that member leaves."""
    yield from ([who(person.member)] for person in listed.members if person.active)
    gone = [f"{person.member} ({person.left})" for person in listed.members if not person.active]
    if gone:
        yield [faint(f"Left: {', '.join(gone)}")]
    if args.leave is not None:
        yield ""
        yield from _show_handover(listed, args.leave)


def _show_handover(listed: Members, member: str) -> Iterator[Line]:
    """Show the inbox items, tasks and notes for which a leaving member is still responsible.

    For a note, `held.text` is the property that names the member, such as `owner`.
    """
    yield f"{member} {'still holds:' if listed.held else 'holds nothing open.'}"
    for held in listed.held:
        if held.kind == "note":
            yield [f"  {held.text:<6} ", place(held.path)]
        else:
            yield [f"  {held.kind:<6} ", one_line(held.text), "  ", place(held.path)]
    if listed.copied:
        copied = counted(listed.copied, "item")
        yield [good(f"Copied {copied} to the group's inbox."), faint(" See `chorus triage`.")]
    for key in dict.fromkeys(held.text for held in listed.held if held.kind == "note"):
        yield [faint(f"Hand a note on with `chorus edit NOTE --set {key}=MEMBER`.")]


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
    Command(
        "share",
        "Move a private note to its shared home",
        ['chorus share "Reorg plan"'],
        [NOTE, flag("--force", "pass the duplicate gate; never overwrites")],
        lambda args: memory(args).share(args.note, force=args.force),
        _show_shared,
    ),
    Command(
        "members",
        "List the members, or mark one as gone and hand on their work",
        ["chorus members", "chorus members --leave bob"],
        [argument("--leave", "a member who has left, or a mistyped name", metavar="MEMBER")],
        lambda args: memory(args).members(leave=args.leave),
        _show_members,
    ),
)
