"""Merges the text of one block, without its children, in the way that suits its kind.

`layout.py` calls it for each block. Where the edits collide, each view gets its side's version.
"""

import re
from collections.abc import Callable

from chorus import lazy
from chorus.model.markdown.checkboxes import checkbox_of, is_task
from chorus.model.merge.lines import clean_line_merge, merge_lines
from chorus.model.merge.sides import Texts, changed, is_disputed
from chorus.model.merge.tree.likeness import is_edit, is_struck, words_of
from chorus.model.merge.tree.nodes import (
    CONFLICT,
    ITEM,
    OTHER,
    QUOTE,
    SECTION,
    BlockMatch,
    indent_of,
    reindented,
    split_marker,
)
from chorus.model.merge.tree.placing import are_rivals
from chorus.model.merge.tree.tasks import merge_box, merge_task
from chorus.model.text import split_lines

# Merges the text inside a quote as a body of its own, and returns its two views.
MergeInside = Callable[[str, str, str], Texts]

_QUOTE_MARK = lazy.pattern(r"^[ \t]*> ?", re.MULTILINE)
# Each level of a quote is one more merge of a body, so from this depth on it is merged by lines.
_DEEP_QUOTE = lazy.pattern(r"(?:> ?){8}")


def merge_contents(match: BlockMatch, merge_inside: MergeInside) -> Texts:
    """Return the block's text in each of the two views. They differ only in a conflict."""
    base, (one, other) = match.base, match.sides
    if not (one and other):
        return match.node.text, match.node.text
    if are_rivals(match):
        return one.text, other.text
    if base is None:
        return _added_by_both(one.text, other.text)
    if not is_disputed(base.text, one.text, other.text):
        return _twice(changed(base.text, one.text, other.text))
    indent = changed(base.indent, one.indent, other.indent)
    was, first, second = (reindented(node.text, indent) for node in (base, one, other))
    if not is_disputed(was, first, second):
        return _twice(changed(was, first, second))
    kinds = {base.kind, one.kind, other.kind}
    if len(kinds) > 1 or CONFLICT in kinds:
        return first, second
    if base.kind is QUOTE:
        return _merge_quote(was, first, second, merge_inside)
    if base.kind is OTHER:
        return merge_lines(was, first, second)
    if base.kind is ITEM or base.kind is SECTION:
        return _merge_marked(was, first, second)
    return _merge_prose(was, first, second)


def _twice(text: str) -> Texts:
    return text, text


def _added_by_both(first: str, second: str) -> Texts:
    """Merge a block that both sides added. If it is a task, one may have ticked it already."""
    boxes = checkbox_of(first), checkbox_of(second)
    box = merge_box(" ", boxes[0] or " ", boxes[1] or " ")
    if box is None:
        return first, second
    only_second_has_it = box == boxes[1] and box != boxes[0]
    return _twice(second if only_second_has_it else first)


def _merge_prose(base: str, first: str, second: str) -> Texts:
    return merge_lines(base, first, second, may_blend=_may_blend)


def _may_blend(base: str, first: str, second: str) -> bool:
    """Words are mixed only while both sides still say the same thing, and neither has ended it."""
    return all(
        side.split() == base.split() or (is_edit(base, side) and not is_struck(base, side))
        for side in (first, second)
    )


def _merge_marked(base: str, first: str, second: str) -> Texts:
    """Merge an item or a heading. Its bullet, number or level merges apart from its words."""
    markers, texts = zip(*map(split_marker, (base, first, second)), strict=True)
    marker = changed(*markers)
    if not is_disputed(*texts):
        merged = _twice(changed(*texts))
    elif all(map(is_task, (base, first, second))):
        task = merge_task(list(texts), _merge_prose) if _is_one_task(base, first, second) else None
        merged = _twice(task) if task else (texts[1], texts[2])
    else:
        merged = _merge_prose(*texts)
    if "#" in marker and any(text.count("\n") > 1 for text in merged):
        return first, second  # A heading has hashes or an underline, never both.
    return marker + merged[0], marker + merged[1]


def _is_one_task(base: str, first: str, second: str) -> bool:
    """Whether both sides still speak of one task, so that a tick on one side holds for both."""
    if words_of(first) == words_of(second):
        return True
    return all(words_of(side) == words_of(base) or is_edit(base, side) for side in (first, second))


def _merge_quote(base: str, first: str, second: str, merge_inside: MergeInside) -> Texts:
    """Merge a quote or a callout: take off the `>`, merge the rest as a body, and put them back."""
    if _DEEP_QUOTE.search(base + first + second):
        return merge_lines(base, first, second)
    texts = base, first, second
    views = merge_inside(*(_QUOTE_MARK.sub("", text) for text in texts))
    by_lines = clean_line_merge(*texts)
    if by_lines and views == _twice(_QUOTE_MARK.sub("", by_lines)):
        return _twice(by_lines)
    as_typed = {_QUOTE_MARK.sub("", line): line for line in split_lines("".join(texts))}
    mark = f"{indent_of(base)}>"
    return _quoted(views[0], mark, as_typed), _quoted(views[1], mark, as_typed)


def _quoted(text: str, mark: str, as_typed: dict[str, str]) -> str:
    """Put the quote mark before each line, spelled as it was typed if a version has that line."""
    lines = []
    for line in split_lines(text):
        if line in as_typed:
            lines.append(as_typed[line])
        elif line.strip():
            lines.append(f"{mark} {line}")
        else:
            lines.append(f"{mark}\n")
    return "".join(lines)
