"""Define how long work tells a front end how far it has come."""

from collections.abc import Callable

# What is being done, how many steps are done, and how many there are.
Progress = Callable[[str, int, int], None]


def no_progress(task: str, done: int, total: int) -> None:
    """Ignore the progress. This is the default where nobody is watching."""
