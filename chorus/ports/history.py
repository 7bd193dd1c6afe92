"""Define how to ask who changed what and when. Only a backend on git has a history.

`chorus_adapters.git.history` implements it, and operations and the index call it.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple, Protocol


class Identity(NamedTuple):
    """An identity is a commit's author. `member` is set where CHORUS made the commit."""

    member: str | None
    name: str
    email: str


class FileChange(NamedTuple):
    status: str  # added, changed, deleted or renamed
    path: str
    old_path: str | None  # before a rename


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    author: Identity
    time: int  # when it was authored, in seconds since 1970
    operation: str | None  # the CHORUS operation that made it, if any
    subject: str
    files: tuple[FileChange, ...]  # none for a merge, or where a shallow clone's history ends
    operation_id: str | None = None  # unlike `id`, a rebase keeps it
    utc_offset: int = 0  # of its author's clock, in seconds
    is_restoring: bool = False  # It puts back others' text that a merge or an editor had removed.

    @property
    def day(self) -> date:
        """The day on which it was authored, where its author was."""
        last_second = 253_402_300_799  # of the year 9999; a commit may claim any time
        local_seconds = min(max(self.time + self.utc_offset, 0), last_second)
        return datetime.fromtimestamp(local_seconds, UTC).date()

    def places_of(self, file: FileChange) -> tuple[tuple[str, str], tuple[str, str]]:
        """Return where `History.files_at` finds one of its files before it, and after it."""
        return (f"{self.id}^", file.old_path or file.path), (self.id, file.path)


class BlamedLine(NamedTuple):
    text: str
    commit: str | None  # None while the line is not committed
    author: Identity | None
    time: int | None


class History(Protocol):
    """A history answers questions about a vault's commits. It changes nothing."""

    def head(self) -> str | None:
        """Return the newest commit. This is cheap enough to ask on every recall."""

    def shared_head(self) -> str | None:
        """Return the newest commit taken in from the remote, whose id no rebase changes."""

    def email(self) -> str | None:
        """Return the address under which plain git commits in this clone."""

    def commits(
        self,
        revisions: str = "HEAD",
        *,
        path: str | None = None,
        limit: int | None = None,
        without: str | None = None,
    ) -> Sequence[Commit]:
        """List commits, newest first, following `path` across renames.

        A bad range raises `UsageError`. `without` names a member whose CHORUS commits are left out.
        It is not meant to be given with a `path`.
        """

    def creators(self, since: str | None) -> dict[str, Identity]:
        """Return who added each file that was added or renamed after commit `since`, or ever."""

    def files_at(self, places: Iterable[tuple[str, str]]) -> Iterator[bytes | None]:
        """Yield, for each commit and path, the file as it was then."""

    def blame(self, path: str) -> Sequence[BlamedLine]:
        """Return each line of the live file, with the commit that last changed it."""


def before_and_after(history: History, commits: Sequence[Commit]) -> Iterator[tuple[bytes, bytes]]:
    """Yield a file's bytes before and after each commit. The commits are those of that one file."""
    places = (
        place for each in commits for file in each.files[:1] for place in each.places_of(file)
    )
    versions = (data or b"" for data in history.files_at(places))
    return zip(versions, versions, strict=True)  # One iterator twice gives its items in pairs.
