"""Add, change or remove one table of a TOML file, and keep the rest of it as it was typed."""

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

    Each way to do so is checked by a second parser. None means that none gave the right result.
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
    yield text
    if changes is None:
        yield _without_plain_table(text, f"{parent}.{name}")
    else:
        table = tomlkit.dumps({parent: {name: dict(changes)}})
        yield text + with_newline(f"\n{table}" if text else table, newline_of(text))
    with suppress(TOMLKitError):
        document = tomlkit.parse(text)
        tables: Any = document[parent]
        if changes is None:
            del tables[name]
        elif name in tables:
            tables[name].update(changes)
        else:
            tables[name] = dict(changes)
        yield tomlkit.dumps(document)


def _without_plain_table(text: str, name: str) -> str:
    """Remove a table that has one line for each key, with the line break before it."""
    found = re.search(rf"(?:\r?\n|\A)\[{re.escape(name)}\]\r?\n(?:\w+ = .*(?:\n|\Z))*", text)
    if found is None:
        return text
    before, after = text[: found.start()], text[found.end() :]
    would_join_lines = before and after and not before.endswith("\n")
    return before + (newline_of(text) if would_join_lines else "") + after


def _parsed(text: str, parent: str) -> dict[str, Any]:
    return {parent: {}, **tomllib.loads(text)}
