"""Show and save this machine's settings, for `config show`, `config set`, `init` and `join`.

These need no open vault. `chorus.config` defines the settings, and reads and writes their files.
This file decides what each command saves, and words the result.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from chorus.config import ARGUMENT, DEFAULT, Config, clone_file, is_vault, resolve
from chorus.config.files import config_file, read_settings, update_settings
from chorus.config.settings import SETTINGS, parse_setting, without_password
from chorus.errors import UsageError
from chorus.ops.result import Result, plain
from chorus.system import command_line


@dataclass(frozen=True)
class Setting:
    value: str | float | bool | None
    origin: str  # where the value comes from, such as "config file"


@dataclass(frozen=True)
class Settings(Result):
    file: str
    settings: dict[str, Setting]


def show(config: Config) -> Settings:
    """Return each setting with its origin, without the key or any password."""
    settings = {
        name: Setting(_shown(name, getattr(config, name)), config.origins.get(name, DEFAULT))
        for name in SETTINGS
    }
    return Settings(str(config_file()), settings)


def _shown(name: str, value: object) -> str | float | bool | None:
    shown: str | float | bool | None = plain(value)
    if name == "key" and shown:
        return "(set, never shown)"
    return without_password(shown) if isinstance(shown, str) else shown


def set_settings(values: Mapping[str, object]) -> Settings:
    """Save settings in the config file. An empty text removes one."""
    given = {name: str(value).strip() for name, value in values.items() if value is not None}
    if not given or not set(given) <= set(SETTINGS):
        raise UsageError(f"Say what to set, as in --member alice. Settings: {', '.join(SETTINGS)}.")
    changes: dict[str, object] = {}  # None removes a setting.
    for name, text in given.items():
        changes[name] = plain(parse_setting(name, text, ARGUMENT)) if text else None
    if changes.get("backend") == "rest" and read_settings(config_file()).get("vault"):
        # The server's vault becomes this machine's default, so the clone's settings are removed.
        # The clone remembers its own member.
        changes = {"vault": None, "group": None, "remote": None, **changes}
    update_settings(config_file(), changes)
    config = resolve()
    notices = _overridden(config, changes)
    return Settings(str(config_file()), show(config).settings, notices=tuple(notices))


def _overridden(config: Config, saved: Mapping[str, object]) -> list[str]:
    """Return a notice for each saved value that loses to another source, such as a variable."""
    notices = []
    for name, value in saved.items():
        if value is None or name not in config.origins:
            continue
        in_force = getattr(config, name)
        if plain(in_force) != value:
            notices.append(
                f"Here the {name} is still {_shown(name, in_force)} ({config.origins[name]}), "
                "which wins over the config file."
            )
    return notices


def remember(config: Config, group: str, *, save_config: bool) -> list[str]:
    """Save the settings with which a vault was set up, for `init` and `join`.

    A vault on this disk gets its member and backend saved in a settings file of its own. With
    `save_config`, the vault also becomes the default in the machine's config file, and a notice is
    returned if another vault was the default until now.
    """
    notices = _change_of_default(config) if save_config else []
    backend = None if config.uses_git else config.backend
    is_local = not config.uses_server and config.vault is not None
    if is_local and config.vault:
        update_settings(clone_file(config.vault), {"member": config.member, "backend": backend})
    if save_config:
        changes: dict[str, object] = {"member": config.member, "group": group, "backend": backend}
        changes |= {"vault": config.vault if is_local else None, "remote": config.remote}
        if not is_local:
            changes["endpoint"] = config.endpoint
            if config.origins.get("key") == ARGUMENT:
                changes["key"] = config.key
        update_settings(config_file(), changes)
    return notices


def _change_of_default(config: Config) -> list[str]:
    """Return a notice on how to go back, if the config file has another vault as its default."""
    saved = read_settings(config_file())
    earlier = Path(os.path.realpath(os.path.expanduser(str(saved.get("vault")))))
    if not saved.get("vault") or earlier == config.vault or not is_vault(earlier):
        return []
    flags = []
    for name in ("vault", "member", "group", "remote"):
        flags += [f"--{name}", str(saved.get(name) or "")]
    back = command_line("chorus", "config", "set", *map(without_password, flags))
    return [
        f"This vault is now the machine's default, instead of {earlier}. Commands that run inside "
        f"a vault's folder still use that vault. To go back, run `{back}`."
    ]
