"""Look up notes in the index by path, name, link or phrase, without ranking them.

`sqlite.py` calls these for the methods of the `Index` port, which says what they return. This file
also has the small SQL helpers that the index's other modules share.

A *card* is a note's summary, read from the view `cards`, and a *page* is a card with the note's
text. A *fact* is a row by which a note is looked up, with a sort such as `tag` or `link`, and a
value.

`database.py` defines the tables. Of those that are read here, `origins` says who added or reworded
a statement after its note was made, and `unsaved` lists the statements that are in no commit yet.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from datetime import date
from enum import Enum

from chorus.model.language.words import name_key, searchable, spaced
from chorus.model.paths import file_name, without_extension
from chorus.model.search.question import Filters
from chorus.model.statements.endings import Said
from chorus.model.text import fold
from chorus.ports.index import NoteSummary, NoteText

# This takes any number of values as one parameter, which `many` makes:
#     db.execute(f"... WHERE path IN {ANY}", (many(paths),))
ANY = "(SELECT value FROM json_each(?))"
_CARD_COLUMNS = "path, title, kind, creator, aliases, updated, agent_written, superseded, standing"
# A condition on notes. It takes the fact's sort as a parameter, and a test of its value for `{}`.
_WITH_FACT = "id IN (SELECT id FROM facts WHERE sort = ? AND {})"


class NoteState(Enum):
    """This says whether a note is in use, archived, retracted, or still only its seed text.

    Its value is kept in the column `standing` of the table `notes`.
    """

    CURRENT = "current"
    ARCHIVED = "archived"
    RETRACTED = "retracted"
    UNTOUCHED = "untouched"  # CHORUS wrote it and nobody has changed it.


def many(values: Iterable[object]) -> str:
    """Pack values into the one parameter that `ANY` takes."""
    return json.dumps(list(values))


def day_of(ordinal: int | None) -> date | None:
    return date.fromordinal(ordinal) if ordinal else None


def link_name(target: str) -> str:
    """Return the key under which links to a file are indexed: its folded name, without folders."""
    # SQLite's JSON functions would end the name at a null character.
    return without_extension(fold(file_name(target))).replace("\0", "\ufffd")


def name_value(name: str) -> str:
    """Return the form in which a name is looked up: its words, or if it has none its symbols."""
    return name_key(name) or fold(name)


def files(db: sqlite3.Connection, names: Iterable[str]) -> list[str]:
    """Return the paths of the files that have one of these names, with or without `.md`."""
    file_names = [fold(file_name(name)) + extension for name in names for extension in ("", ".md")]
    rows = db.execute(f"SELECT path FROM files WHERE name IN {ANY} ORDER BY 1", (many(file_names),))
    return [path for (path,) in rows]


def cards(
    db: sqlite3.Connection, condition: str, values: Sequence[object] = ()
) -> list[NoteSummary]:
    """Return the summaries of the notes that meet an SQL condition on the view `cards`."""
    rows = db.execute(f"SELECT {_CARD_COLUMNS} FROM cards WHERE {condition} ORDER BY path", values)
    return [
        NoteSummary(
            path=path,
            title=title,
            kind=kind,
            author=author,
            aliases=tuple(aliases.split("\n")) if aliases else (),
            updated=day_of(updated),
            agent_written=bool(by_agent),
            superseded=bool(superseded) and is_superseded(db, path),
            retracted=standing == NoteState.RETRACTED.value,
            untouched=standing == NoteState.UNTOUCHED.value,
        )
        for path, title, kind, author, aliases, updated, by_agent, superseded, standing in rows
    ]


def cards_with(
    db: sqlite3.Connection, sorts: list[str], values: Iterable[str]
) -> list[NoteSummary]:
    """Return the notes that have a fact of one of these sorts with one of these values."""
    condition = f"id IN (SELECT id FROM facts WHERE sort IN {ANY} AND value IN {ANY})"
    return cards(db, condition, (many(sorts), many(values)))


def filed_under(db: sqlite3.Connection, key: str, folder: str) -> list[tuple[str, str]]:
    """Return the path and value of each fact of the sort `key`, for the notes below `folder`."""
    return db.execute(
        "SELECT path, value FROM facts JOIN notes USING (id)"
        " WHERE sort = ? AND instr(path, ?) = 1 AND NOT is_template",
        (key, folder),
    ).fetchall()


def in_project(db: sqlite3.Connection, path: str) -> set[int]:
    """The ids of a project's note and of the notes that link to it."""
    rows = db.execute(
        "SELECT id FROM facts WHERE sort = 'link' AND value = ?"
        " UNION ALL SELECT id FROM notes WHERE path = ?",
        (link_name(path), path),
    )
    return {number for (number,) in rows}


def with_phrase(db: sqlite3.Connection, text: str, limit: int) -> list[str]:
    rows = db.execute(
        "SELECT path FROM words CROSS JOIN cards ON id = words.rowid"
        " WHERE words MATCH ? AND standing = 'current' ORDER BY last_day DESC, path LIMIT ?",
        (f'"{spaced(searchable(text))}"', limit),
    )
    return [path for (path,) in rows]


