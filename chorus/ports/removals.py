"""Define the interface to the ledger: the list of text and files perhaps removed by accident.

Sync adds to that list, and each removal stays on it until a member restores or dismisses it.

`chorus_adapters.git.sync.git_sync` implements it. `lint` also asks it what a merge commit dropped.
"""

from typing import NamedTuple, Protocol


class Removal(NamedTuple):
    """A removal is text or files that one change took out, perhaps by accident."""

    id: str  # the same in every clone
    # `entries`: another member's entries were removed. `old-copy`: an old copy of a file was saved
    # over a newer one. `merge`: a merge commit dropped work. `files`: a large part of the vault was
    # deleted. `settings`: the marker or the routing file was broken.
    kind: str
    member: str  # whose change removed it
    paths: tuple[str, ...]
    summary: str  # one sentence


class DroppedWork(NamedTuple):
    """This names a file whose changes a merge commit left out."""

    path: str
    is_back: bool  # a later commit has restored or dismissed it


class RemovalLedger(Protocol):
    """The ledger lists the open removals, and restores or dismisses them."""

    def open(self) -> list[Removal]:
        """Return the removals that this clone has reported, and whose text is still missing."""

    def restore(self, member: str, id: str | None) -> list[str]:
        """Commit what one removal took, or with None all open ones. Returns notices.

        Raises `NotFound` for an unknown id. Uses no network.
        """

    def dismiss(self, member: str, ids: list[str]) -> list[str]:
        """Close these removals for the whole group, leaving the text out. Returns notices."""

    def dropped_by(self, merge: str) -> list[DroppedWork]:
        """Return what a merge commit left out of its parents' changes. Writes nothing."""
