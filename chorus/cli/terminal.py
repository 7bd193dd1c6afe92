"""Draw colours, prompts and progress bars with `rich`.

`output.py` imports this module only on a terminal, since importing `rich` is slow.
"""

import atexit
from typing import TextIO

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.prompt import Confirm
from rich.text import Text

# Fewer steps than this are over before a bar could be read.
_WORTH_A_BAR = 200

_bar = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    MofNCompleteColumn(),
    console=Console(stderr=True),
    transient=True,
    redirect_stdout=False,
    redirect_stderr=False,
)


def paint(lines: list[list[tuple[str, str]]], stream: TextIO) -> None:
    """Print lines, each of which is a list of texts with their styles."""
    _end_bar()
    if lines:
        text = Text("\n").join(Text.assemble(*line) for line in lines)
        Console(file=stream, soft_wrap=True).print(text)


def ask(question: str) -> bool:
    try:
        return Confirm.ask(question, default=False, console=Console(stderr=True))
    except EOFError:
        return False


def advance(task: str, done: int, total: int) -> None:
    """Update the progress bar, which appears only for long tasks."""
    if done >= total:
        _end_bar()
    elif total >= _WORTH_A_BAR:
        if not _bar.task_ids:
            _bar.add_task(task)
            _bar.start()
        _bar.update(_bar.task_ids[0], description=task, completed=done, total=total)


@atexit.register
def _end_bar() -> None:
    for task in _bar.task_ids:
        _bar.stop()
        _bar.remove_task(task)
