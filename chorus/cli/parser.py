"""Parse the command line into a `Command` and its arguments, and print the help.

Only the named command's parser is built, which keeps start-up fast.
"""

import argparse
import sys
from typing import NoReturn

from chorus import lazy
from chorus.cli import output
from chorus.cli.command import COMMON, Command
from chorus.cli.commands import COMMANDS, GROUPS
from chorus.cli.output import Line, faint, place, strong
from chorus.errors import UsageError
from chorus.version import __version__

# Names that other tools use, each with the command of ours to suggest for it.
_SYNONYMS = {
    **dict.fromkeys(("search", "find", "grep"), "recall"),
    **dict.fromkeys(("add", "new", "remember"), "capture"),
    **dict.fromkeys(("push", "pull"), "sync"),
    **dict.fromkeys(("tasks", "todo"), "task list"),
    "ls": "list",
    "clone": "join",
    "show": "read",
    "status": "doctor",
}
# One word: two dashes and a letter or digit, or one dash and a letter. So -5 is a number.
_FLAG = lazy.pattern(r"(?:--\w|-[^\W\d_])\S*")


class _Parser(argparse.ArgumentParser):
    """This parser raises `UsageError` instead of exiting, and takes text that starts with `-`."""

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized arguments: "):
            message = f"{message[:400]}. Put a text of several words in quotes"
        raise UsageError(f"{message[:1].upper()}{message[1:500]}. See `{self.prog} --help`.")

    def _parse_optional(self, word: str):  # type: ignore[no-untyped-def]
        """Override argparse's test of whether a word is a flag. None means that it is not.

        So "- buy milk" and "-5 degrees" are text. An unknown flag is refused, since it would
        otherwise be written to the vault as text.
        """
        name = word.partition("=")[0]
        if name in self._option_string_actions:
            return super()._parse_optional(word)
        if _FLAG.fullmatch(word):
            self.error(
                f"there is no flag {name[:40]}. If it is text, put `--` before it, "
                "or join it to its own flag with `=`"
            )
        return None


def parse(words: list[str]) -> tuple[Command, argparse.Namespace]:
    """Return the command that the words name, and its arguments.

    If they ask for the help or the version, print that and exit.
    """
    for length in (2, 1):  # A command's name has two words, such as `task add`, or one.
        if command := COMMANDS.get(" ".join(words[:length])):
            return command, _arguments(command, words[length:])
    if not words:
        _exit_with(overview())
    first, rest = words[0], words[1:]
    if first == "help" and rest:
        return parse([*rest, "--help"])
    if first in ("--version", "-V"):
        _exit_with([f"chorus {__version__}"])
    if first in ("help", "-h", "--help"):
        _exit_with(overview())
    # A family is the two-word commands that share a first word, such as `task`.
    family = [command for command in COMMANDS.values() if command.name.startswith(f"{first} ")]
    if family and ("-h" in rest or "--help" in rest):
        _exit_with([parser_of(command).format_help() for command in family])
    raise _unknown(first, family)


def _arguments(command: Command, words: list[str]) -> argparse.Namespace:
    parser = parser_of(command)
    # The intermixed parser lets an optional PATH follow a flag, but knows no `--`.
    return parser.parse_args(words) if "--" in words else parser.parse_intermixed_args(words)


def parser_of(command: Command) -> argparse.ArgumentParser:
    parser = _Parser(
        prog=f"chorus {command.name}",
        description=f"{command.summary}.",
        epilog="examples:\n" + "\n".join(f"  {example}" for example in command.examples),
        # A fixed width spares an import, and keeps the generated reference the same everywhere.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=79),
        allow_abbrev=False,
    )
    for name, help, options in (*command.arguments, *COMMON):
        shown = {} if name.startswith("-") else {"metavar": name.upper()}
        parser.add_argument(name, help=help, **{**shown, **options})
    parser.set_defaults(all_commands=COMMANDS)
    return parser


def overview() -> list[Line]:
    """Return the lines of `chorus --help`."""
    lines: list[Line] = [
        [strong("chorus"), ": one shared memory for a team and its agents"],
        "",
        "usage: chorus COMMAND [ARGUMENTS] [--vault PATH] [--member ID] [--json]",
    ]
    for title, commands in GROUPS.items():
        lines += ["", [strong(title)]]
        lines += [["  ", place(f"{command.name:<13}"), command.summary] for command in commands]
    return [*lines, "", [faint("New here? Run `chorus demo`. For examples: chorus COMMAND --help")]]


def _exit_with(lines: list[Line]) -> NoReturn:
    output.write(lines, sys.stdout)
    sys.exit(0)


def _unknown(word: str, family: list[Command]) -> UsageError:
    """Return the error for a first word that names no command, with a suggestion if possible."""
    import difflib

    if family:
        choices = " or ".join(f"`chorus {command.name}`" for command in family)
        return UsageError(f"Say which: {choices}.")
    if word.startswith("-"):
        return UsageError(f"The command comes first: `chorus COMMAND {word[:40]} …`.")
    if word in _SYNONYMS:
        close = [_SYNONYMS[word]]
    else:
        close = difflib.get_close_matches(word[:40], COMMANDS, 1)
    guess = f" Did you mean `chorus {close[0]}`?" if close else ""
    return UsageError(f"There is no command {word[:40]!r}.{guess} See `chorus --help`.")
