"""Labels that must mean one thing in a note: those of footnotes, and block ids."""

import re
from collections.abc import Mapping
from itertools import count

from chorus.model.markdown.code import without_code

_FOOTNOTE = re.compile(r"(?<=\[\^)[^\]\s]{1,100}(?=\])")
_DEFINITION = re.compile(r"^ {0,3}\[\^([^\]\s]{1,100})\]:(.*)", re.MULTILINE)
_BLOCK_ID = re.compile(r"(?<!\S)\^([A-Za-z0-9-]+)[ \t]*$", re.MULTILINE)
# An id where it is given, and in a link within the note.
_BLOCK_ID_USE = re.compile(r"(?:(?<=\s\^)|(?<=^\^)|(?<=[\[(]#\^))[A-Za-z0-9-]+", re.MULTILINE)


def with_footnotes_apart(base: str, first: str, second: str) -> tuple[str, str, str]:
    """Relabel footnotes so that each has one label in all three versions, and no two share one.

    A footnote is known by its text. If one side has renumbered them, the others take its numbers.
    """
    if "[^" not in first or "[^" not in second:
        return base, first, second
    texts = [base, first, second]
    for lead, follower in ((1, 2), (2, 1)):
        was, now, theirs = (_footnotes(texts[n]) for n in (0, lead, follower))
        labels = {text: label for label, text in now.items()}
        renumbered = {
            label: labels[text]
            for label, text in was.items()
            if now.get(label) != text and text in labels and was.get(labels[text]) != text
        }
        if renumbered:
            used = {label for text in texts for label in _FOOTNOTE.findall(text)}
            # A footnote that loses its label to a renumbered one needs a free one.
            displaced = [x for x in {**was, **theirs} if x in renumbered.values()]
            free = {x: _free_label(x, used) for x in displaced if x not in renumbered}
            followed = {x: new for x, new in renumbered.items() if was[x] == theirs.get(x, was[x])}
            by_text = {x: labels[text] for x, text in theirs.items() if text in labels}
            edited = {x: new for x, new in renumbered.items() if theirs.get(x) not in labels}
            texts[0] = _relabelled(texts[0], _FOOTNOTE, free | renumbered)
            texts[follower] = _relabelled(
                texts[follower], _FOOTNOTE, free | followed | edited | by_text
            )
    was, one, other = map(_footnotes, texts)
    added = [
        {label: text for label, text in side.items() if label not in was} for side in (one, other)
    ]
    used = {label for text in texts for label in _FOOTNOTE.findall(text)}
    changes = _apart(added[0], added[1], used)
    return (
        texts[0],
        _relabelled(texts[1], _FOOTNOTE, changes[0]),
        _relabelled(texts[2], _FOOTNOTE, changes[1]),
    )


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
        if _BLOCK_ID.sub("", later.strip().partition("\n")[2]) in _BLOCK_ID.sub("", earlier):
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
    for label in (x for x in second if x in first and first[x] != second[x]):
        # A side may have the other's footnote already, under the label that a merge gave it.
        if second[label] in in_first:
            changes[1][label] = in_first[second[label]]
        elif first[label] in in_second:
            changes[0][label] = in_second[first[label]]
        else:
            changes[1][label] = _free_label(label, used)
    return changes


def _free_label(label: str, used: set[str]) -> str:
    """The next free number, or the name with a number after it. It is added to `used`."""
    labels = map(str, count(1)) if label.isdigit() else (f"{label}-{n}" for n in count(2))
    free = next(each for each in labels if each not in used)
    used.add(free)
    return free


def _relabelled(body: str, pattern: re.Pattern[str], labels: Mapping[str, str]) -> str:
    pieces, done = [], 0
    for found in pattern.finditer(without_code(body)) if labels else ():
        pieces += [body[done : found.start()], labels.get(found[0], found[0])]
        done = found.end()
    return "".join(pieces) + body[done:]
