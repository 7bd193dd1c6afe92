"""Work out the settings to use: `resolve` combines their sources into a `Config`.

Each comes from the first of these that has it: an argument, a per-member build, the environment,
the clone and the config file.

Each such source is a *layer*, and a setting's *origin* is the name of the layer that gave it. A
*per-member build* is a plugin from `chorus build`, which has one member's settings *baked* in. If
no layer before the clone names a vault, the one around the current folder is used, if there is one.

So the tests of whether a folder is a vault or a joined clone are here too. `settings.py` parses one
value, and `files.py` reads and writes the files.
"""

import os
import zlib
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from chorus.config.files import config_file, read_settings, state_root
from chorus.config.settings import SETTINGS, parse_setting
from chorus.errors import ConfigError, NoVault
from chorus.model.paths import MARKER

# The origins, as `config show` prints them. That of an environment variable is its name.
ARGUMENT = "argument"
BUILD = "baked into this build"
NEAREST = "nearest marker"
CLONE = "remembered by this clone"
FILE = "config file"
DEFAULT = "default"

_CLONE_FILE = "chorus-clone.json"
# These describe the config file's own vault, and must not leak into another one.
_PER_VAULT_SETTINGS = ("group", "remote", "backend", "endpoint", "key")

Layer = tuple[str, Mapping[str, object]]


class Config(NamedTuple):
    """This holds the value of every setting, and in `origins` where each came from."""

    origins: Mapping[str, str]
    member: str | None = None
    group: str | None = None
    vault: Path | None = None
    remote: str | None = None
    source: str | None = None  # the git URL or wheel from which CHORUS is installed
    backend: str = "git"
    endpoint: str | None = None  # the REST server's address
    key: str | None = None  # the REST server's API key
    verify: bool | Path = True  # whether to check its certificate, or the one to accept
    timeout: float = 30  # seconds to wait for the network, and for the REST lock
    workers: int = 8  # REST requests at once
    lock_ttl: float = 60  # seconds until a dead process's REST lock expires
    client: str = "chorus"  # only a part of the name in `holder`
    dup_gate: str = "block"  # the duplicate gate: block, warn or off
    reflect_min_turns: int = 8  # before the Stop hook suggests saving
    half_life: float = 90  # days in which recall's freshness bonus halves
    today: date | None = None  # a date to use instead of the clock's
    state_root: Path | None = None  # None is the usual one. `demo` has its own.
    workdir: Path | None = None  # Its repository decides the project. None is the current folder.
    hooks_off: str = ""  # events with commas between them, or `all`

    def __repr__(self) -> str:
        return f"Config(member={self.member!r}, vault={self.vault!r}, backend={self.backend!r})"

    @property
    def uses_git(self) -> bool:
        return self.backend == "git"

    @property
    def uses_folder(self) -> bool:
        """Return whether the vault is a folder on this machine, with or without git."""
        return self.backend in ("git", "folder")

    @property
    def uses_server(self) -> bool:
        """Return whether the vault is reached through Obsidian's REST plugin."""
        return self.backend == "rest"

    @property
    def state(self) -> Path:
        """Return this machine's folder for the vault's index, locks and queue."""
        has_no_folder = self.uses_server or self.vault is None
        location = (self.endpoint or self.backend) if has_no_folder else str(self.vault)
        return (self.state_root or state_root()) / _state_name(location)

    @property
    def place(self) -> str:
        """Return where the vault is, as a member would name it."""
        return str(self.endpoint if self.uses_server else self.vault)

    @property
    def trusted_file(self) -> Path:
        """Return where `chorus trust` keeps the server's certificate."""
        return self.state / "certificate.pem"

    @property
    def certificate(self) -> Path | None:
        """Return the one certificate to accept from the server, or None if none is pinned."""
        if isinstance(self.verify, Path):
            return self.verify
        return self.trusted_file if self.verify and self.trusted_file.exists() else None

    @property
    def given(self) -> dict[str, object]:
        """Return the settings that were arguments, from which another process can find the rest."""
        names = (name for name, origin in self.origins.items() if origin == ARGUMENT)
        return {name: getattr(self, name) for name in names}

    @property
    def holder(self) -> str:
        """Return how this process names itself in a lock."""
        return f"{self.member or 'reader'}-{self.client}-{os.getpid()}"


def _state_name(location: str) -> str:
    """Name a vault's state folder by the last part of its location and a checksum of the whole."""
    name = "".join(c for c in os.path.basename(location)[:40] if c.isascii() and c.isalnum())
    return f"{name or 'vault'}-{zlib.crc32(os.fsencode(location)):08x}"


