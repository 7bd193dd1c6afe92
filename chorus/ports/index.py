"""Define the interface to the index, and the records that its queries return.

The index is a disposable cache of what the notes say, through which operations search and list
them. It never writes to the vault, and answers from the files as they were at the last `refresh`.

Methods say `card` for a `NoteSummary`, and `page` for a `NoteText`. An *inline field* is a property
that is written in a note's body, as `name:: value`.

`chorus_adapters.index` implements `Index`. `Places` goes the other way: the vault implements it,
and the index calls it.
"""

import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple, Protocol

from chorus.model.properties.values import Order, PropertyValue
from chorus.model.search.evidence import Weight
from chorus.model.search.question import Filters, Question
from chorus.model.search.ranking import Candidate
from chorus.model.statements.endings import Said
from chorus.model.tasks.assignees import Naming
from chorus.ports.embeddings import Coverage


class Place(NamedTuple):
    """What follows from a note's path alone, such as its kind or that it is a template."""

    kind: str = ""  # the kind of note whose route has this path
    is_scaffolding: bool = False  # CHORUS keeps this file for its own use.
    is_template: bool = False
    day: date | None = None  # for a daily note, its day
    boilerplate: str = ""  # a pattern for the lines that CHORUS itself writes in such a note

    @property
    def key(self) -> str:
        """A short text that changes when the place does."""
        return "" if self == _NOWHERE else f"{zlib.crc32(repr(self).encode()):x}"


_NOWHERE = Place()  # the place of a path on no route


class Places(Protocol):
    def place_of(self, path: str) -> Place:
        """Work out a path's `Place` from the vault's routes and Obsidian's settings."""

    def places_version(self) -> str:
        """Return a text that changes whenever `place_of` might give a different answer."""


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
    retracted: bool = False
    untouched: bool = False  # CHORUS wrote it and nobody has changed it, so searches skip it.


class NoteText(NamedTuple):
    """A note's text and details as the index holds them, from which a search hit is made."""

    card: NoteSummary
    kind: str  # the `type` property, or else the kind that is routed to its path
    head: str  # the frontmatter with its fences
    body: str
    conflict: bool
    properties: Mapping[str, Sequence[str]] = {}
    names: str = ""  # its title, file name and aliases, folded for searching
    labels: str = ""  # its tags, folder and properties, likewise
    link_targets: Sequence[str] = ()  # as written; of very many links, only the first ones
    day: date | None = None  # its own, or else that of the commit which added it
    # These two name a statement by its key, which is a hash of its words.
    reworded: Mapping[int, Said] = {}  # who added or changed each one in a later commit, and when
    unsaved: Collection[int] = ()  # those that were typed on this machine, and are not committed
    is_template: bool = False


class Match(NamedTuple):
    """A condition for `select`: property `name` has one of `texts`, or the note is at `paths`."""

    name: str
    texts: Collection[str]
    paths: Collection[str] = ()
    is_negated: bool = False  # All other notes are meant.


class Listing(NamedTuple):
    """What a list shows of a note."""

    title: str
    kind: str
    properties: Mapping[str, Any]  # with its inline fields, as JSON would hold them
    author: str | None
    superseded: bool


class PropertyLink(NamedTuple):
    """A link that is the value of a property or an inline field."""

    path: str  # of the note that holds it
    key: str  # the property's name, as written
    target: str


class TaskSummary(NamedTuple):
    """What the index knows of a task, which is a list item with a checkbox."""

    path: str
    line: int  # from 1
    text: str
    checkbox: str  # the character in the box, such as `x`
    key: str  # tells it from the note's other tasks, and is part of its id
    namings: Sequence[Naming]  # the places in its text that name people, such as `@bob`
    due: date | None
    closed_on: date | None
    in_conflict: bool
    reply: tuple[str, str | None] | None  # its words and its author
    author: str | None
    day: date | None


class Mention(NamedTuple):
    """A standing statement that holds `@name`."""

    path: str
    line: int  # from 1
    key: str  # a hash of its stamp and words, by which a load knows that it has shown it
    text: str
    author: str | None
    day: date | None


class Matches(NamedTuple):
    """What `search` found for a question: the notes to rank, and its words' weights ("worth")."""

    candidates: Sequence[Candidate]
    weights: Sequence[Weight]  # of the question's terms that some note holds
    coverage: float  # the share of the question's weight that is found in any note, from 0 to 1
    notices: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # the question's words that no note has, folded
    total: float = 0  # the weight of all the question's words, known or not
    rarest: float = 0  # the weight of a word that only one note has, which is the highest


