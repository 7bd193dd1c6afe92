"""Puts into the base the lines that both sides wrote alike, and in the same place.

Such a change needs no merging. Left as a change, it could mislead the merge: if both replaced a
line and one then used its words elsewhere, the line would seem moved on one side and removed on
the other. `body.py` calls this before it reads the trees.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from chorus.model.merge.diff import Hunk
from chorus.model.merge.lines import LineVersions


def base_with_shared_changes(versions: LineVersions) -> str:
    """The base with both sides' equal additions and edits, but not with their moves or removals."""
    base, (first, second) = versions.base, versions.sides
    hunks = list(_shared_hunks(versions))
    if not hunks:
        return "".join(base)
    gained = (Counter(_texts(first)) | Counter(_texts(second))) - Counter(_texts(base))
    lines, done = [], 0
    for hunk in hunks:
        new_lines = first[hunk.new_start : hunk.new_end]
        old, new = _texts(base[hunk.start : hunk.end]), _texts(new_lines)
        # A side may have moved a removed line elsewhere, or given an ended one its own successor.
        removes = not new or len(new) < len(old)
        ends_a_statement = any("~~" in text for text in new)
        if not removes and not ends_a_statement and all(text in gained for text in new):
            lines += [*base[done : hunk.start], *new_lines]
            done = hunk.end
    return "".join(lines + base[done:])


def _shared_hunks(versions: LineVersions) -> Iterator[Hunk]:
    """The first side's changes that the second has made too."""
    first, second = versions.sides
    by_place = {(hunk.start, hunk.end): hunk for hunk in versions.hunks[1]}
    for ours in versions.hunks[0]:
        theirs = by_place.get((ours.start, ours.end))
        if theirs is None:
            continue
        if first[ours.new_start : ours.new_end] == second[theirs.new_start : theirs.new_end]:
            yield ours


def _texts(lines: Iterable[str]) -> list[str]:
    """The lines that are not blank, without their indentation."""
    return [text for line in lines if (text := line.strip())]
