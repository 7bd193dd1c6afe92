"""Carry out `chorus connect`: add our MCP server and hooks to a client, or remove them.

A client is the program in which an agent runs, such as Claude Code, Codex or Cursor. `clients.py`
says what each client's settings files should hold, and `settings_files.py` edits them, with
`jsonc.py` and `toml_table.py`. `checks.py` reports on them for `doctor`.
"""

import os
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from chorus import system
from chorus.config import ARGUMENT, Config
from chorus.config.files import state_root
from chorus.errors import ConfigError, UsageError
from chorus.ops.result import Result
from chorus.setup.connect import jsonc
from chorus.setup.connect.clients import CLIENTS, Client, Program
from chorus.setup.connect.settings_files import SettingsFile

_PLUGIN_PREFIX = "chorus-memory@"  # Claude Code lists a plugin as `NAME@MARKETPLACE`.


@dataclass(frozen=True)
class FoundClient:
    name: str
    title: str
    connected: bool


@dataclass(frozen=True)
class Connected(Result):
    files: tuple[str, ...]  # the client's settings files, or with no client those that are set up
    changed: bool
    clients: tuple[FoundClient, ...]  # the one that was named, or all that were found


def connect(config: Config, name: str | None, *, remove: bool) -> Connected:
    """Connect or disconnect the client of this name. With no name, list those found."""
    if name is None and not remove:
        return _list_clients()
    client = CLIENTS.get((name or "").strip().lower())
    if client is None:
        raise UsageError(f"Say which client: {', '.join(CLIENTS)}.")
    # How CHORUS is started matters only for adding it.
    program = Program(["chorus"]) if remove else _this_program(config)
    # Every file is read and edited before any is written, so a broken one changes nothing.
    files = [SettingsFile(wanted) for wanted in client.wanted(client.folder(), program)]
    if not remove and has_plugin(client):
        raise UsageError(
            "Claude Code has the CHORUS plugin, which brings the same server and hooks. "
            "Keep that, or first run `claude plugin uninstall chorus-memory`."
        )
    for file in files:
        if remove:
            file.remove()
        else:
            file.add()
    saved = [file.save() for file in files]
    return Connected(
        files=tuple(str(file.wanted.file) for file in files),
        changed=any(saved),
        clients=(FoundClient(client.name, client.title, connected=not remove),),
        notices=() if remove else _advice(config, client),
    )


def settings_files(client: Client) -> list[SettingsFile]:
    """Read a client's settings files, to see what they hold."""
    return [SettingsFile(each) for each in client.wanted(client.folder(), Program(["chorus"]))]


def is_connected(files: Sequence[SettingsFile]) -> bool:
    return any(file.server() is not None or file.hook_commands() for file in files)


def has_plugin(client: Client) -> bool:
    """Return whether the client is Claude Code, with the CHORUS plugin turned on."""
    if client.name != "claude-code":
        return False
    try:
        settings = jsonc.parse((client.folder() / "settings.json").read_text(encoding="utf-8"))
        plugins = settings["enabledPlugins"]
        return any(is_on and name.startswith(_PLUGIN_PREFIX) for name, is_on in plugins.items())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def _list_clients() -> Connected:
    """List the clients that are installed or connected on this machine."""
    found, paths, notices = [], [], []
    for client in CLIENTS.values():
        try:
            files = settings_files(client)
        except ConfigError as error:
            files = []
            notices.append(error.message)
        paths += [str(file.wanted.file) for file in files if is_connected([file])]
        connected = is_connected(files) or has_plugin(client)
        if connected or _is_installed(client):
            found.append(FoundClient(client.name, client.title, connected))
    return Connected(tuple(paths), False, tuple(found), notices=tuple(notices))


def _is_installed(client: Client) -> bool:
    try:
        # CHORUS keeps its own config file in Claude Code's folder.
        has_files = set(os.listdir(client.folder())) != {"chorus-memory"}
    except OSError:
        has_files = False
    return has_files or bool(client.command and shutil.which(client.command))


def _this_program(config: Config) -> Program:
    """Return how to start this copy of CHORUS, by full path since a desktop app has no PATH."""
    if Path(__file__).is_relative_to(state_root() / "engines"):
        raise ConfigError(
            "This copy of CHORUS belongs to the Claude plugin, and goes away at its next update. "
            "Install CHORUS with pipx, and connect with that."
        )
    script = Path(sysconfig.get_path("scripts"), f"chorus{system.PROGRAM_SUFFIX}")
    start = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "chorus"]
    options = []
    for name in ("vault", "member"):
        if config.origins.get(name) == ARGUMENT:  # It was given to `connect`, and is passed on.
            options += [f"--{name}", str(getattr(config, name))]
    return Program(start, options)


def _advice(config: Config, client: Client) -> tuple[str, ...]:
    notices = [client.advice] if client.advice else []
    if not config.member or not (config.vault or config.remote or config.endpoint):
        notices.append(
            "This machine has no vault yet. Run `chorus join URL --member NAME`, or `chorus init`."
        )
    return tuple(notices)
