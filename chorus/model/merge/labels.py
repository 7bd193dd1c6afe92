"""Renames footnote labels and block ids that the two sides use for different things.

`body.py` does this before it merges, so that each label means one thing in the merged note.
If both sides add a footnote `[^1]`, each with its own text, the second's becomes `[^2]`.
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
    if _lines_with_footnotes(base) in (_lines_with_footnotes(first), _lines_with_footnotes(second)):
        return base, first, second  # At most one side has touched them.
    used = {label for text in (base, first, second) for label in _FOOTNOTE.findall(text)}
    base, second = _renumbered_like(first, base, second, used)
    base, first = _renumbered_like(second, base, first, used)
    in_base = _footnotes(base)
    first_added = {label: text for label, text in _footnotes(first).items() if label not in in_base}
    second_added = {
        label: text for label, text in _footnotes(second).items() if label not in in_base
    }
    first_labels, second_labels = _apart(first_added, second_added, used)
    first = _relabelled(first, _FOOTNOTE, first_labels)
    second = _relabelled(second, _FOOTNOTE, second_labels)
    return base, first, second


def _lines_with_footnotes(body: str) -> list[str]:
    return [line for line in body.split("\n") if "[^" in line]


def _renumbered_like(lead: str, base: str, side: str, used: set[str]) -> tuple[str, str]:
    """If the side `lead` has renumbered the base's footnotes, do so in the base and the other side.

    Returns those two. `used` holds every label that is taken.
    """
    in_base, in_lead = _footnotes(base), _footnotes(lead)
    lead_labels = _labels_by_text(in_lead)
    renumbered = {}  # the new label for each old one
    for label, text in in_base.items():
        has_new_label = text in lead_labels and in_lead.get(label) != text
        # The base may have the same text under that label too, and then nothing has moved.
        if has_new_label and in_base.get(lead_labels[text]) != text:
            renumbered[label] = lead_labels[text]
    if not renumbered:
        return base, side
    in_side = _footnotes(side)
    # Any other footnote that has one of those labels needs a free one.
    new_labels = dict(renumbered)
    for label in in_base | in_side:
        if label in renumbered.values() and label not in renumbered:
            new_labels[label] = _free_label(label, used)
    # The side may have renumbered too, so its footnotes go by their text where they can.
    side_labels = {
        label: lead_labels[text] for label, text in in_side.items() if text in lead_labels
    }
    for label in in_side:
        if label not in side_labels and new_labels.get(label) in side_labels.values():
            side_labels[label] = _free_label(label, used)
    base = _relabelled(base, _FOOTNOTE, new_labels)
    side = _relabelled(side, _FOOTNOTE, new_labels | side_labels)
    return base, side


def with_block_ids_apart(first: str, second: str) -> tuple[str, str] | None:
    """Rename block ids where both sides created the note, and gave one id to different texts.

    This happens when they started from two variants of one template. Returns both bodies, with new
    ids in the second for all that they share, or None if no id clashes. If one body already holds
    the other from an earlier merge, that body is returned twice.
    """
    if "^" not in first or "^" not in second:
        return None
    first_ids, second_ids = _block_ids(first), _block_ids(second)
    shared = [name for name in second_ids if name in first_ids]
    if all(first_ids[name] == second_ids[name] for name in shared):
        return None
    used = first_ids.keys() | second_ids.keys()
    for earlier, later in ((first, second), (second, first)):
        below_title = later.strip().partition("\n")[2]
        if _BLOCK_ID_USE.sub("", below_title) in _BLOCK_ID_USE.sub("", earlier):
            return earlier, earlier  # They were merged before.
    renamed = {name: _free_label(name, used) for name in shared}
    return first, _relabelled(second, _BLOCK_ID_USE, renamed)


def _footnotes(body: str) -> dict[str, str]:
    """The first line of each footnote, by its label."""
    matches = _DEFINITION.finditer(without_code(body)) if "]:" in body else ()
    return {match[1]: body[match.start(2) : match.end(2)].strip() for match in matches}


def _labels_by_text(footnotes: Mapping[str, str]) -> dict[str, str]:
    return {text: label for label, text in footnotes.items()}


def _block_ids(body: str) -> dict[str, str]:
    """The line that each id ends, by that id."""
    lines = {}
    for match in _BLOCK_ID.finditer(without_code(body)):
        line_start = body.rfind("\n", 0, match.start()) + 1
        lines[match[1]] = body[line_start : match.start()]
    return lines


def _apart(
    first: Mapping[str, str], second: Mapping[str, str], used: set[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """New labels for each side's added footnotes, where both chose one label for two texts."""
    new_in_first: dict[str, str] = {}
    new_in_second: dict[str, str] = {}
    first_labels, second_labels = _labels_by_text(first), _labels_by_text(second)
    numbers = map(str, count(1))
    for label, second_text in second.items():
        first_text = first.get(label)
        if first_text is None or first_text == second_text:
            continue
        # A side may have the other's footnote already, under the label that a merge gave it.
        if second_text in first_labels:
            new_in_second[label] = first_labels[second_text]
        elif first_text in second_labels:
            new_in_first[label] = second_labels[first_text]
        else:
            new_in_second[label] = _free_label(label, used, numbers)
    return new_in_first, new_in_second


def _free_label(label: str, used: set[str], numbers: Iterator[str] | None = None) -> str:
    """The next free number, or the name with a number after it. It is added to `used`.

    Calls that share `numbers` go on where the last one stopped.
    """
    numbers = numbers or map(str, count(1))
    labels = numbers if label.isdigit() else (f"{label}-{n}" for n in count(2))
    free = next(candidate for candidate in labels if candidate not in used)
    used.add(free)
    return free


def _relabelled(body: str, pattern: re.Pattern[str], labels: Mapping[str, str]) -> str:
    """The body with its new label for each that the pattern finds outside code."""
    if not labels:
        return body
    pieces, done = [], 0
    for match in pattern.finditer(without_code(body)):
        pieces += [body[done : match.start()], labels.get(match[0], match[0])]
        done = match.end()
    return "".join(pieces) + body[done:]
