"""Add, change or remove one table of a TOML file, and keep the rest of it as it was typed.

`settings_files.py` uses this for the clients, such as Codex, that keep their settings in TOML. Only
`connect` needs it, which is why it is not in `chorus.model`.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from chorus.model.text import newline_of, with_newline


def edit(text: str, parent: str, name: str, changes: Mapping[str, object] | None) -> str | None:
    """Set keys of the table `parent.name`, or with None remove it.

    It tries several ways, and returns the first text that `tomllib` reads as the wanted settings.
    It returns None if no way gives those.
    """
    wanted = _parsed(text, parent)
    if changes is None:
        wanted[parent].pop(name, None)
    else:
        wanted[parent].setdefault(name, {}).update(changes)
    for edited in _attempts(text, parent, name, changes):
        with suppress(tomllib.TOMLDecodeError):
            if _parsed(edited, parent) == wanted:
                return edited
    return None


def _attempts(
    text: str, parent: str, name: str, changes: Mapping[str, object] | None
) -> Iterator[str]:
    """Yield edited texts, those that disturb the file least first.

    tomlkit can edit any layout. But it takes the comments after a table for part of that table,
    although they are mostly about the next one.
    """
    yield text  # It may need no change.
    if span := _plain_table(text, f"{parent}.{name}"):
        start, end = span
        before, table, after = text[:start], text[start:end], text[end:]
        if changes is None:
            yield _without_last_blank_line(before) + after
        else:
            edited = _with_tomlkit(table, parent, name, changes)
            yield before + with_newline(edited.replace("\r\n", "\n"), newline_of(text)) + after
    elif changes is not None:
        table = tomlkit.dumps({parent: {name: dict(changes)}})
        yield text + with_newline(f"\n{table}" if text else table, newline_of(text))
    yield _with_tomlkit(text, parent, name, changes)


def _with_tomlkit(text: str, parent: str, name: str, changes: Mapping[str, object] | None) -> str:
    """Edit the table. What tomlkit cannot edit comes back unchanged, and so fails the check."""
    try:
        document = tomlkit.parse(text)
        tables: Any = document[parent]
        if changes is None:
            del tables[name]
        elif name in tables:
            tables[name].update(changes)
        else:
            tables[name] = dict(changes)
    except TOMLKitError:
        return text
    return tomlkit.dumps(document)


def _plain_table(text: str, name: str) -> tuple[int, int] | None:
    """Return where a table with a `[name]` line starts and ends, together with its sub-tables.

    The comments and blank lines after its last key are not part of it.
    """
    head = rf"\[{re.escape(name)}[\].]"
    # Any blank lines and comments, then the head of a sub-table or a line that starts no table.
    line = rf"(?:[ \t]*+(?:#.*|\r)?\n)*+[ \t]*+(?:{head}|[^\s#\[]).*\n?"
    found = re.search(rf"^{head}.*\n?(?:{line})*+", text, re.MULTILINE)
    return found.span() if found else None


def _without_last_blank_line(text: str) -> str:
    return re.sub(r"(?<=\n)\r?\n\Z", "", text)


def _parsed(text: str, parent: str) -> dict[str, Any]:
    return {parent: {}, **tomllib.loads(text)}
