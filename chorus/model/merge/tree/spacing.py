"""Chooses the blank lines between two neighbouring blocks of the merged note.

`writing.py` asks for each gap as it writes the text. A gap matters in Markdown, because without it
one block may become part of the one above.

`nodes.py` defines the kinds of node. `EDGE` is the start or the end of the note, `LINE` is a line
of a paragraph, and `OTHER` is code, HTML or the like. `changed` picks the value of the side that
changed it.
"""

from chorus.model.merge.callouts import as_conflict
from chorus.model.merge.sides import changed
from chorus.model.merge.tree.layout import MergedBlock
from chorus.model.merge.tree.nodes import (
    CONFLICT,
    EDGE,
    ITEM,
    LINE,
    OTHER,
    ROW,
    SECTION,
    TABLE,
    Node,
    NodeKind,
)


def gap_between(above: MergedBlock, below: MergedBlock) -> str:
    """Return the blank lines to write between two blocks.

    They are as typed, if a version has the two in a row. Else they are chosen to keep them apart.
    """
    if _has_changed_kind(above) or _has_changed_kind(below):
        gap = _gap_between_line_and_item(above, below)
        if gap is not None:
            return gap
    base, (first, second) = below.match.base, below.match.sides
    base_gap = _typed_gap(above, base)
    first_gap, second_gap = _typed_gap(above, first), _typed_gap(above, second)
    if first_gap is not None and second_gap is not None:
        if base_gap is None or _is_of_two_kinds(above) or _is_of_two_kinds(below):
            return max(first_gap, second_gap)
        return changed(base_gap, first_gap, second_gap)
    typed = second_gap if first_gap is None else first_gap
    if typed is None:
        return _new_gap(above, below) if base_gap is None else base_gap
    other = second if second_gap is None else first  # Its side does not have the two in a row.
    if other and _is_of_two_kinds(below):
        return max(typed, other.gap)
    # If the side that has them in a row kept the base's gap above `below`, the other side may have
    # changed that gap. The change counts if that side kept the base's block above it.
    if base and other and other.above.match is base.above.match and typed == base.gap:
        return other.gap or typed
    return typed


def _has_changed_kind(block: MergedBlock) -> bool:
    """Whether one side has turned the block into another kind, such as a line into an item."""
    one, other = block.match.sides
    return bool(one and other and one.kind is not other.kind and not block.is_disputed)


def _merged_kind(block: MergedBlock) -> NodeKind:
    base, (one, other) = block.match.base, block.match.sides
    return changed(base.kind, one.kind, other.kind) if base and one and other else block.node.kind


def _gap_between_line_and_item(above: MergedBlock, below: MergedBlock) -> str | None:
    """The gap if one of two siblings ends up as a line of text and the other as an item, else None.

    A gap that was typed between two lines, or two items, would let one become part of the other.
    """
    sibling = _sibling_above(above, below)
    if sibling is None or {_merged_kind(sibling), _merged_kind(below)} != {LINE, ITEM}:
        return None
    for node in below.match.sides:
        if node is None or node.above.match is not above.match:
            continue
        if node.kind is _merged_kind(below) and node.above.kind is _merged_kind(above):
            return node.gap
    return "\n"


def _sibling_above(above: MergedBlock, below: MergedBlock) -> MergedBlock | None:
    """The block that has the same parent as `below`, and that is `above` or holds it."""
    sibling: MergedBlock | None = above
    while sibling and sibling.parent is not below.parent:
        sibling = sibling.parent
    return sibling


def _typed_gap(above: MergedBlock, node: Node | None) -> str | None:
    """The gap above a node, if in its version of the note it comes right after `above`."""
    return node.gap if node and node.above.match is above.match else None


def _is_of_two_kinds(block: MergedBlock) -> bool:
    """Whether a conflict offers, say, a paragraph or an item. The gap must then suit both."""
    one, other = block.match.sides
    return bool(block.is_disputed and one and other and one.kind is not other.kind)


