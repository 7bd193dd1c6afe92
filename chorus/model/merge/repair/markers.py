"""Finds the conflict markers that git left in a note, and merges the versions between them.

This works only on text. Sync's own `markers.py` finds the versions in history and calls it, and
`lint` reports the markers that it finds.

A region is one set of markers: `<<<<<<<`, our lines, perhaps `|||||||` and the base's lines, then
`=======`, their lines and `>>>>>>>`. `resolve_markers` rebuilds the base and both sides of the
whole note from the regions, and gives them to the ordinary merge. The origin, where the caller
knows it, is the three versions that git was merging.

An editor may save markers again long after their merge, and markers in code may be an example. The
other public functions let sync tell such cases apart, and avoid merging the same lines twice.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from chorus import lazy
from chorus.model.markdown.code import closing_fence, code_lines
from chorus.model.merge.line_endings import with_plain_endings
from chorus.model.merge.note import merge_note
from chorus.model.merge.repair.marker_base import Bases, MergeInputs
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle
from chorus.model.merge.tree.nodes import indent_of
from chorus.model.merge.units import has_words, heading_of, is_item, split_units
from chorus.model.properties import frontmatter
from chorus.model.text import BOM, split_lines

_MARKER = lazy.pattern(r"\ufeff?(<{7,}|\|{7,}|>{7,})(?:[ \t].*)?\s*$|(={7,})\s*$")
_ANY_MARKER = lazy.pattern(r"^(?:<{7}|\|{7}|={7}|>{7})[^\r\n]*", re.MULTILINE)
# Stands for a passage that both sides changed, where the markers do not say what it was.
_UNKNOWN_BASE = "\0" * 40 + "0\n"


class _Passage(NamedTuple):
    """A part of the note in three versions. Outside the markers, they are the same."""

    base: str | None  # None if it is not known
    ours: str
    theirs: str


class _Region(NamedTuple):
    """The lines of one conflict's markers, from 0. With no base, `bars` is `middle`."""

    start: int  # <<<<<<<
    bars: int  # |||||||
    middle: int  # =======
    end: int  # >>>>>>>


def has_markers(text: str) -> bool:
    return bool(marker_lines(text))


def has_markers_in_frontmatter(text: str) -> bool:
    """Whether markers stand in the frontmatter, or around the frontmatter of either side."""
    lines = split_lines(text)
    regions = _regions(lines)
    if not regions:
        return False
    first = regions[0]
    above, below = lines[: first.start], lines[first.end + 1 :]
    if frontmatter.split("".join(above)).closing:
        return False
    sides = (lines[first.start + 1 : first.bars], lines[first.middle + 1 : first.end])
    return any(frontmatter.split("".join(above + side + below)).closing for side in sides)


def marker_lines(text: str) -> list[int]:
    """The lines, from 1, of each complete set of markers outside code."""
    regions = _regions(split_lines(text)) if "<<<<<<<" in text else []
    return sorted({at + 1 for region in regions for at in region})


def resolve_markers(
    text: str,
    style: MergeStyle,
    ours_member: str,
    theirs_member: str,
    origin: MergeInputs | None = None,
) -> str:
    """Replace the markers by what our own merge makes of the two sides between them."""
    # Markers that were committed and merged again lie within each other; the inner go first.
    while "<<<<<<<" in text:
        lines = split_lines(text)
        regions = _regions(lines)
        if not regions:
            break
        base, ours, theirs = _three_texts(lines, regions, origin)
        bom = BOM if text.startswith(BOM) and not ours.startswith(BOM) else ""
        is_nested = has_markers(ours)
        if is_nested:
            base, ours, theirs = map(_with_markers_hidden, (base, ours, theirs))
        sides = Side(bom + ours, ours_member, 0), Side(theirs, theirs_member, 1)
        if is_nested:  # The note's own style might sort it as a log, and shuffle the outer markers.
            text = _with_markers_shown(merge_note(base, *sides, MergeStyle.NOTE))
        else:
            text = merge_note(base, *sides, style)
    return text


def _with_markers_hidden(text: str) -> str:
    """Wrap each marker in a comment, so that `=======` makes no heading of the line above it."""
    return _ANY_MARKER.sub("<!--\0\\g<0>\0-->", text)


def _with_markers_shown(text: str) -> str:
    return text.replace("<!--\0", "").replace("\0-->", "")


