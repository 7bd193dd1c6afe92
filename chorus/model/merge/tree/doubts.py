"""Marks a match as doubtful when a side may have replaced the block, and not edited it.

This runs after `matching.py`. A block that one side replaced is normally just removed, and the new
one added. But if the other side has changed it too, the two are rival versions. They are matched,
and marked as doubtful so that they become a conflict and are never blended.

Some blocks that seem to have moved are marked too, since the move may be only a likeness. And where
both sides settled an earlier conflict, its text is marked as *contested*: each side chose its
version on purpose, so any difference between the two is a conflict again.
"""

from chorus.model.markdown.checkboxes import is_task
from chorus.model.markdown.conflicts import shown_version
from chorus.model.merge.callouts import as_conflict
from chorus.model.merge.tree.likeness import (
    MOSTLY_THE_SAME,
    PARTLY_THE_SAME,
    is_edit,
    shared_letters,
    shared_words,
)
from chorus.model.merge.tree.matching import (
    BlockMatcher,
    best_pairs,
    have_one_stamp,
    unmatched,
)
from chorus.model.merge.tree.nodes import (
    CONFLICT,
    ITEM,
    LINE,
    ROW,
    SECTION,
    SIDES,
    TABLE,
    Node,
    Tree,
    line_beside,
)
from chorus.model.merge.tree.placing import is_changed_or_ticked
from chorus.model.merge.tree.same_place import is_in_new_passage, label_of
from chorus.model.merge.units import has_words

_ALIKE = 0.6  # the share of their letters that two blocks have in common


def mark_doubts(base: Tree, matchers: list[BlockMatcher], added_by_both: set[str]) -> None:
    """Match the blocks that may have been replaced, and mark the matches that are not sure.

    `matchers` has one matcher for each side. `added_by_both` holds the keys that both sides have
    and the base has not. A side may have such a text inside a conflict.
    """
    for parent in (base.root, *base.nodes):
        if parent.children:
            _match_replacements(parent, matchers, added_by_both)
    _match_moved_rewordings(base, matchers, added_by_both)
    for matcher in matchers:
        _match_edits_in_moved_paragraphs(base, matcher)
    for old in base.nodes:
        if None in old.parent.match.sides:
            _doubt_move(old)
        if None in old.match.sides:
            _doubt_move_between_labels(old)
        if old.kind is CONFLICT and not any(old.match.sides):
            _doubt_settlement(old)


def _match_replacements(
    parent: Node, matchers: list[BlockMatcher], added_by_both: set[str]
) -> None:
    """Match each replaced child with its replacement, where the other side has a rival version."""
    replaced = [_replacements(parent, matcher, added_by_both) for matcher in matchers]
    for side in SIDES:
        for old, new in replaced[side].items():
            other = old.match.sides[1 - side]
            if old in replaced[1 - side] or _is_rival(old, new, other):
                matchers[side].link(old, new)
                old.match.is_doubtful = True


def _replacements(parent: Node, matcher: BlockMatcher, added_by_both: set[str]) -> dict[Node, Node]:
    """For each block that the side no longer has, the new one that most likely took its place."""
    counterpart = parent.match.sides[matcher.side]
    olds = [old for old in matcher.missing(parent.children) if has_words(old.key)]
    if counterpart is None or not olds:
        return {}
    news = [new for new in unmatched(counterpart.children) if new.key not in added_by_both]

    def score(old: Node, new: Node) -> float:
        """Score `new` as the replacement of `old`, with 0 if it cannot be one.

        Standing in the old block's place counts for more than any likeness, and for still more if
        either block is a conflict.
        """
        if not _may_replace(old, new):
            return 0
        is_in_place = matcher.is_in_place(old, new)
        if CONFLICT in (old.kind, new.kind):
            likeness = _likeness_to_a_version(old, new)
            return 2 + likeness if is_in_place else 0
        likeness = shared_letters(old.key, new.key)
        if is_in_place:
            return 1 + likeness
        return likeness if likeness >= _ALIKE else 0

    return dict(best_pairs(olds, news, score))


def _match_moved_rewordings(
    base: Tree, matchers: list[BlockMatcher], added_by_both: set[str]
) -> None:
    """Match, as doubtful, a block that seems removed on one side but was moved and reworded.

    Only blocks that the other side has removed or moved are looked for. Taken for a new block, such
    a one would silently undo that change.
    """
    olds = [old for old in base.nodes if old.kind in (LINE, ITEM) and _has_left_its_parent(old)]
    if not olds:
        return
    for matcher in matchers:
        news = [new for new in unmatched(matcher.tree.nodes) if new.key not in added_by_both]
        for old, new in best_pairs(matcher.missing(olds), news, _rewording_score):
            # Linking a parent also links its children, so either block may be taken by now.
            if old.match.sides[matcher.side] is None and new.match.base is None:
                matcher.link(old, new)
                old.match.is_doubtful = True


def _has_left_its_parent(old: Node) -> bool:
    """Whether one side no longer has the block, and the other has removed or moved it.

    A moved block with children does not count, since they might land under a different block.
    """
    return None in old.match.sides and all(
        new is None or (_is_under_another_old_parent(old, new) and not new.children)
        for new in old.match.sides
    )


def _is_under_another_old_parent(old: Node, new: Node) -> bool:
    return new.parent.match.base not in (None, old.parent)


