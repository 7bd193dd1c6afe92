"""Decides the order of one parent's children in the merged note, for `layout.py`.

The children that both sides have there are ordered first, as on the side that rearranged them. The
code calls these the frame. Every other child is then put beside the neighbours that its own side
gave it. A node's `run` is its paragraph, list or table.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import groupby
from typing import NamedTuple

from chorus.model.markdown.code import closing_fence
from chorus.model.merge.diff import longest_rising
from chorus.model.merge.sides import with_both_orders
from chorus.model.merge.tree.nodes import ITEM, LINE, OTHER, ROW, SECTION, SIDES, BlockMatch, Node
from chorus.model.merge.units import is_label


class _Group(NamedTuple):
    """Children that one side has in a row, and that stay together."""

    # Where both sides put a group in the same place, the one with the lower rank goes first. A rank
    # holds the results of `_place_in_base`, `_distance` and `_leaning`, and then the side.
    rank: tuple[float, int, int, int]
    matches: list[BlockMatch]


class _Frame(NamedTuple):
    """The children that are ordered first."""

    matches: list[BlockMatch]
    # For each side, the children that it does not place, since only the other side moved them.
    ignored: list[set[BlockMatch]]
    # For each side, the children that the frame has elsewhere, because the other side moved them.
    unsteady: list[set[BlockMatch]]


def in_order(parent: BlockMatch, children: list[BlockMatch]) -> list[BlockMatch]:
    """Return the children in the order in which the merged note has them.

    If one side turned `A B C` into `C A B`, and the other into `A X B C`, the frame is `C A B`, and
    the result `C A X B`.
    """
    if len(children) < 2:
        return children
    wanted = set(children)
    sides = [_children_on(side, parent, children, wanted) for side in SIDES]
    lists = [[node.match for node in nodes] for nodes in sides]
    if lists[0] == lists[1] or not (lists[0] and lists[1]):
        return lists[0] or lists[1]
    frame = _frame(parent, lists)
    places = {match: at for at, match in enumerate(frame.matches)}
    first_groups = _groups_by_place(sides[0], frame, places, 0)
    second_groups = _groups_by_place(sides[1], frame, places, 1)
    ordered: list[BlockMatch] = []
    for place in range(len(frame.matches) + 1):
        if place in first_groups or place in second_groups:
            for group in merge(first_groups[place], second_groups[place], key=lambda g: g.rank):
                ordered += group.matches
        if place < len(frame.matches):
            ordered.append(frame.matches[place])
    return ordered


def _groups_by_place(
    side_nodes: list[Node], frame: _Frame, places: dict[BlockMatch, int], side: int
) -> dict[int, list[_Group]]:
    """Group one side's children that are outside the frame, and list the groups by their place.

    A *place* is the number of the frame's blocks that go before the group.
    """
    nodes = [node for node in side_nodes if node.match not in frame.ignored[side]]
    groups: dict[int, list[_Group]] = defaultdict(list)
    for start, end in _loose_stretches(nodes, places):
        place = _place(nodes, start, end, frame.matches, places, frame.unsteady[side], side)
        groups[place] += _groups(nodes[start:end], side)
    return groups


def _frame(parent: BlockMatch, lists: list[list[BlockMatch]]) -> _Frame:
    """Order the children that both sides have, with the moves of both where they can both hold."""
    shared = set(lists[0]) & set(lists[1])
    orders = [[match for match in side if match in shared] for side in lists]
    moved = [_moved(parent, order) for order in orders]
    if moved[0] and moved[1] and (combined := _combined(parent, orders)):
        return _Frame(combined, ignored=[set(), set()], unsteady=[moved[1], moved[0]])
    # The side that moved more gives the order. The other's moves are then made on top of it,
    # unless both moved the same blocks: a mix would be nobody's order.
    lead = 1 if len(moved[1]) > len(moved[0]) else 0
    on_top = set() if moved[0] & moved[1] else moved[1 - lead]
    matches = [match for match in orders[lead] if match not in on_top]
    frame = _Frame(matches, ignored=[set(), set()], unsteady=[set(), set()])
    frame.ignored[lead] = on_top
    frame.unsteady[1 - lead] = moved[lead]
    return frame


def _combined(parent: BlockMatch, orders: list[list[BlockMatch]]) -> list[BlockMatch] | None:
    """Both sides' rearrangements in one, if each only moved items or rows within their list."""
    shared = set(orders[0])
    olds = [node for node in parent.base.children if node.match in shared] if parent.base else []
    if len(olds) != len(shared):
        return None
    for order in orders:
        for old, match in zip(olds, order, strict=True):
            if match is not old.match and not _is_in_list_of(old, match):
                return None
    return with_both_orders([node.match for node in olds], orders[0], orders[1])


