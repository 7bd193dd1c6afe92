"""Decides which blocks the merged note has, and under which parent each stands.

The answer is given twice, as two views: the note as it will be if the first member's versions
are kept, and as it will be if the second's are. Both views hold all that is not in dispute.
Whatever differs between them becomes a conflict, so settling one can drop nothing else.

`body.py` calls `place` once the blocks are matched. The order of siblings is left to `layout.py`
and `ordering.py`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from chorus.model.markdown.checkboxes import checkbox_of
from chorus.model.merge.tree.nodes import (
    EDGE,
    ITEM,
    LINE,
    OTHER,
    QUOTE,
    ROW,
    SECTION,
    SIDES,
    BlockMatch,
    Node,
    Tree,
    line_beside,
)
from chorus.model.merge.tree.successors import is_ending_disputed, struck_with, successor_of
from chorus.model.merge.tree.tables import has_new_cells

View = dict[BlockMatch, BlockMatch]  # the parent of each block


class _Neighbour(NamedTuple):
    """A block of the base that stands beside an addition."""

    here: Node  # on the side that made the addition
    there: Node  # on the other side


def place(first: Tree, second: Tree) -> tuple[View, View]:
    """Build the two views from the matched trees of both sides."""
    views: tuple[View, View] = ({}, {})
    matches = dict.fromkeys(node.match for node in (*first.nodes, *second.nodes))
    for match in matches:
        for view, parent in zip(views, _parents(match), strict=True):
            if parent is not None:
                view[match] = parent
    for match in matches:
        _dispute_what_belongs_to(match, views)
    root = first.root.match
    _keep_headings(views, root)
    for side in SIDES:
        _keep_parents(views[side], side, root)
    return views


def are_rivals(match: BlockMatch) -> bool:
    """Whether the sides' versions of a block must not be blended, although both have it."""
    base, (one, other) = match.base, match.sides
    if not (base and one and other):
        return False
    if match.is_contested:
        return one.key != other.key
    if not match.is_doubtful or (one.key, one.parent.match) == (other.key, other.parent.match):
        return False
    if base.kind in (OTHER, QUOTE) and one.parent.match is other.parent.match:
        return False  # The lines inside tell whether the changes collide.
    # One side must have edited it, and the other must have edited or moved it.
    one_edited, other_edited = _is_worked_on(base, one), _is_worked_on(base, other)
    if one_edited:
        return other_edited or other.parent.match is not base.parent.match
    return other_edited and one.parent.match is not base.parent.match


def _is_worked_on(old: Node, new: Node) -> bool:
    """Whether a side has changed a block, or added something under it if it is an item."""
    has_addition = new.kind is ITEM and any(child.match.base is None for child in new.children)
    return has_addition or is_changed_or_ticked(old, new)


def is_changed_or_ticked(old: Node, new: Node) -> bool:
    return old.key != new.key or checkbox_of(old.text) != checkbox_of(new.text)


def _parents(match: BlockMatch) -> tuple[BlockMatch | None, BlockMatch | None]:
    """The block's parent in each view, or None where the view does not have it."""
    base, (first, second) = match.base, match.sides
    if first and second:
        return _parents_if_both_have_it(match, first, second)
    node = match.node
    if base is None:
        parent = _parent_of_addition(node, 0 if first else 1)
        return parent, parent
    # One side removed it. That is disputed only by an edit of the other side, or by a doubt.
    if not _is_changed(base, node) and not match.is_doubtful:
        return None, None
    return (node.parent.match, None) if first else (None, node.parent.match)


def _parents_if_both_have_it(
    match: BlockMatch, first: Node, second: Node
) -> tuple[BlockMatch, BlockMatch]:
    first_parent, second_parent = first.parent.match, second.parent.match
    if first_parent is second_parent:
        return first_parent, second_parent
    if are_rivals(match) and not first.is_record and not _share_a_paragraph(first, second):
        return first_parent, second_parent
    base = match.base
    if base and first_parent is base.parent.match:  # Only the second side moved it.
        return second_parent, second_parent
    if not base or second_parent is base.parent.match or first.is_record:
        return first_parent, first_parent
    return first_parent, second_parent  # They moved it to different places.


def _share_a_paragraph(one: Node, other: Node) -> bool:
    """Whether the two sides' versions of a line stand beside the same line, and so go with that."""
    if one.kind is not LINE or other.kind is not LINE:
        return False
    for step in (-1, 1):
        ours, theirs = line_beside(one, step), line_beside(other, step)
        if ours and theirs and ours.match is theirs.match and not ours.match.is_doubtful:
            return True
    return False


def _is_changed(old: Node, new: Node) -> bool:
    """Whether removing the block would lose words. To tick it or move it does not keep it."""
    return has_new_cells(old, new) if old.kind is ROW else old.key != new.key


