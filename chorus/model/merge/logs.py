"""Tidies a log: it joins repeated Agent Log headings, sorts entries by time and drops copies.

`note.py` and `repair/union.py` use it after a merge. Sync also asks it which entries an edit has
removed.
"""

from itertools import pairwise

from rapidfuzz.distance import Indel

from chorus import lazy
from chorus.model.markdown.entries import Entry, parse_entry
from chorus.model.markdown.sections import is_agent_log
from chorus.model.merge.units import heading_of, is_entry, is_item, split_sections, split_units
from chorus.model.note import Note

_EDITED = 0.6
# What Obsidian rewrites in a line when a note is renamed.
LINK_TARGET = lazy.pattern(r"(?<=\[\[)[^\[\]|]{1,1000}+|(?<=\]\()[^()]{1,1000}+")


def tidy_log(body: str) -> str:
    """Join repeated Agent Log sections, and sort their entries by time.

    In a note with no Agent Log, each section whose entries all have dates is sorted.
    """
    units = _under_one_heading(split_units(body))
    has_agent_log = any(map(_agent_log_level, units))
    tidy = []
    for section in split_sections(units):
        is_log = _agent_log_level(section[0]) or (not has_agent_log and _is_dated(section))
        tidy += in_time_order(section) if is_log else section
    return "".join(tidy)


def _agent_log_level(unit: str) -> int | None:
    """The level of the heading, if the unit is one that `log` writes under."""
    heading = heading_of(unit)
    return heading[0] if heading and is_agent_log(unit.strip("# \t\n")) else None


def _is_dated(units: list[str]) -> bool:
    return all(entry.day for entry in map(parse_entry, units) if entry)


def in_time_order(units: list[str]) -> list[str]:
    """Sort entries by time. Text below an entry moves with it, and blank lines stay in place."""
    by_day = _is_dated(units)
    stamps = {
        at: (entry.day if by_day else "", entry.time)
        for at, unit in enumerate(units)
        if (entry := parse_entry(unit)) and (by_day or entry.time)
    }
    limits = dict(pairwise([*stamps, len(units)]))
    ends = {start: start + len(_trimmed(units[start:limit])) for start, limit in limits.items()}
    ordered = units[: next(iter(stamps), len(units))]
    for slot, start in zip(stamps, sorted(stamps, key=stamps.__getitem__), strict=True):
        ordered += units[start : ends[start]] + units[ends[slot] : limits[slot]]
    return ordered


def _trimmed(units: list[str]) -> list[str]:
    return units[: next((n for n in range(len(units), 0, -1) if units[n - 1].strip()), 0)]


def _under_one_heading(units: list[str]) -> list[str]:
    """What stands under a second Agent Log of the same level moves up, under the first."""
    kept: list[list[str]] = []
    firsts: dict[int, list[str]] = {}
    ends_moved = False
    for section in split_sections(units):
        level = _agent_log_level(section[0])
        ends_moved = level in firsts
        if level and ends_moved:
            _extend(firsts[level], _trimmed(section[:0:-1])[::-1])
            continue
        kept.append(section)
        if level:
            firsts[level] = section
    merged = [unit for section in kept for unit in section]
    return _trimmed(merged) if ends_moved else merged


def _extend(section: list[str], more: list[str]) -> None:
    end = next(n for n in range(len(section), 0, -1) if section[n - 1].strip())
    if more := _trimmed(more):
        one_list = is_item(section[end - 1]) and is_item(more[0])
        section[end:end] = more if one_list else ["\n", *more]


def each_entry_once(body: str) -> str:
    kept = []
    for section in split_sections(split_units(body)):
        seen = set()
        for unit in section:
            if unit not in seen or not is_entry(unit):
                kept.append(unit)
            seen.add(unit)
    return "".join(kept)


def removed_entries(before: str, after: str) -> list[Entry]:
    """The entries of a note that an edit took out. One that was reworded is still there."""
    was, now = (Note("", text).entries for text in (before, after))
    old, kept = {entry.identity for entry in was}, {entry.identity for entry in now}
    reworded: dict[tuple[str, str, str], list[str]] = {}
    for entry in now:
        if entry.identity not in old:
            reworded.setdefault(entry.signature, []).append(entry.text)
    gone = (entry for entry in was if entry.identity not in kept)
    return [
        entry for entry in gone if not _take_alike(reworded.get(entry.signature, []), entry.text)
    ]


def _take_alike(texts: list[str], text: str) -> bool:
    for at, other in enumerate(texts[:20]):
        is_relinked = LINK_TARGET.sub("", text) == LINK_TARGET.sub("", other)
        if (
            is_relinked
            or text in other
            or Indel.normalized_similarity(text[:400], other[:400]) >= _EDITED
        ):
            del texts[at]
            return True
    return False