def _is_in_list_of(old: Node, match: BlockMatch) -> bool:
    """Whether a block was in the list or table of `old`, and is still an item or a row."""
    if match.base is None or match.base.run is not old.run:
        return False
    return all(node and node.kind in (ITEM, ROW) for node in (match.base, *match.sides))


def _children_on(
    side: int, parent: BlockMatch, children: list[BlockMatch], wanted: set[BlockMatch]
) -> list[Node]:
    """The side's nodes for these children, as far as that side says where they go."""
    own = parent.sides[side]
    nodes = [node for node in own.children if node.match in wanted] if own else []
    # An addition that follows its neighbours to this parent is placed among those.
    other_parents: dict[Node, None] = {}  # an ordered set
    for match in children:
        typed = match.sides[side]
        if typed and not match.sides[1 - side] and typed.parent is not own:
            other_parents[typed.parent] = None
    for other_parent in other_parents:
        nodes += [node for node in other_parent.children if node.match in wanted]
    return nodes


def _moved(parent: BlockMatch, matches: list[BlockMatch]) -> set[BlockMatch]:
    """The fewest blocks that a side must have moved to get from the base's order to its own."""
    old = [m for m in matches if m.base and m.base.parent.match is parent]
    indexes = [match.base.index for match in old if match.base]
    if indexes == sorted(indexes):
        return set()
    return set(old) - {old[at] for at in longest_rising(indexes)}


