"""One member's own state, written on two machines: the newest wins, and no history is lost."""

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
    """None if these are not heartbeats. One that points to no session yet is the older."""
    notes = [Note("", side.text) for side in (first, second)]
    if not any(note.properties.keys() & {"at", "session"} for note in notes):
        return None
    one, other = (moment(note.value("at")) for note in notes)
    return first.text if one and (not other or other < one) else second.text


def with_one_scope(base: str, first: Side, second: Side) -> tuple[Side, Side]:
    """Both sides as if the older scope had been set first, and the newer after it."""
    was, one, other = (_under(text, _SCOPE) for text in (base, first.text, second.text))
    if not is_disputed(was, one, other) or not one or not other:
        return first, second
    # A stamp gives only the minute. Within one, the newer scope has the older in its history.
    if (_stamp(one), _has_had(first.text, other)) > (_stamp(other), _has_had(second.text, one)):
        return first, _succeeded(second, one)
    return _succeeded(first, other), second


def _under(text: str, heading: str) -> str:
    lines = split_lines(frontmatter.split(text).body)
    section = find_section(lines, heading)
    return "".join(lines[section.start + 1 : section.own_end]).strip("\n") if section else ""


def _stamp(scope: str) -> tuple[str, str]:
    return max((entry[:2] for entry in find_entries(split_lines(scope))), default=("", ""))


def _has_had(text: str, scope: str) -> bool:
    return f"\n{scope}\n" in f"\n{_under(text, _HISTORY)}\n"


def _succeeded(side: Side, scope: str) -> Side:
    """The side with this scope in force, and its own in the history. Each stands once."""
    older = _under(side.text, _SCOPE)
    text = replace_section(side.text, _SCOPE, scope)
    if not _has_had(text, older):
        text = append_block(text, older, _HISTORY)
    if _has_had(text, scope):
        history = f"\n{_under(text, _HISTORY)}\n".replace(f"\n{scope}\n", "\n", 1)
        text = replace_section(text, _HISTORY, history.strip("\n"))
    return side._replace(text=text)


def tidy_history(body: str) -> str:
    tidy = []
    for section in split_sections(split_units(body)):
        heading = heading_of(section[0])
        is_history = heading is not None and heading[1] == heading_key(_HISTORY)
        tidy += in_time_order(section) if is_history else section
    return "".join(tidy)
