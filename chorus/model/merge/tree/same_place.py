"""Tells whether the same words, new on both sides, were put in one place or in two.

If both members add `Buy milk` to one list, the note needs it once. But if one changes Acme's terms
to `Pays net 45` and the other changes Globex's to the same, it needs both lines.

`body.py`, `false_edits.py` and `additions.py` ask this before two blocks are treated as one. A
node's `run` is its paragraph or list, and its key is its text without markers and padding.
"""

from collections import defaultdict
from collections.abc import Iterator, Set

from chorus.model.merge.tree.nodes import ITEM, LINE, BlockMatch, Node, Tree

_REACH = 50  # siblings that are looked at above a block


def keys_in_two_places(sides: list[Tree], keys: Set[str]) -> set[str]:
    """Those of the keys that each side has once, and in another place than the other side."""
    return {
        ours.key
        for ours, theirs in single_pairs(sides, keys)
        if _have_different_old_parents(ours, theirs) or are_in_two_places(ours, theirs)
    }


def single_pairs(sides: list[Tree], keys: Set[str]) -> Iterator[tuple[Node, Node]]:
    """For each of the keys that stands once on each side, its two nodes."""
    if not keys:
        return
    found: dict[str, list[Node]] = defaultdict(list)
    for tree in sides:
        for node in tree.nodes:
            if node.key in keys:
                found[node.key].append(node)
    yield from ((nodes[0], nodes[1]) for nodes in found.values() if len(nodes) == 2)


def _have_different_old_parents(ours: Node, theirs: Node) -> bool:
    one, other = ours.parent.match.base, theirs.parent.match.base
    return bool(one and other and one is not other and not ours.is_record)


def are_in_two_places(ours: Node, theirs: Node) -> bool:
    """Whether two lines or items joined different passages, or replaced different blocks.

    `ours` is of the first side, and `theirs` of the second.
    """
    if ours.is_record:  # Its stamp makes it the same one wherever it stands.
        return False
    our_run, their_run = _old_run(ours), _old_run(theirs)
    if our_run and their_run and our_run is not their_run:
        return True
    we_replace, they_replace = _replaces_a_block(ours, 0), _replaces_a_block(theirs, 1)
    if _shared_block_above(ours) is _shared_block_above(theirs):
        return False
    if we_replace and they_replace:
        return True
    if (our_run or we_replace) and is_in_new_passage(theirs):
        return True
    return bool(their_run or they_replace) and is_in_new_passage(ours)


def is_in_new_passage(node: Node) -> bool:
    """Whether a new line leads up to the block or its list, such as `Initech` or `To do:`."""
    lead = node.run[0].previous if node.kind is ITEM else node.previous
    if lead is None or lead.kind is not LINE or lead.match.base or _old_run(node):
        return False
    return lead.run is node.run or not lead.key.endswith((".", "!", "?"))


def _old_run(node: Node) -> list[Node] | None:
    """The paragraph or list of the base that the block has joined, if any."""
    for other in (node.previous, node.next, node.run[0], node.run[-1]):
        if other and other is not node and other.run is node.run and other.match.base:
            return other.match.base.run
    return None


def _replaces_a_block(node: Node, side: int) -> bool:
    """Whether the block is an edit, or stands where its side has removed a block."""
    if node.match.base:
        return True
    old_above = next((each.match.base for each in _above(node) if each.match.base), None)
    old_parent = node.parent.match.base
    if old_above:
        old = old_above.next
    else:
        old = old_parent.children[0] if old_parent and old_parent.children else None
    return old is not None and old.match.sides[side] is None


def _shared_block_above(node: Node) -> BlockMatch | None:
    """The nearest sibling above the block that the base and both sides have."""
    matches = (each.match for each in _above(node))
    return next((match for match in matches if match.base and all(match.sides)), None)


def _above(node: Node) -> Iterator[Node]:
    return reversed(node.parent.children[max(0, node.index - _REACH) : node.index])
