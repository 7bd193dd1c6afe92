"""Cuts a whole note into units, and tells whether two units say the same.

The search for lost text, in this folder and in sync's `removals`, compares this way. So a line that
was only indented, quoted, rewrapped or reworded does not count as lost. `merge/units.py` cuts the
body, and this adds the lines of the frontmatter.
"""

from collections.abc import Sequence
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import Indel

from chorus.model.markdown.checkboxes import without_checkbox
from chorus.model.markdown.entries import parse_entry
from chorus.model.merge.line_endings import with_plain_endings
from chorus.model.merge.units import split_units
from chorus.model.properties import frontmatter
from chorus.model.text import split_lines

_MIN_LIKENESS = 0.6  # how alike two lines must be for one to count as an edit of the other
# To bound its time, `is_reworded` compares only the starts of the first candidates.
_COMPARED_CHARS = 400
_COMPARED_UNITS = 500


def lines_of_head(text: str) -> int:
    """How many of a note's units are its frontmatter."""
    return frontmatter.split(with_plain_endings(text)).head.count("\n")


def units_of(text: str) -> list[str]:
    """A note cut into the lines of its frontmatter, and the units of its body."""
    return list(_units(text))


# Checking one merge or one save looks at the same few versions, and their lines, many times.
@lru_cache(maxsize=16)
def _units(text: str) -> tuple[str, ...]:
    parts = frontmatter.split(with_plain_endings(text))
    return (*split_lines(parts.head), *split_units(parts.body))


@lru_cache(maxsize=32768)
def normalized(unit: str) -> str:
    """A unit without what indenting, quoting or wrapping it would change."""
    lines = (line.lstrip("> \t") for line in unit.split("\n"))
    return " ".join(" ".join(lines).split())


def is_reworded(unit: str, candidates: Sequence[str]) -> bool:
    """Whether one of the candidates, which went through `normalized`, is an edit of the unit."""
    words = normalized(unit)
    if entry := parse_entry(words):
        # All entries look alike at their start, so only the words under one stamp are compared.
        words = entry.text
        entries = filter(None, map(parse_entry, candidates))
        candidates = [other.text for other in entries if other.signature == entry.signature]
    candidates = candidates[:_COMPARED_UNITS]
    starts = list(map(compared_part, candidates))
    alike = process.extractOne(
        compared_part(words), starts, scorer=Indel.normalized_similarity, score_cutoff=_MIN_LIKENESS
    )
    return alike is not None or any(words in candidate for candidate in candidates)


def compared_part(words: str) -> str:
    """The start of a unit's words, without the `- ` and checkbox that make all tasks look alike."""
    return without_checkbox(words[:_COMPARED_CHARS]).removeprefix("- ")


def without_tick_or_stamp(words: str) -> str:
    """A unit's words without its checkbox or its entry stamp."""
    entry = parse_entry(words)
    return entry.text if entry else without_checkbox(words)
