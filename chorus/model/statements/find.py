"""Split a note into its statements: its properties, paragraphs, list items and table rows.

Search, tasks and the comparison of versions all work on the `Statement`s that are read here.

A conflict is a callout that holds a `[!quote] alice` callout for each member's version. The
statements in a version are labelled with that member's name.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from chorus import lazy
from chorus.model.days import find_day
from chorus.model.markdown.blocks import Block, Kind, cells_of, each_block
from chorus.model.markdown.conflicts import OPENING
from chorus.model.markdown.entries import parse_entry
from chorus.model.markdown.sections import title_of
from chorus.model.properties.keys import split_keys
from chorus.model.statements.endings import STRIKE, Ending, Said, read_ending, read_since

if TYPE_CHECKING:
    from chorus.model.note import Note

# These properties name, file or date a note. They say nothing about its subject.
BOOKKEEPING = frozenset(
    """
    agent_written alias aliases created cssclasses date git_emails import_id imported_by
    imported_from member modified original_title original_type permalink retracted retracted_by
    retracted_reason superseded_by supersedes tag tags title type updated updated_by
    """.split()  # noqa: SIM905
)

_CHECKBOX = lazy.pattern(r"\[[^\]\n]\][ \t]+")
_BLOCK_ID = lazy.pattern(r"\s\^[\w-]+$")
_VERSION_TITLE = lazy.pattern(r"\[!quote\] (\S+)")
_FORMATTING = str.maketrans("|", " ", "*_~`=\\")


class Form(Enum):
    TEXT = auto()  # a paragraph, or the text of a list item
    ROW = auto()
    PROPERTY = auto()
    VERBATIM = auto()  # code, a formula or a comment, which cannot be struck through


class Statement(NamedTuple):
    """One statement, with its place in the note. `authorship.credit` adds its author and date."""

    form: Form
    words: str  # without list markers, stamp or strike; a row's cells have ` | ` between them
    line: int  # of the file, from 0
    start: int = 0  # where its words stand in the body
    end: int = 0
    outer_start: int = 0  # where the outermost block around it stands in the body
    outer_end: int = 0
    heading: str | None = None
    # A task's checkbox, `[x] `; a row's table head, `Name | Role`; or in a conflict, `alice: `.
    label: str = ""
    stamp: Said | None = None  # of the entry that it is part of
    credited: Said = Said()  # the author and day that an ended statement's remark names
    since: date | None = None  # the day from which it was true, if earlier than its date
    ending: Ending | None = None

    @property
    def text(self) -> str:
        """The statement as it is shown apart from its note."""
        if self.form is Form.ROW:
            # As in "Name: Bob; Role: CTO". A row may have more cells than the table has heads.
            heads = self.label.split(" | ") + [""] * self.words.count(" | ")
            cells = zip(heads, self.words.split(" | "), strict=False)
            return "; ".join(f"{head}: {cell}" if head else cell for head, cell in cells if cell)
        return self.label + self.words

    @property
    def key(self) -> int:
        """A number that stays the same when the statement is moved, reformatted or ticked."""
        return key_of(self.words)

    @property
    def is_disputed(self) -> bool:
        """Whether it is a member's version in a conflict, and so labelled with their name."""
        return self.form is Form.TEXT and bool(self.label) and not self.label.startswith("[")

    @property
    def property_name(self) -> str | None:
        return self.words.partition(": ")[0] if self.form is Form.PROPERTY else None


def key_of(words: str) -> int:
    """Hash a statement's words, ignoring letter case, spacing and formatting marks."""
    plain = " ".join(words.translate(_FORMATTING).lower().split()).encode(errors="replace")
    return zlib.crc32(plain) << 31 ^ zlib.crc32(plain[::-1])


def find_statements(
    head: str, properties: Mapping[str, Sequence[str]], body: str
) -> Iterator[Statement]:
    """Yield a note's statements in order.

    `head` is the text of its frontmatter, and `properties` maps each key there to its values.
    """
    yield from _properties(head, properties)
    reader = _BodyReader(body, head.count("\n"))
    for block in each_block(body):
        yield from reader.statements_of(block)


