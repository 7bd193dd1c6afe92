"""Lay out the records from `extract.py` as the table rows that `writer.py` inserts.

They are plain tuples, which pass between processes several times faster than named ones.
"""

import json
from collections import defaultdict
from collections.abc import Iterable

from chorus_adapters.index.extract import Record
from chorus_adapters.index.lookup import Standing, many

# By table. Each row starts with its note's id.
Rows = dict[str, list[tuple[object, ...]]]


def rows_of(records: Iterable[tuple[int, Record]]) -> Rows:
    """Lay out each record under its file's id, with the columns in the order of the schema."""
    rows: Rows = defaultdict(list)
    for number, record in records:
        words = record.names, record.labels
        lists = many(record.link_targets), json.dumps(record.facts)
        rows["notes"].append((number, *record.note))
        rows["texts"].append((number, record.head, *words, record.body, *lists))
        if record.note.standing != Standing.UNTOUCHED.value:
            rows["words"].append((number, *words, record.folded_body))
        rows["facts"] += [(number, sort, value) for sort, value in record.facts]
        rows["properties"] += [(number, at, *row) for at, row in enumerate(record.properties)]
        rows["listings"].append((number, record.listing))
        rows["tasks"] += [(number, *task) for task in record.tasks]
        rows["mentions"] += [(number, *mention) for mention in record.mentions]
    return rows