def _new_gap(above: MergedBlock, below: MergedBlock) -> str:
    """Choose the gap between two blocks that no version has in a row."""
    upper, lower = above.node, below.node
    if upper.kind is SECTION and lower.kind is not SECTION:
        section = _version_with_children(above)
        if section:  # Use the gap that this version has right below the heading.
            return section.below.gap or ("\n" if lower.kind is TABLE else "")
    if upper.kind is EDGE or lower.kind is EDGE:
        return _gap_at_edge(above, below)
    if lower.kind is ROW or _stands_for_no_text(upper):
        return ""
    if lower.kind is ITEM and above.is_in_list:
        return _gap_above_item(above, below)
    if lower.kind is LINE and upper.kind is LINE and _share_a_paragraph(upper, lower):
        return ""
    return _gap_that_separates(upper, lower)


def _version_with_children(block: MergedBlock) -> Node | None:
    first, second = block.match.sides
    for node in (second, first, block.match.base):
        if node and node.children:
            return node
    return None


def _gap_above_item(above: MergedBlock, below: MergedBlock) -> str:
    """The gap between a block in a list and the item that follows it."""
    if below.node.parent.kind is not ITEM and _starts_another_list(above, below):
        return "\n"
    # A side may have joined two lists here, and then knows the gap between them.
    for node in (below.node, *below.match.sides):
        if node and node is not node.run[0]:
            return _gap_in_list(above.node, node)
    return _gap_in_list(above.node, below.node)


def _gap_that_separates(upper: Node, lower: Node) -> str:
    """The gap between two unrelated blocks: one that was typed beside either, or a blank line."""
    if lower.gap:
        return lower.gap
    gap_below_upper = "" if upper.below.kind is EDGE else upper.below.gap
    if upper.kind is SECTION:
        return gap_below_upper
    # Only a heading or a bullet can follow other text directly, without becoming part of it.
    may_touch = lower.text.lstrip().startswith(("#", "- ", "* ", "+ ")) and lower.kind is not LINE
    return gap_below_upper if may_touch and upper.kind is not OTHER else "\n"


def _gap_at_edge(above: MergedBlock, below: MergedBlock) -> str:
    """The blank lines at the start or the end of the note stay there."""
    edge = above.match if above.node.kind is EDGE else below.match
    nodes = [node for node in (edge.base, *edge.sides) if node]
    return changed(*(node.below.gap if edge is above.match else node.gap for node in nodes))


def _stands_for_no_text(node: Node) -> bool:
    """Whether the node is a conflict callout about a property, or about text above it.

    Settling it leaves nothing in its place. It ends in a blank line, so it needs no gap below it.
    """
    conflict = as_conflict(node.text) if node.kind is CONFLICT else None
    return conflict is not None and bool(conflict.key or conflict.above)


def _starts_another_list(above: MergedBlock, below: MergedBlock) -> bool:
    """Whether a bullet follows a numbered item of the same level, or the other way round."""
    sibling = _sibling_above(above, below)
    if sibling is None or sibling.node.kind is not ITEM:
        return False
    return _is_numbered(sibling.node) != _is_numbered(below.node)


def _is_numbered(item: Node) -> bool:
    return item.text.lstrip()[:1].isdigit()


def _gap_in_list(upper: Node, lower: Node) -> str:
    """The gap between two items, chosen so that the list stays as tight or loose as it was."""
    if lower is not lower.run[0] or lower.parent.kind is ITEM:
        return lower.gap
    for item in (lower.next, upper.next, upper):
        if item and item.kind is ITEM and item is not item.run[0]:
            return item.gap
    return ""


def _share_a_paragraph(upper: Node, lower: Node) -> bool:
    if upper.run is lower.run:
        return True
    lines = {node.match for node in _nearby(upper)}
    return any(node.match in lines for node in _nearby(lower))


def _nearby(line: Node) -> list[Node]:
    """The lines of its paragraph. Of a very long one, those around it and its ends."""
    at = line.index - line.run[0].index
    return [line.run[0], *line.run[max(0, at - 50) : at + 50], line.run[-1]]