def statements_of(note: "Note") -> list[Statement]:
    return list(find_statements(note.parts.head, note.property_texts, note.body))


def _properties(head: str, properties: Mapping[str, Sequence[str]]) -> Iterator[Statement]:
    # On a note that an agent wrote, `author` is the member. On a person's, it may be a book's.
    # On an agent's note, `project` only files the note, as a tag does.
    skipped = BOOKKEEPING | {"author", "project"} if "agent_written" in properties else BOOKKEEPING
    line = 0
    for key, text in split_keys(head):
        if key and key in properties and key.lower() not in skipped:
            yield Statement(Form.PROPERTY, f"{key}: {', '.join(properties[key])}", line)
        line += text.count("\n")


class _BodyReader:
    """Walks the blocks of a body, keeping track of the heading and the entry that it is in."""

    def __init__(self, body: str, first_line: int) -> None:
        self._body = body
        self._first_line = first_line
        self._heading: str | None = None
        self._outer_start = self._outer_end = 0
        # Where an entry may start: at the outermost block, or at a block of a conflict's version.
        self._margin_start = 0
        self._stamp: Said | None = None  # of the entry that is being read
        self._since: date | None = None
        self._is_in_conflict = False
        self._version = ""  # inside a conflict, the member whose version is being read

    def statements_of(self, outer: Block) -> Iterator[Statement]:
        """Yield the statements in one of the body's outermost blocks. Call it for each in order."""
        if outer.kind is Kind.HEADING:
            self._heading = title_of(self._body, outer)
        self._outer_start, self._outer_end = outer.start, outer.end
        self._margin_start = outer.start
        self._stamp = self._since = None
        self._is_in_conflict, self._version = self._body.startswith(OPENING, outer.start), ""
        return self._walk([outer], outer)

    def _walk(self, blocks: Iterable[Block], parent: Block) -> Iterator[Statement]:
        for block in blocks:
            # Each block of a conflict's version may be an entry of its own.
            if self._version and parent.kind is Kind.QUOTE and self._is_version(parent):
                self._margin_start, self._stamp, self._since = block.start, None, None
            if block.kind is Kind.PARAGRAPH:
                yield from self._paragraph(block, parent)
            elif block.kind is Kind.TABLE:
                yield from self._rows(block)
            elif block.children:
                yield from self._walk(block.children, block)
            elif block.kind in (Kind.CODE, Kind.FORMULA, Kind.COMMENT, Kind.HTML):
                yield from self._verbatim(block)

    def _paragraph(self, block: Block, parent: Block) -> Iterator[Statement]:
        """Yield a paragraph's statement, less a checkbox, stamp or callout title at its start."""
        body, start, end, label = self._body, block.content, block.end, ""
        opens_parent = parent is not block and parent.line == block.line
        if opens_parent and parent.kind is Kind.ITEM:
            if box := _CHECKBOX.match(body, start):
                start, label = box.end(), f"{box[0][:3]} "
            if parent.start == self._margin_start and body[start : start + 1].isdigit():
                start = self._after_stamp(parent, start)
        elif opens_parent and parent.kind is Kind.QUOTE and body.startswith("[!", start):
            if self._is_in_conflict and not self._opens_a_version(block, parent):
                return
            start = self._after_callout_title(block, parent)
        if self._stamp and (unindented := re.compile(r"\n(?=[^\s>])").search(body, start, end)):
            yield from self._split_entry(block, start, unindented.end(), label)
        else:
            yield from self._text(block, start, end, label)

    def _split_entry(self, block: Block, start: int, cut: int, label: str) -> Iterator[Statement]:
        """Yield an entry's paragraph as two statements, of which only the first has its stamp.

        `cut` is the start of an unindented line. That renders as part of the entry above it, but
        may be someone else's.
        """
        outer_end = self._outer_end
        self._outer_end = cut
        yield from self._text(block, start, cut, label)
        self._outer_start, self._outer_end = cut, outer_end
        self._stamp = self._since = None
        yield from self._text(block, cut, block.end, "")

    def _after_stamp(self, item: Block, start: int) -> int:
        """Take note of the stamp, if the item is an entry, and return where its words begin."""
        line_end = self._body.find("\n", start) + 1 or len(self._body)
        line = self._body[item.start : line_end].rstrip()
        if line.startswith("    ") or self._stamp:
            return start
        entry = parse_entry(line.lstrip(" >"))
        if entry is None:
            return start
        self._stamp = Said(entry.member, find_day(entry.day))
        words, self._since = read_since(entry.text)
        return item.start + len(line) - len(words)

    def _opens_a_version(self, block: Block, callout: Block) -> bool:
        """Return whether a paragraph starts a member's version in a conflict, and note whose.

        The conflict's title and hint were written by CHORUS, and are no statements.
        """
        title = _VERSION_TITLE.match(self._body, block.content)
        if title is None:
            return False
        self._version = title[1]
        return callout.end_line > block.line + 1  # A version may be a title with no text.

    def _is_version(self, quote: Block) -> bool:
        return _VERSION_TITLE.match(self._body, quote.children[0].content) is not None

    def _after_callout_title(self, block: Block, callout: Block) -> int:
        """Return the offset after a callout's title. A title that stands alone is not skipped."""
        if callout.end_line == block.line + 1:
            return self._body.find("]", block.content, block.end) + 1 or block.content
        return self._body.index("\n", block.content)

    def _text(self, block: Block, start: int, end: int, label: str) -> Iterator[Statement]:
        """Yield the statement between two offsets, if any, less quote marks and block id."""
        written = self._body[start:end]
        start += len(written) - len(written.lstrip(" \t\r\n>"))
        written = self._body[start:end].rstrip()
        if "^" in written:
            written = _BLOCK_ID.sub("", written)
        if written:
            lines = (line.lstrip(" \t>").rstrip() for line in written.split("\n"))
            line = block.line + self._body.count("\n", block.start, start)
            yield self._make_statement(
                Form.TEXT, "\n".join(lines), line, start, start + len(written), label
            )

    def _rows(self, table: Block) -> Iterator[Statement]:
        written = [self._body[row.content : row.end].rstrip() for row in table.children]
        head = " | ".join(cells_of(written[0]))
        for row, text in zip(table.children[1:], written[1:], strict=True):
            if words := " | ".join(cells_of(text)).rstrip(" |"):
                end = row.content + len(text)
                yield self._make_statement(Form.ROW, words, row.line, row.content, end, head)

    def _verbatim(self, block: Block) -> Iterator[Statement]:
        lines = self._body[block.content : block.end].rstrip().replace("\r", "").split("\n")
        is_fenced = lines[0].startswith(("```", "~~~"))
        first_line = block.line
        if is_fenced:
            is_closed = not block.fence
            lines = lines[1:-1] if is_closed else lines[1:]
            first_line += 1
        words = "\n".join(lines)
        if words.strip():
            yield self._make_statement(Form.VERBATIM, words, first_line, block.content, block.end)

    def _make_statement(
        self, form: Form, words: str, line: int, start: int, end: int, label: str = ""
    ) -> Statement:
        """Make a statement with the current heading and stamp, and its ending if it is struck."""
        ending, credited = None, Said()
        if form is not Form.VERBATIM and STRIKE in words:
            # A row may begin with empty cells.
            struck = words.lstrip(" |")
            plain, ending, credited = read_ending(struck)
            words = words.removesuffix(struck) + plain
        if self._version and form is Form.TEXT and not self._stamp:
            label = f"{self._version}: {label}"
        return Statement(
            form,
            words,
            self._first_line + line,
            start,
            end,
            self._outer_start,
            self._outer_end,
            self._heading,
            label,
            self._stamp,
            credited,
            self._since,
            ending,
        )
