"""Undoes the matches that take a new block for an edit, if the other side has its text too.

Lines from one template look alike. So if a side removed `We need oats` and got `We need milk`,
`matching.py` takes the second for an edit of the first. But the other side may have got the same
line, on its own or inside a conflict. Matched in two ways, it would stand twice in the merged note.

`body.py` runs this between `matching.py` and `doubts.py`. A node's key is its text without markers
and padding.
"""

from collections import defaultdict
from collections.abc import Hashable, Set

from chorus.model.merge.callouts import as_conflict
from chorus.model.merge.tree.nodes import CONFLICT, ITEM, LINE, SIDES, BlockMatch, Node, Tree
from chorus.model.merge.tree.reading import key_of
from chorus.model.merge.tree.same_place import are_in_two_places
from chorus.model.merge.units import is_item
from chorus.model.text import split_lines


def unmatch_shared_additions(sides: list[Tree], added_by_both: Set[str]) -> None:
    """Unmatch a block that both sides added in one place, unless both made the same edit.

    `added_by_both` holds the keys that both sides have and the base has not.
    """
    if not added_by_both:
        return
    firsts, seconds = (_by_parent_and_key(tree, added_by_both) for tree in sides)
    for name, ours in firsts.items():
        theirs = seconds.get(name, [])
        if len(ours) != 1 or len(theirs) != 1 or ours[0].match is theirs[0].match:
            continue
        if not are_in_two_places(ours[0], theirs[0]):
            _unmatch(ours[0], 0)
            _unmatch(theirs[0], 1)


def unmatch_disputed_additions(base: Tree, sides: list[Tree]) -> set[str]:
    """Unmatch a side's new blocks that the other side has in a new conflict under the same parent.

    An edit of a block that the other side still has stays an edit. Returns the keys of the blocks
    that are now additions.
    """
    shown = [_shown_in_conflicts(side) for side in sides]
    if not any(shown):
        return set()
    old_keys = {node.key for node in base.nodes} | {key for _, key in _shown_in_conflicts(base)}
    keys = set()
    for side in SIDES:
        for node in sides[side].nodes:
            is_shown = (node.parent.match, node.key) in shown[1 - side]
            if is_shown and node.key not in old_keys and node.match.sides[1 - side] is None:
                keys.add(node.key)
                _unmatch(node, side)
    return keys


def _unmatch(node: Node, side: int) -> None:
    """Make a line or an item a new block again. One that has children is left matched."""
    old = node.match.base
    if old and node.kind in (LINE, ITEM) and not node.children and not old.children:
        old.match.sides[side] = None
        BlockMatch().link(side, node)


def _by_parent_and_key(tree: Tree, keys: Set[str]) -> dict[Hashable, list[Node]]:
    groups: dict[Hashable, list[Node]] = defaultdict(list)
    for node in tree.nodes:
        if node.key in keys:
            groups[node.parent.match, node.kind, node.key].append(node)
    return groups


def _shown_in_conflicts(tree: Tree) -> set[tuple[BlockMatch, str]]:
    """The callout's parent and the key, for each line that a conflict shows in its place."""
    shown = set()
    for node in tree.nodes:
        conflict = as_conflict(node.text) if node.kind is CONFLICT else None
        if conflict and conflict.key is None and not conflict.above:
            for line in split_lines("".join(version.text for version in conflict.versions)):
                shown.add((node.parent.match, key_of(ITEM if is_item(line) else LINE, line)))
    return shown
