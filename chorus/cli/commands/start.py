"""Define the commands that set up a machine and its vault.

They are `demo`, `init`, `join`, `trust`, `config show`, `config set` and `completion`.
"""

from __future__ import annotations

import shlex
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from chorus.api import Chorus
from chorus.cli import output
from chorus.cli.command import Command, argument, confirming, flag, optional, text
from chorus.cli.commands import find, share, write
from chorus.cli.output import Line, faint, good, place, strong, warning, who

if TYPE_CHECKING:
    from chorus.setup.configure import Settings
    from chorus.setup.demo import Demo, Step
    from chorus.setup.init import Ready

_GROUP = argument("--group", "the group's name", metavar="NAME")
_BRANCH = argument("--branch", "the branch to sync (default: the remote's own)", metavar="NAME")
_BACKEND_ARGUMENTS = (
    argument("--remote", "the group's git URL", metavar="URL"),
    argument("--backend", "git (default), folder or rest", metavar="NAME"),
    argument("--endpoint", "the address of Obsidian's Local REST API", metavar="URL"),
    argument("--key", "its API key, or - for standard input", metavar="KEY"),
)


def _backend_settings(args: Namespace) -> dict[str, str | None]:
    return {"backend": args.backend, "endpoint": args.endpoint, "key": text(args.key)}


def _init(args: Namespace) -> Ready:
    backend_settings = _backend_settings(args)
    return confirming(
        args,
        lambda yes: Chorus.init(
            args.path or args.vault,
            group=args.group,
            member=args.member,
            remote=args.remote,
            yes=yes,
            timezone=args.timezone,
            branch=args.branch,
            progress=output.progress(),
            **backend_settings,
        ),
    )


def _join(args: Namespace) -> Ready:
    path = args.path or args.vault
    return Chorus.join(
        args.url, path, member=args.member, branch=args.branch, progress=output.progress()
    )


def _show_ready(ready: Ready, args: Namespace) -> Iterator[Line]:
    where: Line = [who(ready.member), f" in {ready.group}, at ", place(ready.vault)]
    if ready.remote and not ready.shared:
        yield [warning("Not shared, and so far only on this machine: "), *where]
        yield [faint("Next: correct the cause that is named, then run chorus sync")]
        return
    yield [good("Ready: "), *where]
    if ready.remote:
        branch = [] if ready.branch in (None, "main") else ["--branch", ready.branch]
        from chorus.system import command_line

        command = command_line("chorus", "join", ready.remote, *branch, "--member", "NAME")
        yield f"Others join with: {command}"
    yield [faint('Next: chorus load, or chorus capture decision "…" --body "…"')]


def _status_of_ready(ready: Ready) -> int:
    """Fail if sharing failed for a reason that waiting does not cure."""
    return 0 if ready.failure in (None, "offline") else 1


def _config_set(args: Namespace) -> Settings:
    named = ("member", "group", "vault", "remote", "source", "verify", "hooks_off")
    return Chorus.config_set(
        **{name: getattr(args, name) for name in named}, **_backend_settings(args)
    )


def _show_settings(shown: Settings, args: Namespace) -> Iterator[Line]:
    for name, setting in shown.settings.items():
        value = "-" if setting.value is None else str(setting.value)
        yield [f"{name:<19}", strong(value), faint(f"  ({setting.origin})")]
    yield [faint(f"The config file is {shown.file}")]


def _completion(args: Namespace) -> None:
    from chorus.cli.completion import script

    output.write([script(args.shell, args.all_commands)], sys.stdout)


def _show_demo(demo: Demo, args: Namespace) -> Iterator[Line]:
    """Show each step of the demo as a command with its output."""
    for step in demo.steps:
        if step.caption:
            yield from ("", [strong(step.caption)])
        yield [who(f"{step.member:>5}"), faint(" $ "), step.command]
        yield from _show_step_output(step, args)
    yield ""
    yield ["Open ", place(demo.vaults["alice"]), " in Obsidian to look around."]
    yield [faint("Start your own: chorus init PATH --group GROUP --member NAME")]


