"""Decides whether a new note is a deleted note under another name, or only looks like it.

Sync asks this because git takes any two files that are half alike for a rename, such as two notes
from one template. If that is wrong, another member's edit lands in a note that it is not about. If
a real rename is missed, the old note merely stays.

The caller is sync's `renames.py`. The test lives here because it needs only the two notes' text,
and tells an edited line from a lost one as the merge does.
"""

import re
from collections.abc import Callable, Set

from chorus import lazy
from chorus.model.merge.logs import LINK_TARGET
from chorus.model.merge.tree.likeness import is_extension
from chorus.model.merge.units import has_words
from chorus.model.note import Note
from chorus.model.paths import stem

# Lines that a rename changes by itself.
_NAME_OR_DATE = lazy.pattern(r"(?:title|alias(?:es)?|updated|modified):", re.IGNORECASE)
_MOST_COMPARED = 200  # lines
# How many of its own lines a note must keep for each one that it loses: with its title unchanged,
# and with a new title.
_KEPT_FOR_EACH_LOST, _KEPT_IF_RETITLED = 4, 10


def is_renamed(old: Note, new: Note, found_elsewhere: Callable[[list[str]], Set[str]]) -> bool:
    """Whether `new` is `old` under another name, and perhaps edited.

    `found_elsewhere` takes lines and returns those that other notes have too. Such lines are no
    evidence of a rename.
    """
    if old.value("created") and new.value("created") and old.created != new.created:
        return False
    old_lines, new_lines = _lines(old), _lines(new)
    kept = [line for line in old_lines if line in new_lines][:_MOST_COMPARED]
    if not kept:
        return False
    own_kept = len(set(kept) - found_elsewhere(kept))
    added = [_without_name(line, new) for line in new_lines if line not in old_lines]
    removed = [_without_name(line, old) for line in old_lines if line not in new_lines]
    lost = _count_lost(removed[:_MOST_COMPARED], added[:_MOST_COMPARED])
    is_retitled = _heading(old) != _heading(new)
    needed = lost * (_KEPT_IF_RETITLED if is_retitled else _KEPT_FOR_EACH_LOST)
    return own_kept > 0 and own_kept >= needed


def _count_lost(removed: list[str], added: list[str]) -> int:
    """Count the removed lines that no added line repeats or extends."""
    lost = 0
    for old in removed:
        if not any(new == old or is_extension(old, new) for new in added):
            lost += 1
    return lost


def _heading(note: Note) -> str:
    """The heading with which the note opens, if any."""
    first = note.body.lstrip().partition("\n")[0].strip()
    return first if first.startswith("# ") else ""


def _lines(note: Note) -> dict[str, None]:
    """The lines that say something, in order, without the title."""
    heading = _heading(note)
    lines = (line.strip() for line in note.text.split("\n"))
    return dict.fromkeys(
        line
        for line in lines
        if has_words(line) and line != heading and not _NAME_OR_DATE.match(line)
    )


def _without_name(line: str, note: Note) -> str:
    """The line without the note's own name and without link targets, which a rename mends."""
    return LINK_TARGET.sub("", line).replace(note.title, "").replace(stem(note.path), "")
