"""Show and save this machine's settings, for `config show`, `config set`, `init` and `join`."""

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
    origin: str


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
    changes = {
        name: plain(parse_setting(name, text, ARGUMENT)) if text else None
        for name, text in given.items()
    }
    if changes.get("backend") == "rest" and read_settings(config_file()).get("vault"):
        # The hosted vault becomes this machine's default. The clone remembers its own member.
        changes = dict.fromkeys(("vault", "group", "remote")) | changes
    update_settings(config_file(), changes)
    config = resolve()
    overridden = [
        f"Here the {name} is still {_shown(name, getattr(config, name))} ({config.origins[name]}), "
        "which wins over the config file."
        for name, value in changes.items()
        if value is not None and name in config.origins and plain(getattr(config, name)) != value
    ]
    return Settings(str(config_file()), show(config).settings, notices=tuple(overridden))


def remember(config: Config, group: str, *, save_config: bool) -> list[str]:
    """Make this vault the machine's default, and note in the clone whose it is.

    Returns a notice if another vault was the default until now.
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
    saved = read_settings(config_file())
    earlier = Path(os.path.realpath(os.path.expanduser(str(saved.get("vault")))))
    if not saved.get("vault") or earlier == config.vault or not is_vault(earlier):
        return []
    names = ("vault", "member", "group", "remote")
    flags = [word for name in names for word in (f"--{name}", str(saved.get(name) or ""))]
    back = command_line("chorus", "config", "set", *map(without_password, flags))
    return [
        f"This vault is now the machine's default, instead of {earlier}. Commands that run inside "
        f"a vault's folder still use that vault. To go back, run `{back}`."
    ]
