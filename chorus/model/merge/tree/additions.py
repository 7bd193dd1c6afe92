"""Pairs the blocks that both sides added, so that each appears once in the merged note.

Two members may add the same heading or task, and one change may arrive by two ways. But the same
words are not always the same thing: if each side adds `Status: done` below a new line of its own,
both are kept.

`body.py` runs it after `matching.py` and `doubts.py`, on the blocks that those left unmatched.
"""

import re
from collections import defaultdict
from collections.abc import Hashable

from chorus.model.markdown.entries import parse_entry
from chorus.model.markdown.sections import heading_key
from chorus.model.merge.tree.matching import unmatched
from chorus.model.merge.tree.nodes import ITEM, LINE, ROW, SECTION, TABLE, Node, Tree
from chorus.model.merge.tree.same_place import are_in_two_places
from chorus.model.merge.units import has_words

_SENTENCE_WORDS = 4  # the fewest that make a line a whole sentence
_MOST_TRIED = 9  # of the second side's additions that have the same text


def match_additions(first: Tree, second: Tree, *, are_new_notes: bool) -> None:
    """Link each block that the first side added to the same addition of the second, if any.

    `are_new_notes` says that the base is empty. Equal blocks under one parent are then always
    paired, since they are taken to come from the template of both notes.
    """
    for parent in (first.root, *first.nodes):
        if parent.children and (counterpart := parent.match.sides[1]):
            _match_under(parent, counterpart, are_new_notes)
    # An entry names its member and its day, so it is the same one wherever it stands.
    entries = {
        node.key: node for node in first.nodes if _is_added_by_one_side(node) and node.is_record
    }
    if not entries:
        return
    for node in second.nodes:
        if node.key in entries and _is_added_by_one_side(node) and parse_entry(node.text):
            entries.pop(node.key).match.link(1, node)


def _match_under(parent: Node, counterpart: Node, are_new_notes: bool) -> None:
    """Pair the new children of a block of the first side with those of its second version."""
    theirs = unmatched(counterpart.children)
    if not theirs:
        return
    ours = unmatched(parent.children)
    waiting: dict[Hashable, list[Node]] = defaultdict(list)
    for node in reversed(theirs):
        waiting[_name(node)].append(node)
    shared = waiting.keys() & map(_name, ours)
    for node in ours:
        candidates = waiting[_name(node)]  # The last is the highest on the page.
        for at in reversed(range(len(candidates))[-_MOST_TRIED:]):
            if are_new_notes or _is_one_block(node, candidates[at], shared):
                node.match.link(1, candidates.pop(at))
                break


def _name(node: Node) -> Hashable:
    """What two additions must have in common to be compared at all."""
    if node.kind is SECTION:
        title = re.sub(r" (?:#+|=+|-+)$", "", node.key)  # without closing hashes or an underline
        signs = "".join(sign for sign in title if sign in "#<>=$%")
        return node.level, heading_key(title) or title, signs
    return node.kind, node.key


def _is_added_by_one_side(node: Node) -> bool:
    """Whether only one side has added the block."""
    return node.match.base is None and None in node.match.sides


def _is_one_block(ours: Node, theirs: Node, shared: set[Hashable]) -> bool:
    """Whether two additions with the same text are one block, judged by what stands around them.

    `shared` has the `_name` of each block that both sides added under this parent.
    """
    if ours.is_record or ours.is_footnote or ours.kind is ROW:
        return True
    if ours.kind is SECTION:
        # `Next steps` after each side's own new section belongs to that section. But a heading
        # that `append` made for its entries is meant to be shared.
        holds_entries = all(child.is_record for child in (*ours.children, *theirs.children))
        follows_own = _follows_own_section(ours) and _follows_own_section(theirs)
        return holds_entries or not follows_own
    if are_in_two_places(ours, theirs):
        return False
    if _goes_on_alone(ours, shared) and _goes_on_alone(theirs, shared):
        return False
    if _follows_own_text(ours) and _follows_own_text(theirs):
        return _is_sentence(ours) and _is_sentence(theirs)
    above_ours = ours.previous.match if ours.previous else None
    above_theirs = theirs.previous.match if theirs.previous else None
    if above_ours is above_theirs:
        return True
    return ours.kind in (LINE, ITEM) and has_words(ours.key)


def _follows_own_section(node: Node) -> bool:
    previous = node.previous
    return previous is not None and previous.kind is SECTION and _is_added_by_one_side(previous)


def _follows_own_text(node: Node) -> bool:
    """Whether a new line of its own side leads up to the block, or to the list that it is in."""
    lead = node.run[0].previous if node.kind is ITEM else node.previous
    return lead is not None and lead.kind is LINE and _is_added_by_one_side(lead)


def _goes_on_alone(node: Node, shared: set[Hashable]) -> bool:
    """Whether the line leads straight into a block that only its side added."""
    below = node.next
    if node.kind is not LINE or below is None or below.gap or below.kind in (ITEM, SECTION, TABLE):
        return False
    return below.match.base is None and _name(below) not in shared


def _is_sentence(node: Node) -> bool:
    """A paragraph of one whole sentence says its thing without the text above it."""
    is_paragraph = node.kind is LINE and len(node.run) == 1
    return is_paragraph and len(node.key.split()) >= _SENTENCE_WORDS and node.key[-1] in ".!?"