def _loose_stretches(nodes: list[Node], places: dict[BlockMatch, int]) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch of nodes that are not in the frame."""
    start = 0
    for is_in_frame, stretch in groupby(nodes, key=lambda node: node.match in places):
        end = start + len(list(stretch))
        if not is_in_frame:
            # The nodes that continue the paragraph, list or table above are a stretch of their own,
            # since they may have to go to another place than the rest.
            cut = start
            while start and cut < end and nodes[cut].run is nodes[start - 1].run:
                cut += 1
            if start < cut:
                yield start, cut
            if cut < end:
                yield cut, end
        start = end


def _place(
    nodes: list[Node],
    start: int,
    end: int,
    frame: list[BlockMatch],
    places: dict[BlockMatch, int],
    unsteady: set[BlockMatch],
    side: int,
) -> int:
    """How many blocks of the frame stand before `nodes[start:end]`.

    `unsteady` are the blocks that the other side moved. An addition goes along with one of them
    only if its whole paragraph or list has moved.
    """
    above = _first_in_frame(nodes, reversed(range(start)), places)
    below = _first_in_frame(nodes, range(end, len(nodes)), places)
    after_above = places[above.match] + 1 if above else 0
    before_below = places[below.match] if below else len(frame)
    if after_above == before_below or not unsteady:
        return after_above
    # The two neighbours have been parted, so choose the one to stay with.
    only_above_moved = above and above.match in unsteady and not (below and below.match in unsteady)
    if above and above.run is nodes[start].run:
        if below and below.run is above.run:
            return before_below if only_above_moved else after_above
        return _end_of_run(above, frame, places, unsteady, side)
    if below and below.run is nodes[end - 1].run:
        return before_below
    is_edited_with_below = _leaning(nodes[start:end]) > 0 and below and below.match not in unsteady
    if only_above_moved or is_edited_with_below:
        return before_below
    return _end_of_run(above, frame, places, set(), side) if above else 0


def _first_in_frame(
    nodes: list[Node], indexes: Iterable[int], places: dict[BlockMatch, int]
) -> Node | None:
    for at in indexes:
        if nodes[at].match in places:
            return nodes[at]
    return None


def _end_of_run(
    last: Node,
    frame: list[BlockMatch],
    places: dict[BlockMatch, int],
    unsteady: set[BlockMatch],
    side: int,
) -> int:
    """The place after the paragraph or list that ended with `last` on this side."""
    steady = (n for n in reversed(last.run) if n.match in places and n.match not in unsteady)
    place = places[next(steady, last).match] + 1
    while place < len(frame) and (node := frame[place].sides[side]) and node.run is last.run:
        place += 1
    return place


def _groups(nodes: list[Node], side: int) -> Iterator[_Group]:
    """Split the nodes into groups of only new or only old blocks, and give each its rank."""
    for is_new, stretch in groupby(nodes, key=lambda node: node.match.base is None):
        members = list(stretch)
        is_paragraph = members[0].kind is LINE and bool(members[0].gap)
        distance = _distance(members) if is_new or is_paragraph else 0
        rank = _place_in_base(members[0], side), distance, _leaning(members), side
        yield _Group(rank, [node.match for node in members])


def _place_in_base(node: Node, side: int) -> float:
    """Where the node stands among the base's children, the removed ones included.

    A result of 1.5 means between the base's children 1 and 2. A result of 2 means in place of child
    2, which this side has removed or moved away.
    """
    parent = node.parent.match.base
    above = node.previous
    while above and not (above.match.base and above.match.base.parent is parent):
        above = above.previous
    index = above.match.base.index + 1 if above and above.match.base else 0
    following = parent.children[index] if parent and index < len(parent.children) else None
    if following is None:
        return index - 0.5
    kept = following.match.sides[side]
    still_follows = kept and kept.parent is node.parent and kept.index > node.index
    return index - 0.5 if still_follows else index


def _distance(nodes: list[Node]) -> int:
    """Grade how loosely an addition belongs to the text above it, from 0 (closely) to 7.

    The numbers only set an order: of two additions in one place, the closer one goes first.
    """
    first, above = nodes[0], nodes[0].previous
    if nodes[-1].kind is OTHER and closing_fence(nodes[-1].text):
        return 7  # Code that is left open would swallow what follows.
    if first.kind is SECTION:
        return 6
    if first.kind is LINE and first.gap and is_label(first.text):
        return 5  # What the other side added must not come to stand under it.
    if above and above.match.base and "~~" in above.text and above.key != above.match.base.key:
        return 0  # It is the successor of a statement that its side has ended.
    if first.kind is ITEM and above and above.kind is ITEM:
        return 3 if first.is_record else 2
    if first.gap:
        return 4
    return 1 if first.kind is LINE else 3


def _leaning(nodes: list[Node]) -> int:
    """-1 if the side has edited only the block above the addition, 1 if only the one below, or 0.

    This keeps an addition next to the block that was edited along with it.
    """
    if nodes[0].is_record or nodes[0].is_footnote:
        return 0  # Records go by their times, and footnotes by their labels.
    last = nodes[-1]
    while last.children:
        last = last.children[-1]
    is_edited_above, is_edited_below = _is_edited(nodes[0].above), _is_edited(last.below)
    if is_edited_above == is_edited_below:
        return 0
    return -1 if is_edited_above else 1


def _is_edited(node: Node) -> bool:
    return node.match.base is not None and node.match.base.text != node.text
