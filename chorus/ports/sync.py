"""Define the interface for syncing: taking in the group's changes, and sharing this clone's.

The git and REST backends implement it, and the operation in `chorus.ops.syncing.sync` calls it.
"""

from typing import NamedTuple, Protocol


class SyncOutcome(NamedTuple):
    pulled: int  # commits taken in
    pushed: int  # commits shared
    arrived: tuple[str, ...]  # paths that the pulled commits added
    hand_edits: tuple[str, ...]  # paths that were changed here without CHORUS, and went out
    notices: tuple[str, ...]  # what the member should know, each with its next step


class Sync(Protocol):
    """This exchanges changes between one member's copy and the group's."""

    def run(
        self,
        member: str,
        *,
        gather: bool = True,
        push: bool = True,
        patience: float | None = None,
        yes: bool = False,
        restore: bool = False,
    ) -> SyncOutcome:
        """Take in what others shared, then share.

        `gather` commits hand edits first. `patience` bounds, in seconds, the wait for the
        network and for another sync. `yes` confirms a large deletion. `restore` first puts
        back all that a sync has reported as removed.
        Raises `Unreachable`, `AuthFailed`, `PushRejected`, `NeedsConfirmation` or `Locked`,
        with all local work safe.
        """

    def unshared(self) -> int:
        """Count the local changes that the group has not got yet, without using the network."""