def has_markers_anywhere(text: str) -> bool:
    """As `has_markers`, and also inside code, where they are usually an example."""
    return bool(_candidates(split_lines(text)))


def are_markers_in_code_real(text: str, origin: MergeInputs) -> bool:
    """Whether a merge of these versions has left markers inside a block of code."""
    return bool(_real_in_code(split_lines(text), origin))


def as_added_by_both(text: str, merged: str) -> str:
    """Give an empty base to each conflict whose lines are all in `merged` already.

    Both sides then count as additions. An editor may save markers again after they were merged, and
    they must not become a conflict the second time.
    """
    lines, known = split_lines(text), {line.strip() for line in split_lines(merged)}
    for start, bars, middle, end in reversed(_regions(lines)):
        sides = (*lines[start + 1 : middle], *lines[middle + 1 : end])
        if bars == middle and known.issuperset(filter(None, map(str.strip, sides))):
            lines.insert(middle, lines[middle].replace("=", "|"))  # An empty base follows this.
    return "".join(lines)


def own_side(text: str, origin: MergeInputs) -> str | None:
    """The note with our side of each region, if that loses nothing. Otherwise None.

    Sync uses this when it will merge their version of the note later anyway. Dropping their side is
    then safe if their version holds all of it. Our side must also be complete: it may lack no line
    that both our version and their side have.
    """
    lines, their_version = split_lines(text), with_plain_endings(origin.theirs)
    regions = sorted(_regions(lines) + _real_in_code(lines, origin))
    for region in regions:
        if _text(lines[region.middle + 1 : region.end]) not in their_version:
            return None
    _, ours, theirs = _three_texts(lines, regions, None)
    return None if _lacks_lines_of(origin.ours, ours, theirs) else ours


def may_come_from(text: str, origin: MergeInputs) -> bool:
    """Whether a merge of these versions can have left these markers.

    An editor may save markers from an earlier merge. The versions then have lines that one side of
    the markers lacks, and taking them for the origin would make those lines look deleted.
    """
    lines = split_lines(text)
    _, ours, theirs = _three_texts(lines, _regions(lines), None)
    return not (
        _lacks_lines_of(origin.ours, ours, theirs) or _lacks_lines_of(origin.theirs, theirs, ours)
    )


def _lacks_lines_of(version: str, side: str, other_side: str) -> bool:
    """Whether a side of the markers lacks a line that its version and the other side both have."""
    in_version, in_side, in_other_side = (
        {line.strip() for line in split_lines(text)} for text in (version, side, other_side)
    )
    return any(map(has_words, (in_version & in_other_side) - in_side))


def _real_in_code(lines: list[str], origin: MergeInputs) -> list[_Region]:
    """The markers in code that neither side had, around lines that the sides did have."""
    ours, theirs = with_plain_endings(origin.ours), with_plain_endings(origin.theirs)
    outside_code = _regions(lines)
    real = []
    for region in _candidates(lines):
        if region in outside_code:
            continue
        with_markers = _text(lines[region.start : region.end + 1])
        if with_markers in ours or with_markers in theirs:  # Someone wrote it as an example.
            continue
        our_side = _text(lines[region.start + 1 : region.bars])
        their_side = _text(lines[region.middle + 1 : region.end])
        if our_side in ours and their_side in theirs:
            real.append(region)
    return real


def _text(lines: list[str]) -> str:
    return with_plain_endings("".join(lines))


def _regions(lines: list[str]) -> list[_Region]:
    """The sets of markers that are outside code.

    Their side may leave a fence open that ours does not, so code is judged on our text alone.
    """
    candidates = _candidates(lines)
    ours = list(lines)
    for region in candidates:
        ours[region.bars : region.end + 1] = ["\n"] * (region.end + 1 - region.bars)
    in_code = code_lines(ours)
    return [region for region in candidates if not in_code[region.start]]


