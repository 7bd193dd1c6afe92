"""Repairs a note in which git's union merge doubled a key, a heading, frontmatter or an entry.

A union merge keeps the lines of both sides and writes no markers. Sync and `sweep` call this.

If both sides created the note, it may hold two whole copies, one below the other. Those are cut
apart and merged properly. Then doubled keys are merged, a log is sorted, and a log or a list loses
its doubled entries.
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
_STYLES_WITH_ENTRIES = (MergeStyle.LOG, MergeStyle.LIST)


def repair_union(text: str, style: MergeStyle) -> str:
    """The repaired note, or the same text if nothing in it is doubled or out of order."""
    # Joining two copies of a note can bring a third to light, and each pass shortens the text.
    mended = _mended_once(text, style)
    while len(mended) < len(text):
        text, mended = mended, _mended_once(mended, style)
    return mended


def _mended_once(text: str, style: MergeStyle) -> str:
    original = with_plain_endings(text)
    parts = frontmatter.split(_each_key_once(_with_copies_merged(original, style)))
    body = parts.body
    if style == MergeStyle.LOG:
        body = tidy_log(body)
    if style in _STYLES_WITH_ENTRIES:
        body = each_entry_once(body)
    mended = parts.head + body
    if mended == original:
        return text
    return with_endings_of(mended, text, final_newline=ends_its_line(text))


def _with_copies_merged(text: str, style: MergeStyle) -> str:
    """Cut a text into the copies of the note that it holds, and merge those into one."""
    copies = [text]
    while halves := _halves(copies[-1], style):
        copies[-1:] = halves
    merged = copies[0]
    for copy in copies[1:]:
        merged = merge_note(None, Side(merged, _FIRST, 0), Side(copy, _SECOND, 1), style)
    return merged


def _halves(text: str, style: MergeStyle) -> tuple[str, str] | None:
    """Split a text that holds two copies of a note, where its first heading comes again.

    A repeated heading alone proves nothing. A second frontmatter must stand above it, or it must
    be the `# Title` of a log or list, with entries both above and below it.
    """
    parts = frontmatter.split(text)
    units = split_units(parts.body)
    title = next(filter(heading_of, units), "")
    if units.count(title) < 2:
        return None
    second_title = units.index(title, units.index(title) + 1)
    first_end, second_block = _second_frontmatter(units, second_title, parts.block)
    first_copy = parts.head + "".join(units[:first_end])
    if second_block:
        body_start = units.index(_FENCE, first_end + 1) + 1
        return first_copy, _FENCE + second_block + _FENCE + "".join(units[body_start:])
    if style not in _STYLES_WITH_ENTRIES or not title.startswith("# "):
        return None
    above, below = units[:second_title], units[second_title:]
    if any(map(is_entry, above)) and any(map(is_entry, below)):
        return first_copy, parts.head + "".join(below)
    return None


def _second_frontmatter(units: list[str], heading: int, first_block: str) -> tuple[int, str]:
    """Find a second frontmatter right above `units[heading]`: its first unit's index, and its YAML.

    It is known by having keys of the first one. Its opening `---` may be missing, since git writes
    the lines with which both copies start only once. If there is none, returns `(heading, "")`.
    """
    closing = next(at for at in reversed(range(heading)) if units[at].strip())
    if units[closing] != _FENCE:
        return heading, ""
    known_keys = {piece.key for piece in split_keys(first_block)} - {None}
    start: int | None = None  # the highest line so far with a known key
    for at in reversed(range(closing)):
        line = units[at]
        if line == _FENCE and start is not None:
            return at, "".join(units[at + 1 : closing])
        key = split_keys(line)[0].key
        continues_a_value = line.startswith(" ") and bool(line.strip())
        if key in known_keys:
            start = at
        elif key is None and not continues_a_value:
            break
    if start is None:
        return heading, ""
    return start, "".join(units[start:closing])


def _each_key_once(text: str) -> str:
    """Merge the values of each repeated key in its first place. Those that clash get a callout."""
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
                others = [Version(_SECOND, value) for value in disputed]
                callouts += render([Version(_FIRST, kept), *others], key)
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
