"""Check each client that CHORUS is connected to, for `doctor`.

A *client* is the program in which an agent runs, such as Claude Code. It is *connected* if its
settings hold CHORUS's MCP server or hooks. The Claude plugin brings both without those settings.
"""

import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from chorus import system
from chorus.errors import ConfigError
from chorus.setup.connect import has_plugin, is_connected, settings_files
from chorus.setup.connect.clients import CLIENTS, Client, Program
from chorus.setup.connect.settings_files import SettingsFile


class Connection(NamedTuple):
    """What `doctor` says about one client."""

    client: str
    message: str
    fix: str | None = None  # None if all is well
    is_broken: bool = False  # It does not work at all.


def connections() -> Iterator[Connection]:
    """Yield the state of each client whose settings name CHORUS."""
    for client in CLIENTS.values():
        try:
            files = settings_files(client)
        except ConfigError as error:
            if _mentions_chorus(client):
                cause = error.cause.removesuffix(", so it was left alone")
                yield Connection(client.name, f"{cause}.", "Correct that file.", is_broken=True)
            continue
        if is_connected(files):
            yield _checked(client, files)
        elif has_plugin(client):
            yield Connection(client.name, "it has the plugin")


def _checked(client: Client, files: list[SettingsFile]) -> Connection:
    """Report the first problem in a connected client's settings, or else what they hold."""
    name = client.name
    server = _first_server(files)
    options = [] if server is None else _options_of(server.get("args"))
    reconnect = f"Run `{system.command_line('chorus', 'connect', name, *options)}`."
    hooks = [command for file in files for command in file.hook_commands()]
    if has_plugin(client):
        fix = f"Run `chorus connect {name} --remove`, and keep the plugin."
        return Connection(name, "It has the plugin too, so every hook runs twice.", fix)
    if server is None:
        return Connection(name, "It has the hooks, but not the server.", reconnect, is_broken=True)
    for program in [str(server.get("command")), *map(_program_of, hooks)]:
        if not shutil.which(program):
            message = f"It starts {program}, which is not there."
            return Connection(name, message, reconnect, is_broken=True)
    if lacking := _lacking_keys(server, files):
        return Connection(name, f"Its server's entry lacks {', '.join(lacking)}.", reconnect)
    hooks_wanted = sum(len(file.wanted.hooks) for file in files)
    if len(hooks) < hooks_wanted:
        return Connection(name, f"It has {len(hooks)} of the {hooks_wanted} hooks.", reconnect)
    return Connection(name, f"the server and {len(hooks)} hooks" if hooks else "the server")


def _first_server(files: list[SettingsFile]) -> dict[str, Any] | None:
    for file in files:
        server = file.server()
        if server is not None:
            return server
    return None


def _lacking_keys(server: dict[str, Any], files: list[SettingsFile]) -> list[str]:
    """Return the keys that `connect` would write and the server's entry lacks, but for `type`."""
    wanted = [key for file in files for key in file.wanted.server]
    return [key for key in wanted if key not in server and key != "type"]


def _options_of(words: object) -> list[str]:
    """Return the vault and member that a server is started with, which `connect` needs again."""
    if not isinstance(words, list) or "mcp" not in words:
        return []
    options = []
    for flag, value in pairwise(map(str, words[words.index("mcp") :])):
        if flag in ("--vault", "--member"):
            options += [flag, value]
    return options


def _program_of(command: str) -> str:
    try:
        return shlex.split(command)[0]
    except ValueError:
        return command


def _mentions_chorus(client: Client) -> bool:
    for wanted in client.wanted(client.folder(), Program(["chorus"])):
        with suppress(OSError):
            if b"chorus" in wanted.file.read_bytes():
                return True
    return False
