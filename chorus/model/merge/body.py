"""Merges the text below a note's frontmatter, as a tree of blocks.

`note.py` calls it, and it runs the steps in `tree/` in order. All texts here have LF endings and a
final newline.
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
from chorus.model.merge.sides import Members, Texts, changed, is_disputed
from chorus.model.merge.tree.additions import match_additions
from chorus.model.merge.tree.doubts import mark_doubts
from chorus.model.merge.tree.folding import fold
from chorus.model.merge.tree.layout import Arrangement, MergedBlock
from chorus.model.merge.tree.matching import BlockMatcher
from chorus.model.merge.tree.nodes import ITEM, ROW, SECTION, SIDES, TABLE, Tree
from chorus.model.merge.tree.placing import place
from chorus.model.merge.tree.reading import read_trees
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
        merged = merge_body(texts[0], texts[1], texts[2], _VIEW_NAMES, rules)
        return settle(merged, _VIEW_NAMES[0]), settle(merged, _VIEW_NAMES[1])

    changes = LineVersions(base, first, second)
    bodies, folds = fold(changes)
    base_tree, *sides = read_trees(bodies, rules, folds)
    _match(base_tree, sides, are_new_notes)
    pieces = Arrangement(place(*sides), merge_inside).pieces(sides[0].root)
    if _is_only_cut_differently(pieces, base_tree, sides):
        merged = changes.clean_merge()
        if merged and not repeats_a_version(merged):
            return merged
    merged = write(pieces, sides[0], members, rules)
    # A new section may fit in more than one place, and then git's is the expected one.
    if all(_has_changed_outline(base_tree, side) for side in sides):
        as_git_would = LineVersions(base, first, second, shortest_diff).clean_merge()
        if as_git_would and _differ_only_in_layout(as_git_would, merged):
            return as_git_would
    by_lines = changes.clean_merge()
    return by_lines if by_lines and _differ_only_in_layout(by_lines, merged) else merged


def _has_changed_outline(base: Tree, side: Tree) -> bool:
    """Whether the side has added, removed or reordered a section."""
    was, now = ([n.match for n in tree.nodes if n.kind is SECTION] for tree in (base, side))
    return was != now


def _differ_only_in_layout(one: str, other: str) -> bool:
    """Whether two texts differ, but only in the order of sections or in doubled blank lines."""
    if one == other or Counter(one.split()) != Counter(other.split()):
        return False
    return Counter(_sections(one)) == Counter(_sections(other))


def _sections(text: str) -> Iterator[tuple[str, ...]]:
    """Each heading with its own text, after the titles of the headings that it stands under."""
    lines = split_lines(re.sub(r"\n{3,}", "\n\n", text))
    found = headings(lines)
    starts = [*(heading.line for heading in found), len(lines)]
    yield ("".join(lines[: starts[0]]).rstrip("\n"),)
    above: list[Heading] = []
    sections, before = [], ""
    for heading, end in zip(found, starts[1:], strict=True):
        above = [*(outer for outer in above if outer.level < heading.level), heading]
        path = [each.title for each in above]
        # Only the heading before it tells one section from its namesake under the same parent.
        sections.append((path, before, "".join(lines[heading.line : end]).rstrip("\n")))
        before = heading.title
    counts = Counter(tuple(path) for path, _, _ in sections)
    for path, before, text in sections:
        yield *path, before if counts[tuple(path)] > 1 else "", text


def _match(base: Tree, sides: list[Tree], are_new_notes: bool) -> None:
    """Link each block of the base to its versions on both sides, and pair what both added."""
    for node in (base.root, *base.nodes, base.end):
        node.match.base = node
    for side in SIDES:
        for node in sides[side].nodes:
            node.match.sides[side] = node
    was, *keys = ({node.key for node in tree.nodes} for tree in (base, *sides))
    added_by_both = (keys[0] & keys[1]) - was
    matchers = [
        BlockMatcher(base, sides[side], side, added_by_both, keys[1 - side]) for side in SIDES
    ]
    for matcher in matchers:
        matcher.run()
    mark_doubts(base, matchers, added_by_both)
    match_additions(*sides, are_new_notes=are_new_notes)


def _is_only_cut_differently(pieces: list[MergedBlock], base: Tree, sides: list[Tree]) -> bool:
    """Whether there are disputes that may come only from where the sides begin and end blocks.

    Each side may have put a heading into one section, or one may have split a block of code.
    If nothing has moved, and no item or row is in dispute, merging by lines is then safe.
    """
    disputed = [piece for piece in pieces if piece.is_disputed]
    if not disputed or any(_is_real_dispute(piece) for piece in disputed):
        return False
    places = {node.match: at for at, node in enumerate(base.nodes)}
    orders = ([places[n.match] for n in tree.nodes if n.match in places] for tree in sides)
    return all(order == sorted(order) for order in orders)


def _is_real_dispute(piece: MergedBlock) -> bool:
    match = piece.match
    if "~~" in piece.text or match.is_contested:
        return True
    if piece.node.kind is SECTION:
        return match.is_doubtful and None in match.sides
    return piece.node.kind in (ITEM, ROW, TABLE) and (match.is_doubtful or None in match.sides)


def _one_after_the_other(first: str, second: str) -> str:
    """Join two new notes, one below the other. A title that they share is written once."""
    ours, theirs = split_lines(first), split_lines(second)
    for longer, shorter in ((ours, theirs), (theirs, ours)):
        if not Counter(filter(str.strip, shorter)) - Counter(longer):
            return "".join(longer)  # They were merged before.
    title = next(filter(str.strip, theirs))
    if title.startswith("# ") and title in ours:
        theirs.remove(title)
    return first.rstrip("\n") + "\n\n" + "".join(theirs).lstrip("\n")