def _candidates(lines: list[str]) -> list[_Region]:
    """Each complete set of markers, also in code. Of nested ones, only the innermost."""
    regions = []
    start = 0
    size = 0  # the length of the open region's markers; 0 while none is open
    bars: int | None = None
    middles: list[int] = []  # each line that may be its `=======`
    for at, line in enumerate(lines):
        marker = _MARKER.match(line)
        if not marker:
            continue
        marks = marker[1] or marker[2]
        if marks.startswith("<"):
            start, size, bars, middles = at, len(marks), None, []
        elif len(marks) != size:
            continue
        elif marks.startswith("|") and bars is None:
            bars, middles = at, []
        elif marks.startswith("="):
            middles.append(at)
        elif marks.startswith(">") and middles:
            middle = _real_middle(lines, middles, size)
            regions.append(_Region(start, middle if bars is None else bars, middle, at))
            size, middles = 0, []
    return regions


def _real_middle(lines: list[str], middles: list[int], size: int) -> int:
    """The first of these `=======` lines that does not underline a title, or else the first.

    A title of seven letters is underlined by what looks like the middle marker.
    """
    for at in middles:
        above = lines[at - 1]
        is_underline = len(above.strip()) == size and has_words(above)
        if not is_underline:
            return at
    return middles[0]


def _three_texts(
    lines: list[str], regions: list[_Region], origin: MergeInputs | None
) -> tuple[str, str, str]:
    """Rebuild the whole note as the base, our side and their side had it."""
    passages = list(_passages(lines, regions))
    ours = "".join(passage.ours for passage in passages)
    theirs = "".join(passage.theirs for passage in passages)
    if origin:
        passages = list(_with_bases(passages, Bases(origin, split_lines(ours))))
    body_start = len(frontmatter.split(ours).head)
    return _base(passages, body_start), ours, theirs


def _passages(lines: list[str], regions: list[_Region]) -> Iterator[_Passage]:
    """Cut the note into the regions and the common text around them, in order."""
    done = 0
    next_starts = [*(region.start for region in regions[1:]), len(lines)]
    for (start, bars, middle, end), next_start in zip(regions, next_starts, strict=False):
        common = "".join(lines[done:start])
        yield _Passage(common, common, common)
        base = "".join(lines[bars + 1 : middle]) if bars < middle else None
        ours, theirs = "".join(lines[start + 1 : bars]), "".join(lines[middle + 1 : end])
        code_below = _rest_of_code(common + ours, lines[end + 1 : next_start])
        ending = "".join(code_below)
        if base and closing_fence(common + base):
            base += ending  # The base is cut inside that block too.
        yield _Passage(base, ours + ending, theirs + ending)
        done = end + 1 + len(code_below)
    common = "".join(lines[done:])
    yield _Passage(common, common, common)


def _rest_of_code(text: str, following: list[str]) -> list[str]:
    """The following lines that finish the block of code in which the text ends.

    Git puts the lines with which both sides end below the markers. Taken for part of the base, a
    closing fence among them would open a block there, and hide all that comes after it.
    """
    lines = split_lines(text)
    if not lines:
        return []
    ends_in_code, *following_in_code = code_lines(lines + following)[len(lines) - 1 :]
    if not ends_in_code:
        return []
    count = len(list(takewhile(bool, following_in_code)))
    return following[:count]


def _with_bases(passages: list[_Passage], bases: Bases) -> Iterator[_Passage]:
    """Look up the base of each passage whose markers give none."""
    start = 0  # the passage's first line on our side
    for base, ours, theirs in passages:
        end = start + len(split_lines(ours))
        if base is None:
            base = bases.of(start, end, theirs)
        yield _Passage(base, ours, theirs)
        start = end


def _base(passages: list[_Passage], body_start: int) -> str:
    """Build the base text. Where none is known, lists count as added to, and prose as changed."""
    pieces = []
    start = 0  # the passage's offset on our side
    for base, ours, theirs in passages:
        end = start + len(ours)
        is_in_body = start >= body_start
        if not base and not is_in_body and end >= body_start:
            return ""  # The markers span the frontmatter's end: both created the note.
        if base is not None:
            pieces.append(base)
        elif is_in_body and _has_own_prose(ours, theirs) and _has_own_prose(theirs, ours):
            # It is indented, since at the margin it would cut a list item in two.
            pieces.append(indent_of(ours) + _UNKNOWN_BASE)
        start = end
    return "".join(pieces)


def _has_own_prose(text: str, other: str) -> bool:
    """Whether the text has words outside list items and headings that the other text lacks."""
    own = set(split_units(text, is_item)) - set(split_units(other, is_item))
    return any(
        has_words(unit) and not is_item(unit.lstrip()) and not heading_of(unit) for unit in own
    )
