"""Define how a vault is set up as a git clone."""

from typing import Protocol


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

    def clone(self, url: str) -> None:
        """Clone into an absent or empty folder. A failure leaves nothing behind."""

    def prepare(self, remote: str | None) -> list[str]:
        """Make the folder a clone, or complete its settings. Returns notices. Safe to repeat."""

    def would_share(self, ignore: list[str]) -> list[str]:
        """Return the files that a push would share, given these further ignore patterns."""

    def problems(self) -> list[tuple[str, str]]:
        """List what in the clone gets in the way of sync, each with its fix."""

    def create_bare(self) -> None:
        """Make the folder an empty repository for clones to push to."""
