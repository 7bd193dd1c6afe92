"""`Note` parses one note as Obsidian does, and gives its properties, tags, links and entries.

Parsing never raises. If the frontmatter cannot be read, the error is kept in `Note.problem`.

It joins what `markdown` and `properties` each read, and so lies above both. It only reads;
`merge/note.py` is the merge of two versions of a note.
"""

import re
from collections.abc import Iterator
from datetime import date
from functools import cached_property

from chorus.errors import ChorusError, InvalidNote, LimitExceeded
from chorus.model.days import find_day
from chorus.model.markdown.blocks import Block, each_block, parse
from chorus.model.markdown.code import inline_tags, without_code
from chorus.model.markdown.entries import Entry, find_entries, find_stamps
from chorus.model.markdown.links import Link, each_link
from chorus.model.paths import stem
from chorus.model.properties import frontmatter
from chorus.model.properties.values import texts_of
from chorus.model.text import split_lines

# The property in which an imported note names its file.
IMPORTED_FROM = "imported_from"
# The property of a member's public note that has the day on which they left.
LEFT = "left"
# A longer body is parsed anew each time, since its tree would take too much memory to keep.
_MOST_CHARS_IN_TREE = 1_000_000


class Note:
    """One parsed note. `text` is the whole file, with its BOM and line endings."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.parts = frontmatter.split(text)
        self.problem: ChorusError | None = None
        self.properties: frontmatter.Properties = {}
        try:
            if self.parts.block:
                self.properties = frontmatter.read(self.parts.block)
        except (InvalidNote, LimitExceeded) as error:
            self.problem = error
        self._spellings = {key.lower(): key for key in reversed(self.properties)}

    @classmethod
    def decode(cls, path: str, data: bytes) -> "Note":
        return cls(path, data.decode(errors="replace"))

    def key(self, name: str) -> str:
        """A property's name as this note spells it: Obsidian ignores its case."""
        return name if name in self.properties else self._spellings.get(name.lower(), name)

    def value(self, name: str) -> str:
        """A property as one line of text: the first item of a list, and empty if unset."""
        if name.lower() not in self._spellings:
            return ""
        values = self.values(name)
        return values[0] if values else ""

    def values(self, name: str) -> list[str]:
        """A property's single values, each as one line of text. Empty if it is unset."""
        if name.lower() not in self._spellings:
            return []
        found = self.properties[self.key(name)]
        if isinstance(found, str):
            return list(texts_of(found))
        items = found if isinstance(found, list) else []
        return [text for item in items if isinstance(item, str) for text in texts_of(item)]

    @cached_property
    def property_texts(self) -> dict[str, list[str]]:
        """Each property that is set, with all its single values."""
        found = {key: list(texts_of(value)) for key, value in self.properties.items()}
        return {key: texts for key, texts in found.items() if texts}

    def listed(self, name: str, separator: str = ",") -> list[str]:
        """Return a list property's items. If it is one string, it is split at `separator`."""
        if name.lower() not in self._spellings:
            return []
        if not isinstance(self.properties[self.key(name)], str):
            return self.values(name)
        return [item.strip() for item in re.split(separator, self.value(name)) if item.strip()]

    @property
    def body(self) -> str:
        return self.parts.body

    @cached_property
    def lines(self) -> list[str]:
        """The body's lines. Line `i` is line `first_line + i` of the file."""
        return split_lines(self.body)

    @cached_property
    def blocks(self) -> list[Block]:
        """The body's blocks at the top of its tree."""
        return parse(self.body)

    @property
    def first_line(self) -> int:
        return self.parts.head.count("\n") + 1

    @property
    def title(self) -> str:
        return self.value("title") or stem(self.path)

    @property
    def kind(self) -> str:
        return self.value("type").lower()

    @property
    def agent_written(self) -> bool:
        return self.value("agent_written").lower() in {"true", "yes", "on"}

    @property
    def author(self) -> str | None:
        """The member whose agent wrote the note, if one did.

        On people's own notes `author` may be a book's, so it names no member there.
        """
        return (self.value("author").lower() or None) if self.agent_written else None

    @property
    def is_imported(self) -> bool:
        return not self.agent_written and bool(self.value(IMPORTED_FROM))

    @property
    def credited_to(self) -> str | None:
        """The member who wrote it, or an imported note's original author, who may be no member."""
        return (self.value("author") or None) if self.is_imported else self.author

    @property
    def aliases(self) -> list[str]:
        return self.listed("aliases") + self.listed("alias")

    @cached_property
    def tags(self) -> list[str]:
        listed = self.listed("tags", r"[,\s]") + self.listed("tag", r"[,\s]")
        inline = inline_tags(self._prose) if "#" in self.body else []
        return list(dict.fromkeys(filter(None, (tag.lstrip("#") for tag in listed + inline))))

    @cached_property
    def created(self) -> date | None:
        """The day that the note is about: its `date`, a date in its name, or its `created`."""
        named = (self.value("date"), stem(self.path), self.value("title"), self.value("created"))
        return next(filter(None, map(find_day, filter(None, named))), None)

    @property
    def updated(self) -> date | None:
        return find_day(self.value("updated") or self.value("modified")) or self.created

    @property
    def superseded(self) -> bool:
        return self.value("status").lower() == "superseded" or bool(self.value("superseded_by"))

    @property
    def retracted(self) -> bool:
        """Whether a member has taken the whole note back as wrong."""
        return self.value("status").lower() == "retracted"

    @property
    def archived(self) -> bool:
        return self.value("status").lower() == "archived"

    @cached_property
    def links(self) -> list[Link]:
        return list(self._each_link())

    @cached_property
    def link_targets(self) -> list[str]:
        """What the links name, each once and in order. It takes far less memory than `links`."""
        return list(dict.fromkeys(link.target for link in self._each_link() if link.target))

    @cached_property
    def entries(self) -> list[Entry]:
        return find_entries(self.lines, self._blocks_if_needed())

    @cached_property
    def stamps(self) -> set[tuple[str, str]]:
        """The day, which may be empty, and the member of each entry."""
        return find_stamps(self.body, self._blocks_if_needed())

    @cached_property
    def _prose(self) -> str:
        return without_code(self.body, self._blocks_if_needed())

    def _each_link(self) -> Iterator[Link]:
        return each_link(self.parts.head + self._prose, len(self.parts.head))

    def _blocks_if_needed(self) -> Iterator[Block]:
        """The blocks, which are parsed only once somebody asks for the first."""
        yield from self.blocks if len(self.body) <= _MOST_CHARS_IN_TREE else each_block(self.body)