def _match_edits_in_moved_paragraphs(base: Tree, matcher: BlockMatcher) -> None:
    """Match, as doubtful, a line that this side moved with its paragraph and also reworded.

    Only lines that the other side has edited are looked for.
    """
    side = matcher.side
    for old in matcher.missing(node for node in base.nodes if node.kind is LINE):
        other = old.match.sides[1 - side]
        if other is None or other.key == old.key:
            continue
        for beside, step in ((old.previous, 1), (old.next, -1)):
            moved = beside.match.sides[side] if beside and beside.run is old.run else None
            new = line_beside(moved, step) if moved else None
            if new and new.match.base is None and is_edit(old.text, new.text):
                matcher.link(old, new)
                old.match.is_doubtful = True
                break


def _rewording_score(old: Node, new: Node) -> float:
    if old.kind is not new.kind or old.is_record or new.is_record or old.key == new.key:
        return 0
    score = shared_words(old.text, new.text)
    return score if score >= MOSTLY_THE_SAME and is_edit(old.text, new.text) else 0


def _may_replace(old: Node, new: Node) -> bool:
    """Whether `new` is the sort of block that can take the place of `old`."""
    if CONFLICT in (old.kind, new.kind):
        # The callout must be in place of its text, and not about a property or the text above.
        conflicts = (as_conflict(node.text) for node in (old, new) if node.kind is CONFLICT)
        stands_for_text = all(each and not each.key and not each.above for each in conflicts)
        return stands_for_text and not (old.children or new.children)
    if old.is_record or new.is_record:
        is_marked = "]" in old.key or is_task(old.text)  # by a stamp or a checkbox
        return old.is_record == new.is_record and is_marked and have_one_stamp(old, new)
    if old.kind is new.kind:
        return True
    kinds = {old.kind, new.kind}
    return LINE in kinds and kinds.isdisjoint((SECTION, TABLE, ROW)) and not old.children


def _likeness_to_a_version(old: Node, new: Node) -> float:
    """Of a conflict and a block: how alike the block is to the conflict's closest version."""
    callout, text = (old, new.text) if old.kind is CONFLICT else (new, old.text)
    conflict = as_conflict(callout.text)
    return max(shared_letters(text, each.text) for each in conflict.versions) if conflict else 0


def _is_rival(old: Node, new: Node, other: Node | None) -> bool:
    """Whether `new`, which replaced `old` on one side, must be weighed against the other side's.

    `other` is the other side's version of `old`, or None if that side has removed it.
    """
    if other and other.key != old.key:
        return True
    if old.is_record and not is_task(old.text):
        return False
    if other and any(map(_is_added_or_changed, other.children)):
        return False  # What was done under the old block is not for the new one.
    if other and _is_under_another_old_parent(old, other) and _holds_only_children_of(old, new):
        return True  # The move would be lost with the old block, although its contents stay.
    if not old.children and shared_words(old.text, new.text) >= PARTLY_THE_SAME:
        return True  # In a short block, one new word changes most of the letters.
    if other and _is_at_most_sorted(old, other) and new.kind is ITEM:
        # Matching these two only gives the new item the old one's place in the list. Among numbered
        # steps the place matters, so there the two must share a word.
        is_step = old.text.lstrip()[0].isdigit()
        if not is_step or shared_words(old.text, new.text) > 0:
            return True
    return shared_letters(old.key, new.key) >= _ALIKE


def _holds_only_children_of(old: Node, new: Node) -> bool:
    origins = [child.match.base for child in new.children]
    return bool(origins) and all(origin and origin.parent is old for origin in origins)


def _is_at_most_sorted(old: Node, other: Node) -> bool:
    """Whether a plain item is unchanged on the other side, and still in the same list."""
    is_plain_item = old.kind is ITEM and not old.children and not other.children
    # A list is known by the block above it, or else by its parent.
    above_old_list = old.run[0].previous or old.parent
    above_new_list = other.run[0].previous or other.parent
    has_stayed = (
        above_old_list.match is above_new_list.match and other.parent.match is old.parent.match
    )
    return is_plain_item and has_stayed and not is_changed_or_ticked(old, other)


def _is_added_or_changed(node: Node) -> bool:
    return node.match.base is None or is_changed_or_ticked(node.match.base, node)


def _doubt_move(old: Node) -> None:
    """Mark as doubtful a block that seems to have moved from a removed section to a new one.

    The block may be in both sections only because they were made from one template. So if the
    other side has changed the old block, the match is undone, unless the block is a record. If the
    other side has added to the old section, that section is doubtful too, since nobody can tell
    whether it was renamed or replaced.
    """
    for side, new in enumerate(old.match.sides):
        if new and new.parent.match.base is None and old.parent.match.sides[side] is None:
            old.match.is_doubtful = True
            other = old.match.sides[1 - side]
            if other and is_changed_or_ticked(old, other) and not other.is_record:
                old.match.unlink(side)
            section = old.parent.match.sides[1 - side]
            if section and section.kind is SECTION and unmatched(section.children):
                section.match.is_doubtful = True


def _doubt_move_between_labels(old: Node) -> None:
    """As `_doubt_move`, for a block that one side removed, under a label such as `Acme:`.

    If the other side has it under a new label and no longer has the old one, it may be a new block.
    """
    for side, new in enumerate(old.match.sides):
        if new and is_in_new_passage(new):
            label = label_of(old)
            if label and label.match.sides[side] is None:
                old.match.is_doubtful = True


def _doubt_settlement(callout: Node) -> None:
    """Where both sides settled a conflict, mark the text above its callout as contested.

    That text is the version that the earlier merge left in the note. A side that kept it as it
    stood has made a choice too.
    """
    conflict = as_conflict(callout.text)
    if conflict is None or not conflict.above:
        return
    shown, node = shown_version(conflict).text, callout.above
    while node.text and not shown.startswith(node.text):
        node = node.above
    node.match.is_contested = bool(node.text)
