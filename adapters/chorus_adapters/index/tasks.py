"""Query the index for tasks, for mentions of a member, and for the notes that a member owns.

`sqlite.py` calls these for the `Index` port. `task_rows.py` makes the rows of tasks and mentions.

`database.py` defines the tables and views. `cards` has one row for each note, with its author in
`creator` and the day of its creation in `own_day`. `origins` says who added or reworded a statement
and when, according to git's history, and `authors` gives that person's name as a member. `facts`
holds the values by which a note is looked up, each marked with its `sort`.
"""

import json
import sqlite3
from datetime import date
from typing import Any

from chorus.model.markdown.checkboxes import CLOSED
from chorus.model.tasks.assignees import Naming
from chorus.ports.index import Mention, TaskSummary
from chorus_adapters.index.lookup import day_of

# `_CREDIT` selects the author and the day of `line`, which is a row of `tasks` or `mentions`. As in
# `statements.authorship.credit`, they come from its stamp, else from history, else from its note.
_ORIGIN = (
    "FROM origins LEFT JOIN authors ON authors.id = identity"
    " WHERE origins.path = cards.path AND origins.key = line.statement ORDER BY origins.day DESC"
)
_CREDIT = f"""
coalesce(line.author, (SELECT coalesce(authors.member, authors.name, '') {_ORIGIN}), creator),
coalesce(line.day, iif(line.author IS NULL, (SELECT origins.day {_ORIGIN}), NULL), own_day)
"""


def tasks(db: sqlite3.Connection, closed: bool | None, naming: str | None) -> list[TaskSummary]:
    """Return the closed or the open tasks, or with None both. `naming` is a name they must hold."""
    # Each filter lets every task through if its argument is None. For `closed`, `coalesce` does
    # that. For `naming`, the query looks for a `[`, which the JSON list in `namings` always has.
    rows = db.execute(
        "SELECT path, line, text, checkbox, key, namings, due, closed_on, in_conflict, reply,"
        f" {_CREDIT} FROM tasks line CROSS JOIN cards USING (id)"
        " WHERE coalesce(? = (instr(?, checkbox) > 0), 1) AND instr(namings, ?)",
        (closed, CLOSED, json.dumps(naming) if naming else "["),
    )
    return list(map(_task, rows))


def _task(row: tuple[Any, ...]) -> TaskSummary:
    path, line, text, checkbox, key, namings, due, closed_on, in_conflict, reply, author, day = row
    return TaskSummary(
        path=path,
        line=line,
        text=text,
        checkbox=checkbox,
        key=key,
        namings=[Naming(*fields) for fields in json.loads(namings)] if namings != "[]" else (),
        due=date.fromisoformat(due) if due else None,
        closed_on=date.fromisoformat(closed_on) if closed_on else None,
        in_conflict=bool(in_conflict),
        reply=None if reply == "null" else tuple(json.loads(reply)),
        author=author or None,
        day=day_of(day),
    )


def mentions(db: sqlite3.Connection, member: str) -> list[Mention]:
    rows = db.execute(
        f"SELECT path, line, key, text, {_CREDIT}"
        " FROM mentions line CROSS JOIN cards USING (id) WHERE name = ?",
        (member,),
    )
    return [
        Mention(path, line, key, text, author or None, day_of(day))
        for path, line, key, text, author, day in rows
    ]


def given_to(db: sqlite3.Connection, member: str) -> list[tuple[str, str]]:
    """Return each note in which a property such as `owner` names the member, and that property.

    A row of the sort `owner` in `facts` holds the name and then the property, as in `bob owner`.
    """
    rows = db.execute(
        "SELECT path, value FROM facts CROSS JOIN cards USING (id) WHERE sort = 'owner'"
        " AND value GLOB ? AND standing = 'current' AND NOT is_template ORDER BY last_day DESC",
        (f"{member} *",),
    )
    return [(path, value.partition(" ")[2]) for path, value in rows]
