"""Tidies a log: it joins repeated Agent Log headings, sorts entries by time and drops copies.

A log is a note of entries, such as a daily note. `note.py` and `repair/union.py` tidy it after a
merge. Sync also asks `removed_entries` which entries an edit took out, to find accidental removals.
"""

from itertools import dropwhile, pairwise

from rapidfuzz.distance import Indel

from chorus import lazy
from chorus.model.markdown.entries import Entry, parse_entry
from chorus.model.markdown.sections import is_agent_log
from chorus.model.merge.units import heading_of, is_entry, is_item, split_sections, split_units
from chorus.model.note import Note

_MIN_LIKENESS = 0.6  # how alike two texts must be for one to count as a rewording of the other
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
    stamps: dict[int, tuple[str, str]] = {}  # by the index of the entry
    for at, unit in enumerate(units):
        entry = parse_entry(unit)
        if entry and (by_day or entry.time):
            stamps[at] = (entry.day if by_day else "", entry.time)
    # Cut the units from each entry up to the next into its text and the blank lines after that.
    texts: dict[int, list[str]] = {}
    gaps: list[list[str]] = []
    for start, end in pairwise([*stamps, len(units)]):
        texts[start] = _trimmed(units[start:end])
        gaps.append(units[start + len(texts[start]) : end])
    ordered = units[: min(stamps, default=len(units))]
    for start, gap in zip(sorted(stamps, key=stamps.__getitem__), gaps, strict=True):
        ordered += texts[start] + gap
    return ordered


def _trimmed(units: list[str]) -> list[str]:
    """The units without the blank lines at their end."""
    end = len(units)
    while end > 0 and not units[end - 1].strip():
        end -= 1
    return units[:end]


def _under_one_heading(units: list[str]) -> list[str]:
    """Move what stands under a second Agent Log of the same level up, under the first."""
    kept: list[list[str]] = []
    first_logs: dict[int, list[str]] = {}  # the section of the first Agent Log of each level
    last_was_moved = False
    for section in split_sections(units):
        level = _agent_log_level(section[0])
        last_was_moved = level in first_logs
        if level and last_was_moved:
            _extend(first_logs[level], section[1:])
            continue
        kept.append(section)
        if level:
            first_logs[level] = section
    merged = [unit for section in kept for unit in section]
    return _trimmed(merged) if last_was_moved else merged


def _extend(section: list[str], more: list[str]) -> None:
    """Add units to a section in place, above the blank lines with which it ends."""
    more = _trimmed(list(dropwhile(lambda unit: not unit.strip(), more)))
    if not more:
        return
    end = len(_trimmed(section))
    is_one_list = is_item(section[end - 1]) and is_item(more[0])
    section[end:end] = more if is_one_list else ["\n", *more]


def each_entry_once(body: str) -> str:
    """The body without the entries that repeat an earlier one of their section exactly."""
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
    old_entries, new_entries = Note("", before).entries, Note("", after).entries
    in_old = {entry.identity for entry in old_entries}
    in_new = {entry.identity for entry in new_entries}
    added_texts: dict[tuple[str, str, str], list[str]] = {}  # by day, time and member
    for entry in new_entries:
        if entry.identity not in in_old:
            added_texts.setdefault(entry.signature, []).append(entry.text)
    removed = []
    for entry in old_entries:
        if entry.identity in in_new:
            continue
        if not _take_rewording(added_texts.get(entry.signature, []), entry.text):
            removed.append(entry)
    return removed


def _take_rewording(candidates: list[str], text: str) -> bool:
    """Remove the first candidate that is a rewording of the text, and say whether there was one."""
    for at, candidate in enumerate(candidates[:20]):
        is_relinked = LINK_TARGET.sub("", text) == LINK_TARGET.sub("", candidate)
        if (
            is_relinked
            or text in candidate
            or Indel.normalized_similarity(text[:400], candidate[:400]) >= _MIN_LIKENESS
        ):
            del candidates[at]
            return True
    return False
