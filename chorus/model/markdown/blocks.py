"""Parse a note's body into a tree of blocks: headings, paragraphs, list items, tables and so on.

This is the one place that decides what a line of Markdown is. It follows CommonMark, with tables
and footnotes, and departs from it where Obsidian does or where people's notes need it:

- `%%` comments and `$$` formulas are blocks.
- A comment or formula that is never closed is plain text, and so hides nothing.
- An indented line that starts with a bullet is a list item, and not code.
- Fenced code in a list item may be indented too little, as long as its fence is closed.
- There is no block for a whole list. Its items are children of whatever holds the list.

A container is a block that holds others: a list item, a quote or a footnote. A leaf is any other
block, and takes lines of text. A block is open while later lines may still belong to it.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from chorus import lazy
from chorus.model.text import each_line

BULLET = r"(?:[-*+]|\d{1,9}[.)])"
# Markers that are nested deeper than this are read as text.
MAX_DEPTH = 50

_ITEM = lazy.pattern(rf"({BULLET})( +|$)", re.ASCII)
_ITEM_AT_MARGIN = lazy.pattern(rf"{BULLET}[ \t]", re.ASCII)
_FOOTNOTE = lazy.pattern(r"\[\^[^\]\s]{1,100}\]: *")
_HEADING = lazy.pattern(r"(#{1,6})(?: +|$)")
_UNDERLINE = lazy.pattern(r"(?:=++|-++) *+$")
_RULE = lazy.pattern(r"(?:(?:- *+){3,}+|(?:\* *+){3,}+|(?:_ *+){3,}+)$")
_FENCE = lazy.pattern(r"`{3,}+(?!.*`)|~{3,}+")
_DELIMITER_ROW = lazy.pattern(r"\|? *+:?-++:? *+(?:\| *+:?-++:? *+)*+\|? *+$")
_CELL_BORDER = lazy.pattern(r"(?<!\\)\|")
_INDENT = lazy.pattern(r" *+")
_RAW_HTML = lazy.pattern(r"<(script|pre|style|textarea)(?:[ >]|$)", re.IGNORECASE)
_BLOCK_HTML = lazy.pattern(
    r"</?(?:address|article|aside|blockquote|center|d[dlt]|details|div|fig(?:caption|ure)|footer"
    r"|form|h[1-6r]|header|iframe|li|main|nav|[ou]l|p|section|summary|table|t[dhr]|tbody|thead)"
    r"(?:[ >]|/>|$)",
    re.IGNORECASE,
)
_LONE_TAG = lazy.pattern(r"</?[A-Za-z][A-Za-z0-9-]*+(?: [^<>]*+)?/?> *+$")
# A line that starts with any other character can only be part of a paragraph or a table.
_SPECIAL_STARTS = frozenset(" \t\r\n#>-*+_=`~<%$|:[0123456789")


class Kind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()  # of a list
    QUOTE = auto()  # also a callout
    FOOTNOTE = auto()
    TABLE = auto()
    ROW = auto()  # of a table; the first is its head, and the line of dashes is not a row
    CODE = auto()
    FORMULA = auto()
    COMMENT = auto()
    HTML = auto()
    RULE = auto()


class Block:
    """One block, which covers whole lines of a body.

    Its first line may begin with the markers of the blocks around it, such as `> - `.
    """

    __slots__ = (
        "children",
        "content",
        "end",
        "end_line",
        "fence",
        "kind",
        "level",
        "line",
        "start",
    )

    def __init__(self, kind: Kind, line: int, start: int, end: int, content: int) -> None:
        self.kind = kind
        self.line = line  # its first line, from 0
        self.end_line = line + 1  # one past its last line that is not blank
        self.start = start  # the same two places, as offsets in the body
        self.end = end
        self.content = content  # the offset at which its words begin, after any marker
        self.children: list[Block] = []
        self.level = 0  # of a heading; for an item, how far the lines under it are indented
        self.fence = ""  # for code that is never closed, the marks that would close it

    def __repr__(self) -> str:
        return f"Block({self.kind.name}, {self.line}, {self.end_line}, {self.children})"


def parse(body: str) -> list[Block]:
    """The blocks at the top of the tree, in order."""
    return list(each_block(body))


def each_block(body: str) -> Iterator[Block]:
    """As `parse`, without holding the whole tree in memory."""
    return _Parser(body).blocks()


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each block, followed by all that it holds."""
    for block in blocks:
        yield block
        if block.children:
            yield from walk(block.children)


def cells_of(row: str) -> list[str]:
    """The cells of a table's row, without their padding. The outer borders are optional."""
    return [cell.strip() for cell in padded_cells_of(row)]


