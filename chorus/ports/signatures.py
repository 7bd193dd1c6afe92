"""Define how to ask who signed a commit. Only a backend on git has signatures.

`chorus_adapters.git.signatures` implements it. `chorus.vault.key_history` uses it to work out which
keys a member had at each commit, for `history` and `lint`.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

from chorus.ports.history import Identity


class Ancestor(NamedTuple):
    """One commit as `ancestry` lists it. `paths` are the watched files that it changed."""

    id: str
    parents: tuple[str, ...]
    author: Identity | None = None  # None unless `paths` has entries
    paths: tuple[str, ...] = ()  # for a merge, those that differ from every parent
    operation: str | None = None  # None unless `paths` has entries


class Signatures(Protocol):
    """Check who signed commits.

    A key is one line: an ssh public key, or `openpgp` and a public key in base64.
    """

    def own_key(self, member: str) -> str | None:
        """Return the key with which this clone signs that member's commits, if it does."""

    def signed(self, commits: Iterable[str]) -> dict[str, Identity]:
        """Return those of the commits that carry any signature, with their authors."""

    def verify(self, commit: str, keys: Collection[str]) -> bool | None:
        """Return whether one of the keys signed the commit, or None if no program can check."""

    def ancestry(self, commits: Collection[str], file_names: Collection[str]) -> Sequence[Ancestor]:
        """List these commits and all before them, parents first.

        It watches the files that have one of `file_names`, in any folder. The caller names the
        members' public notes, to find the commits that may have changed their keys.
        """
