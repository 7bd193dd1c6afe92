"""Tells whether the same words, new on both sides, were put in one place or in two.

If both members add `Buy milk` to one list, the note needs it once. But if one changes Acme's terms
to `Pays net 45` and the other changes Globex's to the same, it needs both lines.

The steps that match blocks ask this before they treat two as one. A node's `run` is its paragraph
or list, and its key is its text without markers and padding.
"""

from collections import defaultdict
from collections.abc import Iterator, Set

from chorus.model.merge.tree.likeness import PARTLY_THE_SAME, shared_words
from chorus.model.merge.tree.nodes import ITEM, LINE, NEAR, BlockMatch, Node, Tree
from chorus.model.merge.units import is_label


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
    """Whether two blocks are in different passages, or replace different blocks.

    `ours` is of the first side, and `theirs` of the second.
    """
    if ours.is_record:  # Its stamp makes it the same one wherever it stands.
        return False
    our_runs, their_runs = _old_runs(ours), _old_runs(theirs)
    if our_runs and their_runs and our_runs.isdisjoint(their_runs):
        return True
    are_apart = _shared_block_above(ours) is not _shared_block_above(theirs)
    if are_apart and _replaces_its_like(ours, 0) and _replaces_its_like(theirs, 1):
        return True
    if (our_runs and their_runs) or (not are_apart and _key_above(ours) == _key_above(theirs)):
        return False
    our_label, their_label = label_of(ours), label_of(theirs)
    if _name_of_label(our_label) == _name_of_label(their_label):
        return False
    if are_apart:
        return True
    # Both follow the same old block. A label that a side removed or renamed then tells nothing.
    labels = [label for label in (our_label, their_label) if label]
    if any(label.match.base and None in label.match.sides for label in labels):
        return False
    # Nor does an ordinary line, which an earlier merge may have put above a new passage.
    return bool(our_runs or their_runs) or any(is_label(label.text) for label in labels)


def is_in_new_passage(node: Node) -> bool:
    """Whether the block stands under a new label, and not among old lines or items."""
    label = label_of(node)
    has_old_neighbour = any(other.match.base for other in _neighbours(node))
    return label is not None and label.match.base is None and not has_old_neighbour


def label_of(node: Node) -> Node | None:
    """The line that says what a block is about, where there is no heading to say it.

    That is the line above its list, the first line of its paragraph, or else the nearest line above
    that looks like a label, such as `Acme:` or `**Acme**`.
    """
    first = node.run[0]
    if node.kind is ITEM and first.previous and first.previous.kind is LINE:
        return first.previous.run[0]
    if node.kind is LINE and first is not node:
        return first
    return next((each for each in _above(node) if each.kind is LINE and is_label(each.text)), None)


def _name_of_label(label: Node | None) -> object:
    """What is the same for one label on both sides: its block of the base, or a new one's key."""
    return (label.match.base or label.key) if label else None


def _neighbours(node: Node) -> list[Node]:
    """The blocks beside this one in its paragraph or list, and the first and the last there."""
    near = (node.previous, node.next, node.run[0], node.run[-1])
    return [other for other in near if other and other is not node and other.run is node.run]


def _old_runs(node: Node) -> set[Node]:
    """The paragraphs or lists of the base that the block has joined, each by its first block."""
    return {other.match.base.run[0] for other in _neighbours(node) if other.match.base}


def _replaces_its_like(node: Node, side: int) -> bool:
    """Whether the block is an edit, or stands where its side has removed a similar block."""
    if node.match.base:
        return True
    old_above = next((each.match.base for each in _above(node) if each.match.base), None)
    old_parent = node.parent.match.base
    if old_above:
        old = old_above.next
    else:
        old = old_parent.children[0] if old_parent and old_parent.children else None
    if old is None or old.match.sides[side]:
        return False
    return shared_words(old.text, node.text) >= PARTLY_THE_SAME


def _shared_block_above(node: Node) -> BlockMatch | None:
    """The nearest sibling above the block that the base and both sides have."""
    matches = (each.match for each in _above(node))
    return next((match for match in matches if match.base and all(match.sides)), None)


def _key_above(node: Node) -> str | None:
    return node.previous.key if node.previous else None


def _above(node: Node) -> Iterator[Node]:
    return reversed(node.parent.children[max(0, node.index - NEAR) : node.index])