def padded_cells_of(row: str) -> list[str]:
    """As `cells_of`, with the spaces around each cell as they were typed."""
    cells = _CELL_BORDER.split(row.strip())
    # An outer border leaves an empty text at that end, which is no cell.
    start = 0 if cells[0] else 1
    end = len(cells) if cells[-1] else len(cells) - 1
    return cells[start:end]


class _Parser:
    """Reads one line after another, as the CommonMark specification describes it.

    For each line, `_read` first skips the markers and indentation that continue the open
    containers. Open code, HTML, a comment or a formula then takes the line as it is. Otherwise
    `_start_blocks` opens what the rest of the line starts, or adds it to a paragraph or a table.

    In the methods, `column` is how far the line has been read, and `first` is the column of the
    next character that is no space. `depth` is the number of containers that the line is inside.
    """

    def __init__(self, body: str) -> None:
        self._body = body
        self._top: list[Block] = []  # those that have not been handed out yet
        self._containers: list[Block] = []  # the open items, quotes and footnotes, outermost first
        self._leaf: Block | None = None  # the open block that takes text
        self._closer = ""  # what ends the leaf: a fence, `%%`, `-->`; empty for a blank line
        # The open paragraph's last line, which may turn out to be a table's head, and its offsets.
        self._last_text = ""
        self._last_content = self._last_start = 0
        self._last_closers: dict[str, int] = {}  # the offset of each closer's last occurrence
        # Offsets up to which `_is_loose_code` has looked ahead, and found a closing fence or none.
        self._loose_until = self._no_fence_until = 0
        # The line being read: as it is, with tabs as spaces and no ending, its number and offsets.
        self._line = self._text = ""
        self._number = self._start = self._end = 0

    def blocks(self) -> Iterator[Block]:
        """Yield each block at the top of the tree, once no later line can change it."""
        top, containers = self._top, self._containers
        end = 0
        for number, line in enumerate(each_line(self._body)):
            start, end = end, end + len(line)
            leaf = self._leaf
            is_plain = not containers and (leaf is None or leaf.kind is Kind.PARAGRAPH)
            # Most lines are blank or plain text, and need none of the work in `_read`.
            if is_plain and line == "\n":
                self._leaf = None
                continue
            if is_plain and line[0] not in _SPECIAL_STARTS:
                if leaf is None:
                    self._leaf = Block(Kind.PARAGRAPH, number, start, end, start)
                    top.append(self._leaf)
                else:
                    leaf.end_line, leaf.end = number + 1, end
                self._last_text, self._last_start, self._last_content = line, start, start
            else:
                self._line, self._number, self._start, self._end = line, number, start, end
                self._text = (line.expandtabs(4) if "\t" in line else line).rstrip("\r\n")
                self._read()
            while len(top) > 1:  # Only the last one can still be open.
                yield top.pop(0)
        yield from top

    def _read(self) -> None:
        """Add the current line to the tree."""
        column, depth = self._continued_containers()
        leaf = self._leaf
        if leaf is not None and leaf.kind not in (Kind.PARAGRAPH, Kind.TABLE):
            is_inside = depth == len(self._containers) or self._is_loose_code()
            if is_inside and self._continues_raw(leaf, column):
                return
            self._leaf = None
        self._start_blocks(column, depth)

    def _continued_containers(self) -> tuple[int, int]:
        """Skip the markers with which the line continues the open containers.

        Returns the column after them, and the number of containers that the line continues.
        """
        text, column = self._text, 0
        for depth, container in enumerate(self._containers):
            first = _first_mark(text, column)
            if container.kind is Kind.QUOTE:
                if first - column > 3 or not text.startswith(">", first):
                    return column, depth
                column = first + (2 if text.startswith("> ", first) else 1)
            elif first < len(text):
                if first - column < container.level:
                    return column, depth
                column += container.level
            elif not container.children:  # An empty item ends at a blank line.
                return column, depth
        return column, len(self._containers)

    def _is_loose_code(self) -> bool:
        """Whether a line that is indented too little still belongs to fenced code in an item.

        It does if the closing fence comes before the next list item at the margin.
        """
        is_fenced = self._closer.startswith(("`", "~"))
        if not is_fenced or any(block.kind is Kind.QUOTE for block in self._containers):
            return False
        position = self._start
        while position >= max(self._loose_until, self._no_fence_until):
            end = self._body.find("\n", position) + 1 or len(self._body)
            line = self._body[position:end]
            if _closes_fence(line.strip(), self._closer):
                self._loose_until = end
            elif _ITEM_AT_MARGIN.match(line) or end == len(self._body):
                self._no_fence_until = end
            else:
                position = end
        return self._start < self._loose_until

    def _continues_raw(self, leaf: Block, column: int) -> bool:
        """Add the line to open code, HTML, a comment or a formula, if it belongs there."""
        text, closer = self._text, self._closer
        first = _first_mark(text, column)
        is_blank = first == len(text)
        is_indented = first - column > 3
        if not closer:  # HTML ends at a blank line, and indented code where the indentation does.
            if leaf.kind is Kind.HTML and is_blank:
                return False
            if leaf.kind is Kind.CODE and not is_blank and not is_indented:
                return False
        elif leaf.kind is Kind.CODE:
            if not is_indented and _closes_fence(text[first:].rstrip(), closer):
                self._leaf, leaf.fence = None, ""
        elif closer in text.lower():
            self._leaf = None
        if not is_blank or ">" in text:  # A blank line of a quote is part of it.
            self._extend(leaf)
        return True

    def _start_blocks(self, column: int, depth: int) -> None:
        """Open the containers that the line starts, then give its rest to a leaf."""
        text = self._text
        while (first := _first_mark(text, column)) < len(text):
            is_indented = first - column > 3
            # Whether the line could simply go on with the open paragraph.
            in_paragraph = self._leaf is not None and depth == len(self._containers)
            if not is_indented and self._start_leaf(first, depth, in_paragraph):
                return
            may_nest = depth < MAX_DEPTH and not (is_indented and self._leaf)
            inner = self._start_container(column, first, depth, in_paragraph) if may_nest else None
            if inner is None:
                self._add_text(first, depth, is_indented)
                return
            column, depth = inner, depth + 1
        # The rest of the line is blank.
        del self._containers[depth:]
        self._leaf = None
        if ">" in text:  # A blank line of a quote is part of it.
            self._extend(None)

    def _start_container(
        self, column: int, first: int, depth: int, in_paragraph: bool
    ) -> int | None:
        """Open an item, a quote or a footnote. Returns the column at which its content starts."""
        text, indentation = self._text, 0
        if item := _ITEM.match(text, first):
            bullet, spaces = item.groups()
            is_empty = item.end() == len(text)
            # Only an item with text can interrupt a paragraph, and its number, if any, must be 1.
            if in_paragraph and (is_empty or bullet[:-1] not in ("", "1")):
                return None
            # After more than four spaces, the content is indented code and starts after the first.
            inner = item.end(1) + 1 if is_empty or len(spaces) > 4 else item.end()
            kind, indentation = Kind.ITEM, inner - column
        elif first - column > 3:
            return None
        elif text[first] == ">":
            kind = Kind.QUOTE
            inner = first + (2 if text.startswith("> ", first) else 1)
        elif footnote := _FOOTNOTE.match(text, first):
            kind, inner, indentation = Kind.FOOTNOTE, footnote.end(), 4
        else:
            return None
        container = self._add(kind, inner, depth)
        container.level = indentation
        self._containers.append(container)
        return inner

    def _start_leaf(self, first: int, depth: int, in_paragraph: bool) -> bool:
        """Open the leaf other than a paragraph that starts here. Returns whether there is one."""
        text, mark = self._text, self._text[first]
        if mark not in "#=-*_`~%$<|:":
            return False
        leaf = self._leaf
        if in_paragraph and leaf and leaf.kind is Kind.PARAGRAPH:
            # This line may show that the text above it is a table's head or a heading.
            if "|" in text and self._start_table(leaf, first):
                return True
            if _UNDERLINE.match(text, first):
                self._turn_into_heading(leaf, level=1 if mark == "=" else 2)
                return True
        if mark == "#" and (hashes := _HEADING.match(text, first)):
            heading = self._add(Kind.HEADING, hashes.end(), depth)
            heading.level = len(hashes[1])
            return True
        if mark in "-*_" and _RULE.match(text, first):
            self._add(Kind.RULE, first, depth)
            return True
        if mark in "`~" and (fence := _FENCE.match(text, first)):
            code = self._open(Kind.CODE, first, depth, closer=fence[0])
            code.fence = fence[0]
            return True
        return mark in "%$<" and self._start_enclosed(first, depth)

    def _turn_into_heading(self, paragraph: Block, level: int) -> None:
        """End a paragraph with the current line, which underlines it."""
        paragraph.kind, paragraph.level = Kind.HEADING, level
        self._extend(paragraph)
        self._leaf = None

    def _start_enclosed(self, first: int, depth: int) -> bool:
        """Open a comment, a formula or a block of HTML. Returns whether one starts here."""
        rest = self._text[first:].rstrip()
        if rest.startswith(("%%", "$$")):
            closer = rest[:2]
            kind = Kind.COMMENT if closer == "%%" else Kind.FORMULA
            text_follows = rest.count(closer) > 1 and rest.find(closer, 2) != len(rest) - 2
        elif rest.startswith("<!--"):
            kind, closer = Kind.COMMENT, "-->"
            text_follows = closer in rest and not rest.endswith(closer)
        elif tag := _RAW_HTML.match(rest):
            kind, closer = Kind.HTML, f"</{tag[1].lower()}>"
            text_follows = False
        elif _BLOCK_HTML.match(rest) or (self._leaf is None and _LONE_TAG.match(rest)):
            self._open(Kind.HTML, first, depth, closer="")
            return True
        else:
            return False
        if text_follows:  # As in `%% comment %% and more`, which is a paragraph.
            return False
        if closer in rest[2:].lower():  # It ends on this line.
            self._add(kind, first, depth)
            return True
        if self._comes_later(closer):
            self._open(kind, first, depth, closer)
            return True
        return False

    def _comes_later(self, closer: str) -> bool:
        """Whether the closer stands anywhere below the current line."""
        if closer not in self._last_closers:
            matches = re.finditer(re.escape(closer), self._body, re.IGNORECASE)
            self._last_closers[closer] = max((match.start() for match in matches), default=-1)
        return self._last_closers[closer] >= self._end

    def _start_table(self, paragraph: Block, first: int) -> bool:
        """Turn the paragraph's last line into a table's head, if this is its row of dashes."""
        dashes, head = self._text[first:], self._last_text
        if "|" not in head or not _DELIMITER_ROW.match(dashes):
            return False
        if len(cells_of(head)) != len(cells_of(dashes)):
            return False
        head_line = self._number - 1
        place = head_line, self._last_start, self._start, self._last_content
        siblings = self._containers[-1].children if self._containers else self._top
        if paragraph.line == head_line:  # The head was all of the paragraph.
            siblings.pop()
        else:
            paragraph.end_line, paragraph.end = head_line, self._last_start
        self._leaf = table = Block(Kind.TABLE, *place)
        table.children.append(Block(Kind.ROW, *place))
        siblings.append(table)
        self._extend(table)
        return True

    def _add_text(self, first: int, depth: int, is_indented: bool) -> None:
        """Add the rest of the line to the open paragraph or table, or start a paragraph or code.

        A paragraph goes on even where the line lacks the markers of its containers.
        """
        leaf = self._leaf
        if leaf is not None and leaf.kind is Kind.PARAGRAPH:
            self._extend(leaf)
        elif leaf is not None and depth == len(self._containers) and not is_indented:
            row = Block(Kind.ROW, self._number, self._start, self._end, self._offset(first))
            leaf.children.append(row)
            self._extend(leaf)
        else:
            self._open(Kind.CODE if is_indented else Kind.PARAGRAPH, first, depth, "")
        self._last_text, self._last_start = self._text[first:], self._start
        self._last_content = self._offset(first)

    def _open(self, kind: Kind, column: int, depth: int, closer: str) -> Block:
        """Add a block that may take further lines."""
        block = self._add(kind, column, depth)
        self._leaf, self._closer = block, closer
        return block

    def _add(self, kind: Kind, column: int, depth: int) -> Block:
        """Add a block to the container at this depth, which closes all that is open inside it."""
        del self._containers[depth:]
        block = Block(kind, self._number, self._start, self._end, self._offset(column))
        siblings = self._containers[-1].children if depth else self._top
        siblings.append(block)
        self._leaf = None
        self._extend(None)
        return block

    def _extend(self, leaf: Block | None) -> None:
        """Make the line the last of the open containers, and of the leaf."""
        for block in self._containers:
            block.end_line, block.end = self._number + 1, self._end
        if leaf is not None:
            leaf.end_line, leaf.end = self._number + 1, self._end

    def _offset(self, column: int) -> int:
        """Where a column of the line lies in the body. A tab counts as up to four columns."""
        if "\t" not in self._line:
            return self._start + min(column, len(self._text))
        width = 0
        for at, character in enumerate(self._line):
            if width >= column or character in "\r\n":
                return self._start + at
            width += 4 - width % 4 if character == "\t" else 1
        return self._end


def _first_mark(text: str, column: int) -> int:
    """The column of the first character from `column` on that is no space."""
    if not text.startswith(" ", column):
        return min(column, len(text))
    spaces = _INDENT.match(text, column)
    return spaces.end() if spaces else column


def _closes_fence(text: str, fence: str) -> bool:
    return text.startswith(fence) and not text.strip(fence[0])
