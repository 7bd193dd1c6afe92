"""These commands connect agents: `mcp`, `hook` and `build`."""

from argparse import Namespace

from chorus.api import Chorus
from chorus.cli.command import Command, argument, flag
from chorus.cli.commands.write import done
from chorus.ops.result import Result


def _serve(args: Namespace) -> None:
    from chorus.mcp import serve

    serve(lambda: Chorus.open(args.vault, args.member))


def _hook(args: Namespace) -> None:
    from chorus import hooks

    hooks.run(args.event, {"vault": args.vault, "member": args.member})


def _build(args: Namespace) -> Result:
    settings = {name: getattr(args, name) for name in ("vault", "group", "remote", "endpoint")}
    return Chorus.build(args.label, bake_key=args.bake_key, out=args.out, **settings)


COMMANDS = (
    Command("mcp", "Serve the memory to an MCP client, over stdio", ["chorus mcp"], [], _serve),
    Command(
        "hook",
        "Answer a Claude Code hook; always exits 0",
        ["chorus hook SessionStart < event.json"],
        [argument("event", "SessionStart or Stop")],
        _hook,
    ),
    Command(
        "build",
        "Make a Claude plugin archive with one member's settings baked in",
        ["chorus build --label bob", "chorus build --label bob --bake-key --out dist"],
        [
            argument("--label", "the member it is for", required=True, metavar="MEMBER"),
            flag("--bake-key", "include the REST key"),
            argument("--out", "where to put it (default: here)", default=".", metavar="FOLDER"),
            argument("--group", "default: this vault's", metavar="NAME"),
            argument("--remote", "default: this vault's", metavar="URL"),
            argument("--endpoint", "for the REST backend", metavar="URL"),
        ],
        _build,
        done("Built"),
    ),
)
