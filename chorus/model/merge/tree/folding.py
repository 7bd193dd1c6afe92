"""Folding away the long stretches of a note that neither side touched.

Each stretch gives way to one placeholder line before the note is parsed. The cost of a merge
then follows the size of the changes more than the size of the note.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from chorus import lazy
from chorus.model.merge.diff import Hunk
from chorus.model.merge.lines import LineVersions
from chorus.model.merge.tree.likeness import is_extension

_SHORTEST_NOTE = 300  # lines; a shorter note is read whole
_FEWEST_ROWS = 20  # that are worth folding
_PLACEHOLDER = lazy.pattern(r"^(?:- |\|)?<!--\0(\d+)-->\n", re.MULTILINE)
_PLAIN_LINE = lazy.pattern(r"(?:- )?[\w\[][^|~]*\Z")
_HEADING = lazy.pattern(r"#{1,6}(?= )")
# What opens a block in which a line that looks like a heading or an item is none.
_OPENER = lazy.pattern(r"[ \t>]*+(?:(?:[-*+]|\d++[.)]) ++)?(`{3,}+(?!.*`)|~{3,}+|%%|\$\$|<!--)")
_ITEM, _TEXT = 7, 8  # They rank below the six levels of headings.


class _Start(NamedTuple):
    """A line at the margin that starts a block, or goes on with a plain paragraph."""

    line: int
    rank: int  # a heading's level, `_ITEM` or `_TEXT`


class Folds(list[str]):
    """The texts that were folded away, by the number in their placeholders."""

    def unfolded(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self[int(found[1])], text) if "\0" in text else text


def fold(changes: LineVersions) -> tuple[list[str], Folds]:
    """The base and both sides with placeholders, and what those stand for."""
    base, folds = changes.base, Folds()
    bodies = ["".join(lines) for lines in (base, *changes.sides)]
    if len(base) < _SHORTEST_NOTE or any("<!--\0" in body for body in bodies):
        return bodies, folds
    starts = list(_starts(base))
    edited, hunks = _with_plain_edits(changes)
    may_fold_rows = not _changes_a_table_head(changes)
    placeholders = []
    for first, last in _untouched(hunks, len(base)):
        inside = starts[bisect_left(starts, (first, 0)) : bisect_left(starts, (last, 0))]
        parts = [(start, end, "- " * is_list) for start, end, is_list in _foldable(inside)]
        if may_fold_rows:
            edges = [first, *(line for part in parts for line in part[:2]), last]
            for start, end in zip(edges[::2], edges[1::2], strict=True):
                parts += [(*rows, "|") for rows in _foldable_rows(base, start, end)]
        for start, end, mark in sorted(parts):
            while not base[end - 1].strip():
                end -= 1
            placeholders.append((start, end, f"{mark}<!--\0{len(folds)}-->\n"))
            folds.append("".join(edited[start:end]))
    versions = zip((base, *changes.sides), ([], *changes.hunks), strict=True)
    return [_folded(lines, hunks, placeholders) for lines, hunks in versions], folds


def _with_plain_edits(changes: LineVersions) -> tuple[list[str], list[Hunk]]:
    """The base's lines with the edits that need no tree, and the changes that are left.

    Such an edit only adds words to one line of text, which the other side has left alone.
    """
    edited, left = list(changes.base), []
    changed_by_both = {h.start for h in changes.hunks[0]} & {h.start for h in changes.hunks[1]}
    for lines, hunks in zip(changes.sides, changes.hunks, strict=True):
        for hunk in hunks:
            is_one_line = hunk.end - hunk.start == 1 == hunk.new_end - hunk.new_start
            if is_one_line and hunk.start not in changed_by_both:
                old, new = changes.base[hunk.start], lines[hunk.new_start]
                if (
                    _PLAIN_LINE.match(old)
                    and _PLAIN_LINE.match(new)
                    and (old[0] == "-") == (new[0] == "-")
                    and is_extension(old, new)
                ):
                    edited[hunk.start] = new
                    continue
            left.append(hunk)
    return edited, left


def _untouched(hunks: list[Hunk], length: int) -> Iterator[tuple[int, int]]:
    done = 0
    for hunk in sorted(hunks):
        if hunk.start > done:
            yield done, hunk.start
        done = max(done, hunk.end)
    yield done, length


def _starts(lines: list[str]) -> Iterator[_Start]:
    """A quick scan for the places where a note can be cut. It may miss some."""
    closer, may_be_text = "", True
    for number, line in enumerate(lines):
        mark = line[0]
        if closer:
            is_fence = closer[0] in "`~"
            if closer in line and not (is_fence and line.strip(f" \t>\n{closer[0]}")):
                closer = ""
        elif mark == "\n":
            may_be_text = True
        elif mark.isalpha():
            may_be_text = may_be_text and "|" not in line
            if may_be_text:
                yield _Start(number, _TEXT)
        else:
            may_be_text = False
            if mark in "-*+" and line[1] == " " and line[2] not in "-*+ \n":
                yield _Start(number, _ITEM)
            elif heading := mark == "#" and _HEADING.match(line):
                yield _Start(number, heading.end())
            elif line.startswith(("==", "--")) and lines[number - 1].strip():
                yield _Start(number, 0)  # It may underline a heading.
            if opener := _OPENER.match(line):
                closer = opener[1].replace("<!--", "-->")
                closer = "" if closer in line[opener.end() :] else closer


def _foldable(starts: list[_Start]) -> Iterator[tuple[int, int, bool]]:
    """The parts of one untouched stretch that can go, and whether each is only list items.

    Its first and last block stay, as do the headings that give its neighbours their sections.
    """
    kept = {0, len(starts) - 1}
    for places in (range(len(starts)), reversed(range(len(starts)))):
        highest = _ITEM
        for at in places:
            if not starts[at].rank:
                kept |= {max(0, at - 1), at}
            elif starts[at].rank < highest:
                highest = starts[at].rank
                kept.add(at)
    for above, below in pairwise(sorted(kept)) if starts else ():
        first = above + 1
        # The rest of a list folds apart, so that it is still known where the list ends.
        after_list = next((at for at in range(first, below) if starts[at].rank != _ITEM), below)
        for start, end in ((first, after_list), (after_list, below)):
            if end > start + 1:
                yield starts[start].line, starts[end].line, start < after_list


def _changes_a_table_head(changes: LineVersions) -> bool:
    """Whether a side may have changed a table's columns, which concerns every row."""
    return any(
        _is_dashes(line)
        for lines, hunks in zip(changes.sides, changes.hunks, strict=True)
        for hunk in hunks
        for line in changes.base[hunk.start : hunk.end + 1] + lines[hunk.new_start : hunk.new_end]
    )


def _is_dashes(line: str) -> bool:
    return "-" in line and "|" in line and not line.strip("|-: \t\n")


def _foldable_rows(lines: list[str], first: int, last: int) -> Iterator[tuple[int, int]]:
    """The long runs of table rows in a stretch, less two rows at each end."""
    start = first
    for is_row, run in groupby(lines[first:last], lambda x: x[0] == "|" and not _is_dashes(x)):
        end = start + len(list(run))
        if is_row and end - start >= _FEWEST_ROWS:
            yield start + 2, end - 2
        start = end


def _folded(lines: list[str], hunks: list[Hunk], placeholders: list[tuple[int, int, str]]) -> str:
    pieces: list[str] = []
    done = shift = passed = 0
    for start, end, placeholder in placeholders:
        while passed < len(hunks) and hunks[passed].end <= start:
            shift = hunks[passed].new_end - hunks[passed].end
            passed += 1
        pieces += [*lines[done : start + shift], placeholder]
        done = end + shift
    return "".join(pieces + lines[done:])
