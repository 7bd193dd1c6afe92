"""Turn a note's properties and inline fields into rows of the index, for `extract.py`.

An *inline field* is a property that is written in the note's body, as `key:: value`. The rows go
into the `properties` table, which `database.py` defines. From them, `owners` reads who is
responsible for the note, so that the index can also find it by that name.
"""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from chorus.model.note import Note
from chorus.model.properties.values import (
    OWNER_PROPERTIES,
    Scalar,
    as_json,
    property_name,
    read_value,
)
from chorus.model.tasks.mentions import names_in


class PropertyRow(NamedTuple):
    """The columns of the `properties` table, after the note's id and the value's position."""

    key: str  # as the note spells it
    name: str  # as it is compared
    is_inline: bool
    text: str  # `properties.values.PropertyValue` explains this and the last two.
    type: str
    meaning: str | float


def property_rows(note: Note, fields: Iterable[tuple[str, str]]) -> tuple[list[PropertyRow], str]:
    """Return a row for each single value, and all the values as the JSON that `list` shows."""
    written = [(key, text, False) for key, texts in note.property_texts.items() for text in texts]
    written += [(key, text, True) for key, text in fields]
    rows: list[PropertyRow] = []
    first_keys: dict[str, str] = {}  # A property that is spelled in two ways is shown in the first.
    values: dict[str, list[Scalar]] = {}
    for key, text, is_inline in written:
        name, value = property_name(key), read_value(text)
        rows.append(PropertyRow(key, name, is_inline, value.text, value.type.value, value.meaning))
        shown_key = first_keys.setdefault(name, key)
        values.setdefault(shown_key, []).append(as_json(value))
    shown: dict[str, Scalar | list[Scalar]] = {}
    for key, items in values.items():
        is_list = len(items) > 1 or isinstance(note.properties.get(key), list)
        shown[key] = items if is_list else items[0]
    return rows, json.dumps(shown)


def owners(rows: Iterable[PropertyRow]) -> Iterator[tuple[str, str]]:
    """Yield each name in a property such as `owner` or `assignee`, with that property's key."""
    for row in rows:
        if row.name in OWNER_PROPERTIES:
            # A link to `bob-member` means bob: his public note gets that name if `bob` is taken.
            names = (name.removesuffix("-member") for name in names_in(row.text))
            yield from ((name, row.key) for name in names)
