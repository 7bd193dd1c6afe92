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


def in_order_of_creation(first: Side, second: Side) -> tuple[Side, Side]:
    """Order the sides by their `created` property. If that cannot decide, keep their order."""
    one, other = (moment(Note("", side.text).value("created")) for side in (first, second))
    return (second, first) if one and other and other < one else (first, second)


def as_contribution(first: Side, second: Side) -> Side:
    """The second side, under the first's title and with its own text as entries."""
    original, note = Note("", first.text), Note("", second.text)
    known = split_units(original.body)
    units = _under_title(split_units(note.body), known)
    if original.author and note.author and note.author != original.author:
        day = find_day(note.value("created")) or datetime.fromtimestamp(second.time, UTC).date()
        body = "".join(_attributed(units, str(day), note.author, original.body))
        units = _without_credited_copies(split_units(body), original)
    return second._replace(text=note.parts.head + "".join(units))


def _under_title(units: list[str], known: list[str]) -> list[str]:
    title, own = (next(filter(str.strip, side), "") for side in (known, units))
    if not title.startswith("# ") or not own.startswith("# ") or own in known:
        return units
    at = units.index(own)
    # Another spelling of the title goes. Another title stays, as a section.
    titles = [title] if slug(own) == slug(title) else [title, "\n", f"#{own}"]
    return [*units[:at], *titles, *units[at + 1 :]]


def _without_credited_copies(units: list[str], original: Note) -> list[str]:
    """Leave out the entries into which an earlier merge had turned the original's own text."""
    day, author = find_day(original.value("created")), original.author or ""
    known = split_units(original.body)
    copies = set()  # each with its heading
    for section in split_sections(known):
        for stays, run in groupby(section, key=speaks_for_itself):
            text = "".join(run).strip("\n")
            if not stays and text.strip():
                entry = format_entry(str(day), author, as_text(text))
                copies.add((heading_of(section[0]), entry))
    kept: list[str] = []
    for section in split_sections(units):
        for unit in section:
            if (heading_of(section[0]), unit) not in copies or unit in known:
                kept.append(unit)
            elif kept and not kept[-1].strip():
                kept.pop()
    return kept


def _attributed(units: list[str], day: str, member: str, original: str) -> list[str]:
    attributed = []
    for stays, run in groupby(units, key=speaks_for_itself):
        text = "".join(run)
        own = text.strip("\n")
        if not stays and own.strip() and f"\n{own}\n" not in f"\n{original}":
            text = text.replace(f"{own}\n", format_entry(day, member, as_text(own)), 1)
        attributed.append(text)
    return attributed


def speaks_for_itself(unit: str) -> bool:
    """Whether a unit needs no credit: an entry and a conflict have it, and a heading takes none."""
    return is_entry(unit) or is_callout(unit) or heading_of(unit) is not None
