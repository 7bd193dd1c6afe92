"""Define the questions that adapters can ask about a vault's routes, members and settings.

The direction is the reverse of other ports: `chorus.vault.rules` implements this one, and adapters
such as sync call it, since they may not import `chorus.vault`.
"""

from datetime import date
from typing import Protocol

from chorus.model.merge.style import MergeStyle
from chorus.ports.history import Identity


class VaultRules(Protocol):
    """These questions are answered from the vault's own settings.

    All but `route_of` also work while those are broken.
    """

    def merge_style(self, path: str) -> MergeStyle:
        """Return how two versions of this file are merged."""

    def route_of(self, path: str) -> tuple[str, bool] | None:
        """Return the kind of note that belongs at this path, and whether CHORUS itself keeps it."""

    def is_template(self, path: str) -> bool:
        """Return whether a note is a template, whose text is a form to fill in and not a fact."""

    def day_of(self, path: str) -> date | None:
        """The day whose daily note this path is, if it is one."""

    def member_of(self, identity: Identity) -> str | None:
        """Return the member who made a commit, where that is known."""

    def is_member(self, name: str) -> bool:
        """Return whether the group has a member of this name now."""

    def may_rename(self) -> bool:
        """Return whether sync may rename notes and mend links.

        It may not while `init` turns an existing folder into a vault, which must change no note.
        """

    def settings_problem(self, path: str, data: bytes) -> str | None:
        """Say why the vault could not be used with this content in this file, if so."""
