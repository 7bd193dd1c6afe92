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
_FIRST = ("status", "owner", "due", "date")
# These are shown only where a condition or the order names them.
_UNTOLD = {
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
    from chorus.cli.table import table

    if not listed.notes:
        yield "No note matches."
        return
    values = [
        {property_name(key): value for key, value in note.properties.items()}
        for note in listed.notes
    ]
    names = _columns(listed, values)
    is_mixed = len({note.kind for note in listed.notes}) > 1
    # A title is enough to read a note by, and a terminal is narrow.
    has_paths = not sys.stdout.isatty() or len({n.title for n in listed.notes}) < len(listed.notes)
    rows = [
        [
            strong(_title(note)),
            *([faint(note.kind)] if is_mixed else []),
            *(Styled(_text(own.get(name, "")), "") for name in names),
            *([place(note.path)] if has_paths else []),
        ]
        for note, own in zip(listed.notes, values, strict=True)
    ]
    heads = ["title", *(["kind"] if is_mixed else []), *names, *(["path"] if has_paths else [])]
    yield from table(heads, rows)
    if listed.total > len(listed.notes):
        yield [faint(f"… and {counted(listed.total - len(listed.notes), 'more note')}.")]


def _columns(listed: Listed, values: list[dict[str, object]]) -> list[str]:
    """Choose the properties that were asked about, and then those that most of the notes have."""
    counts = Counter(name for own in values for name in own)
    asked = [name for name in listed.asked if name in counts and name != "title"]
    usual = [name for name in _FIRST if name in counts]
    common = [name for name, count in counts.most_common() if count * 2 >= len(values)]
    chosen = dict.fromkeys([*asked, *usual, *(name for name in common if name not in _UNTOLD)])
    return list(chosen)[: max(_MOST_COLUMNS, len(asked))]


def _title(note: ListedNote) -> str:
    is_untold = note.superseded and str(note.properties.get("status")).lower() != "superseded"
    return (
        note.title + (" (superseded)" if is_untold else "") + (" (private)" if note.private else "")
    )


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
