"""Undoes the matches in which a newly added block was mistaken for an edit of an old one.

Lines from one template look alike. So if a side removed `We need oats` and got `We need milk`,
`matching.py` takes the second for an edit of the first. But the other side may have got the same
line, on its own or inside a conflict. Matched in two ways, it would stand twice in the merged note.

`body.py` runs these steps after `matching.py`. A node's key is its text without markers and
padding.
"""

from collections.abc import Set

from chorus.model.merge.callouts import as_conflict
from chorus.model.merge.tree.nodes import CONFLICT, ITEM, LINE, SIDES, BlockMatch, Node, Tree
from chorus.model.merge.tree.reading import key_of
from chorus.model.merge.tree.same_place import is_in_new_passage, single_pairs
from chorus.model.merge.units import is_item
from chorus.model.text import split_lines


def unmatch_shared_additions(sides: list[Tree], added_by_both: Set[str]) -> None:
    """Unmatch a block that both sides added, unless both made the same edit.

    `added_by_both` holds the keys that both sides have in one place, and the base has not.
    """
    for ours, theirs in single_pairs(sides, added_by_both):
        if ours.match is not theirs.match and ours.parent.match is theirs.parent.match:
            _unmatch(ours, 0)
            _unmatch(theirs, 1)


def unmatch_new_passages(sides: list[Tree], keys: Set[str]) -> None:
    """Unmatch a line of one side's new passage that only reads like the other side's edit.

    Say one side changed Acme's line to `Pays net 45`, and the other removed it and added a new
    customer with those terms. That is not the same edit. `keys` are those that stand in two places.
    """
    for pair in single_pairs(sides, keys):
        for side, node in enumerate(pair):
            if pair[0].match is pair[1].match and is_in_new_passage(node):
                _unmatch(node, side)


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
        node.match.unlink(side)


def _shown_in_conflicts(tree: Tree) -> set[tuple[BlockMatch, str]]:
    """The callout's parent and the key, for each line that a conflict shows in its place.

    A version of one line is left out, since `callouts.py` joins such a line to the conflict.
    """
    shown = set()
    for node in tree.nodes:
        conflict = as_conflict(node.text) if node.kind is CONFLICT else None
        if conflict and conflict.key is None and not conflict.above:
            texts = [each.text for each in conflict.versions if "\n" in each.text.strip()]
            for line in split_lines("".join(texts)):
                shown.add((node.parent.match, key_of(ITEM if is_item(line) else LINE, line)))
    return shown
