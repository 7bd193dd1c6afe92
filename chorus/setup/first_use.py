"""Find the vault that the settings name, and join it first if they name only its remote.

`Chorus` calls `opened` whenever it is created, so a member who was given a plugin with the group's
remote in it need not run `chorus join`.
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
    """Check that the vault exists, joining it if needed. Return its settings and notices."""
    if not config.uses_folder or is_joined_clone(config.vault):
        return config, ()
    if config.uses_git and config.remote and not is_vault(config.vault):
        home = config.vault or (home_of(config.group) if config.group else None)
        if is_vault(home):
            return config._replace(vault=home), ()
        if home is None or not os.path.isdir(home) or not os.listdir(home):
            return _join(config, config.remote, progress)
    if not is_vault(root := wiring.folder_of(config)):
        raise no_vault_at(root)
    return config, ()


def _join(config: Config, url: str, progress: Progress) -> tuple[Config, tuple[str, ...]]:
    is_first = not read_settings(config_file()).get("vault")
    ready = setup.join.join(config, url, progress, save_config=is_first)
    notice = f"Joined {ready.group}. The vault is at {ready.vault}."
    return config._replace(vault=Path(ready.vault)), (notice, *ready.notices)
