"""Merging the own text of one block. Where that fails, each view gets its side's version."""

import re
from collections.abc import Callable

from chorus.model.markdown.tasks import TaskParts, checkbox_of, task_parts
from chorus.model.merge.lines import clean_line_merge, merge_lines
from chorus.model.merge.sides import Texts, changed, is_disputed, merge_order
from chorus.model.merge.tree.likeness import is_edit, is_struck
from chorus.model.merge.tree.nodes import (
    CONFLICT,
    ITEM,
    OTHER,
    QUOTE,
    SECTION,
    Match,
    indent_of,
    reindented,
    split_marker,
)
from chorus.model.merge.tree.placing import are_rivals
from chorus.model.text import split_lines

# Merges the text inside a quote as a body of its own, and returns its two views.
MergeInside = Callable[[str, str, str], Texts]

_QUOTE_MARK = re.compile(r"^[ \t]*> ?", re.MULTILINE)
_DEEP_QUOTE = re.compile(r"(?:> ?){8}")
_DONE = "xX"
_DONE_DATES = ("✅", "completion")


def merge_contents(match: Match, merge_inside: MergeInside) -> Texts:
    base, (one, other) = match.base, match.sides
    if not (one and other):
        return match.node.text, match.node.text
    if are_rivals(match):
        return one.text, other.text
    if base is None:
        # Both added it, and perhaps one has ticked it already.
        is_ticked = checkbox_of(one.text) == " " != checkbox_of(other.text)
        return (other.text, other.text) if is_ticked else (one.text, one.text)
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


def _merge_prose(base: str, first: str, second: str) -> Texts:
    return merge_lines(base, first, second, may_blend=_may_blend)


def _may_blend(base: str, first: str, second: str) -> bool:
    """Words are mixed only while both sides still say the same thing, and neither has ended it."""
    return all(
        side.split() == base.split() or (is_edit(base, side) and not is_struck(base, side))
        for side in (first, second)
    )


def _merge_marked(base: str, first: str, second: str) -> Texts:
    """An item or a heading. Its bullet, number or level merges apart from its words."""
    markers, texts = zip(*map(split_marker, (base, first, second)), strict=True)
    marker = changed(*markers)
    tasks = [task_parts(f"- {text}") for text in texts]
    if not is_disputed(*texts):
        merged = _twice(changed(*texts))
    elif tasks[0] and tasks[1] and tasks[2]:
        task = _merge_task(tasks[0], tasks[1], tasks[2])
        merged = _twice(task) if task else (texts[1], texts[2])
    else:
        merged = _merge_prose(*texts)
    return marker + merged[0], marker + merged[1]


def _merge_task(base: TaskParts, first: TaskParts, second: TaskParts) -> str | None:
    """The checkbox, the description and each field merge apart. None if one is in dispute."""
    tasks = base, first, second
    box = _merge_box(base.box, first.box, second.box)
    descriptions = [f"{task.description}\n" for task in tasks]
    is_same_task = all(
        text.split() == descriptions[0].split()
        or is_edit(f"- [ ] {descriptions[0]}", f"- [ ] {text}")
        for text in descriptions[1:]
    )
    one, other = _merge_prose(*descriptions)
    if box is None or one != other or not (is_same_task or first.description == second.description):
        return None
    fields = []
    for name in merge_order(*(list(task.fields) for task in tasks)):
        was, ours, theirs = (task.fields.get(name, "") for task in tasks)
        if not is_disputed(was, ours, theirs):
            fields.append(changed(was, ours, theirs))
        elif name in _DONE_DATES and ours and theirs:
            fields.append(min(ours, theirs))  # It was done when the first of them did it.
        else:
            return None
    fields.sort(key=lambda field: field.lstrip().startswith("^"))  # A block id ends its line.
    return f"[{box}]{one[:-1]}{''.join(fields)}{changed(base.rest, first.rest, second.rest)}"


def _merge_box(base: str, first: str, second: str) -> str | None:
    if not is_disputed(base, first, second):
        return changed(base, first, second)
    # Done is further on than begun. Given up is not, and is a real disagreement.
    for done, other in ((first, second), (second, first)):
        if done in _DONE and other in f"{_DONE}/":
            return done
    return None


def _merge_quote(base: str, first: str, second: str, merge_inside: MergeInside) -> Texts:
    """A quote or a callout holds paragraphs, lists and tables like any note."""
    if _DEEP_QUOTE.search(base + first + second):
        return merge_lines(base, first, second)
    texts = base, first, second
    views = merge_inside(*(_QUOTE_MARK.sub("", text) for text in texts))
    by_lines = clean_line_merge(*texts)
    if by_lines and views == _twice(_QUOTE_MARK.sub("", by_lines)):
        return _twice(by_lines)
    as_typed = {_QUOTE_MARK.sub("", line): line for line in split_lines("".join(texts))}
    mark = f"{indent_of(base)}>"
    one, other = (
        "".join(
            as_typed.get(line) or (f"{mark} {line}" if line.strip() else f"{mark}\n")
            for line in split_lines(view)
        )
        for view in views
    )
    return one, other
