"""Folds away the long stretches of a note that neither side touched, as an editor folds code.

Each stretch gives way to one placeholder line before the note is parsed, and `reading.py` puts its
text back into the placeholder's node. The cost of a merge then follows the size of the changes more
than the size of the note. `body.py` calls `fold`, which has nothing to do with the folding of
letter case in `chorus.model.text`.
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
# A comment with a NUL and the number of its text in `Folds`. It may pose as an item or a row.
_PLACEHOLDER = lazy.pattern(r"^(?:- |\|)?<!--\0(\d+)-->\n", re.MULTILINE)
_PLAIN_LINE = lazy.pattern(r"(?:- )?[\w\[][^|~]*\Z")
_HEADING = lazy.pattern(r"#{1,6}(?= )")
# What opens a block in which a line that looks like a heading or an item is none.
_OPENER = lazy.pattern(r"[ \t>]*+(?:(?:[-*+]|\d++[.)]) ++)?(`{3,}+(?!.*`)|~{3,}+|%%|\$\$|<!--)")
_ITEM, _TEXT = 7, 8  # They rank below the six levels of headings.


class _Start(NamedTuple):
    """A line at the margin that starts a block, or goes on with a plain paragraph."""

    line: int
    rank: int  # a heading's level, `_ITEM` or `_TEXT`; 0 for what may underline a heading


class Folds(list[str]):
    """The texts that were folded away, by the number in their placeholders."""

    def unfolded(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self[int(found[1])], text) if "\0" in text else text


def fold(changes: LineVersions) -> tuple[list[str], Folds]:
    """Return the base and both sides with placeholders, and the texts that those stand for."""
    base, folds = changes.base, Folds()
    bodies = ["".join(lines) for lines in (base, *changes.sides)]
    if len(base) < _SHORTEST_NOTE or any("<!--\0" in body for body in bodies):
        return bodies, folds
    starts = list(_starts(base))
    edited, hunks = _with_plain_edits(changes)
    may_fold_rows = not _changes_a_table_head(changes)
    placeholders = []
    for first, last in _untouched(hunks, len(base)):
        for start, end, mark in _parts_to_fold(base, starts, first, last, may_fold_rows):
            while not base[end - 1].strip():
                end -= 1
            placeholders.append((start, end, f"{mark}<!--\0{len(folds)}-->\n"))
            folds.append("".join(edited[start:end]))
    folded = [_folded(base, [], placeholders)]
    for lines, side_hunks in zip(changes.sides, changes.hunks, strict=True):
        folded.append(_folded(lines, side_hunks, placeholders))
    return folded, folds


def _parts_to_fold(
    base: list[str], starts: list[_Start], first: int, last: int, may_fold_rows: bool
) -> list[tuple[int, int, str]]:
    """The start and end line of each part of `base[first:last]` that can go, and its mark.

    The mark, `- ` or `|` or nothing, makes the placeholder parse as an item, a row or neither.
    """
    inside = starts[bisect_left(starts, (first, 0)) : bisect_left(starts, (last, 0))]
    blocks = [(start, end, "- " if is_list else "") for start, end, is_list in _foldable(inside)]
    rows: list[tuple[int, int, str]] = []
    if may_fold_rows:  # Look for tables in the gaps between those blocks.
        gap_starts = [first, *(end for _, end, _ in blocks)]
        gap_ends = [*(start for start, _, _ in blocks), last]
        for gap_start, gap_end in zip(gap_starts, gap_ends, strict=True):
            rows += [(start, end, "|") for start, end in _foldable_rows(base, gap_start, gap_end)]
    return sorted(blocks + rows)


def _with_plain_edits(changes: LineVersions) -> tuple[list[str], list[Hunk]]:
    """The base's lines with the edits that need no tree, and the changes that are left.

    Such an edit only adds words to one line of text, which the other side has left alone.
    """
    edited, left = list(changes.base), []
    changed_by_both = {h.start for h in changes.hunks[0]} & {h.start for h in changes.hunks[1]}
    for lines, hunks in zip(changes.sides, changes.hunks, strict=True):
        for hunk in hunks:
            is_one_line = hunk.end - hunk.start == 1 and hunk.new_end - hunk.new_start == 1
            if (
                is_one_line
                and hunk.start not in changed_by_both
                and _is_plain_edit(changes.base[hunk.start], lines[hunk.new_start])
            ):
                edited[hunk.start] = lines[hunk.new_start]
            else:
                left.append(hunk)
    return edited, left


def _is_plain_edit(old: str, new: str) -> bool:
    if not (_PLAIN_LINE.match(old) and _PLAIN_LINE.match(new)):
        return False
    is_same_kind = old.startswith("-") == new.startswith("-")
    return is_same_kind and is_extension(old, new)


def _untouched(hunks: list[Hunk], length: int) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch of the base's lines that lies between the changes."""
    done = 0
    for hunk in sorted(hunks):
        if hunk.start > done:
            yield done, hunk.start
        done = max(done, hunk.end)
    yield done, length


def _starts(lines: list[str]) -> Iterator[_Start]:
    """A quick scan for the places where a note can be cut. It may miss some."""
    closer = ""  # what will end the code, comment or formula that the scan is in
    may_be_text = True  # whether a line that starts with a letter is here a plain paragraph's
    for number, line in enumerate(lines):
        mark = line[0]
        if closer:
            if closer in line and _may_close(line, closer):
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
            elif mark == "#" and (heading := _HEADING.match(line)):
                yield _Start(number, heading.end())
            elif line.startswith(("==", "--")) and lines[number - 1].strip():
                yield _Start(number, 0)  # It may underline a heading.
            if opener := _OPENER.match(line):
                closer = opener[1].replace("<!--", "-->")
                if closer in line[opener.end() :]:
                    closer = ""


def _may_close(line: str, closer: str) -> bool:
    """A code fence closes only on a line of its own. Any other closer may stand amid text."""
    is_fence = closer[0] in "`~"
    return not is_fence or not line.strip(f" \t>\n{closer[0]}")


def _foldable(starts: list[_Start]) -> Iterator[tuple[int, int, bool]]:
    """The parts of one untouched stretch that can go, and whether each is only list items."""
    if not starts:
        return
    for above, below in pairwise(sorted(_starts_to_keep(starts))):
        first = above + 1
        # The rest of a list folds apart, so that it is still known where the list ends.
        after_list = next((at for at in range(first, below) if starts[at].rank != _ITEM), below)
        for start, end in ((first, after_list), (after_list, below)):
            if end > start + 1:
                yield starts[start].line, starts[end].line, start < after_list


def _starts_to_keep(starts: list[_Start]) -> set[int]:
    """The positions in `starts` of the blocks that must stay unfolded.

    These are the first and the last, and the headings that give the stretch's neighbours their
    sections: from either end, each heading that is higher than all before it.
    """
    kept = {0, len(starts) - 1}
    for places in (range(len(starts)), reversed(range(len(starts)))):
        highest = _ITEM
        for at in places:
            if starts[at].rank == 0:
                kept |= {max(0, at - 1), at}
            elif starts[at].rank < highest:
                highest = starts[at].rank
                kept.add(at)
    return kept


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
    """One version's text with placeholders. Their lines are the base's, which `hunks` shift."""
    pieces: list[str] = []
    done = shift = passed = 0
    for start, end, placeholder in placeholders:
        while passed < len(hunks) and hunks[passed].end <= start:
            shift = hunks[passed].new_end - hunks[passed].end
            passed += 1
        pieces += [*lines[done : start + shift], placeholder]
        done = end + shift
    return "".join(pieces + lines[done:])
