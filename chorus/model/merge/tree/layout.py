"""Puts the merged note's blocks in order from top to bottom, each with its merged text.

By now it is decided which blocks stay, and under which parent. That comes as two views, one for
each member, and each maps a block to its parent. They differ only where there is a conflict.

A block keeps the bytes that it was written with. It gets another indentation, heading level, list
number or table padding only where it would otherwise not fit its new place. The result is a list
of `MergedBlock`s, also called pieces, which `writing.py` joins into text.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

from chorus import lazy
from chorus.model.merge.sides import Texts
from chorus.model.merge.tree.contents import MergeInside, merge_contents
from chorus.model.merge.tree.nodes import (
    ITEM,
    LINE,
    ROW,
    SECTION,
    SIDES,
    TABLE,
    BlockMatch,
    Node,
    indent_of,
    reindented,
    split_marker,
)
from chorus.model.merge.tree.ordering import in_order
from chorus.model.merge.tree.placing import View, are_rivals
from chorus.model.merge.tree.tables import TableMerge, is_padded, padded
from chorus.model.text import split_lines

_NUMBER = lazy.pattern(r"([ \t]*)(\d{1,9})(?=[.)]\s)")
_HASHES = lazy.pattern(r" {0,3}#{1,6}(?=\s)")


@dataclass(slots=True, eq=False)
class MergedBlock:
    """One block of the merged note."""

    match: BlockMatch
    node: Node  # the version of it that was put in this place
    texts: Texts  # in each view; empty where the view does not have the block
    parent: "MergedBlock | None"

    @property
    def text(self) -> str:
        return self.texts[0] or self.texts[1]

    @property
    def is_disputed(self) -> bool:
        return self.texts[0] != self.texts[1]

    @property
    def is_in_list(self) -> bool:
        piece: MergedBlock | None = self
        while piece and piece.node.kind is not ITEM:
            piece = piece.parent
        return piece is not None


class Arrangement:
    """Walks the two views from the root down, and orders, merges and fits each block's children."""

    def __init__(self, views: tuple[View, View], merge_inside: MergeInside) -> None:
        self._views, self._merge_inside = views, merge_inside
        self._children: dict[BlockMatch, list[BlockMatch]] = defaultdict(list)
        for match, parent in views[0].items():
            self._children[parent].append(match)
        for match, parent in views[1].items():
            if views[0].get(match) is not parent:
                self._children[parent].append(match)

    def pieces(self, root: Node) -> list[MergedBlock]:
        """Return all blocks from top to bottom.

        A block that has another parent in each view is listed twice, once under each.
        """
        pieces: list[MergedBlock] = []
        # The root's texts are never written. They only say that both views have it.
        waiting = [MergedBlock(root.match, root, ("root", "root"), None)]
        while waiting:
            block = waiting.pop()
            pieces.append(block)
            if block.match in self._children or block.node.kind is TABLE:
                waiting += reversed(self._lay_out_children(block))
        return pieces[1:]

    def _lay_out_children(self, parent: MergedBlock) -> list[MergedBlock]:
        table = _table_merge(parent)
        children = []
        for match in in_order(parent.match, self._children[parent.match]):
            present = [
                bool(parent.texts[side]) and self._views[side].get(match) is parent.match
                for side in SIDES
            ]
            if present[0] or present[1]:
                one, other = self._texts(match, table)
                texts = one if present[0] else "", other if present[1] else ""
                children.append(MergedBlock(match, _placed_node(match, parent), texts, parent))
        if table:
            _indent_rows(parent, children)
            _pad_again(parent, children)
            return children
        _renumber(children)
        _indent(parent, children)
        return _with_fitting_levels(parent, children)

    def _texts(self, match: BlockMatch, table: TableMerge | None) -> Texts:
        """Merge one block's own text, and return it for each view.

        A table row is merged by cell. Each side keeps its own row, as a conflict, if the two may be
        different rows, or if both changed it and one has struck it through.
        """
        one, other = match.sides
        if table is None or match.node.kind is not ROW:
            return merge_contents(match, self._merge_inside)
        if one and other:
            has_struck_text = "~~" in one.text + other.text
            if are_rivals(match) or (has_struck_text and _has_three_versions(match)):
                return table.own_row(one, 0), table.own_row(other, 1)
        return table.row(match)


