"""Answering which notes there are, and what their properties hold."""

import json
import sqlite3
from collections.abc import Iterable

from chorus.model.properties.values import PropertyValue, ValueType
from chorus.model.search.question import Filters
from chorus.ports.index import Listing, PropertyLink
from chorus_adapters.index.lookup import ANY, is_superseded, link_name, many, passing

_TYPES = {each.value: each for each in ValueType}
_KIND = "iif(kind = '', route, kind)"


def _memory(filters: Filters) -> tuple[str, list[object]]:
    """An archived note is listed, since `status=archived` is a fair question."""
    condition, values = passing(filters._replace(everything=True))
    return f"standing IN ('current', 'archived') AND NOT is_template AND {condition}", values


def listable(db: sqlite3.Connection, filters: Filters) -> dict[str, tuple[str, str]]:
    condition, values = _memory(filters)
    rows = db.execute(f"SELECT path, title, {_KIND} FROM cards WHERE {condition}", values)
    return {path: (title, kind) for path, title, kind in rows}


def values_of(
    db: sqlite3.Connection, name: str, filters: Filters
) -> dict[str, list[PropertyValue]]:
    condition, values = _memory(filters)
    rows = db.execute(
        "SELECT path, text, type, meaning FROM properties CROSS JOIN cards USING (id)"
        f" WHERE name = ? AND {condition}",
        (name, *values),
    )
    found: dict[str, list[PropertyValue]] = {}
    for path, text, sort, meaning in rows:
        found.setdefault(path, []).append(PropertyValue(text, _TYPES[sort], meaning))
    return found


def property_names(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT name FROM properties")]


def listings(db: sqlite3.Connection, paths: Iterable[str]) -> dict[str, Listing]:
    rows = db.execute(
        "SELECT path, creator, superseded, properties FROM cards JOIN listings USING (id)"
        f" WHERE path IN {ANY}",
        (many(paths),),
    ).fetchall()
    properties = json.loads(f"[{','.join(row[-1] for row in rows)}]")
    return {
        path: Listing(own, author, bool(superseded) and is_superseded(db, path))
        for (path, author, superseded, _), own in zip(rows, properties, strict=True)
    }


def property_links(db: sqlite3.Connection, path: str) -> list[PropertyLink]:
    rows = db.execute(
        "SELECT path, key, meaning FROM notes JOIN properties USING (id) WHERE type = 'link'"
        " AND id IN (SELECT id FROM facts WHERE sort = 'link' AND value = ?) ORDER BY path",
        (link_name(path),),
    )
    return [PropertyLink(*row) for row in rows]
