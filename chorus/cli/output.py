"""Print the results and errors of commands: in colour on a terminal, as plain text, or as JSON.

Results go to standard output, and everything else to standard error. Progress bars and requests to
confirm go through here too. This file decides what is printed, and `terminal.py` draws it if the
stream is a terminal.

A `Line` is a text, or a list of plain and `Styled` pieces, which are called its spans.
"""

import io
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TextIO

from chorus.cli import ci_escaping
from chorus.errors import ChorusError, UsageError
from chorus.model.text import printable
from chorus.ops.result import Result, plain
from chorus.ports.progress import Progress


class Styled(NamedTuple):
    """This is a piece of a line, with the name of the `rich` style to show it in."""

    text: str
    style: str


Line = str | Sequence[str | Styled]


class Verbatim(list[str | Styled]):
    """This marks a line to be printed without the escaping for CI runners that other lines get."""


def strong(text: str) -> Styled:
    return Styled(text, "bold")


def faint(text: str) -> Styled:
    return Styled(text, "dim")


def place(text: str) -> Styled:
    """Style a path."""
    return Styled(text, "cyan")


def who(text: str) -> Styled:
    """Style a member's name."""
    return Styled(text, "magenta")


def good(text: str) -> Styled:
    return Styled(text, "green")


def warning(text: str) -> Styled:
    return Styled(text, "yellow")


def bad(text: str) -> Styled:
    return Styled(text, "bold red")


def use_utf8() -> None:
    """Print the same bytes on every system. Windows would put a `\\r` before each line break."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")


def report(result: Result, lines: Callable[[], Iterable[Line]], as_json: bool) -> None:
    """Print a result, as JSON or as lines followed by its notices."""
    if as_json:
        _write_json(result.as_dict())
    else:
        write(lines(), sys.stdout)
        write_notices(result.notices)


def fail(error: ChorusError, as_json: bool) -> int:
    """Print an error, and return its exit status."""
    if as_json:
        described = {"code": error.code, "message": error.message, **plain(error.facts)}
        _write_json({"error": described})
    else:
        write_notices(error.notices)
        write([[bad("error: "), error.message]], sys.stderr)
    return error.exit_code


def write_notices(notices: Iterable[str]) -> None:
    write(([warning("note: "), notice] for notice in notices), sys.stderr)


def _write_json(data: object) -> None:
    line = ci_escaping.escape_json(json.dumps(data, ensure_ascii=False))
    write([Verbatim([line])], sys.stdout)


def write(lines: Iterable[Line], stream: TextIO) -> None:
    """Print lines, in colour if the stream is a terminal."""
    if stream.isatty():
        from chorus.cli import terminal

        terminal.paint([_for_terminal(line) for line in lines], stream)
    else:
        for line in lines:
            _to_pipe(stream.write, _for_pipe(line) + "\n")
    _to_pipe(stream.flush)


def _to_pipe(action: Callable[..., object], *arguments: str) -> None:
    """Call a stream's `write` or `flush`, and raise `BrokenPipeError` if its reader has gone.

    Systems report that with different errors.
    """
    try:
        action(*arguments)
    except OSError as error:
        from chorus import system

        if system.is_broken_pipe(error):
            raise BrokenPipeError from error
        raise


def _for_pipe(line: Line) -> str:
    text = "".join(span.text for span in _spans(line))
    return text if isinstance(line, Verbatim) else ci_escaping.escape_text(text)


def _for_terminal(line: Line) -> list[tuple[str, str]]:
    """Return a line's spans without control characters.

    What members wrote must not steer the terminal, nor a CI runner that provides one.
    """
    spans = [(printable(text), style) for text, style in _spans(line)]
    if isinstance(line, Verbatim):
        return spans
    return [(ci_escaping.escape_text(text), style) for text, style in spans]


def _spans(line: Line) -> list[Styled]:
    parts = [line] if isinstance(line, str) else line
    return [Styled(part, "") if isinstance(part, str) else part for part in parts]


def progress() -> Progress | None:
    """Return a callback that draws a progress bar, or None if nobody is looking."""
    if not sys.stderr.isatty():
        return None

    def advance(task: str, done: int, total: int) -> None:
        from chorus.cli import terminal

        terminal.advance(task, done, total)

    return advance


def confirm(question: str, notices: Iterable[str] = ()) -> bool:
    """Ask the person at the terminal, or return False if there is none.

    A refusal ends the command.
    """
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    from chorus.cli import terminal

    write_notices(notices)
    write([question], sys.stderr)
    if not terminal.ask("Go ahead now?"):
        raise UsageError("Stopped. Nothing was shared.")
    return True
