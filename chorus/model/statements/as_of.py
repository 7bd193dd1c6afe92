"""Rebuild a note's text as it stood at the end of an earlier day.

It goes by the dates in the note's own stamps and remarks: later entries are taken out, and
statements that were ended later stand again.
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

_RETRACTION = ("status", "retracted", "retracted_by", "retracted_reason")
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
    keys = {each.property_name: each for each in statements if each.form is Form.PROPERTY}
    removed_from = len(body) + 1
    # From the last to the first, so that the places of those still to come hold.
    for statement in reversed(statements):
        if statement.form is Form.PROPERTY or statement.start >= removed_from:
            continue
        if (began := _began(statement)) and began > day:
            removed_from = statement.outer_start
            body = body[: statement.outer_start] + body[statement.outer_end :]
        elif statement.ending and statement.ending.day and statement.ending.day > day:
            key, _, value = statement.words.partition(": ")
            if key in keys:  # It is a property's earlier value.
                head = _with_property(head, key, in_the_form_of(note, key, value))
                body = body[: statement.outer_start] + body[statement.outer_end :]
            else:
                body = editing.reinstate(body, statement)
    return head + body


def _began(statement: Statement) -> date | None:
    """The day from which the statement was true, where the note itself says."""
    return statement.since or (statement.stamp or statement.credited).day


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
        for key in _RETRACTION:
            block = replace_key(block, note.key(key), "")
    return note.parts._replace(block=block).head


def _with_backdated(then: Note, now: Note, day: date) -> str:
    """Add to the earlier text the entries and endings that `now` dates on or before `day`."""
    current = statements_of(now)
    ended = {
        each.key: each
        for each in current
        if each.ending and each.ending.day and each.ending.day <= day
    }
    earlier = statements_of(then)
    head, body = then.parts.head, then.body
    for statement in reversed(earlier):
        later = None if statement.ending else ended.get(statement.key)
        if later and later.ending and statement.form is Form.PROPERTY:
            key = statement.property_name or ""
            is_list = isinstance(now.properties.get(key), list)
            head = _with_property(head, key, list(now.values(key)) if is_list else now.value(key))
        elif later and later.ending and statement.form is not Form.VERBATIM:
            body = editing.end(body, statement, later.ending, later.credited)
    known = {(each.stamp, each.key) for each in earlier}
    entries = {
        each.outer_start: at
        for at, each in enumerate(current)
        if each.since and each.since <= day and (each.stamp, each.key) not in known
    }
    replaced = {new: old for old, new in successors(credit(current, Said(), {})).items()}
    text = head + body
    for at in entries.values():
        entry = current[at]
        old = current[replaced[at]] if at in replaced else None
        text = _with_entry(text, now.body[entry.outer_start : entry.outer_end], entry.heading, old)
    return text


def _with_entry(text: str, entry: str, heading: str | None, replaced: Statement | None) -> str:
    """Put an entry below the statement that it replaced, or else at the end of its section."""
    note = Note("", text)
    ended = {each.key: each for each in statements_of(note) if each.ending}
    if replaced is None or replaced.key not in ended:
        return append_block(text, entry, heading)
    lines = with_newline(entry, "\n").rstrip("\n") + "\n"
    return note.parts.head + editing.insert_below(note.body, ended[replaced.key], lines)
