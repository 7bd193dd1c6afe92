"""Tells whether the same words, new on both sides under one parent, were put in two places.

If both members add `Buy milk` to one list, the note needs it once. But if one changes Acme's terms
to `Pays net 45` and the other changes Globex's to the same, it needs both lines.

`additions.py` and `false_edits.py` ask this before they treat two blocks as one. A node's `run` is
its paragraph or list.
"""

from collections.abc import Iterator

from chorus.model.merge.tree.nodes import BlockMatch, Node

_REACH = 50  # siblings that are looked at above a block


def are_in_two_places(ours: Node, theirs: Node) -> bool:
    """Whether the blocks joined different paragraphs or lists, or replaced different blocks.

    `ours` is of the first side, and `theirs` of the second.
    """
    if ours.is_record:  # Its stamp makes it the same one wherever it stands.
        return False
    our_run, their_run = _old_run(ours), _old_run(theirs)
    if our_run and their_run and our_run is not their_run:
        return True
    both_replace = _replaces_a_block(ours, 0) and _replaces_a_block(theirs, 1)
    return both_replace and _shared_block_above(ours) is not _shared_block_above(theirs)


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
