"""Merges the text below a note's frontmatter, as a tree of blocks.

`note.py` calls it, and it runs the steps in `tree/` in order. In a few cases it then prefers the
result of a plain merge by lines. All texts here have LF endings and a final newline.
"""

import re
from collections import Counter
from collections.abc import Iterator

from chorus.model.markdown.conflicts import settle
from chorus.model.markdown.sections import Heading, headings
from chorus.model.merge.callouts import repeats_a_version
from chorus.model.merge.diff import shortest_diff
from chorus.model.merge.labels import with_block_ids_apart, with_footnotes_apart
from chorus.model.merge.lines import LineVersions
from chorus.model.merge.rules import Rules
from chorus.model.merge.shared_changes import base_with_shared_changes
from chorus.model.merge.sides import Members, Texts, changed, is_disputed
from chorus.model.merge.tree.additions import match_additions
from chorus.model.merge.tree.doubts import mark_doubts
from chorus.model.merge.tree.false_edits import (
    unmatch_disputed_additions,
    unmatch_new_passages,
    unmatch_shared_additions,
)
from chorus.model.merge.tree.folding import fold
from chorus.model.merge.tree.layout import Arrangement, MergedBlock
from chorus.model.merge.tree.matching import BlockMatcher
from chorus.model.merge.tree.nodes import ITEM, ROW, SECTION, SIDES, TABLE, Tree
from chorus.model.merge.tree.placing import place
from chorus.model.merge.tree.reading import read_trees
from chorus.model.merge.tree.same_place import keys_in_two_places
from chorus.model.merge.tree.writing import write
from chorus.model.text import split_lines

_VIEW_NAMES = ("first view", "second view")


def merge_body(base: str, first: str, second: str, members: Members, rules: Rules) -> str:
    """Both sides' changes in one text. `first` is the side that was written earlier."""
    if not is_disputed(base, first, second):
        return changed(base, first, second)
    base, first, second = with_footnotes_apart(base, first, second)
    are_new_notes = not base.strip()
    if are_new_notes and (variants := with_block_ids_apart(first, second)):
        return _one_after_the_other(*variants)

    def merge_inside(*texts: str) -> Texts:
        """Merge the three versions of a quote's text as a body, and return both views of it."""
        merged = merge_body(texts[0], texts[1], texts[2], _VIEW_NAMES, rules)
        return settle(merged, _VIEW_NAMES[0]), settle(merged, _VIEW_NAMES[1])

    line_versions = LineVersions(base, first, second)
    if (shared := base_with_shared_changes(line_versions)) != base:
        if not is_disputed(shared, first, second):
            return changed(shared, first, second)
        line_versions = LineVersions(shared, first, second)
        base = shared
    folded_bodies, folds = fold(line_versions)
    base_tree, *sides = read_trees(folded_bodies, rules, folds)
    _match(base_tree, sides, are_new_notes)
    views = place(*sides)
    blocks = Arrangement(views, merge_inside).pieces(sides[0].root)

    if _is_only_cut_differently(blocks, base_tree, sides):
        by_lines = line_versions.clean_merge()
        if by_lines and not repeats_a_version(by_lines):
            return by_lines
    by_tree = write(blocks, sides[0], members, rules)
    # A new section may fit in more than one place, and then git's is the expected one.
    if all(_has_changed_outline(base_tree, side) for side in sides):
        as_git_would = LineVersions(base, first, second, shortest_diff).clean_merge()
        if as_git_would and _differ_only_in_layout(as_git_would, by_tree):
            return as_git_would
    by_lines = line_versions.clean_merge()
    if by_lines and _differ_only_in_layout(by_lines, by_tree):
        return by_lines
    return by_tree


def _has_changed_outline(base: Tree, side: Tree) -> bool:
    """Whether the side has added, removed or reordered a section."""
    in_base = [node.match for node in base.nodes if node.kind is SECTION]
    in_side = [node.match for node in side.nodes if node.kind is SECTION]
    return in_base != in_side


def _differ_only_in_layout(one: str, other: str) -> bool:
    """Whether two texts differ, but only in the order of sections or in doubled blank lines."""
    if one == other or Counter(one.split()) != Counter(other.split()):
        return False
    return Counter(_sections(one)) == Counter(_sections(other))


