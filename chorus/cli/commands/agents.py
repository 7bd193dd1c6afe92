"""These commands connect agents: `connect`, `link`, `mcp`, `hook` and `build`.

`mcp` and `hook` are run by an agent's client, and hand over to `chorus.mcp` and `chorus.hooks`.
"""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from chorus.api import Chorus
from chorus.cli.command import Command, argument, flag, memory, optional
from chorus.cli.commands.write import done
from chorus.cli.output import Line, faint, good, place, strong
from chorus.ops.result import Result

if TYPE_CHECKING:
    from chorus.ops.write.link import Linked
    from chorus.setup.connect import Connected

_CLIENTS = "claude-code, claude-desktop, codex, gemini, cursor or vscode"


def _connect(args: Namespace) -> Connected:
    return Chorus.connect(args.client, remove=args.remove, vault=args.vault, member=args.member)


def _show_connected(result: Connected, args: Namespace) -> Iterator[Line]:
    if args.client is None:
        yield from _show_clients(result)
        return
    title = result.clients[0].title
    if not result.changed:
        yield faint(f"{title} {'was not connected' if args.remove else 'is connected already'}.")
        return
    yield [good("Disconnected " if args.remove else "Connected "), f"{title}. Restart it."]
    for file in result.files:
        yield ["  ", place(file)]


def _show_clients(result: Connected) -> Iterator[Line]:
    for client in result.clients:
        advice = faint(f"not connected: run `chorus connect {client.name}`")
        yield [strong(f"{client.title:<16}"), good("connected") if client.connected else advice]
    if not result.clients:
        yield f"No client was found here. To set one up all the same, name it: {_CLIENTS}."


def _show_linked(linked: Linked, args: Namespace) -> Iterator[Line]:
    if linked.path is None:
        verb = "is no longer" if linked.changed else "is not"
        yield f"{linked.repository} {verb} linked to a project."
    else:
        verb = " is now linked to " if linked.changed else " is linked to "
        yield [strong(linked.repository), verb, place(linked.path)]


def _serve(args: Namespace) -> None:
    from chorus.mcp import serve

    serve({"vault": args.vault, "member": args.member})


def _hook(args: Namespace) -> None:
    from chorus import hooks

    hooks.run(args.event, {"vault": args.vault, "member": args.member}, args.client)


def _build(args: Namespace) -> Result:
    settings = {name: getattr(args, name) for name in ("vault", "group", "remote", "endpoint")}
    return Chorus.build(
        args.label, bake_key=args.bake_key, out=args.out, desktop=args.desktop, **settings
    )


COMMANDS = (
    Command(
        "connect",
        "Set up the server and hooks in an agent's client, or list those found",
        ["chorus connect", "chorus connect codex", "chorus connect cursor --remove"],
        [optional("client", _CLIENTS), flag("--remove", "take them out again")],
        _connect,
        _show_connected,
    ),
    Command(
        "link",
        "Tie the code repository that I am in to a project, for the whole group",
        ['chorus link "Billing"', "chorus link"],
        [
            optional("note", "the project's note; without it, show the project"),
            flag("--remove", "untie this repository"),
        ],
        lambda args: memory(args).link(args.note, remove=args.remove),
        _show_linked,
    ),
    Command("mcp", "Serve the memory to an MCP client, over stdio", ["chorus mcp"], [], _serve),
    Command(
        "hook",
        "Answer a client's hook; always exits 0",
        ["chorus hook SessionStart < event.json"],
        [
            argument(
                "event",
                "SessionStart, SubagentStart, UserPromptSubmit, PreToolUse, PostToolUse, "
                "PreCompact, Stop or SessionEnd",
            ),
            argument("--client", "whose hook it is (default: told by its input)", metavar="NAME"),
        ],
        _hook,
    ),
    Command(
        "build",
        "Make a Claude plugin or Desktop bundle with one member's settings in it",
        ["chorus build --label bob", "chorus build --label bob --bake-key --out dist"],
        [
            argument("--label", "the member it is for", required=True, metavar="MEMBER"),
            flag("--bake-key", "include the REST key"),
            flag("--desktop", "make a bundle for Claude Desktop instead"),
            argument("--out", "where to put it (default: here)", default=".", metavar="FOLDER"),
            argument("--group", "default: this vault's", metavar="NAME"),
            argument("--remote", "default: this vault's", metavar="URL"),
            argument("--endpoint", "for the REST backend", metavar="URL"),
        ],
        _build,
        done("Built"),
    ),
)
