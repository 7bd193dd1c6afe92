"""Find the vault that the settings name, and join it first if they name only its remote.

`Chorus` calls `opened` whenever it is created, so a member who was given a plugin with the group's
remote in it need not run `chorus join`. The hooks, the server and the sync process also call
`with_clone`, which finds such a clone and never joins.
"""

import os
from pathlib import Path

from chorus import setup, wiring
from chorus.config import Config, is_joined_clone, is_vault, no_vault_at
from chorus.config.files import config_file, read_settings
from chorus.model.names import slug
from chorus.ports.progress import Progress


def home_of(group: str) -> Path:
    """Return the default folder for a group's clone."""
    return Path(os.path.realpath(Path.home() / "chorus" / slug(group)))


def with_clone(config: Config) -> Config:
    """Add the vault to settings that name only a remote, if it has been joined already."""
    if config.vault is None and config.uses_git and config.remote and config.group:
        home = home_of(config.group)
        return config._replace(vault=home) if is_vault(home) else config
    return config


def opened(config: Config, progress: Progress) -> tuple[Config, tuple[str, ...]]:
    """Check that the vault exists, joining it if needed. Return its settings and notices.

    It joins only if the settings name a remote, and the clone's folder is missing or empty.
    """
    if not config.uses_folder or is_joined_clone(config.vault):
        return config, ()
    if config.uses_git and config.remote and not is_vault(config.vault):
        folder = _folder_for_clone(config)
        if is_vault(folder):
            return config._replace(vault=folder), ()
        if not _has_files(folder):
            return _join(config, config.remote, progress)
    root = wiring.folder_of(config)
    if not is_vault(root):
        raise no_vault_at(root)
    return config, ()


def _folder_for_clone(config: Config) -> Path | None:
    """Return the folder that the settings name, or else the default one if they name a group."""
    if config.vault:
        return config.vault
    return home_of(config.group) if config.group else None


def _has_files(folder: Path | None) -> bool:
    return folder is not None and os.path.isdir(folder) and bool(os.listdir(folder))


def _join(config: Config, url: str, progress: Progress) -> tuple[Config, tuple[str, ...]]:
    is_first_vault = not read_settings(config_file()).get("vault")
    ready = setup.join.join(config, url, progress, save_config=is_first_vault)
    notice = f"Joined {ready.group}. The vault is at {ready.vault}."
    return config._replace(vault=Path(ready.vault)), (notice, *ready.notices)
