"""Where the vault's files are kept. The files are the truth; all else derives from them.

A *path* is relative to the vault, with `/`. A *version* changes whenever a file's bytes do.
A *stamp* is cheaper to get than a version, and may also change when the bytes did not.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from chorus.errors import ChorusError


class Blob(NamedTuple):
    data: bytes
    version: str


class Change(NamedTuple):
    """Write `data`, or delete with None, if the file is at version `expect` (None: absent)."""

    path: str
    data: bytes | None
    expect: str | None


class Operation(NamedTuple):
    """Who makes a set of changes, and why: `capture`, `alice`, `decision: Use Postgres`."""

    name: str
    member: str
    summary: str


class Store(Protocol):
    def scan(self) -> Mapping[str, str]:
        """The stamp of every note that Obsidian shows, and perhaps of other files, by path."""

    def paths(self) -> list[str]:
        """Every file that Obsidian shows, sorted. This may cost more than `scan`."""

    def names(self, folder: str) -> list[str]:
        """The sorted visible names in one folder ("" is the root). Folders end in `/`."""

    def read(self, path: str, *, limit: int | None = None) -> Blob | None:
        """The file, or None. Raises `LimitExceeded` if it has more than `limit` bytes."""

    def read_many(self, paths: Sequence[str], *, limit: int) -> Iterator[Blob | ChorusError | None]:
        """What `read` returns or raises for each path, in order. Few are held at a time.

        A failure of the whole store, such as `Unreachable`, is raised.
        """

    def lock(self) -> AbstractContextManager[object]:
        """Keep other writers out. Waits its turn up to a bound, then raises `Locked`."""

    def apply(self, changes: Sequence[Change], operation: Operation) -> None:
        """Under the lock, make all the changes or none. Raises `StaleVersion` on a mismatch."""
