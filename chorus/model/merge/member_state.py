"""Merges a member's heartbeat or scope note when two of their machines have changed it.

The newer heartbeat or scope wins, and the older scope moves to the note's Scope History. `note.py`
calls this for notes of the `state` style.
"""

from chorus.model.markdown.entries import find_entries
from chorus.model.markdown.sections import append_block, find_section, heading_key, replace_section
from chorus.model.merge.logs import in_time_order
from chorus.model.merge.sides import Side, is_disputed
from chorus.model.merge.units import heading_of, split_sections, split_units
from chorus.model.merge.values import moment
from chorus.model.note import Note
from chorus.model.properties import frontmatter
from chorus.model.text import split_lines

_SCOPE = "Scope"
_HISTORY = "Scope History"


def newest_heartbeat(first: Side, second: Side) -> str | None:
    """The text of the newer heartbeat, or None if these notes are not heartbeats.

    One that records no session yet counts as the older.
    """
    notes = [Note("", side.text) for side in (first, second)]
    if not any(note.properties.keys() & {"at", "session"} for note in notes):
        return None
    first_time, second_time = (moment(note.value("at")) for note in notes)
    if first_time is None:
        return second.text
    return first.text if second_time is None or second_time < first_time else second.text


def with_one_scope(base: str, first: Side, second: Side) -> tuple[Side, Side]:
    """If both sides set a scope, rewrite the older one as if it had then set the newer scope too.

    The two sides then agree on the scope, and the ordinary merge can do the rest.
    """
    base_scope = _under(base, _SCOPE)
    first_scope, second_scope = _under(first.text, _SCOPE), _under(second.text, _SCOPE)
    if not (first_scope and second_scope and is_disputed(base_scope, first_scope, second_scope)):
        return first, second
    # A stamp gives only the minute. In a tie, the newer side is the one that has already moved the
    # other's scope to its history.
    first_rank = _stamp(first_scope), _has_left_scope_of(first, second)
    second_rank = _stamp(second_scope), _has_left_scope_of(second, first)
    if first_rank > second_rank:
        return first, _with_scope_of(second, newer=first)
    return _with_scope_of(first, newer=second), second


def _under(text: str, heading: str) -> str:
    """The text that stands directly under a heading of the note."""
    lines = split_lines(frontmatter.split(text).body)
    section = find_section(lines, heading)
    return "".join(lines[section.start + 1 : section.own_end]).strip("\n") if section else ""


def _stamp(scope: str) -> tuple[str, str]:
    """The day and time of the newest entry in a scope."""
    entries = find_entries(split_lines(scope))
    return max(((entry.day, entry.time) for entry in entries), default=("", ""))


def _times_in_history(side: Side, scope: str) -> int:
    return f"\n{_under(side.text, _HISTORY)}\n".count(f"\n{scope}\n")


def _has_left_scope_of(side: Side, other: Side) -> bool:
    """Whether the side has had the scope that is still in force on the other side."""
    scope = _under(other.text, _SCOPE)
    return _times_in_history(side, scope) > _times_in_history(other, scope)


def _with_scope_of(side: Side, newer: Side) -> Side:
    """The side with the newer side's scope in force, and its own in the history."""
    own, scope = _under(side.text, _SCOPE), _under(newer.text, _SCOPE)
    text = replace_section(side.text, _SCOPE, scope)
    if not _times_in_history(side, own):
        text = append_block(text, own, _HISTORY)
    if _has_left_scope_of(side, newer):  # It would stand twice.
        history = f"\n{_under(text, _HISTORY)}\n".replace(f"\n{scope}\n", "\n", 1)
        text = replace_section(text, _HISTORY, history.strip("\n"))
    return side._replace(text=text)


def tidy_history(body: str) -> str:
    """The body with its Scope History in time order."""
    tidy = []
    for section in split_sections(split_units(body)):
        heading = heading_of(section[0])
        is_history = heading is not None and heading[1] == heading_key(_HISTORY)
        tidy += in_time_order(section) if is_history else section
    return "".join(tidy)
