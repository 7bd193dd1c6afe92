"""Define `Progress`, the callback with which slow work, such as indexing, says how far it has come.

The caller of `api.Chorus` supplies it, as the command line does. It is a port because both
operations and adapters call it, and neither may print.
"""

from collections.abc import Callable

# What is being done, how many steps are done, and how many there are.
Progress = Callable[[str, int, int], None]


def no_progress(task: str, done: int, total: int) -> None:
    """Ignore the progress. This is the default where nobody is watching."""