def _show_step_output(step: Step, args: Namespace) -> Iterator[Line]:
    """Show, indented, what one command of the demo printed. Errors and notes are shortened."""
    indent = " " * 8
    if step.result is None:
        without_advice = (step.error or "").partition(". Add to it")[0]
        yield [indent, warning(without_advice)]
        return
    name = step.command.split()[1]  # the word after `chorus`
    if name == "read":
        lines = step.result.as_dict()["text"].split("\n")
        yield from (indent + line for line in lines if line.startswith("- "))
        return
    commands = (*find.COMMANDS, *write.COMMANDS, *share.COMMANDS)
    show = {command.name: command.show for command in commands}[name]
    # `recall` shows the matches of its question in bold, and that is the command's last argument.
    step_args = Namespace(**vars(args), query=shlex.split(step.command)[-1:])
    for line in show(step.result, step_args):
        if line:
            yield [indent, line] if isinstance(line, str) else [indent, *line]


COMMANDS = (
    Command(
        "demo",
        "Watch two members write at once, sync and recall",
        ["chorus demo"],
        [optional("dir", "a new or empty folder (default: a temporary one)")],
        lambda args: Chorus.demo(args.dir),
        _show_demo,
    ),
    Command(
        "init",
        "Make a vault, or adopt an Obsidian vault without changing its notes",
        [
            "chorus init team-vault --group acme --member alice",
            "chorus init ~/Notes --group acme --member alice --remote git@example.com:vault.git",
        ],
        [
            optional("path", "the vault's folder (default: this one)"),
            _GROUP,
            *_BACKEND_ARGUMENTS,
            _BRANCH,
            argument("--timezone", "the group's, such as Europe/Berlin", metavar="ZONE"),
            flag("--yes", "share the files that are already there"),
        ],
        _init,
        _show_ready,
        _status_of_ready,
    ),
    Command(
        "join",
        "Clone the group's vault and become a member",
        ["chorus join git@example.com:vault.git --member bob"],
        [
            argument("url", "the group's git URL"),
            optional("path", "where to put the clone (default: ~/chorus/GROUP)"),
            _BRANCH,
        ],
        _join,
        _show_ready,
        _status_of_ready,
    ),
    Command(
        "trust",
        "Accept the REST server's self-signed certificate on this machine",
        ["chorus trust --endpoint https://127.0.0.1:27124"],
        [
            argument("--endpoint", "default: the one that is set", metavar="URL"),
            flag("--yes", "accept a certificate that has changed"),
        ],
        lambda args: confirming(args, lambda yes: Chorus.trust(yes=yes, endpoint=args.endpoint)),
        lambda trusted, args: [[good("Trusted "), f"the certificate {trusted.fingerprint}"]],
    ),
    Command(
        "config show",
        "Show each setting and where it came from",
        ["chorus config show"],
        [],
        lambda args: Chorus.config_show(vault=args.vault, member=args.member),
        _show_settings,
    ),
    Command(
        "config set",
        "Save settings for this machine; an empty value removes one",
        ["chorus config set --member alice --vault ~/chorus/acme"],
        [
            _GROUP,
            *_BACKEND_ARGUMENTS,
            argument("--verify", "TLS checking: on, off or a certificate file", metavar="HOW"),
            argument("--source", "the git URL or wheel to install CHORUS from", metavar="URL"),
            argument("--hooks-off", "hooks to turn off, with commas, or all", metavar="EVENTS"),
        ],
        _config_set,
        _show_settings,
    ),
    Command(
        "completion",
        "Print a script that completes commands and flags in your shell",
        ["chorus completion bash > ~/.local/share/bash-completion/completions/chorus"],
        [argument("shell", "bash, zsh or fish", choices=("bash", "zsh", "fish"))],
        _completion,
    ),
)
