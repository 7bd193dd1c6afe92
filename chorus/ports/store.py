"""Define the store, which keeps the vault's files.

The files are the truth, and all else derives from them. Each backend in `chorus_adapters`
implements `Store`, and one whose files are on this machine's disk also offers a `Worktree`.

A *path* is relative to the vault, with `/`. A *version* changes whenever a file's bytes do. A
*stamp* is cheaper to get than a version, and may also change when the bytes did not.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import NamedTuple, Protocol

from chorus.errors import ChorusError


class Blob(NamedTuple):
    """A blob is a file's bytes with their version."""

    data: bytes
    version: str


class Change(NamedTuple):
    """A change writes `data`, or deletes with None, if the file is at version `expect`.

    An `expect` of None means that the file must be absent.
    """

    path: str
    data: bytes | None
    expect: str | None


class Operation(NamedTuple):
    """This says who makes a set of changes, and why.

    An example is `capture`, `alice`, `decision: Use Postgres`.
    """

    name: str
    member: str
    summary: str
    moment: datetime | None = None  # when it happens for the group, if that is known


class Store(Protocol):
    """A store reads and writes the files of one vault."""

    def scan(self) -> Mapping[str, str]:
        """Return a stamp by path for every note that Obsidian shows, and perhaps other files."""

    def paths(self) -> list[str]:
        """Return every file that Obsidian shows, sorted. This may cost more than `scan`."""

    def names(self, folder: str) -> list[str]:
        """Return the sorted visible names in one folder ("" is the root). Folders end in `/`."""

    def read(self, path: str, *, limit: int | None = None) -> Blob | None:
        """Read a file, or return None. Raises `LimitExceeded` if it has more than `limit` bytes."""

    def read_many(self, paths: Sequence[str], *, limit: int) -> Iterator[Blob | ChorusError | None]:
        """Yield what `read` returns or raises for each path, in order, holding few at a time.

        A failure of the whole store, such as `Unreachable`, is raised.
        """

    def lock(self) -> AbstractContextManager[object]:
        """Keep other writers out. This waits for a limited time, then raises `Locked`."""

    def apply(self, changes: Sequence[Change], operation: Operation) -> None:
        """Under the lock, make all the changes or none. Raises `StaleVersion` on a mismatch."""


class Worktree(Protocol):
    """Shortcuts that a store on this machine's disk offers, so that the index need not scan it."""

    def stamps(self, paths: Iterable[str]) -> Mapping[str, str]:
        """What `Store.scan` would give for these paths alone."""

    def uncommitted(self) -> list[str]:
        """The committed notes that may have been changed since. Without git there are none."""
