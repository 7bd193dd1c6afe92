"""Putting one note into the index and taking it out."""

import sqlite3
from collections.abc import Iterator
from datetime import date

from chorus.model.days import find_day
from chorus.model.entities import lookup_keys
from chorus.model.markdown.conflicts import find_conflicts
from chorus.model.note import Note
from chorus.model.paths import folder_of, is_private, stem
from chorus.model.search.words import searchable, words_of
from chorus.model.text import fold, printable
from chorus_adapters.index.lookup import link_name, name_value

# Properties that are indexed as names or tags, or that say nothing of what a note is about.
_UNLABELLED = {"title", "aliases", "alias", "tags", "tag", "cssclasses", "permalink"}
_UNLABELLED |= {"agent_written", "created", "updated", "modified", "superseded_by", "supersedes"}
# Each of their lines has an author, so the file has none.
_SHARED_LOGS = {"daily", "group-inbox", "processing-log", "week", "month", "quarter", "year"}


def add_note(db: sqlite3.Connection, number: int, note: Note) -> None:
    title, aliases, agent_written = note.title, note.aliases, note.agent_written
    own_names = dict.fromkeys([title, stem(note.path)])
    names = {**dict.fromkeys(aliases, "alias"), **dict.fromkeys(own_names, "name")}
    days = _days(note)
    member = (note.value("member").lower() or None) if agent_written else None
    by_commit = not agent_written and note.kind not in _SHARED_LOGS
    db.execute(
        "INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', 0, ?, ?, ?, ?)",
        (
            *(number, note.path, title, _kind(note), note.author, "\n".join(aliases)),
            *(max(days, default=None), agent_written, note.superseded),
            *(note.value("superseded_by"), bool(find_conflicts(note.text)), len(note.body)),
            *(member, by_commit, by_commit and not is_private(note.path)),
        ),
    )
    facts = {*_facts(note, names, member), *(("day", day) for day in days)}
    db.executemany("INSERT INTO facts VALUES (?, ?, ?)", ((*fact, number) for fact in facts))
    # A slug says what its title does, and should not count twice.
    distinct_names = "\n".join(dict.fromkeys(" ".join(words_of(name)) for name in names))
    texts = (distinct_names, searchable("\n".join(_labels(note))), note.body)
    db.execute("INSERT INTO texts VALUES (?, ?, ?, ?, ?)", (number, note.parts.head, *texts))
    db.execute(
        "INSERT INTO words (rowid, names, labels, body) VALUES (?, ?, ?, ?)",
        (number, *texts[:2], searchable(note.body)),
    )


def remove_note(db: sqlite3.Connection, number: int) -> None:
    found = db.execute("SELECT names, labels, body FROM texts WHERE id = ?", (number,)).fetchone()
    if found:
        # FTS5 keeps no copy of the text, so it has to be told what to forget.
        db.execute(
            "INSERT INTO words (words, rowid, names, labels, body) VALUES ('delete', ?, ?, ?, ?)",
            (number, *found[:2], searchable(found[2])),
        )
        for table in ("notes", "texts", "facts", "vectors"):
            db.execute(f"DELETE FROM {table} WHERE id = ?", (number,))


def _kind(note: Note) -> str:
    """Some people link their types: `[[Books]]`."""
    return note.kind.strip("[]")


def _days(note: Note) -> set[int]:
    days: list[date | None] = [note.created, note.updated]
    days += map(find_day, {entry.day for entry in note.entries if entry.day})
    return {day.toordinal() for day in days if day}


def _facts(note: Note, names: dict[str, str], member: str | None) -> Iterator[tuple[str, object]]:
    yield from ((sort, name_value(name)) for name, sort in names.items())
    yield from (("key", key) for name in names for key in lookup_keys(name))
    yield from (("link", link_name(link.target)) for link in note.links if link.target)
    yield from (("tag", fold(tag)) for tag in note.tags)
    yield from (("entry", entry.member) for entry in note.entries)
    if member:
        yield "member", member
        yield from (("email", email.lower()) for email in note.listed("git_emails"))


def _labels(note: Note) -> Iterator[str]:
    yield from note.tags
    if not note.agent_written:  # People file by subject; CHORUS files by the `type` below.
        yield folder_of(note.path)
    if note.problem:
        yield note.parts.block
    for key, value in note.properties.items():
        if key.lower() not in _UNLABELLED:
            yield from map(printable, _scalars(value))


def _scalars(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _scalars(item)
