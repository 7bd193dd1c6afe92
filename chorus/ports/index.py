"""A disposable cache of what the notes say. It never writes back.

Every question is answered from the files as they are at the last `refresh`.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple, Protocol

from chorus.model.search.question import Filters, Question
from chorus.model.search.ranking import Candidate, Weight


class NoteSummary(NamedTuple):
    """What the index knows of a note without opening it."""

    path: str
    title: str
    kind: str  # the `type` property, or empty
    author: str | None  # the member who created it, where that is known
    aliases: tuple[str, ...]
    updated: date | None
    agent_written: bool
    superseded: bool


class NoteText(NamedTuple):
    """What a hit shows of a note."""

    card: NoteSummary
    kind: str  # the `type` property, or else the kind that is routed to its path
    head: str  # the frontmatter with its fences
    body: str
    conflict: bool


class Matches(NamedTuple):
    candidates: Sequence[Candidate]
    weights: Sequence[Weight]  # of the terms that the candidates' evidence numbers
    coverage: float  # the share of the question that stands in any note, from 0 to 1
    notices: tuple[str, ...] = ()


class Index(Protocol):
    def refresh(self) -> None:
        """Catch up with the files."""

    def is_built(self) -> bool:
        """Whether `refresh` has only to catch up, and not to read the whole vault."""

    def close(self) -> None:
        """Let go of what is open. A later question opens it again."""

    def files(self, names: Iterable[str]) -> list[str]:
        """Paths of the files, notes or not, that a link to any of these names could mean."""

    def cards(self, paths: Iterable[str] | None = None) -> list[NoteSummary]:
        """The cards of these notes, or of all."""

    def named(self, name: str) -> list[NoteSummary]:
        """Notes whose file name, title or alias is this, apart from case and accents."""

    def lookalikes(self, names: Iterable[str]) -> list[NoteSummary]:
        """Notes with a name filed under one of the `entities.probe_keys` of any of these."""

    def linking_to(self, path: str) -> list[str]:
        """Notes with a link that ends in this file's name. It may resolve to a namesake."""

    def conflicted(self) -> list[str]:
        """Notes that hold an open conflict."""

    def search(self, question: Question, filters: Filters, size: int) -> Matches:
        """About `size` notes that pass the filters and are likeliest to answer, in no order."""

    def has_kind(self, kind: str) -> bool:
        """Whether any note has this `type`, or lies where this kind is routed."""

    def successor(self, path: str) -> str | None:
        """The note that this one's `superseded_by` points to."""

    def page(self, path: str, filters: Filters) -> NoteText | None:
        """The note as it was indexed, if it passes the filters."""


# The names under which these were first released.
Card = NoteSummary
Page = NoteText
