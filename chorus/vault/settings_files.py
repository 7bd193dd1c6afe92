"""The two files that every write depends on: the marker and the group's routing file."""

from chorus.errors import ConfigError
from chorus.model.paths import MARKER
from chorus_routing import GROUP_ROUTING, Routes


def settings_problem(path: str, data: bytes) -> str | None:
    """Say why a vault could not be used with this content in this file, if so."""
    try:
        if path == GROUP_ROUTING:
            Routes(data)
        elif path == MARKER:
            from chorus.model.note import Note  # A recall needs no YAML.
            from chorus.vault.marker import parse_marker

            parse_marker(Note.decode(path, data), "").zone  # noqa: B018
    except ConfigError as error:
        return f"{error.cause}."
    return None
