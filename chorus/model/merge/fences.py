"""Splits the three versions of a note into frontmatter and body, for `note.py`.

Frontmatter is what stands between two `---` lines at the very top of a note. But the same lines are
also horizontal rules, and a note may begin with one. Ordinary text between two such rules is part
of the body. Merged by key, it would lose its order, and could not be found again if a member typed
above the first rule.
"""

import re

from chorus.model.merge.properties import is_readable
from chorus.model.properties.frontmatter import Parts, split

_LIKE_A_PROPERTY = r"(?m)^[^\s#-][^\n:]{0,100}:"
_AT_THE_MARGIN = r"(?m)^[^\s-]"  # so neither an indented line nor a list item


def split_versions(base: str, first: str, second: str) -> list[Parts]:
    """Split the base and both sides, which have LF endings. In doubt, a block is frontmatter."""
    versions = [split(text) for text in (base, first, second)]
    ordinary = [parts.block for parts in versions if _is_ordinary_text(parts.block)]
    if not ordinary:
        return versions
    with_properties = [
        parts
        for parts in versions
        if parts.block not in ordinary and re.search(_LIKE_A_PROPERTY, parts.block)
    ]
    ordinary_lines = _lines("".join(ordinary))
    # A member may have typed into the properties, or made properties of invalid lines.
    is_newly_typed = ordinary_lines.isdisjoint(_lines(base))
    is_mended = any(ordinary_lines.isdisjoint(_lines(parts.body)) for parts in with_properties)
    if is_newly_typed or is_mended:
        return versions
    return [
        parts if parts in with_properties else Parts("", "", "", parts.head + parts.body)
        for parts in versions
    ]


def _is_ordinary_text(block: str) -> bool:
    """Whether a block has paragraphs, is no valid YAML, and has few lines like properties."""
    has_blank_line = "\n\n" in f"\n{block}"
    if not has_blank_line or "<%" in block:  # The Templater plugin's code may be among properties.
        return False
    like_properties = len(re.findall(_LIKE_A_PROPERTY, block))
    return like_properties * 2 < len(re.findall(_AT_THE_MARGIN, block)) and not is_readable(block)


def _lines(text: str) -> set[str]:
    return set(text.split("\n")) - {""}
