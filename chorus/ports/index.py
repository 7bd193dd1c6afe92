"""A disposable cache of what the notes say. It never writes back.

Every question is answered from the files as they are at the last `refresh`.
"""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple, Protocol


class Card(NamedTuple):
    """What the index knows of a note without opening it."""

    path: str
    title: str
    kind: str  # the `type` property, or empty
    author: str | None  # the member who created it, where that is known
    aliases: tuple[str, ...]
    updated: date | None
    agent_written: bool
    superseded: bool


class Index(Protocol):
    def refresh(self) -> None:
        """Catch up with the files."""

    def files(self, names: Iterable[str]) -> list[str]:
        """Paths of the files, notes or not, that a link to any of these names could mean."""

    def cards(self, paths: Iterable[str] | None = None) -> list[Card]:
        """The cards of these notes, or of all."""

    def named(self, name: str) -> list[Card]:
        """Notes whose file name, title or alias is this, apart from case and accents."""

    def lookalikes(self, names: Iterable[str]) -> list[Card]:
        """Notes with a name that shares one of `entities.lookup_keys` with any of these."""

    def linking_to(self, path: str) -> list[str]:
        """Notes with a link that ends in this file's name. It may resolve to a namesake."""

    def conflicted(self) -> list[str]:
        """Notes that hold an open conflict."""
