"""Define how `import` reads a folder outside the vault. Nothing there is ever changed.

`chorus_adapters.source` implements it, and `chorus.ops.write.importing` calls it.
"""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple, Protocol

from chorus.ports.history import Identity


class Origin(NamedTuple):
    """This says where a file comes from, as far as its history or its disk can tell."""

    author: Identity | None
    created: date | None
    updated: date | None = None
    updated_by: Identity | None = None


class Source(Protocol):
    """A source is the folder, or the one file, that is imported.

    A *path* is relative to that folder, with `/`.
    """

    folder: str  # the folder's full path, with `/`
    # What all clones of the folder's git repository have in common. It is empty without one.
    identity: str
    # The folder's place in its git repository, ending in `/`. It is empty at the top.
    prefix: str
    notices: list[str]

    def paths(self) -> list[str]:
        """Return the Markdown files to import, sorted."""

    def all_paths(self) -> list[str]:
        """Return every file that a link may lead to."""

    def left_out(self) -> dict[str, str]:
        """Return the Markdown files and the folders that cannot be taken, each with the reason."""

    def read(self, path: str) -> bytes:
        """Read a file. A failure raises a `ChorusError`, whose message is a clause."""

    def origin(self, path: str) -> Origin:
        """Return who added a file to git and when, or else the day on which it was last saved."""

    def is_home_level(self, path: str) -> bool:
        """Return whether Claude Code applies this file to all of a user's projects."""


# Opens the source at a path. Raises `UsageError` if there is none.
OpenSource = Callable[[str], Source]