def moved_to(db: sqlite3.Connection, path: str) -> str | None:
    """Return where the note that once had this path is now, if a commit has renamed it."""
    # A note is still at the old path if the rename's commit has been taken back.
    query = "SELECT new FROM renames WHERE old = ? AND old NOT IN (SELECT path FROM notes)"
    row = db.execute(query, (path,)).fetchone()
    return row[0] if row else None


def has_kind(db: sqlite3.Connection, kind: str) -> bool:
    return bool(db.execute("SELECT 1 FROM notes WHERE ? IN (kind, route)", (kind,)).fetchone())


def passing(filters: Filters) -> tuple[str, list[object]]:
    """Return an SQL condition on the `cards` view that applies the filters, and its values."""
    conditions = ["1" if filters.everything else "standing NOT IN ('retracted', 'archived')"]
    values: list[object] = []
    if filters.author:  # the note's creator, or the author of an entry or statement in it
        conditions.append(
            f"(creator = ? OR {_WITH_FACT.format('value = ?')}"
            " OR path IN (SELECT path FROM unsaved)"
            " OR path IN (SELECT path FROM origins JOIN authors ON id = identity WHERE member = ?))"
        )
        values += [filters.author, "entry", filters.author, filters.author]
    if filters.kind:
        conditions.append("? IN (kind, iif(kind = '' OR NOT agent_written, route, ''))")
        values.append(filters.kind)
    for tag in filters.tags:  # Obsidian finds `a/b` under `a`.
        conditions.append(_WITH_FACT.format("instr(value || '/', ?) = 1"))
        values += ["tag", f"{fold(tag)}/"]
    if filters.since:
        conditions.append("last_day >= ?")
        values.append(filters.since.toordinal())
    return " AND ".join(conditions), values


def page(db: sqlite3.Connection, path: str, filters: Filters) -> NoteText | None:
    """Return a note's summary and text, or None if it is missing or fails the filters."""
    condition, values = passing(filters)
    matching = cards(db, f"path = ? AND {condition}", (path, *values))
    if not matching:
        return None
    card = matching[0]
    row = db.execute(
        "SELECT id, route, conflict, is_template, own_day, head, names, labels, body,"
        " link_targets FROM cards JOIN texts USING (id) WHERE path = ?",
        (path,),
    ).fetchone()
    number, route, conflict, is_template, own_day, head, names, labels, body, targets = row
    unsaved = db.execute("SELECT key FROM unsaved WHERE path = ?", (path,))
    return NoteText(
        card=card,
        kind=card.kind or route,
        head=head,
        body=body,
        conflict=bool(conflict),
        properties=_properties(db, number),
        names=names,
        labels=labels,
        link_targets=json.loads(targets),
        day=day_of(own_day),
        reworded=_reworded(db, path),
        unsaved=frozenset(key for (key,) in unsaved),
        is_template=bool(is_template),
    )


def _properties(db: sqlite3.Connection, number: int) -> dict[str, list[str]]:
    properties: dict[str, list[str]] = {}
    rows = db.execute("SELECT key, text FROM properties WHERE id = ? AND NOT is_inline", (number,))
    for key, text in rows:
        properties.setdefault(key, []).append(text)
    return properties


def _reworded(db: sqlite3.Connection, path: str) -> dict[int, Said]:
    """Return who last added or reworded each statement after the note was made, and when.

    Somebody who is no member goes by their name in git, and never by the note's author's.
    """
    rows = db.execute(
        "SELECT key, coalesce(member, name), day FROM origins LEFT JOIN authors ON id = identity"
        " WHERE path = ? ORDER BY day",
        (path,),
    )
    return {key: Said(author, day_of(day)) for key, author, day in rows}


def is_superseded(db: sqlite3.Connection, path: str) -> bool:
    """Return whether a note that is marked as superseded still is.

    It is in force again once its successor is gone.
    """
    named = db.execute("SELECT successor FROM notes WHERE path = ?", (path,)).fetchone()[0]
    return not named.startswith("[[") or successor(db, path) is not None


def successor(db: sqlite3.Connection, path: str) -> str | None:
    """Return the note to which this one's `superseded_by` links, unless that is retracted."""
    row = db.execute("SELECT successor FROM notes WHERE path = ?", (path,)).fetchone()
    if not row or not row[0]:
        return None
    from chorus.model.markdown.resolver import Resolver  # Few recalls meet a superseded note.

    # `[[New plan#Goals|the plan]]` gives `New plan`.
    target = row[0].strip("[]").partition("|")[0].partition("#")[0].strip()
    resolved = Resolver(files(db, [target])).resolve(target, path)
    standing = db.execute("SELECT standing FROM notes WHERE path = ?", (resolved,)).fetchone()
    return None if resolved == path or standing == (NoteState.RETRACTED.value,) else resolved
