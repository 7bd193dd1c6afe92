"""Questions about notes that involve no ranking."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from datetime import date

from chorus.model.paths import file_name, without_extension
from chorus.model.search.question import Filters
from chorus.model.search.words import name_key
from chorus.model.text import fold
from chorus.ports.index import NoteSummary, NoteText

# Any number of values as one parameter.
ANY = "(SELECT value FROM json_each(?))"
_CARD = "path, title, kind, creator, aliases, updated, agent_written, superseded"
_HAS = "EXISTS (SELECT 1 FROM facts f WHERE f.id = cards.id AND {})"


def many(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def link_name(target: str) -> str:
    """What all links to one file have in common, however much of its path they give."""
    return without_extension(fold(file_name(target)))


def name_value(name: str) -> str:
    """A name made of symbols alone has no words to be known by."""
    return name_key(name) or fold(name)


def files(db: sqlite3.Connection, names: Iterable[str]) -> list[str]:
    endings = [fold(file_name(name)) + extension for name in names for extension in ("", ".md")]
    found = db.execute(f"SELECT path FROM files WHERE name IN {ANY} ORDER BY 1", (many(endings),))
    return [path for (path,) in found]


def cards(
    db: sqlite3.Connection, condition: str, values: Sequence[object] = ()
) -> list[NoteSummary]:
    found = db.execute(f"SELECT {_CARD} FROM cards WHERE {condition} ORDER BY path", values)
    return [
        NoteSummary(
            *(path, title, kind, author, tuple(aliases.split("\n")) if aliases else ()),
            *(date.fromordinal(updated) if updated else None, bool(by_agent), bool(superseded)),
        )
        for path, title, kind, author, aliases, updated, by_agent, superseded in found
    ]


def cards_with(
    db: sqlite3.Connection, sorts: list[str], values: Iterable[str]
) -> list[NoteSummary]:
    condition = f"id IN (SELECT id FROM facts WHERE sort IN {ANY} AND value IN {ANY})"
    return cards(db, condition, (many(sorts), many(values)))


def has_kind(db: sqlite3.Connection, kind: str) -> bool:
    return bool(db.execute("SELECT 1 FROM notes WHERE ? IN (kind, route)", (kind,)).fetchone())


def passing(filters: Filters) -> tuple[str, list[object]]:
    """A condition on the `cards` view, and its values."""
    conditions = ["1"]
    values: list[object] = []
    if filters.author:
        conditions.append(f"(creator = ? OR {_HAS.format('sort = ? AND value = ?')})")
        values += [filters.author, "entry", filters.author]
    if filters.kind:
        conditions.append("? IN (kind, iif(kind = '' OR NOT agent_written, route, ''))")
        values.append(filters.kind)
    for tag in filters.tags:  # Obsidian finds `a/b` under `a`.
        conditions.append(_HAS.format("sort = 'tag' AND instr(value || '/', ?) = 1"))
        values.append(f"{fold(tag)}/")
    if filters.since:
        conditions.append("updated >= ?")
        values.append(filters.since.toordinal())
    return " AND ".join(conditions), values


def page(db: sqlite3.Connection, path: str, filters: Filters) -> NoteText | None:
    condition, values = passing(filters)
    for card in cards(db, f"path = ? AND {condition}", (path, *values)):
        route, head, body, conflict = db.execute(
            "SELECT route, head, body, conflict FROM notes JOIN texts USING (id) WHERE path = ?",
            (path,),
        ).fetchone()
        return NoteText(card, card.kind or route, head, body, bool(conflict))
    return None


def successor(db: sqlite3.Connection, path: str) -> str | None:
    row = db.execute("SELECT successor FROM notes WHERE path = ?", (path,)).fetchone()
    if not row or not row[0]:
        return None
    from chorus.model.markdown.resolver import Resolver  # Few recalls meet a superseded note.

    target = row[0].strip("[]").partition("|")[0].partition("#")[0].strip()
    found = Resolver(files(db, [target])).resolve(target, path)
    return None if found == path else found