def _sections(text: str) -> Iterator[tuple[str, ...]]:
    """Describe each section in a form that stays the same if the sections are reordered.

    That is the titles of the headings down to its own, and then its text without subsections.
    The text above the first heading comes first.
    """
    lines = split_lines(re.sub(r"\n{3,}", "\n\n", text))
    all_headings = headings(lines)
    starts = [*(heading.line for heading in all_headings), len(lines)]
    yield ("".join(lines[: starts[0]]).rstrip("\n"),)
    trail: list[Heading] = []
    sections = []
    previous_title = ""
    for heading, end in zip(all_headings, starts[1:], strict=True):
        trail = [outer for outer in trail if outer.level < heading.level] + [heading]
        titles = tuple(step.title for step in trail)
        own_text = "".join(lines[heading.line : end]).rstrip("\n")
        sections.append((titles, previous_title, own_text))
        previous_title = heading.title
    counts = Counter(titles for titles, _, _ in sections)
    for titles, previous_title, own_text in sections:
        # Only the heading before it tells one section from its namesake under the same parent.
        has_namesake = counts[titles] > 1
        yield (*titles, previous_title if has_namesake else "", own_text)


def _match(base: Tree, sides: list[Tree], are_new_notes: bool) -> None:
    """Link each block of the base to its versions on both sides, and pair what both added."""
    for node in (base.root, *base.nodes, base.end):
        node.match.base = node
    for side in SIDES:
        for node in sides[side].nodes:
            node.match.sides[side] = node
    # A node's key is its text without what does not make it another block, such as padding.
    base_keys, first_keys, second_keys = (
        {node.key for node in tree.nodes} for tree in (base, *sides)
    )
    added_by_both = (first_keys & second_keys) - base_keys
    matchers = [
        BlockMatcher(base, sides[0], 0, second_keys),
        BlockMatcher(base, sides[1], 1, first_keys),
    ]
    for matcher in matchers:
        matcher.run(added_by_both)
    # The same words in two places are two changes, and each may yet turn out to be an edit.
    if separate := keys_in_two_places(sides, added_by_both):
        added_by_both -= separate
        for matcher in matchers:
            matcher.run(added_by_both)
    unmatch_shared_additions(sides, added_by_both)
    added_in_conflicts = unmatch_disputed_additions(base, sides)
    mark_doubts(base, matchers, added_by_both | added_in_conflicts)
    unmatch_new_passages(sides, separate)
    match_additions(*sides, are_new_notes=are_new_notes)


def _is_only_cut_differently(blocks: list[MergedBlock], base: Tree, sides: list[Tree]) -> bool:
    """Whether there are disputes that may come only from where the sides begin and end blocks.

    Each side may have put a heading into one section, or one may have split a block of code.
    If nothing has moved, and no item or row is in dispute, merging by lines is then safe.
    """
    disputed = [block for block in blocks if block.is_disputed]
    if not disputed or any(_is_real_dispute(block) for block in disputed):
        return False
    place_in_base = {node.match: at for at, node in enumerate(base.nodes)}
    for side in sides:
        order = [place_in_base[node.match] for node in side.nodes if node.match in place_in_base]
        if order != sorted(order):  # The side has moved a block.
            return False
    return True


def _is_real_dispute(block: MergedBlock) -> bool:
    """Whether a block's two views differ for a reason that a merge by lines must not override."""
    match = block.match
    has_struck_out_text = "~~" in block.text
    if has_struck_out_text or match.is_contested:
        return True
    is_missing_on_a_side = None in match.sides
    if block.node.kind is SECTION:
        return match.is_doubtful and is_missing_on_a_side
    if block.node.kind in (ITEM, ROW, TABLE):
        return match.is_doubtful or is_missing_on_a_side
    return False


def _one_after_the_other(first: str, second: str) -> str:
    """Join two new notes, one below the other. A title that they share is written once."""
    first_lines, second_lines = split_lines(first), split_lines(second)
    for whole, part in ((first_lines, second_lines), (second_lines, first_lines)):
        missing = Counter(filter(str.strip, part)) - Counter(whole)
        if not missing:
            return "".join(whole)  # They were merged before.
    title = next(filter(str.strip, second_lines))
    if title.startswith("# ") and title in first_lines:
        second_lines.remove(title)
    return first.rstrip("\n") + "\n\n" + "".join(second_lines).lstrip("\n")
