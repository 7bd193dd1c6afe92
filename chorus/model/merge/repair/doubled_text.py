"""Takes out text that would stand twice after a conflict was restored: in it, and beside it.

Say a merge moved two paragraphs into a conflict callout, and a phone then dropped that change. The
paragraphs are back in their old place, and the callout is lost. `restoring.py` brings the callout
back, and then calls this, since to the merge the old paragraphs look like the other side's text.
"""

from collections import Counter
from collections.abc import Iterator

from chorus.model.markdown.conflicts import OPENING, find_conflicts
from chorus.model.merge.line_endings import ends_its_line, with_endings_of
from chorus.model.merge.repair.comparing import lines_of_head, normalized, units_of
from chorus.model.merge.tree.nodes import indent_of
from chorus.model.merge.units import heading_of, is_callout, split_sections, split_units

_Heading = tuple[int, str] | None  # as `heading_of` gives it
_Key = tuple[_Heading, str]  # the heading that a unit stands under, and the unit's words


def without_doubled_text(restored: str, now: str, had: str) -> str:
    """Drop each unit that a restored conflict in its section shows, unless `had` has both.

    `restored` is the merge of `now`, the note as it is, with `had`, the note with the lost text.
    """
    if OPENING not in had:
        return restored
    came_back = (_in_conflicts(restored) - _in_conflicts(now)) & _in_conflicts(had)
    to_drop = came_back & (Counter(_keys(restored)) - Counter(_keys(had)))
    if not to_drop:
        return restored
    units, head = units_of(restored), lines_of_head(restored)
    has_just_dropped = False
    kept: list[str] = []  # from the last unit to the first
    below = ""  # the last kept unit that has text
    for key, unit in reversed(list(zip(_keys(restored), units[head:], strict=True))):
        if not unit.strip():
            # A dropped paragraph leaves two blank lines in a row, of which one goes.
            if not (has_just_dropped and kept and not kept[-1].strip()):
                kept.append(unit)
            has_just_dropped = False
            continue
        has_children = len(indent_of(below)) > len(indent_of(unit))
        has_just_dropped = to_drop[key] > 0 and not has_children and not heading_of(unit)
        if has_just_dropped:
            to_drop[key] -= 1
        else:
            kept.append(unit)
            below = unit
    text = "".join([*units[:head], *reversed(kept)])
    return with_endings_of(text, restored, final_newline=ends_its_line(restored))


def _with_headings(text: str) -> Iterator[tuple[_Heading, str]]:
    """Yield each unit of a note's body, with the heading that it stands under."""
    for section in split_sections(units_of(text)[lines_of_head(text) :]):
        for unit in section:
            yield heading_of(section[0]), unit


def _keys(text: str) -> list[_Key]:
    return [(heading, normalized(unit)) for heading, unit in _with_headings(text)]


def _in_conflicts(text: str) -> Counter[_Key]:
    """Count the units that conflicts show in place of a passage, once for each conflict."""
    shown: Counter[_Key] = Counter()
    for heading, unit in _with_headings(text):
        conflicts = find_conflicts(unit) if is_callout(unit) else []
        for conflict in conflicts:
            if conflict.key is None and not conflict.above:
                texts = [version.text for version in conflict.versions]
                inner = [part for text in texts for part in split_units(text)]
                shown.update({(heading, normalized(part)) for part in inner if part.strip()})
    return shown
