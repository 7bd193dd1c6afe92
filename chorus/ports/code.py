"""Define the interface that finds the code repository in which a member is working.

That repository is not the vault. It tells `load` and the hooks which project the work belongs to.

`chorus_adapters.git.code_repositories` implements it, and `chorus.vault.project` calls it. The
vault's own repository is in `repository.py`.
"""

from pathlib import Path
from typing import NamedTuple, Protocol


class CodeRepository(NamedTuple):
    root: Path  # of the work tree
    git_folder: Path  # All work trees of one clone share it.
    branch: str | None  # None if no branch is checked out


class CodeRepositories(Protocol):
    def around(self, folder: Path) -> CodeRepository | None:
        """Find the repository that a folder lies in."""

    def addresses(self, git_folder: Path) -> list[str]:
        """List the addresses of a clone's remotes, that of `origin` first."""