class Index(Protocol):
    """Answers questions about the notes without reading the vault.

    The first methods keep it up to date. Then come finding notes by name or link, listing them by
    their properties, tasks and mentions, and search. Notes are named by their paths in the vault.
    """

    def refresh(self) -> None:
        """Catch up with the files."""

    def is_built(self) -> bool:
        """Whether `refresh` has only to catch up, and not to read the whole vault."""

    def take_in(self, paths: Collection[str]) -> None:
        """Catch up with these files, which were just written, if that is quick. It never fails."""

    def changed_after(self, day: date) -> list[str]:
        """The notes that were there on that day, and have gained or ended a statement since."""

    def as_of(self, day: date, texts: Mapping[str, str | None]) -> "Index":
        """Return a copy of the index without the notes that were made after that day.

        `texts` maps paths to the text that each note had then. None leaves the note out.
        """

    def close(self) -> None:
        """Close what the index has open. A later query opens it again."""

    def files(self, names: Iterable[str]) -> list[str]:
        """Paths of the files, notes or not, that a link to any of these names could mean."""

    def cards(self, paths: Iterable[str] | None = None) -> list[NoteSummary]:
        """The summaries of these notes, or of all."""

    def named(self, name: str) -> list[NoteSummary]:
        """Notes whose file name, title or alias is this, apart from case and accents."""

    def lookalikes(self, names: Iterable[str]) -> list[NoteSummary]:
        """Notes that may have a name like one of these, for the duplicate gate to compare."""

    def linking_to(self, path: str) -> list[str]:
        """Notes with a link that ends in this file's name. It may mean another file so named."""

    def filed_under(self, key: str, folder: str = "") -> list[tuple[str, str]]:
        """Return the path and the value for each note below `folder` that has the property `key`.

        Only `project` and `repositories` can be looked up this way.
        """

    def with_phrase(self, text: str, limit: int) -> list[str]:
        """Return the newest current notes that have the text's words in a row.

        Punctuation and spacing between the words do not matter.
        """

    def conflicted(self) -> list[str]:
        """Notes that hold an open conflict."""

    def property_links(self, path: str) -> list[PropertyLink]:
        """The links in the properties of the notes that `linking_to` gives, wherever they lead."""

    def select(
        self, filters: Filters, matches: Sequence[Match] = (), order: Order | None = None
    ) -> list[str]:
        """Paths of current or archived notes, not templates, that pass the filters and matches."""

    def distinct_values(self, name: str) -> list[PropertyValue]:
        """Each value that a property, an inline field, `title`, `kind` or `path` has anywhere."""

    def values_of(self, name: str, filters: Filters) -> dict[str, list[PropertyValue]]:
        """Return the values of one property or inline field, by the path of their note.

        Only the notes that `select` would return for these filters are included.
        """

    def property_names(self) -> list[str]:
        """The names of all properties and inline fields, as `values.property_name` spells them."""

    def listings(self, paths: Iterable[str]) -> dict[str, Listing]:
        """What a list shows of each of these notes."""

    def tasks(self, closed: bool | None = None, naming: str | None = None) -> list[TaskSummary]:
        """The open or the closed tasks, or all. With `naming`, only those that hold that name."""

    def mentions(self, member: str) -> list[Mention]:
        """The statements that mention this member, in no order."""

    def given_to(self, member: str) -> list[tuple[str, str]]:
        """Each note in which a property such as `owner` names the member, and that property."""

    def search(self, question: Question, filters: Filters, size: int) -> Matches:
        """About `size` notes that pass the filters and are likeliest to answer, in no order."""

    def use_model(self, name: str | None) -> None:
        """Search by meaning with this sentence model from now on, or with none. It may download."""

    def embed(self, *, wait: bool) -> Coverage:
        """Have the model read the notes that it has not yet, now or in the background."""

    def has_kind(self, kind: str) -> bool:
        """Whether any note has this `type`, or lies where this kind is routed."""

    def moved_to(self, path: str) -> str | None:
        """Where the note that once had this path is now, if a commit has renamed it."""

    def successor(self, path: str) -> str | None:
        """The note that this one's `superseded_by` points to."""

    def page(self, path: str, filters: Filters) -> NoteText | None:
        """The note as it was indexed, if it passes the filters."""


# The names under which these were first released.
Card = NoteSummary
Page = NoteText
