"""Renames footnote labels and block ids that the two sides use for different things.

`body.py` does this before it merges, so that each label means one thing in the merged note.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import count

from chorus import lazy
from chorus.model.markdown.code import without_code

_FOOTNOTE = lazy.pattern(r"(?<=\[\^)[^\]\s]{1,100}(?=\])")
_DEFINITION = lazy.pattern(r"^ {0,3}\[\^([^\]\s]{1,100})\]:(.*)", re.MULTILINE)
_BLOCK_ID = lazy.pattern(r"(?<!\S)\^([A-Za-z0-9-]+)[ \t]*$", re.MULTILINE)
# An id where it is given, and in a link within the note.
_BLOCK_ID_USE = lazy.pattern(r"(?:(?<=\s\^)|(?<=^\^)|(?<=[\[(]#\^))[A-Za-z0-9-]+", re.MULTILINE)


def with_footnotes_apart(base: str, first: str, second: str) -> tuple[str, str, str]:
    """Relabel footnotes so that each has one label in all three versions, and no two share one.

    A footnote is known by its text. If one side has renumbered them, the others take its numbers.
    """
    if "[^" not in first or "[^" not in second:
        return base, first, second
    was, one, other = ([x for x in text.split("\n") if "[^" in x] for text in (base, first, second))
    if was in (one, other):
        return base, first, second
    used = {label for text in (base, first, second) for label in _FOOTNOTE.findall(text)}
    base, second = _renumbered_like(first, base, second, used)
    base, first = _renumbered_like(second, base, first, used)
    old = _footnotes(base)
    ours, theirs = (
        {label: text for label, text in _footnotes(side).items() if label not in old}
        for side in (first, second)
    )
    labels = _apart(ours, theirs, used)
    return base, _relabelled(first, _FOOTNOTE, labels[0]), _relabelled(second, _FOOTNOTE, labels[1])


def _renumbered_like(lead: str, base: str, side: str, used: set[str]) -> tuple[str, str]:
    """The base and a side, with the labels that the leading side now gives the base's footnotes."""
    was, now = _footnotes(base), _footnotes(lead)
    in_lead = {text: label for label, text in now.items()}
    new = {x: in_lead[text] for x, text in was.items() if text in in_lead and now.get(x) != text}
    new = {old: label for old, label in new.items() if was.get(label) != was[old]}
    if not new:
        return base, side
    own = _footnotes(side)
    # Any other footnote that has one of those labels needs a free one.
    displaced = [label for label in was | own if label in new.values() and label not in new]
    labels = {label: _free_label(label, used) for label in displaced} | new
    # The side may have renumbered too, so its footnotes go by their text where they can.
    by_text = {label: in_lead[text] for label, text in own.items() if text in in_lead}
    for label in own.keys() - by_text.keys():
        if labels.get(label) in by_text.values():
            by_text[label] = _free_label(label, used)
    return _relabelled(base, _FOOTNOTE, labels), _relabelled(side, _FOOTNOTE, labels | by_text)


def with_block_ids_apart(first: str, second: str) -> tuple[str, str] | None:
    """Two new notes with distinct block ids, if they give one id to different texts. Else None.

    Such notes come from two variants of one template.
    """
    if "^" not in first or "^" not in second:
        return None
    one, other = _block_ids(first), _block_ids(second)
    if all(one[name] == other[name] for name in one.keys() & other.keys()):
        return None
    used = one.keys() | other.keys()
    for earlier, later in ((first, second), (second, first)):
        below_title = later.strip().partition("\n")[2]
        if _BLOCK_ID_USE.sub("", below_title) in _BLOCK_ID_USE.sub("", earlier):
            return earlier, earlier  # They were merged before.
    renamed = {name: _free_label(name, used) for name in other if name in one}
    return first, _relabelled(second, _BLOCK_ID_USE, renamed)


def _footnotes(body: str) -> dict[str, str]:
    """The first line of each footnote, by its label."""
    found = _DEFINITION.finditer(without_code(body)) if "]:" in body else ()
    return {each[1]: body[each.start(2) : each.end(2)].strip() for each in found}


def _block_ids(body: str) -> dict[str, str]:
    """The line that each id ends, by that id."""
    found = _BLOCK_ID.finditer(without_code(body))
    return {each[1]: body[body.rfind("\n", 0, each.start()) + 1 : each.start()] for each in found}


def _apart(
    first: Mapping[str, str], second: Mapping[str, str], used: set[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """New labels for each side's added footnotes, where both chose one label for two texts."""
    changes: tuple[dict[str, str], dict[str, str]] = ({}, {})
    in_first, in_second = ({text: x for x, text in side.items()} for side in (first, second))
    numbers = map(str, count(1))
    for label in (x for x in second if x in first and first[x] != second[x]):
        # A side may have the other's footnote already, under the label that a merge gave it.
        if second[label] in in_first:
            changes[1][label] = in_first[second[label]]
        elif first[label] in in_second:
            changes[0][label] = in_second[first[label]]
        else:
            changes[1][label] = _free_label(label, used, numbers)
    return changes


def _free_label(label: str, used: set[str], numbers: Iterator[str] | None = None) -> str:
    """The next free number, or the name with a number after it. It is added to `used`.

    Calls that share `numbers` go on where the last one stopped.
    """
    numbers = numbers or map(str, count(1))
    labels = numbers if label.isdigit() else (f"{label}-{n}" for n in count(2))
    free = next(each for each in labels if each not in used)
    used.add(free)
    return free


def _relabelled(body: str, pattern: re.Pattern[str], labels: Mapping[str, str]) -> str:
    pieces, done = [], 0
    for found in pattern.finditer(without_code(body)) if labels else ():
        pieces += [body[done : found.start()], labels.get(found[0], found[0])]
        done = found.end()
    return "".join(pieces) + body[done:]
