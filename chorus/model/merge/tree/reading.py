"""Parses the base and both sides of a note's body into the trees that the merge works on.

`body.py` calls it. `chorus.model.markdown` finds the blocks, and this file regroups them into the
nodes of `nodes.py`. It also puts back the text that `folding.py` took out.
"""

from collections.abc import Sequence, Set

from chorus.model.markdown.blocks import Block, Kind, cells_of, each_block
from chorus.model.markdown.checkboxes import without_checkbox
from chorus.model.markdown.conflicts import OPENING, SEPARATOR, callout_spans
from chorus.model.markdown.entries import item_end
from chorus.model.merge.rules import Rules
from chorus.model.merge.tree.folding import Folds
from chorus.model.merge.tree.nodes import (
    CONFLICT,
    EDGE,
    ITEM,
    LINE,
    OTHER,
    QUOTE,
    ROW,
    SECTION,
    TABLE,
    Node,
    NodeKind,
    Tree,
    reindented,
    split_marker,
)
from chorus.model.merge.tree.rewrapping import rewrapped_paragraphs
from chorus.model.text import split_lines


def read_trees(bodies: Sequence[str], rules: Rules, folds: Folds) -> list[Tree]:
    """The trees of the base and of both sides, whose nodes are not matched with each other yet."""
    readers = [_Reader(body, rules) for body in bodies]
    kept_whole = rewrapped_paragraphs(*(reader.paragraphs for reader in readers))
    trees = [reader.tree(kept_whole) for reader in readers]
    if folds:
        for tree in trees:
            for node in tree.nodes:
                node.text = folds.unfolded(node.text)
    return trees


def key_of(kind: NodeKind, text: str) -> str:
    """What stays the same when a block is indented, renumbered, ticked, padded or rewrapped."""
    if kind is ITEM:
        text = split_marker(without_checkbox(text))[1]
    elif kind is SECTION:
        text = split_marker(text)[1]
    elif kind is ROW or kind is TABLE:
        text = " | ".join(cells_of(text.partition("\n")[0]))
    elif kind is OTHER:
        return reindented(text, "")  # Spaces mean something in code.
    return " ".join(text.split())


class _Reader:
    """Turns one body's blocks into nodes. Paragraphs stay whole until `tree` is called."""

    def __init__(self, body: str, rules: Rules) -> None:
        self._rules = rules
        self._root = Node(EDGE, "", "", "")
        self._sections = [self._root]  # those that are open, outermost first
        self._lines = lines = split_lines(body)
        self._done = 0  # the lines before this one are in nodes
        self._offset = 0  # the line at which the text that is being parsed starts
        self.paragraphs: list[str] = []
        # A conflict is cut out first, since Markdown would join it with a quote beside it.
        for start, end in callout_spans(lines) if OPENING in body else ():
            is_separated = start > self._done and lines[start - 1].strip() == SEPARATOR
            if is_separated:
                lines[start - 1] = ""  # It is written again where it is still needed.
            self._read_until(start)
            self._add(self._sections[-1], CONFLICT, start, end)
        self._read_until(len(lines))

    def _read_until(self, end: int) -> None:
        self._offset = self._done
        for block in each_block("".join(self._lines[self._done : end])):
            if block.kind is Kind.HEADING:
                self._open_section(block)
            else:
                self._read(block, self._sections[-1])

    def _open_section(self, heading: Block) -> None:
        while self._sections[-1].level >= heading.level:
            self._sections.pop()
        start, end = heading.line + self._offset, heading.end_line + self._offset
        section = self._add(self._sections[-1], SECTION, start, end)
        section.level = heading.level
        self._sections.append(section)

    def _read(self, block: Block, parent: Node) -> None:
        start, end = block.line + self._offset, block.end_line + self._offset
        if block.kind is Kind.PARAGRAPH:
            self.paragraphs.append(self._add(parent, LINE, start, end).text)
        elif block.kind is Kind.ITEM:
            self._read_item(block, parent, start, end)
        elif block.kind is Kind.TABLE:
            table = self._add(parent, TABLE, start, start + 2)
            for row in range(start + 2, end):
                self._add(table, ROW, row, row + 1)
        else:
            self._add(parent, QUOTE if block.kind is Kind.QUOTE else OTHER, start, end)

    def _read_item(self, block: Block, parent: Node, start: int, end: int) -> None:
        """Add a list item: a record as one node, and any other with its children below it."""
        if parent.kind is not ITEM and self._rules.is_record(self._lines[start]):
            self._add(parent, ITEM, start, item_end(self._lines, start, end)).is_record = True
            # Text at the margin right below a record is someone else's typing.
            for line in range(self._done, end):
                if self._lines[line].strip():
                    self._add(parent, LINE, line, line + 1)
            return
        # The item's own text is its first line, or the block that starts on that line.
        children, own_end = block.children, start + 1
        if children and children[0].line == block.line:
            children, own_end = children[1:], children[0].end_line + self._offset
        # A line at the margin goes on with the item, but may have been typed before it.
        is_paragraph = bool(block.children) and block.children[0].kind is Kind.PARAGRAPH
        further = range(start + 1, own_end) if is_paragraph else ()
        margin = next((line for line in further if self._lines[line][0] not in " \t"), own_end)
        item = self._add(parent, ITEM, start, margin)
        if margin < own_end:
            self._add(item, LINE, margin, own_end)
        for child in children:
            self._read(child, item)

    def _add(self, parent: Node, kind: NodeKind, start: int, end: int) -> Node:
        text, gap = "".join(self._lines[start:end]), "".join(self._lines[self._done : start])
        node = Node(kind, text, gap, key_of(kind, text))
        parent.children.append(node)
        self._done = end
        return node

    def tree(self, kept_whole: Set[str]) -> Tree:
        nodes: list[Node] = []
        _connect(self._root, kept_whole, nodes)
        end = Node(EDGE, "", "".join(self._lines[self._done :]), "")
        for above, below in zip([self._root, *nodes], [*nodes, end], strict=True):
            above.below, below.above = below, above
        return Tree(self._root, nodes, end)


def _connect(parent: Node, kept_whole: Set[str], nodes: list[Node]) -> None:
    """Cut the paragraphs under a parent into lines, and set each child's parent, index and run.

    It goes on into the children, and appends every node to `nodes` in the order of the page.
    """
    children = []
    for node in parent.children:
        if node.kind is LINE and node.text.count("\n") > 1 and node.text not in kept_whole:
            lines = [Node(LINE, line, "", key_of(LINE, line)) for line in split_lines(node.text)]
            lines[0].gap = node.gap
            children += lines
        else:
            children.append(node)
    parent.children = children
    previous = parent
    for index, node in enumerate(children):
        node.parent, node.index = parent, index
        goes_on = node.kind is ITEM or node.kind is ROW or (node.kind is LINE and not node.gap)
        if index and goes_on and previous.kind is node.kind:
            node.run = previous.run
        node.run.append(node)
        nodes.append(node)
        if node.children:
            _connect(node, kept_whole, nodes)
        previous = node