def _parent_of_addition(node: Node, side: int) -> BlockMatch:
    """The parent that its author gave it, unless the text around it has gone elsewhere."""
    parent = node.parent.match
    if parent.base is None:
        return parent
    above, below = _old_neighbour(node, -1, 1 - side), _old_neighbour(node, 1, 1 - side)
    for neighbour in filter(None, (above, below)):
        if node.kind is LINE and neighbour.here.run is node.run and _has_stayed(neighbour.here):
            return neighbour.there.parent.match  # It is part of that paragraph.
    if above and below and above.there.next is below.there and _has_stayed(above.here):
        # The other side may have put a heading above this passage, or taken one away.
        new_parent = above.there.parent
        has_other_heading = new_parent.match.base is None or parent.sides[1 - side] is None
        if has_other_heading and {new_parent.kind, node.parent.kind} <= {SECTION, EDGE}:
            return new_parent.match
    return parent


def _has_stayed(node: Node) -> bool:
    """Whether the block is under the same parent as in the base."""
    return node.match.base is not None and node.match.base.parent.match is node.parent.match


def _old_neighbour(node: Node, step: int, other_side: int) -> _Neighbour | None:
    """The nearest sibling that is not new, here and on the other side, if that side kept it."""
    siblings, at = node.parent.children, node.index + step
    while 0 <= at < len(siblings) and abs(at - node.index) < 200:
        if siblings[at].match.base:
            theirs = siblings[at].match.sides[other_side]
            return _Neighbour(siblings[at], theirs) if theirs else None
        at += step
    return None


def _dispute_what_belongs_to(match: BlockMatch, views: tuple[View, View]) -> None:
    """Take into a block's conflict the blocks that make sense only with one side's version."""
    base, (one, other) = match.base, match.sides
    belonging: list[Iterable[Node]] = []  # for each side, the blocks that only its view keeps
    if base and one and other:
        if is_ending_disputed(base, one, other):
            belonging = [_successor(one), _successor(other)]
            for line in (*struck_with(one), *struck_with(other)):
                line.match.is_contested = True
        elif base.kind is LINE and one.kind is LINE and other.kind is LINE:
            went_to_two_places = views[0][match] is not views[1][match]
            if went_to_two_places or are_rivals(match):
                belonging = [_rest_of_passage(one), _rest_of_passage(other)]
    elif base and match.node.kind is LINE and _is_changed(base, match.node):
        # A line that was edited in a paragraph that was removed is shown with that paragraph.
        run = match.node.run
        if all(None in node.match.sides for node in run):
            belonging = [run, ()] if one else [(), run]
    for side, nodes in enumerate(belonging):
        for node in nodes:
            views[side][node.match] = node.parent.match
            views[1 - side].pop(node.match, None)


def _successor(ended: Node) -> Iterator[Node]:
    """The blocks of the statement with which a side replaced this one."""
    if node := successor_of(ended):
        yield node
        yield from node.descendants()
        if node.kind is LINE:
            yield from _rest_of_passage(node)


def _rest_of_passage(line: Node) -> Iterator[Node]:
    """The lines around this one in its paragraph, as far as only its own side has them."""
    at = line.index - line.run[0].index
    for places in (range(at + 1, len(line.run)), reversed(range(at))):
        for place in places:
            if None not in line.run[place].match.sides:
                break
            yield line.run[place]


def _keep_headings(views: tuple[View, View], root: BlockMatch) -> None:
    """A heading that one side removed stays, if the other side has only put something under it."""
    for match, parent in list(views[0].items()):
        is_undisputed = views[1].get(match) is parent
        while is_undisputed and parent is not root and None in parent.sides and parent.base:
            heading = parent.node
            is_renamed = heading.key != parent.base.key
            if heading.kind is not SECTION or parent.is_doubtful or is_renamed:
                break
            views[0][parent] = views[1][parent] = heading.parent.match
            parent = heading.parent.match


def _keep_parents(view: View, side: int, root: BlockMatch) -> None:
    """Connect all blocks of one view to the root, the way that this view's side has them.

    A block is cut off if the other side removed its parent, or if each side has put one of two
    blocks inside the other.
    """
    while True:
        reached = _reachable(view, root)
        cut_off = [m.sides[side] for m in view if m not in reached]
        before = dict(view)
        for node in filter(None, cut_off):
            view[node.match] = node.parent.match
            if node.parent.match not in view and node.parent.match is not root:
                _bring_back(node.parent, view, side)
        if view == before:
            break
    for match in [match for match in view if match not in reached]:
        del view[match]


def _bring_back(node: Node, view: View, side: int) -> None:
    """Put a block that the other side removed into this view, with what went with it."""
    view[node.match] = node.parent.match
    for child in node.children:
        if child.match not in view and child.match.sides[1 - side] is None:
            _bring_back(child, view, side)


def _reachable(view: View, root: BlockMatch) -> set[BlockMatch]:
    children = defaultdict(list)
    for match, parent in view.items():
        children[parent].append(match)
    reached = [root]
    for match in reached:
        reached += children.get(match, ())
    return set(reached)