def clone_file(vault: Path) -> Path:
    """Return where a clone remembers who joined it. Inside `.git`, that moves with the folder."""
    if os.path.isdir(vault / ".git"):
        return vault / ".git" / _CLONE_FILE
    return state_root() / _state_name(str(vault)) / "clone.json"


def resolve(**arguments: object) -> Config:
    """Combine all sources of settings, with `arguments` winning over the rest."""
    if unknown := arguments.keys() - SETTINGS.keys():
        raise ConfigError(f"{min(unknown)!r} is not a setting. Use one of: {', '.join(SETTINGS)}.")
    layers = _layers(arguments)
    values: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for name in SETTINGS:
        if value_and_origin := _first_value(name, layers):
            values[name], origins[name] = value_and_origin
    if "endpoint" in values and "backend" not in values and "vault" not in values:
        values["backend"], origins["backend"] = "rest", "an endpoint and no vault"
    return Config(origins, **values)


def _layers(arguments: Mapping[str, object]) -> list[Layer]:
    """Collect the sources of settings, strongest first.

    The vault is worked out on the way. It decides which clone's settings are read, and which of the
    config file's apply.
    """
    baked = _baked()
    layers: list[Layer] = [(ARGUMENT, arguments), (BUILD, baked)]
    for name, rule in SETTINGS.items():
        layers.append((rule.variable, {name: os.environ.get(rule.variable)}))
    if not _first_value("vault", layers):
        layers.append((NEAREST, {"vault": _nearest_vault()}))
    saved = read_settings(config_file())
    if _is_for_another_group(baked, saved):
        saved = _without(saved, "vault", *_PER_VAULT_SETTINGS)
    vault, _ = _first_value("vault", [*layers, (FILE, saved)]) or (None, None)
    if vault is not None:
        layers.append((CLONE, read_settings(clone_file(vault))))
    layers.append((FILE, _applicable(saved, vault)))
    return layers


def _is_for_another_group(baked: dict[str, object], saved: dict[str, object]) -> bool:
    """Return whether the build names another remote or endpoint than the config file does."""
    for name in ("remote", "endpoint"):
        if baked.get(name) is not None and baked[name] != saved.get(name):
            return True
    return False


def _baked() -> dict[str, object]:
    """Read the settings of a per-member build, from the file that its launcher names.

    A certificate that they name lies beside that file.
    """
    file = os.environ.get("CHORUS_BAKED")
    baked = read_settings(Path(file)) if file else {}
    if file and str(baked.get("verify")).endswith(".pem"):
        baked["verify"] = Path(file).parent / str(baked["verify"])
    return baked


def _applicable(saved: dict[str, object], vault: Path | None) -> dict[str, object]:
    """Return the config file's settings, without those of a vault other than the one in use."""
    saved_vault, _ = _first_value("vault", [(FILE, saved)]) or (None, None)
    if saved_vault is not None:
        return saved if saved_vault == vault else _without(saved, *_PER_VAULT_SETTINGS)
    if vault is not None and saved.get("backend") == "rest":
        # The file describes a vault on a server, but a folder is in use.
        return _without(saved, "group", "backend")
    return saved


def _without(settings: dict[str, object], *names: str) -> dict[str, object]:
    return {name: value for name, value in settings.items() if name not in names}


def _first_value(name: str, layers: list[Layer]) -> tuple[Any, str] | None:
    """Return a setting's parsed value and its origin, from the first layer that has it."""
    for origin, values in layers:
        value = values.get(name)
        if value is not None and str(value).strip():
            where = str(config_file()) if origin == FILE else origin
            return parse_setting(name, str(value).strip(), where), origin
    return None


def _nearest_vault() -> Path | None:
    try:
        return vault_around(Path.cwd())
    except FileNotFoundError:
        return None


def vault_around(path: Path) -> Path | None:
    """Find the nearest vault at or above a path."""
    for folder in (path, *path.parents):
        if is_vault(folder) or is_joined_clone(folder):
            return folder
    return None


def is_vault(folder: Path | None) -> bool:
    return folder is not None and os.path.isfile(folder / MARKER)


def is_joined_clone(folder: Path | None) -> bool:
    """Return whether `init` or `join` set this clone up.

    It can sync even after its marker is deleted.
    """
    return folder is not None and os.path.isfile(folder / ".git" / _CLONE_FILE)


def no_vault_at(place: object, *, is_clone: bool = False) -> NoVault:
    """Return the error for a place that has no marker."""
    if is_clone:
        return NoVault(
            f"{place} has lost its marker, {MARKER}. Run `chorus sync --restore` to get it back."
        )
    return NoVault(
        f"{place} is not a CHORUS vault: it has no {MARKER}. "
        "Run `chorus init` to make it one, or `chorus join URL` to get your group's."
    )
