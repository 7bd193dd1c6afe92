"""Finds the conflict markers that git left in a note, and merges the versions between them.

Sync repairs such notes with it, and `lint` reports them.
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

_Cut = tuple[str | None, str, str]  # a stretch of the note: its base if known, ours and theirs


class _Region(NamedTuple):
    """The lines of one conflict's markers, from 0. With no base, `bars` is `middle`."""

    start: int
    bars: int
    middle: int
    end: int


def has_markers(text: str) -> bool:
    return bool(marker_lines(text))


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
    while "<<<<<<<" in text and (regions := _regions(lines := split_lines(text))):
        base, ours, theirs = _three_texts(lines, regions, origin)
        bom = BOM if text.startswith(BOM) and not ours.startswith(BOM) else ""
        is_nested = has_markers(ours)
        if is_nested:
            # As comments the outer markers underline nothing. Sorting a log would shuffle them.
            base, ours, theirs = (
                _ANY_MARKER.sub("<!--\0\\g<0>\0-->", x) for x in (base, ours, theirs)
            )
        sides = Side(bom + ours, ours_member, 0), Side(theirs, theirs_member, 1)
        text = merge_note(base, *sides, MergeStyle.NOTE if is_nested else style)
        text = text.replace("<!--\0", "").replace("\0-->", "") if is_nested else text
    return text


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
    """The note with our side of each passage, if their version holds every other side whole."""
    lines, kept = split_lines(text), with_plain_endings(origin.theirs)
    regions = sorted(_regions(lines) + _real_in_code(lines, origin))
    if any(_text(lines[each.middle + 1 : each.end]) not in kept for each in regions):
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
    had, has, other_has = (
        {line.strip() for line in split_lines(text)} for text in (version, side, other_side)
    )
    return any(map(has_words, (had & other_has) - has))


def _real_in_code(lines: list[str], origin: MergeInputs) -> list[_Region]:
    """The markers in code that neither side had, around lines that the sides did have."""
    ours, theirs = with_plain_endings(origin.ours), with_plain_endings(origin.theirs)
    outside = _regions(lines)
    return [
        each
        for each in _candidates(lines)
        if each not in outside
        and not any(_text(lines[each.start : each.end + 1]) in side for side in (ours, theirs))
        and _text(lines[each.start + 1 : each.bars]) in ours
        and _text(lines[each.middle + 1 : each.end]) in theirs
    ]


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
    regions = []
    start, size, bars = -1, 0, -1
    middles: list[int] = []
    for at, line in enumerate(lines):
        found = _MARKER.match(line)
        marks = found[1] or found[2] if found else ""
        if marks.startswith("<"):
            start, size, bars, middles = at, len(marks), -1, []
        elif marks == "|" * size and size and bars < 0:
            bars, middles = at, []
        elif marks == "=" * size and size:
            middles.append(at)
        elif marks == ">" * size and middles:
            # A title of seven letters is underlined by what looks like the middle marker.
            middle = min(middles, key=lambda n: _is_underlined(lines[n - 1], size))
            regions.append(_Region(start, middle if bars < 0 else bars, middle, at))
            size, middles = 0, []
    return regions


def _is_underlined(line: str, size: int) -> bool:
    return len(line.strip()) == size and has_words(line)


def _three_texts(
    lines: list[str], regions: list[_Region], origin: MergeInputs | None
) -> tuple[str, str, str]:
    cuts: list[_Cut] = []
    done = 0
    limits = [*(region.start for region in regions[1:]), len(lines)]
    for (start, bars, middle, end), limit in zip(regions, limits, strict=False):
        common = "".join(lines[done:start])
        base = "".join(lines[bars + 1 : middle]) if bars < middle else None
        ours, theirs = "".join(lines[start + 1 : bars]), "".join(lines[middle + 1 : end])
        shared = _rest_of_code(common + ours, lines[end + 1 : limit])
        if base and closing_fence(common + base):
            base += "".join(shared)  # The base is cut inside that block too.
        ours, theirs = ours + "".join(shared), theirs + "".join(shared)
        cuts += [(common, common, common), (base, ours, theirs)]
        done = end + 1 + len(shared)
    rest = "".join(lines[done:])
    cuts.append((rest, rest, rest))
    ours, theirs = "".join(cut[1] for cut in cuts), "".join(cut[2] for cut in cuts)
    if origin:
        cuts = list(_with_bases(cuts, Bases(origin, split_lines(ours))))
    return _base(cuts, len(frontmatter.split(ours).head)), ours, theirs


def _rest_of_code(text: str, following: list[str]) -> list[str]:
    """The following lines that finish the block of code in which the text ends.

    Git puts the lines with which both sides end below the markers. Taken for part of the base, a
    closing fence among them would open a block there, and hide all that comes after it.
    """
    lines = split_lines(text)
    in_code = code_lines(lines + following)[len(lines) - 1 :] if lines else []
    count = len(list(takewhile(bool, in_code)))
    return following[: max(count - 1, 0)]


def _with_bases(cuts: list[_Cut], bases: Bases) -> Iterator[_Cut]:
    end = 0
    for base, ours, theirs in cuts:
        start, end = end, end + len(split_lines(ours))
        yield bases.of(start, end, theirs) if base is None else base, ours, theirs


def _base(cuts: list[_Cut], body_start: int) -> str:
    """Build the base text. Where none is known, lists count as added to, and prose as changed."""
    pieces = []
    offset = 0
    for base, ours, theirs in cuts:
        if not base and offset < body_start <= offset + len(ours):
            return ""  # The markers span the frontmatter's end: both created the note.
        if base is None:
            is_prose = offset >= body_start and _has_own_prose(ours, theirs)
            is_changed = is_prose and _has_own_prose(theirs, ours)
            # At the margin it would cut a list item in two.
            base = indent_of(ours) + _UNKNOWN_BASE if is_changed else ""
        pieces.append(base)
        offset += len(ours)
    return "".join(pieces)


def _has_own_prose(text: str, other: str) -> bool:
    own = set(split_units(text, is_item)) - set(split_units(other, is_item))
    return any(has_words(u) and not is_item(u.lstrip()) and not heading_of(u) for u in own)
