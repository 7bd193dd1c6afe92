"""Query the index for notes by their properties: filter them, sort them and list their values.

`sqlite.py` calls these, mainly for `chorus list`. `property_rows.py` makes the rows that they read.

`database.py` defines the tables. `properties` has a row for each single value. Its `text` is the
value as it is written, and its `meaning` is what it is compared by, such as a number or a day.
`listings` has each note's properties as JSON, and `facts` what a note is looked up by, such as the
names that it links to. `cards` is the view of the notes with their authors and days.

The `Index` port says what each public function returns.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence

from chorus.model.properties.values import Order, PropertyValue, ValueType
from chorus.model.search.question import Filters
from chorus.model.text import fold
from chorus.ports.index import Listing, Match, PropertyLink
from chorus_adapters.index.lookup import ANY, is_superseded, link_name, many, passing

_TYPES = {value_type.value: value_type for value_type in ValueType}
# The note's `type` property, or without one the kind that is routed to its path.
_KIND = "iif(kind = '', route, kind)"
# Every note has these, unless a property of its own has the name.
_BUILT_IN = {"title": "title", "kind": _KIND, "path": "path"}
# Numbers sort before dates, and dates before the rest.
_TYPE_RANK = "CASE type WHEN 'number' THEN 0 WHEN 'date' THEN 1 ELSE 2 END"
# The sort key within one type. Dates of one day go by their text, which may also hold a time.
_SORTED_BY = """CASE type WHEN 'number' THEN meaning
    WHEN 'date' THEN meaning || replace(text, 'T', ' ')
    ELSE ltrim(lower(meaning), '@#') END"""


def _listable(filters: Filters) -> tuple[str, list[object]]:
    """Return the SQL condition for the notes that may be listed, and its values.

    An archived note is listed, since `status=archived` is a fair question.
    """
    condition, values = passing(filters._replace(everything=True))
    return f"standing IN ('current', 'archived') AND NOT is_template AND {condition}", values


def _values_query(name: str) -> tuple[str, list[object]]:
    """Return the SQL query for all single values of one property, and its arguments.

    Each row has the note's id, and the value's position, text, type and meaning.
    """
    query = "SELECT id, position, text, type, meaning FROM properties WHERE name = ?"
    if (column := _BUILT_IN.get(name)) is None:
        return query, [name]
    built_in = (
        f"SELECT id, 0, {column}, 'text', {column} FROM notes"
        f" WHERE {column} != '' AND id NOT IN (SELECT id FROM properties WHERE name = ?)"
    )
    return f"{query} UNION ALL {built_in}", [name, name]


def values_of(
    db: sqlite3.Connection, name: str, filters: Filters
) -> dict[str, list[PropertyValue]]:
    query, query_values = _values_query(name)
    condition, values = _listable(filters)
    rows = db.execute(
        f"SELECT path, text, type, meaning FROM ({query}) CROSS JOIN cards USING (id)"
        f" WHERE {condition}",
        (*query_values, *values),
    )
    by_path: dict[str, list[PropertyValue]] = {}
    for path, text, type_name, meaning in rows:
        by_path.setdefault(path, []).append(PropertyValue(text, _TYPES[type_name], meaning))
    return by_path


def distinct_values(db: sqlite3.Connection, name: str) -> list[PropertyValue]:
    query, query_values = _values_query(name)
    rows = db.execute(f"SELECT text, type, meaning FROM ({query}) GROUP BY text", query_values)
    return [
        PropertyValue(text, _TYPES[type_name], fold(text) if type_name == "text" else meaning)
        for text, type_name, meaning in rows
    ]


def select(
    db: sqlite3.Connection, filters: Filters, matches: Sequence[Match], order: Order | None
) -> list[str]:
    """Return the paths of the notes that pass the filters and matches, in `order` or by path."""
    condition, values = _listable(filters)
    for match in matches:
        query, query_values = _values_query(match.name)
        condition += (
            f" AND id {'NOT IN' if match.is_negated else 'IN'} ("
            f"SELECT id FROM ({query}) WHERE text IN {ANY}"
            f" UNION ALL SELECT id FROM notes WHERE path IN {ANY})"
        )
        values += [*query_values, many(match.texts), many(match.paths)]
    chosen = f"SELECT id, path FROM cards WHERE {condition}"
    if order is None:
        return sorted(path for _, path in db.execute(chosen, values))
    query, query_values = _values_query(order.name)
    direction = "DESC" if order.is_descending else "ASC"
    # A property with several values is sorted by its first. When a query selects `min(position)`,
    # SQLite takes the other columns from the row that has that minimum.
    rows = db.execute(
        f"WITH chosen AS MATERIALIZED ({chosen}) SELECT path FROM chosen LEFT JOIN ("
        f" SELECT id, min(position), text, type, meaning FROM ({query})"
        "  WHERE id IN (SELECT id FROM chosen) GROUP BY id"
        f") USING (id) ORDER BY type IS NULL, {_TYPE_RANK}, {_SORTED_BY} {direction}, path",
        (*values, *query_values),
    )
    return [path for (path,) in rows]


def property_names(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT name FROM properties")]


def listings(db: sqlite3.Connection, paths: Iterable[str]) -> dict[str, Listing]:
    rows = db.execute(
        f"SELECT path, title, {_KIND}, creator, superseded, properties"
        f" FROM cards JOIN listings USING (id) WHERE path IN {ANY}",
        (many(paths),),
    ).fetchall()
    # All rows' JSON is parsed in one call.
    properties = json.loads(f"[{','.join(row[-1] for row in rows)}]")
    return {
        path: Listing(title, kind, own, author, bool(superseded) and is_superseded(db, path))
        for (path, title, kind, author, superseded, _), own in zip(rows, properties, strict=True)
    }


def property_links(db: sqlite3.Connection, path: str) -> list[PropertyLink]:
    rows = db.execute(
        "SELECT path, key, meaning FROM notes JOIN properties USING (id) WHERE type = 'link'"
        " AND id IN (SELECT id FROM facts WHERE sort = 'link' AND value = ?) ORDER BY path",
        (link_name(path),),
    )
    return [PropertyLink(*row) for row in rows]
