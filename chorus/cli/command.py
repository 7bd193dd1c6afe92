"""Define `Command` and `Argument`, with which the files in `commands/` declare each command.

It also has the helpers that they share, to open the vault, read standard input and ask to confirm.
"""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from chorus.api import Chorus
from chorus.cli import output
from chorus.cli.output import Line
from chorus.errors import LimitExceeded, NeedsConfirmation, UsageError
from chorus.model.limits import NOTE_BYTES
from chorus.ops.result import Result

T = TypeVar("T")


class Argument(NamedTuple):
    """This describes one argument of a command. `options` are passed on to argparse."""

    name: str
    help: str
    options: dict[str, Any]


class Command(NamedTuple):
    """A command has help texts, arguments and three functions.

    `run` calls the API, `show` turns its result into lines, and `status` into an exit status.
    """

    name: str  # one word, or two
    summary: str
    examples: Sequence[str]
    arguments: Sequence[Argument]
    run: Callable[[Namespace], Result | None]
    show: Callable[[Any, Namespace], Iterable[Line]] = lambda result, args: ()
    status: Callable[[Any], int] = lambda result: 0


def argument(name: str, help: str, **options: Any) -> Argument:
    return Argument(name, help, options)


def optional(name: str, help: str) -> Argument:
    """Declare a positional argument that may be left out."""
    return argument(name, help, nargs="?")


def flag(name: str, help: str) -> Argument:
    return argument(name, help, action="store_true")


def repeated(name: str, help: str, metavar: str) -> Argument:
    return argument(name, f"{help}; may be repeated", action="append", default=[], metavar=metavar)


# Every command takes these.
COMMON = (
    argument("--vault", "the vault's folder", metavar="PATH"),
    argument("--member", "who is writing", metavar="ID"),
    flag("--json", "print one JSON object"),
    flag("--trace", "show each git call and decision, without credentials"),
)
NOTE = argument("note", "a path, title, alias or [[wikilink]]")
TEXT = argument("text", "the words, or - for standard input")
BODY = argument("--body", "Markdown, or - for standard input", default="", metavar="TEXT")


def memory(args: Namespace) -> Chorus:
    """Open the vault that the command line names."""
    return Chorus.open(args.vault, args.member, progress=output.progress())


def text(value: T) -> T | str:
    """Return an argument's text, which is read from standard input if it is `-`."""
    if value != "-":
        return value
    try:
        return standard_input().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("Standard input is not UTF-8. Convert it and try again.") from None


def standard_input() -> bytes:
    """Read all of standard input, up to the size limit of a note."""
    data = sys.stdin.buffer.read(NOTE_BYTES + 1)
    if len(data) > NOTE_BYTES:
        raise LimitExceeded("Standard input is larger than the limit of 10 MB. Split it.")
    return data


def confirming(args: Namespace, call: Callable[[bool], T]) -> T:
    """Run `call(yes)` with the value of `--yes`, and return its result.

    If it needs a confirmation, ask the person at the terminal, and run it again with True.
    """
    try:
        return call(args.yes)
    except NeedsConfirmation as error:
        if args.json or not output.confirm(error.message, error.notices):
            raise
    return call(True)