def _has_three_versions(match: BlockMatch) -> bool:
    return len({node.key for node in (match.base, *match.sides) if node}) == 3


def _table_merge(piece: MergedBlock) -> TableMerge | None:
    """For a table, put its merged header into `piece.texts`, and return what merges its rows."""
    if any(node and node.kind is not TABLE for node in (piece.match.base, *piece.match.sides)):
        return None
    table = TableMerge(piece.match)
    indent = indent_of(piece.text)
    one, other = (reindented(text, indent) for text in table.head())
    piece.texts = (one if piece.texts[0] else "", other if piece.texts[1] else "")
    return table


def _placed_node(match: BlockMatch, parent: MergedBlock) -> Node:
    """The version that stands under this parent. Of two, the one that changed its indentation."""
    one, other = match.sides
    if not (one and other):
        return match.node
    if one.parent.match is not other.parent.match:
        return other if other.parent.match is parent.match else one
    if match.base and one.indent == match.base.indent and other.indent != match.base.indent:
        return other
    return one


def _indent_rows(table: MergedBlock, rows: list[MergedBlock]) -> None:
    """Indent the rows like the merged header, if any was written at another indentation."""
    indent = indent_of(table.text)
    if indent != table.node.indent or any(row.node.parent.indent != indent for row in rows):
        for row in rows:
            row.texts = _reindented(row.texts, indent)


def _pad_again(table: MergedBlock, rows: list[MergedBlock]) -> None:
    """Line up the table's columns with spaces, if both sides kept them lined up."""
    if any(row.text.count("\n") > 1 for row in rows):
        return  # Rows that were folded away are unchanged, and so are the columns' widths.
    if not _are_two_padded_versions(table.match):
        return
    head = split_lines(table.texts[0])
    row_lines = dict.fromkeys(text for row in rows for text in row.texts if text)
    lines = [*head, *row_lines]
    if table.is_disputed or is_padded(lines) or not all(" " in line for line in lines):
        return
    padded_line = dict(zip(lines, padded(lines), strict=True))
    padded_head = "".join(padded_line[line] for line in head)
    table.texts = padded_head, padded_head
    for row in rows:
        row.texts = padded_line.get(row.texts[0], ""), padded_line.get(row.texts[1], "")


def _are_two_padded_versions(table: BlockMatch) -> bool:
    """Whether the sides have different versions of the table, each with its columns lined up."""
    first, second = table.sides
    if not (first and second):
        return False
    first_lines = split_lines(first.text) + [row.text for row in first.children]
    second_lines = split_lines(second.text) + [row.text for row in second.children]
    return first_lines != second_lines and is_padded(first_lines) and is_padded(second_lines)


def _renumber(children: list[MergedBlock]) -> None:
    """Fit the numbers of each numbered list among the children."""
    for is_numbered, group in groupby(children, key=lambda child: _number(child.text) is not None):
        items = [child for child in group if child.node.kind is ITEM]
        if is_numbered and items:
            _renumber_list(items)


def _renumber_list(items: list[MergedBlock]) -> None:
    """Make the list count 1, 2, 3 in each view, if it counts up so on both sides."""
    typed_lists = _typed_numbers(items)
    if any(typed[0] == 1 for typed in typed_lists) and not _was_typed_as_first(items[0]):
        # Right below a line of text, only a 1 starts a list.
        first, second = items[0].texts
        items[0].texts = _with_number(first, 1), _with_number(second, 1)
    in_views = ([_number(item.texts[side] or item.text) for item in items] for side in SIDES)
    if all(map(_counts_up, in_views)) or not all(map(_counts_up, typed_lists)):
        return
    start = min(typed[0] or 0 for typed in typed_lists)
    next_number = [start, start]  # in each view
    for item in items:
        first, second = map(_with_number, item.texts, next_number)
        item.texts = (first, second) if item.is_disputed else (first, first)
        for side in SIDES:
            if item.texts[side]:
                next_number[side] += 1


