"""Rebuild a note's text as it stood at the end of an earlier day.

It goes by the dates in the note's own stamps and remarks: later entries are taken out, and
statements that were ended later stand again. `vault/past.py` fetches the texts, and calls this for
`--as-of`. `forget` also uses `in_the_form_of`, to give a property its earlier value back.
"""

import re
from contextlib import suppress
from datetime import date

from chorus.errors import InvalidNote, LimitExceeded
from chorus.model.days import find_day
from chorus.model.markdown.sections import append_block
from chorus.model.note import Note
from chorus.model.properties.editing import set_property
from chorus.model.properties.keys import replace_key
from chorus.model.statements import editing
from chorus.model.statements.authorship import credit, successors
from chorus.model.statements.endings import Said
from chorus.model.statements.find import Form, Statement, statements_of
from chorus.model.text import with_newline

_RETRACTION_PROPERTIES = ("status", "retracted", "retracted_by", "retracted_reason")
_LIST_ITEM = r"(?:\[\[[^\[\]]*+\]\]|[^,])+"


def as_it_stood(then: str, now: str, day: date) -> str:
    """Return the note's text as of the end of `day`.

    `then` is its text in git history on that day, or today's text if there is no history. `now` is
    today's text, whose backdated entries and remarks may show that something already held that day.
    """
    if now != then:
        then = _with_backdated(Note("", then), Note("", now), day)
    note = Note("", then)
    statements = statements_of(note)
    head, body = _without_later_retraction(note, day), note.body
    property_names = {each.property_name for each in statements if each.form is Form.PROPERTY}
    removed_from = len(body) + 1
    # From the last to the first, so that the places of those still to come hold.
    for statement in reversed(statements):
        if statement.form is Form.PROPERTY or statement.start >= removed_from:
            continue
        began, ended = _began(statement), _ended(statement)
        if began and began > day:
            removed_from = statement.outer_start
            body = _without_block_of(body, statement)
        elif ended and ended > day:
            key, _, value = statement.words.partition(": ")
            if key in property_names:  # It is a property's earlier value.
                head = _with_property(head, key, in_the_form_of(note, key, value))
                body = _without_block_of(body, statement)
            else:
                body = editing.reinstate(body, statement)
    return head + body


def _began(statement: Statement) -> date | None:
    """The day from which the statement was true, where the note itself says."""
    said = statement.stamp or statement.credited
    return statement.since or said.day


def _ended(statement: Statement) -> date | None:
    """The day on which the statement was replaced or retracted, where its remark says."""
    return statement.ending.day if statement.ending else None


def _without_block_of(body: str, statement: Statement) -> str:
    return body[: statement.outer_start] + body[statement.outer_end :]


def in_the_form_of(note: Note, key: str, words: str) -> str | list[str]:
    """Turn the text of a property's earlier value into a list, if the property is a list now.

    The text is split at its commas, except for those inside a link.
    """
    is_list = isinstance(note.properties.get(key), list)
    return [item.strip() for item in re.findall(_LIST_ITEM, words)] if is_list else words


def _with_property(head: str, key: str, value: str | list[str]) -> str:
    with suppress(InvalidNote, LimitExceeded):
        return set_property(head, key, value)
    return head


def _without_later_retraction(note: Note, day: date) -> str:
    """The note's frontmatter, less a retraction of the whole note that came after the day."""
    retracted = find_day(note.value("retracted"))
    block = note.parts.block
    if note.retracted and retracted and retracted > day:
        for key in _RETRACTION_PROPERTIES:
            block = replace_key(block, note.key(key), "")
    return note.parts._replace(block=block).head


def _with_backdated(then: Note, now: Note, day: date) -> str:
    """Add to the earlier text the entries and endings that `now` dates on or before `day`.

    An entry that was written in September with `(since 2026-07-01)` belongs in August's text,
    although no commit of August has it.
    """
    current = statements_of(now)
    earlier = statements_of(then)
    text = _with_backdated_endings(then, earlier, now, _ended_by(current, day))
    predecessor_of = {new: old for old, new in successors(credit(current, Said(), {})).items()}
    for at in _backdated_entries(current, earlier, day):
        entry = current[at]
        written = now.body[entry.outer_start : entry.outer_end]
        replaced = current[predecessor_of[at]] if at in predecessor_of else None
        text = _with_entry(text, written, entry.heading, replaced)
    return text


def _ended_by(statements: list[Statement], day: date) -> dict[int, Statement]:
    """The statements that had ended by that day, by their keys."""
    by_key = {}
    for statement in statements:
        ended = _ended(statement)
        if ended and ended <= day:
            by_key[statement.key] = statement
    return by_key


def _with_backdated_endings(
    then: Note, earlier: list[Statement], now: Note, ended: dict[int, Statement]
) -> str:
    """Strike through the `earlier` statements of `then` that are among the `ended` ones of `now`.

    A property is not struck through, but gets the value that it has now.
    """
    head, body = then.parts.head, then.body
    for statement in reversed(earlier):
        if statement.ending:
            continue
        later = ended.get(statement.key)
        if later is None or later.ending is None:
            continue
        if statement.form is Form.PROPERTY:
            key = statement.property_name or ""
            is_list = isinstance(now.properties.get(key), list)
            head = _with_property(head, key, list(now.values(key)) if is_list else now.value(key))
        elif statement.form is not Form.VERBATIM:
            body = editing.end(body, statement, later.ending, later.credited)
    return head + body


def _backdated_entries(current: list[Statement], earlier: list[Statement], day: date) -> list[int]:
    """The positions in `current` of the entries that held by that day, and that `earlier` lacks."""
    known = {(statement.stamp, statement.key) for statement in earlier}
    by_entry_start = {}  # An entry may have several statements, and is listed once.
    for at, statement in enumerate(current):
        held_by_then = statement.since is not None and statement.since <= day
        if held_by_then and (statement.stamp, statement.key) not in known:
            by_entry_start[statement.outer_start] = at
    return list(by_entry_start.values())


def _with_entry(text: str, entry: str, heading: str | None, replaced: Statement | None) -> str:
    """Put an entry below the statement that it replaced, or else at the end of its section."""
    note = Note("", text)
    ended = {each.key: each for each in statements_of(note) if each.ending}
    if replaced is None or replaced.key not in ended:
        return append_block(text, entry, heading)
    lines = with_newline(entry, "\n").rstrip("\n") + "\n"
    return note.parts.head + editing.insert_below(note.body, ended[replaced.key], lines)
