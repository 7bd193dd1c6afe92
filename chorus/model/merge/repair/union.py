"""Repairs a note in which git's union merge doubled a key, a heading, frontmatter or an entry.

A union merge keeps the lines of both sides and writes no markers. Sync and `sweep` call this.
"""

from chorus.model.markdown.conflicts import Version, render
from chorus.model.merge.line_endings import ends_its_line, with_endings_of, with_plain_endings
from chorus.model.merge.logs import each_entry_once, tidy_log
from chorus.model.merge.note import merge_note
from chorus.model.merge.properties import merge_header
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle
from chorus.model.merge.units import heading_of, is_entry, split_units
from chorus.model.note import Note
from chorus.model.properties import frontmatter
from chorus.model.properties.keys import split_keys

# A union merge does not record who wrote which line.
_FIRST, _SECOND = "first", "second"
_FENCE = "---\n"


def repair_union(text: str, style: MergeStyle) -> str:
    """The repaired note, or the same text if nothing in it is doubled or out of order."""
    # Joining two copies of a note can bring a third to light, and each pass shortens the text.
    mended = _mended_once(text, style)
    while len(mended) < len(text):
        text, mended = mended, _mended_once(mended, style)
    return mended


def _mended_once(text: str, style: MergeStyle) -> str:
    original = with_plain_endings(text)
    notes = [original]
    while halves := _halves(notes[-1], style):
        notes[-1:] = halves
    mended = notes[0]
    for note in notes[1:]:
        mended = merge_note(None, Side(mended, _FIRST, 0), Side(note, _SECOND, 1), style)
    parts = frontmatter.split(_each_key_once(mended))
    body = tidy_log(parts.body) if style == MergeStyle.LOG else parts.body
    mended = parts.head + (
        each_entry_once(body) if style in (MergeStyle.LOG, MergeStyle.LIST) else body
    )
    return (
        text
        if mended == original
        else with_endings_of(mended, text, final_newline=ends_its_line(text))
    )


def _halves(text: str, style: MergeStyle) -> tuple[str, str] | None:
    """Split a text that holds two copies of a note, where its first heading comes again."""
    parts = frontmatter.split(text)
    units = split_units(parts.body)
    title = next(filter(heading_of, units), "")
    if units.count(title) < 2:
        return None
    again = units.index(title, units.index(title) + 1)
    start, block = _spilled_header(units, again, parts.block)
    both_log = any(map(is_entry, units[:again])) and any(map(is_entry, units[again:]))
    if not block and not (
        style in (MergeStyle.LOG, MergeStyle.LIST) and title.startswith("# ") and both_log
    ):
        return None
    end = units.index(_FENCE, start + 1) + 1 if block else again
    head = f"{_FENCE}{block}{_FENCE}" if block else parts.head
    return parts.head + "".join(units[:start]), head + "".join(units[end:])


def _spilled_header(units: list[str], heading: int, block: str) -> tuple[int, str]:
    """Find a second frontmatter, or the end of one, above a heading: its start and its text."""
    closing = next(at for at in range(heading - 1, -1, -1) if units[at].strip())
    keys = {piece.key for piece in split_keys(block)} - {None}
    start = closing
    for at in range(closing - 1, -1, -1) if units[closing] == _FENCE else ():
        if units[at] == _FENCE and start < closing:
            return at, "".join(units[at + 1 : closing])
        key = split_keys(units[at])[0].key
        if key in keys:
            start = at
        elif key is None and not (units[at].startswith(" ") and units[at].strip()):
            break
    return (start, "".join(units[start:closing])) if start < closing else (heading, "")


def _each_key_once(text: str) -> str:
    parts = frontmatter.split(text)
    pieces = split_keys(parts.block)
    values: dict[str | None, list[str]] = {}
    for key, lines in pieces:
        values.setdefault(key, []).append(lines)
    block = callouts = ""
    for key, lines in pieces:
        if key is None:
            block += lines
        elif key in values:
            kept, *disputed = _merged_values(values.pop(key), parts.head)
            block += kept
            if disputed:
                versions = [Version(_FIRST, kept), *(Version(_SECOND, x) for x in disputed)]
                callouts += render(versions, key)
    return parts._replace(block=block).head + callouts + parts.body


def _merged_values(values: list[str], head: str) -> list[str]:
    """One key's values merged as far as they go, then those that disagree."""
    kept, *others = dict.fromkeys(values)
    by_agents = bool(others) and Note("", head).agent_written
    disputed = []
    for other in others:
        block, clashes = merge_header("", kept, other, by_agents=by_agents)
        if clashes:
            disputed.append(other)
        else:
            kept = block
    return [kept, *disputed]
