"""Convert a tool call's arguments to the types that the tool expects, before they are checked.

Models and clients often send another form, such as a number for a text, a list written as a JSON
string, or an empty value for an argument that they mean to leave out.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from inspect import signature
from typing import Any, get_args, get_origin, get_type_hints

from chorus.model.jsonfile import without_fence


def as_meant(tool: Callable[..., str], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Convert each argument whose meaning is plain. What is still wrong is refused later."""
    types, omissible = get_type_hints(tool), _omissible(tool, arguments)
    return {
        name: _converted(value, types.get(name))
        for name, value in arguments.items()
        if not _is_left_out(value, types.get(name)) and not (value == "" and name in omissible)
    }


def _omissible(tool: Callable[..., str], arguments: Mapping[str, Any]) -> set[str]:
    """Return the arguments for which an empty text means that they were not given."""
    if tool.__name__ in ("forget", "undo"):
        return set()  # Without its text or commit, the call would take back something else.
    optional = {name for name, each in signature(tool).parameters.items() if each.default is None}
    # An empty `new` deletes the passage.
    return optional - {"new"} if arguments.get("old") else optional


def _is_left_out(value: object, expected: object) -> bool:
    """Return whether a value is only a placeholder. Some clients send every optional argument."""
    return value is None or (value == [] if expected is str else value == "")


def _converted(value: Any, expected: Any) -> Any:
    if expected is str:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        is_one_text = isinstance(value, list) and len(value) == 1 and isinstance(value[0], str)
        return str(value) if is_number else value[0] if is_one_text else value
    container = get_origin(expected)
    if container in (list, dict) and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(without_fence(value))
            value = parsed if isinstance(parsed, list | dict) else value
    if container is list:
        [item_type] = get_args(expected)
        is_one_item = isinstance(value, get_origin(item_type) or item_type)
        items = [value] if is_one_item else value
        return [_converted(item, item_type) for item in items] if isinstance(items, list) else items
    return value
