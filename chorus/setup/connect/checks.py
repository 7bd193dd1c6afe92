"""Check each client that CHORUS is connected to, for `doctor`.

A *client* is the program in which an agent runs, such as Claude Code. It is *connected* if its
settings hold CHORUS's MCP server or hooks. The Claude plugin brings both without those settings.
"""

import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from chorus import system
from chorus.errors import ConfigError
from chorus.setup.connect import has_plugin, is_connected, settings_files
from chorus.setup.connect.clients import CLIENTS, Client, Program
from chorus.setup.connect.settings_files import SettingsFile


class Connection(NamedTuple):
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
                yield Connection(client.name, f"{cause}.", "Correct that file.", True)
            continue
        if is_connected(files):
            yield _checked(client, files)
        elif has_plugin(client):
            yield Connection(client.name, "it has the plugin")


def _checked(client: Client, files: list[SettingsFile]) -> Connection:
    name = client.name
    servers = [server for file in files if (server := file.server()) is not None]
    options = _options_of(servers[0].get("args")) if servers else []
    again = f"Run `{system.command_line('chorus', 'connect', name, *options)}`."
    hooks = [command for file in files for command in file.hook_commands()]
    if has_plugin(client):
        fix = f"Run `chorus connect {name} --remove`, and keep the plugin."
        return Connection(name, "It has the plugin too, so every hook runs twice.", fix)
    if not servers:
        return Connection(name, "It has the hooks, but not the server.", again, True)
    for program in [str(servers[0].get("command")), *map(_program_of, hooks)]:
        if not shutil.which(program):
            return Connection(name, f"It starts {program}, which is not there.", again, True)
    lacking = [key for file in files for key in file.wanted.server if key not in servers[0]]
    if lacking := [key for key in lacking if key != "type"]:
        return Connection(name, f"Its server's entry lacks {', '.join(lacking)}.", again)
    wanted = sum(len(file.wanted.hooks) for file in files)
    if len(hooks) < wanted:
        return Connection(name, f"It has {len(hooks)} of the {wanted} hooks.", again)
    return Connection(name, f"the server and {len(hooks)} hooks" if hooks else "the server")


def _options_of(words: object) -> list[str]:
    """Return the vault and member that a server is started with, which `connect` needs again."""
    if not isinstance(words, list) or "mcp" not in words:
        return []
    pairs = pairwise(map(str, words[words.index("mcp") :]))
    return [word for pair in pairs if pair[0] in ("--vault", "--member") for word in pair]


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
