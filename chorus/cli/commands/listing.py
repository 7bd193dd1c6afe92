"""The `list` command, which shows notes as a table of their properties."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from chorus.cli.command import Command, argument, memory, optional, repeated
from chorus.cli.output import Line, Styled, faint, place, strong
from chorus.model.properties.values import property_name
from chorus.model.text import counted

if TYPE_CHECKING:
    from chorus.ops.find.listing import Listed, ListedNote

# These properties get a column before the others, if any listed note has them.
_USUAL_COLUMNS = ("status", "owner", "due", "date")
# These are shown only where `--where` or `--sort` names them.
_ONLY_IF_ASKED = {
    *("type", "title", "author", "created", "updated", "agent_written", "aliases"),
    *("imported_from", "imported_by", "import_id"),
}
_MOST_COLUMNS = 4  # of properties


def _list(args: Namespace) -> Listed:
    return memory(args).list(
        args.kind,
        where=args.where,
        tag=args.tag,
        sort=args.sort,
        limit=args.limit,
        as_of=args.as_of,
    )


def _show(listed: Listed, args: Namespace) -> Iterator[Line]:
    """Show a row for each note: its title, a few properties, and if needed its kind and path."""
    from chorus.cli.table import table

    if not listed.notes:
        yield "No note matches."
        return
    properties = [_properties_of(note) for note in listed.notes]
    names = _columns(listed, properties)
    shows_kind = len({note.kind for note in listed.notes}) > 1
    # A terminal is narrow, so it gets paths only if the titles do not tell the notes apart.
    has_same_titles = len({note.title for note in listed.notes}) < len(listed.notes)
    shows_path = not sys.stdout.isatty() or has_same_titles
    heads = ["title"]
    if shows_kind:
        heads.append("kind")
    heads += names
    if shows_path:
        heads.append("path")
    rows = []
    for note, values in zip(listed.notes, properties, strict=True):
        row = [strong(_title(note))]
        if shows_kind:
            row.append(faint(note.kind))
        row += [Styled(_text(values.get(name, "")), "") for name in names]
        if shows_path:
            row.append(place(note.path))
        rows.append(row)
    yield from table(heads, rows)
    if listed.total > len(listed.notes):
        yield [faint(f"… and {counted(listed.total - len(listed.notes), 'more note')}.")]


def _properties_of(note: ListedNote) -> dict[str, object]:
    return {property_name(key): value for key, value in note.properties.items()}


def _columns(listed: Listed, properties: list[dict[str, object]]) -> list[str]:
    """Choose the properties that get a column, given those of each listed note.

    All that `--where` or `--sort` names come first. While there is room, `_USUAL_COLUMNS` follow,
    and then those that at least half of the notes have.
    """
    counts = Counter(name for values in properties for name in values)
    asked = [name for name in listed.asked if name in counts and name != "title"]
    usual = [name for name in _USUAL_COLUMNS if name in counts]
    common = [
        name
        for name, count in counts.most_common()
        if count * 2 >= len(properties) and name not in _ONLY_IF_ASKED
    ]
    chosen = list(dict.fromkeys([*asked, *usual, *common]))
    return chosen[: max(_MOST_COLUMNS, len(asked))]


def _title(note: ListedNote) -> str:
    """Return the title, marked if the note is private, or superseded with another status."""
    title = note.title
    if note.superseded and str(note.properties.get("status")).lower() != "superseded":
        title += " (superseded)"
    if note.private:
        title += " (private)"
    return title


def _text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


COMMANDS = (
    Command(
        "list",
        "List notes by kind, tag and property, as a table",
        [
            "chorus list project --where status=blocked",
            'chorus list --where "due<today" --where "status!=done" --sort due',
            'chorus list meeting --where "client=[[Acme Corp]]" --sort "date desc" --limit 5',
        ],
        [
            optional("kind", "such as project or decision, or any `type` that your notes have"),
            repeated("--where", "key=value, !=, <, <=, >, >=, key~text, key or !key", "EXPR"),
            repeated("--tag", "notes with this tag", "TAG"),
            argument("--sort", 'a property, or "KEY desc" (default: by path)', metavar="KEY"),
            argument("--limit", "how many (default: all)", type=int, metavar="N"),
            argument("--as-of", "as things stood at the end of this day", metavar="DATE"),
        ],
        _list,
        _show,
    ),
)
