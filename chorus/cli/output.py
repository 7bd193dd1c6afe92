"""Colour on a terminal, plain text in a pipe. Results go to stdout, and the rest to stderr."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TextIO

from chorus.errors import ChorusError, UsageError
from chorus.model.text import printable
from chorus.ops.result import Result, plain
from chorus.ports.progress import Progress


class Styled(NamedTuple):
    text: str
    style: str


Line = str | Sequence[str | Styled]


def strong(text: str) -> Styled:
    return Styled(text, "bold")


def faint(text: str) -> Styled:
    return Styled(text, "dim")


def place(text: str) -> Styled:
    return Styled(text, "cyan")


def who(text: str) -> Styled:
    return Styled(text, "magenta")


def good(text: str) -> Styled:
    return Styled(text, "green")


def warning(text: str) -> Styled:
    return Styled(text, "yellow")


def bad(text: str) -> Styled:
    return Styled(text, "bold red")


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def report(result: Result, lines: Callable[[], Iterable[Line]], as_json: bool) -> None:
    if as_json:
        write([json.dumps(result.as_dict(), ensure_ascii=False)], sys.stdout)
    else:
        write(lines(), sys.stdout)
        write(([warning("note: "), notice] for notice in result.notices), sys.stderr)


def fail(error: ChorusError, as_json: bool) -> int:
    if as_json:
        described = {"code": error.code, "message": error.message, **plain(error.facts)}
        write([json.dumps({"error": described}, ensure_ascii=False)], sys.stdout)
    else:
        write([[bad("error: "), error.message]], sys.stderr)
    return error.exit_code


def write(lines: Iterable[Line], stream: TextIO) -> None:
    spans = ([line] if isinstance(line, str) else line for line in lines)
    if stream.isatty():
        from chorus.cli import terminal

        terminal.paint([[_harmless(span) for span in line] for line in spans], stream)
    else:
        for line in spans:
            stream.write("".join(s if isinstance(s, str) else s.text for s in line) + "\n")
    stream.flush()


def _harmless(span: str | Styled) -> tuple[str, str]:
    """What members wrote must not steer the terminal."""
    text, style = (span, "") if isinstance(span, str) else span
    return printable(text), style


def progress() -> Progress | None:
    if not sys.stderr.isatty():
        return None

    def advance(task: str, done: int, total: int) -> None:
        from chorus.cli import terminal

        terminal.advance(task, done, total)

    return advance


def confirm(question: str) -> bool:
    """False where nobody can be asked. A refusal ends the command."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    from chorus.cli import terminal

    write([question], sys.stderr)
    if not terminal.ask("Go ahead now?"):
        raise UsageError("Stopped. Nothing was shared.")
    return True
