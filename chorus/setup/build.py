"""Carry out `chorus build`: make a Claude plugin or Claude Desktop bundle for one member.

The archive holds a copy of CHORUS and that member's settings, which are said to be "baked" in.

It belongs to set-up because that archive is how the member installs CHORUS. This file chooses the
settings and writes the archive. `bundle.py` gives a bundle's files, and `engine_archive.py` packs
the copy of CHORUS.
"""

import json
import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from chorus import system, wiring
from chorus.config import Config, is_vault
from chorus.config.settings import without_password
from chorus.errors import ConfigError, ReadOnly
from chorus.model.names import check_member
from chorus.ops.result import Result
from chorus.setup.bundle import bundle_files
from chorus.setup.engine_archive import engine_archive, server_requirement, source_files
from chorus_scaffold import ROOT

_SKILL = "skills/chorus-memory/SKILL.md"
_CERTIFICATE = "certificate.pem"


@dataclass(frozen=True)
class Built(Result):
    path: str
    member: str
    group: str
    has_key: bool


def build(
    config: Config, label: str, *, bake_key: bool, folder: Path, desktop: bool = False
) -> Built:
    """Write the plugin archive, or Claude Desktop's bundle, for the member `label`."""
    member = check_member(label)
    baked = {"member": member, "group": _group(config), **_backend_settings(config, bake_key)}
    path = folder.absolute() / f"chorus-memory-{member}.{'mcpb' if desktop else 'plugin'}"
    program = bundle_files(baked) if desktop else _plugin_files(member)
    try:
        _write(path, chain(program, _settings_files(config, baked)))
    except OSError as error:
        raise ReadOnly(f"Cannot build {path}: {error.strerror}. Choose another --out.") from error
    notices = []
    if bake_key:
        notices.append(f"The archive holds the group's key. Hand it to {member} privately.")
    elif "endpoint" in baked and desktop:
        notices.append(f"No key is baked in: Claude Desktop asks {member} for it.")
    elif "endpoint" in baked:
        notices.append(f"No key is baked in: {member} sets CHORUS_KEY, or you pass --bake-key.")
    return Built(str(path), member, baked["group"], bake_key, notices=tuple(notices))


def _group(config: Config) -> str:
    if config.group:
        return config.group
    if is_vault(config.vault) or config.uses_server:
        with closing(wiring.open_vault(config)) as vault:
            return vault.marker.group
    raise ConfigError("A build needs the name of the group. Pass --group NAME.")


def _backend_settings(config: Config, bake_key: bool) -> dict[str, str]:
    """Return the settings by which the member reaches the vault: a remote or an endpoint."""
    if config.endpoint and (config.uses_server or bake_key):
        return _rest_settings(config, config.endpoint, bake_key)
    if bake_key:
        raise ConfigError(
            "Only the REST backend has a key. Give an --endpoint, or drop --bake-key."
        )
    return _git_settings(config)


def _rest_settings(config: Config, endpoint: str, bake_key: bool) -> dict[str, str]:
    settings = {"backend": "rest", "endpoint": endpoint}
    if bake_key:
        if not config.key:
            raise ConfigError("There is no key to bake in. Set CHORUS_KEY, or drop --bake-key.")
        settings["key"] = config.key
    if config.certificate:
        settings["verify"] = _CERTIFICATE
    return settings


def _git_settings(config: Config) -> dict[str, str]:
    remote = config.remote
    if not remote and is_vault(config.vault):
        remote = wiring.open_repository(config).remote()
    if remote is None:
        raise ConfigError("A build needs the group's remote. Pass --remote URL or --endpoint URL.")
    # A password in the URL is the builder's own, and must not be handed on.
    return {"backend": "git", "remote": without_password(remote)}


def _plugin_files(member: str) -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each file of the plugin. `engine.zip` is the copy of CHORUS."""
    for name, data in source_files(ROOT / "plugin"):
        if name == _SKILL:
            data = data.replace(b"You work for me", f"I am {member}. You work for me".encode())
        yield name, data
    yield "engine.zip", engine_archive()
    yield "server-requirement.txt", server_requirement().encode()


def _settings_files(config: Config, baked: dict[str, str]) -> Iterator[tuple[str, bytes]]:
    yield "baked.json", json.dumps(baked, indent=2).encode()
    if "verify" in baked and config.certificate:
        yield _CERTIFICATE, config.certificate.read_bytes()


def _write(path: Path, contents: Iterator[tuple[str, bytes]]) -> None:
    """Write the archive in one step, readable only by its owner since it may hold a key."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        unfinished = Path(scratch, path.name)
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in contents:
                archive.writestr(name, data)
        unfinished.chmod(0o600)
        system.when_free(os.replace, unfinished, path)
