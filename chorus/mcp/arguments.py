"""Convert a tool call's arguments to the types that the tool expects, before they are checked.

Models and clients often send another form, such as a number for a text, a list written as a JSON
string, or an empty value for an argument that they mean to leave out. The server, in `__init__.py`,
passes every call through `as_meant`.
"""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from inspect import signature
from typing import Any, get_args, get_origin, get_type_hints

from chorus.model.jsonfile import without_fence


def as_meant(tool: Callable[..., str], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Convert each argument whose meaning is plain. What is still wrong is refused later."""
    types = get_type_hints(tool)
    omissible = _omissible(tool, arguments)
    converted = {}
    for name, value in arguments.items():
        expected = types.get(name)
        if _is_left_out(value, expected) or (value == "" and name in omissible):
            continue
        converted[name] = _converted(value, expected)
    return converted


def _omissible(tool: Callable[..., str], arguments: Mapping[str, Any]) -> set[str]:
    """Return the arguments for which an empty text means that they were not given."""
    if tool.__name__ in ("forget", "undo"):
        return set()  # Without its text or commit, the call would take back something else.
    parameters = signature(tool).parameters
    optional = {name for name, parameter in parameters.items() if parameter.default is None}
    if arguments.get("old"):
        optional.discard("new")  # In `edit`, an empty `new` deletes the passage `old`.
    return optional


def _is_left_out(value: object, expected: object) -> bool:
    """Return whether a value is only a placeholder. Some clients send every optional argument."""
    if value is None:
        return True
    if expected is str:
        return value == []
    return value == ""


def _converted(value: Any, expected: Any) -> Any:
    """Return the value as the expected type, or as it is if there is no plain way to convert it."""
    if expected is str:
        return _as_text(value)
    container = get_origin(expected)  # such as `list` for `list[str]`
    if container in (list, dict) and isinstance(value, str):
        value = _from_json(value)
    if container is list:
        [item_type] = get_args(expected)
        return _as_list(value, item_type)
    return value


def _as_text(value: Any) -> Any:
    """Turn `5` into `"5"`, and `["a"]` into `"a"`."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        return value[0]
    return value


def _from_json(text: str) -> Any:
    """Return the list or object that a text holds as JSON, or else the text."""
    with suppress(ValueError, RecursionError):
        parsed = json.loads(without_fence(text))
        if isinstance(parsed, list | dict):
            return parsed
    return text


def _as_list(value: Any, item_type: Any) -> Any:
    """Put a lone item in a list, and convert each item of a list."""
    if isinstance(value, get_origin(item_type) or item_type):
        value = [value]
    if not isinstance(value, list):
        return value
    return [_converted(item, item_type) for item in value]
