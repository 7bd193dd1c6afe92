"""Lay out the records from `extract.py` as the table rows that `writer.py` inserts.

`database.py` defines the tables. `notes` has a note's summary, `texts` its text, and `words` its
folded text for full-text search. Its facts, by which it is looked up, are JSON in `texts`.
`properties` has each single value, and `listings` all properties as the JSON that `list` shows.
`tasks` has its checkboxes, and `mentions` the names that follow an `@` in it.

The rows are plain tuples, which pass between processes several times faster than named ones.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from chorus_adapters.index.extract import Record
from chorus_adapters.index.lookup import NoteState, many

# This maps a table's name to its new rows. Each row starts with its note's id. In `tasks` and
# `mentions`, the id is followed by a whole batch of rows, which `packed_rows.py` has packed.
Rows = dict[str, list[tuple[Any, ...]]]


def rows_of(records: Iterable[tuple[int, Record]]) -> Rows:
    """Lay out each record under its file's id, with the columns in the order of the schema.

    A note that is still only its seed text gets no row in `words`, so full-text search skips it.
    """
    rows: Rows = defaultdict(list)
    for number, record in records:
        words = record.names, record.labels
        lists = many(record.link_targets), json.dumps(record.facts)
        rows["notes"].append((number, *record.note))
        rows["texts"].append((number, record.head, *words, record.body, *lists))
        if record.note.standing != NoteState.UNTOUCHED.value:
            rows["words"].append((number, *words, record.folded_body))
        rows["properties"] += [(number, at, *row) for at, row in enumerate(record.properties)]
        rows["listings"].append((number, record.listing))
        rows["tasks"] += [(number, batch) for batch in record.tasks]
        rows["mentions"] += [(number, batch) for batch in record.mentions]
    return rows
