"""Read and write the JSON files that hold settings on this machine.

It also says where the config file and the state folders are. The files are read directly and not
through a port, since the settings are what chooses the adapters.
"""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from chorus.errors import ConfigError
from chorus.model.jsonfile import parse_object


def config_file() -> Path:
    path = os.environ.get("CHORUS_CONFIG") or "~/.claude/chorus-memory/config.json"
    return Path(os.path.abspath(os.path.expanduser(path)))


def state_root() -> Path:
    """Return the folder that holds this machine's state for all vaults."""
    path = os.environ.get("CHORUS_STATE_DIR") or "~/.chorus-memory"
    return Path(os.path.abspath(os.path.expanduser(path)))


def read_settings(path: Path) -> dict[str, object]:
    """Read a settings file. A missing one sets nothing."""
    try:
        settings = parse_object(path.read_bytes(), str(path))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Check the file.") from error
    for name, value in settings.items():
        if isinstance(value, list | dict) and name in {"member", "group", "vault", "remote", "key"}:
            raise ConfigError(f'"{name}" in {path} is a list or an object. Make it one text.')
    return settings


def update_settings(path: Path, changes: Mapping[str, object]) -> None:
    """Set some settings, or remove them with None, in a file that only its owner can read."""
    import tempfile  # Kept off the paths that only read.

    from chorus import system

    merged = {**read_settings(path), **changes}
    kept = {name: value for name, value in merged.items() if value is not None}
    text = json.dumps(kept, indent=2, default=str) + "\n"
    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor, temporary = tempfile.mkstemp(dir=target.parent)  # made with mode 0600
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
        system.when_free(os.replace, temporary, target)
    except OSError as error:
        raise ConfigError(
            f"Cannot write {path}: {error.strerror}. "
            "Make its folder writable, or point CHORUS_CONFIG elsewhere."
        ) from error
