"""Defines the tree that the merge works on, and the link between a block's three versions.

The tree differs from that of `chorus.model.markdown` in what counts as one node: a heading holds
its section, each line of a paragraph stands alone, and an entry, a quote or a block of code has no
parts.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from chorus import lazy
from chorus.model.markdown.blocks import BULLET

# The two sides of a merge, by their index. The first is the one that was written earlier.
SIDES = (0, 1)
NEAR = 50  # siblings that a search looks at, above or below a block

# What opens an item or a heading: indentation, then a bullet or hashes, then spaces.
MARKER = lazy.pattern(rf"[ \t]*+(?:{BULLET}|#{{1,6}})(?:[ \t]++|(?=\n))")


class NodeKind(Enum):
    EDGE = auto()  # the root, and the end of the note; neither has text
    SECTION = auto()  # its text is the heading
    LINE = auto()  # of a paragraph; or a whole paragraph, if a side has rewrapped it
    ITEM = auto()  # its text is its first paragraph
    TABLE = auto()  # its text is the head and the row of dashes
    ROW = auto()
    QUOTE = auto()
    CONFLICT = auto()  # a callout that an earlier merge wrote
    OTHER = auto()  # code, a footnote, a comment, a formula, HTML or a rule


EDGE, SECTION, LINE, ITEM, TABLE, ROW, QUOTE, CONFLICT, OTHER = NodeKind


class Node:
    """One block in one version of the note."""

    __slots__ = (
        "above",
        "below",
        "children",
        "gap",
        "index",
        "is_record",
        "key",
        "kind",
        "level",
        "match",
        "parent",
        "run",
        "text",
    )

    def __init__(self, kind: NodeKind, text: str, gap: str, key: str) -> None:
        self.kind = kind
        self.text = text  # its own lines as typed, without those of its children
        self.gap = gap  # the blank lines above it
        self.key = key  # its text without what does not make it another block, such as padding
        self.level = 0  # of a heading
        self.is_record = False  # see `Rules.is_record`
        self.children: list[Node] = []
        self.parent = self
        self.index = 0  # among its siblings
        self.above = self.below = self  # its neighbours on the page, at any depth
        self.run: list[Node] = []  # the siblings in its paragraph, list or table; itself included
        self.match = BlockMatch()

    @property
    def indent(self) -> str:
        return indent_of(self.text)

    @property
    def is_footnote(self) -> bool:
        return self.kind is OTHER and self.key.startswith("[^")

    @property
    def previous(self) -> "Node | None":
        return self.parent.children[self.index - 1] if self.index else None

    @property
    def next(self) -> "Node | None":
        siblings = self.parent.children
        return siblings[self.index + 1] if self.index + 1 < len(siblings) else None

    def descendants(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            if child.children:
                yield from child.descendants()


class BlockMatch:
    """One block across the merge: its node in the base and on each side, where it has one."""

    __slots__ = ("base", "is_contested", "is_doubtful", "sides")

    def __init__(self) -> None:
        self.base: Node | None = None
        self.sides: list[Node | None] = [None, None]
        # Whether a side may have replaced the block by another, and not edited or moved it.
        self.is_doubtful = False
        # Whether each side has chosen its text on purpose, also a side that left it unchanged.
        self.is_contested = False

    @property
    def node(self) -> Node:
        """Any one of its nodes, for what they all share."""
        node = self.sides[0] or self.sides[1] or self.base
        assert node is not None
        return node

    def link(self, side: int, node: Node) -> None:
        self.sides[side] = node
        node.match = self

    def unlink(self, side: int) -> None:
        """Take a side's node out of this match, so that it counts as a new block."""
        node, self.sides[side] = self.sides[side], None
        if node:
            BlockMatch().link(side, node)


class Tree(NamedTuple):
    root: Node
    nodes: list[Node]  # in the order of the page, without the two edges
    end: Node  # its gap holds the blank lines at the end of the note


def indent_of(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]


def reindented(text: str, indent: str) -> str:
    """The text shifted as a whole, so that its first line has this indentation."""
    old = indent_of(text)
    if old == indent:
        return text
    lines = text.split("\n")
    return "\n".join(
        indent + line[len(old) :] if line.strip() and line.startswith(old) else line
        for line in lines
    )


def split_marker(text: str) -> tuple[str, str]:
    """An item's or a heading's marker, and the rest of its text."""
    marker = MARKER.match(text)
    end = marker.end() if marker else 0
    return text[:end], text[end:]


def line_beside(line: Node, step: int) -> Node | None:
    """The next line of the same paragraph, or for a step of -1 the one before."""
    other = line.next if step > 0 else line.previous
    return other if other and other.kind is LINE and other.run is line.run else None
