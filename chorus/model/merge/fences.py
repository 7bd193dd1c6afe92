"""Finds the frontmatter in the three versions of a note, so that like is merged with like.

Frontmatter is what stands between two `---` lines at the very top of a note. That alone would cut
the versions differently in two cases, which are told apart here for `note.py`:

- The two lines are only rules, with ordinary text between them. That text is part of the body.
- One version has text above its properties, perhaps typed there by mistake. They are then still
  the properties that another version has at the top.
"""

import re
from typing import NamedTuple

from chorus.model.merge.properties import is_readable
from chorus.model.merge.sides import changed, is_disputed
from chorus.model.properties.frontmatter import Parts, split
from chorus.model.properties.keys import split_keys

_FENCE = r"(?m)^---[ \t]*$"


class _Cut(NamedTuple):
    """One version of a note, in pieces."""

    above: str  # the text above its properties
    parts: Parts


def split_alike(*texts: str) -> tuple[str, list[Parts]]:
    """Split the base and both sides, which have LF endings and no BOM.

    The first result is the text that goes above the merged frontmatter, and nearly always empty.
    """
    versions = [split(text) for text in texts]
    if any(_is_ordinary_text(parts.block) for parts in versions):
        versions = [
            parts if _has_properties(parts.block) else Parts("", "", "", text)
            for parts, text in zip(versions, texts, strict=True)
        ]
    at_the_top = [parts for parts in versions if parts.closing]
    cuts = [_with_displaced_properties(parts, at_the_top) for parts in versions]
    above = [cut.above for cut in cuts]
    # Unchanged properties may as well be merged as text, and a move of the text above is then seen.
    if len({cut.parts.block for cut in cuts}) == 1 or is_disputed(*above):
        return "", versions
    return changed(*above), [cut.parts for cut in cuts]


def _is_ordinary_text(block: str) -> bool:
    """Whether a block is no valid YAML, and most of its lines are not even like properties."""
    lines_at_margin = re.findall(r"(?m)^[^\s-]", block)
    return len(_keys(block)) * 2 < len(lines_at_margin) and not is_readable(block)


def _has_properties(block: str) -> bool:
    return bool(_keys(block)) and not _is_ordinary_text(block)


def _with_displaced_properties(parts: Parts, others: list[Parts]) -> _Cut:
    """Cut a version that has no frontmatter at its first `---`, if another's properties follow.

    That is not so if the other version has the same properties further down as well.
    """
    if others and not parts.closing:
        displaced = _at_first_fence(parts.body)
        for other in others:
            keys = _keys(other.block)
            is_a_copy = _has_most_of(keys, _at_first_fence(other.body))
            if _has_most_of(keys, displaced) and not is_a_copy:
                return displaced
    return _Cut("", parts)


def _at_first_fence(text: str) -> _Cut:
    fence = re.search(_FENCE, text)
    start = fence.start() if fence else 0
    return _Cut(text[:start], split(text[start:]))


def _has_most_of(keys: set[str], cut: _Cut) -> bool:
    block = cut.parts.block
    return len(keys & _keys(block)) * 2 > len(keys) and not _is_ordinary_text(block)


def _keys(block: str) -> set[str]:
    return {key for key, _ in split_keys(block) if key}
