"""Define the interface to git that `init`, `join` and `doctor` use to set up and check a clone.

`chorus_adapters.git.repository` implements it. It is no part of a `Backend`, since it is needed
before there is a vault to open. The repository of a member's code is in `code.py`.
"""

from typing import NamedTuple, Protocol


class RemoteBranch(NamedTuple):
    """This describes the branch of a remote on which a vault would be shared."""

    name: str | None  # None: the remote is empty, and takes whichever branch is pushed
    files: list[str]  # none if the branch does not exist yet
    is_related: bool = False  # whether it has a commit in common with the vault


class Repository(Protocol):
    """A repository is the git side of a vault's folder, for `init`, `join` and `doctor`."""

    def require_git(self) -> None:
        """Raise `NoGit` unless a git that is new enough is installed."""

    def is_nested(self) -> bool:
        """Return whether the vault, which need not exist yet, lies inside a larger repository."""

    def remote(self) -> str | None:
        """Return the URL that the clone syncs with."""

    def remote_is_empty(self, url: str) -> bool:
        """Return whether nothing was ever pushed there."""

    def look_at(self, url: str, branch: str | None) -> RemoteBranch:
        """Find out what the remote has on that branch, or on its default. Leaves no trace."""

    def clone(self, url: str, *, branch: str | None = None, may_create: bool = False) -> None:
        """Clone into an absent or empty folder. A failure leaves nothing behind.

        With no `branch`, it takes the remote's default, unless only another holds a vault.
        With `may_create`, a branch that the remote lacks starts from the default.
        """

    def prepare(self, remote: str | None, *, branch: str | None = None) -> list[str]:
        """Make the folder a clone, or complete its settings. Returns notices. Safe to repeat.

        With `branch`, the clone goes on from where it is, and syncs that branch from now on.
        """

    def branch(self) -> str | None:
        """Return the remote's branch that the clone syncs with."""

    def make_room(self, paths: list[str], member: str) -> list[str]:
        """Rename the remote's starter files, such as a README, where they differ from the folder's.

        The folder's own can then be pushed under those names. Returns notices.
        """

    def depends_on_folder(self) -> bool:
        """Return whether the member has git settings that apply only in certain folders."""

    def would_share(self, ignore: list[str]) -> list[str]:
        """Return the files that a push would share, given these further ignore patterns."""

    def problems(self) -> list[tuple[str, str]]:
        """List what in the clone gets in the way of sync, each with its fix."""

    def create_bare(self) -> None:
        """Make the folder an empty repository for clones to push to."""