def _typed_numbers(items: list[MergedBlock]) -> list[list[int | None]]:
    """The numbers of each list, on either side, from which one of these items comes."""
    list_starts = {node.run[0] for item in items for node in item.match.sides if node}
    return [[_number(node.text) for node in start.run] for start in list_starts]


def _was_typed_as_first(piece: MergedBlock) -> bool:
    """Whether a side starts a numbered list with this item, under the number that it has now."""
    return any(
        _number(node.text) == _number(piece.text)
        and (node.previous is None or _number(node.previous.text) is None)
        for node in filter(None, piece.match.sides)
    )


def _number(text: str) -> int | None:
    found = _NUMBER.match(text)
    return int(found[2]) if found else None


def _counts_up(numbers: list[int | None]) -> bool:
    return numbers[0] is not None and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _with_number(text: str, number: int) -> str:
    found = _NUMBER.match(text)
    if found is None or int(found[2]) == number:
        return text
    return f"{found[1]}{number}{text[found.end() :]}"


def _indent(parent: MergedBlock, children: list[MergedBlock]) -> None:
    """Indent each child so that it stands inside its parent, and not inside the item above it."""
    is_nested = parent.node.kind is ITEM
    previous = None
    for piece in children:
        indent = _indent_inside(parent, piece.node) if is_nested else piece.node.indent
        if indent and previous and previous.node.kind is ITEM:
            is_as_typed = piece.node.previous is previous.node and piece.node.kind is not ITEM
            may_shift = is_nested or piece.node.kind in (ITEM, LINE)  # Indented code may not.
            if may_shift and not is_as_typed and _width(indent) >= _content_column(previous.text):
                indent = indent_of(previous.text)
        if indent != indent_of(piece.text):
            piece.texts = _reindented(piece.texts, indent)
        previous = piece


def _indent_inside(item: MergedBlock, child: Node) -> str:
    """The child's indentation, shifted along with the item if that is no longer as it was typed."""
    column = _content_column(item.text)
    if _content_column(child.parent.text) == column:
        return child.indent
    outer = indent_of(item.text)
    indent = outer + child.indent.removeprefix(child.parent.indent)
    fits = column <= _width(indent) < column + 4
    return indent if fits else outer + " " * (column - _width(outer))


def _reindented(texts: Texts, indent: str) -> Texts:
    return reindented(texts[0], indent), reindented(texts[1], indent)


def _content_column(item: str) -> int:
    """How far a line must be indented to stand inside this item."""
    marker = split_marker(item)[0]
    bullet_end = _width(marker.rstrip())
    return _width(marker) if bullet_end < _width(marker) <= bullet_end + 4 else bullet_end + 1


def _width(text: str) -> int:
    return len(text.expandtabs(4))


def _with_fitting_levels(parent: MergedBlock, children: list[MergedBlock]) -> list[MergedBlock]:
    """Make each heading deeper than its parent's, and keep sibling sections siblings.

    In Markdown, a `###` that follows a `##` would become part of it.
    """
    sections = [piece for piece in children if piece.node.kind is SECTION]
    if not sections:
        return children
    outer = _level(parent) if parent.node.kind is SECTION else 0
    for piece in sections:
        typed_under = piece.node.parent
        is_new_here = None in piece.match.sides and typed_under.match is parent.match
        level = _level(piece)
        if is_new_here:  # It follows any change that the other side made to its parent's level.
            level += outer - typed_under.level
        level = min(6, max(level, outer + 1))
        if level != _level(piece):
            one, other = (_with_level(text, level) if text else "" for text in piece.texts)
            piece.texts = one, other
    sections.sort(key=_level, reverse=True)
    return [piece for piece in children if piece.node.kind is not SECTION] + sections


def _level(section: MergedBlock) -> int:
    if hashes := _HASHES.match(section.text):
        return hashes[0].count("#")
    return 1 if section.text.rstrip().endswith("=") else 2


def _with_level(heading: str, level: int) -> str:
    if hashes := _HASHES.match(heading):
        return "#" * level + heading[hashes.end() :]
    return f"{'#' * level} {' '.join(line.strip() for line in split_lines(heading)[:-1])}\n"
