"""Prepares the merge of a note that two members both created, and that so has no base.

The earlier creator stays its author. The later one's text becomes entries stamped with their name,
so that it is still credited to them. `note.py` calls this before it merges the two.
"""

from datetime import UTC, datetime
from itertools import groupby

from chorus.model.days import find_day
from chorus.model.markdown.entries import as_text, format_entry
from chorus.model.merge.sides import Side
from chorus.model.merge.units import heading_of, is_callout, is_entry, split_sections, split_units
from chorus.model.merge.values import moment
from chorus.model.names import slug
from chorus.model.note import Note

_Heading = tuple[int, str] | None  # as `heading_of` gives it


def in_order_of_creation(first: Side, second: Side) -> tuple[Side, Side]:
    """Order the sides by their `created` property. If that cannot decide, keep their order."""
    first_created = moment(Note("", first.text).value("created"))
    second_created = moment(Note("", second.text).value("created"))
    if first_created and second_created and second_created < first_created:
        return second, first
    return first, second


def as_contribution(first: Side, second: Side) -> Side:
    """Rewrite the second side to have the first's title, and its own plain text as entries."""
    original, note = Note("", first.text), Note("", second.text)
    original_units = split_units(original.body)
    units = _under_title(split_units(note.body), original_units)
    if original.author and note.author and note.author != original.author:
        day = find_day(note.value("created")) or datetime.fromtimestamp(second.time, UTC).date()
        body = "".join(_attributed(units, str(day), note.author, original.body))
        units = _without_credited_copies(split_units(body), original)
    return second._replace(text=note.parts.head + "".join(units))


def _under_title(units: list[str], original_units: list[str]) -> list[str]:
    """The units with the original's `# Title` in place of their own, if both start with one."""
    title = next(filter(str.strip, original_units), "")
    own_title = next(filter(str.strip, units), "")
    both_have_titles = title.startswith("# ") and own_title.startswith("# ")
    if not both_have_titles or own_title in original_units:
        return units
    at = units.index(own_title)
    # Another spelling of the title goes. Another title stays, as a section.
    titles = [title] if slug(own_title) == slug(title) else [title, "\n", f"#{own_title}"]
    return [*units[:at], *titles, *units[at + 1 :]]


def _without_credited_copies(units: list[str], original: Note) -> list[str]:
    """Leave out the entries into which an earlier merge had turned the original's own text."""
    day, author = find_day(original.value("created")), original.author or ""
    original_units = split_units(original.body)
    copies = _passages_as_entries(original_units, str(day), author)
    kept: list[str] = []
    for section in split_sections(units):
        heading = heading_of(section[0])
        for unit in section:
            is_copy = (heading, unit) in copies and unit not in original_units
            if not is_copy:
                kept.append(unit)
            elif kept and not kept[-1].strip():
                kept.pop()  # The blank line above the copy goes with it.
    return kept


def _passages_as_entries(units: list[str], day: str, member: str) -> set[tuple[_Heading, str]]:
    """The entries that `_attributed` could make of these units, each with its section's heading."""
    entries = set()
    for section in split_sections(units):
        for needs_no_credit, run in groupby(section, key=speaks_for_itself):
            passage = "".join(run).strip("\n")
            if not needs_no_credit and passage.strip():
                entries.add((heading_of(section[0]), format_entry(day, member, as_text(passage))))
    return entries


def _attributed(units: list[str], day: str, member: str, original: str) -> list[str]:
    """Turn each passage of plain text into an entry by the member, unless the original has it."""
    attributed = []
    for needs_no_credit, run in groupby(units, key=speaks_for_itself):
        text = "".join(run)
        passage = text.strip("\n")
        needs_credit = not needs_no_credit and bool(passage.strip())
        if needs_credit and f"\n{passage}\n" not in f"\n{original}":
            text = text.replace(f"{passage}\n", format_entry(day, member, as_text(passage)), 1)
        attributed.append(text)
    return attributed


def speaks_for_itself(unit: str) -> bool:
    """Whether a unit can stay as it is, without being made an entry that names its author.

    An entry and a conflict already name their authors, and a heading is credited to nobody.
    """
    return is_entry(unit) or is_callout(unit) or heading_of(unit) is not None
