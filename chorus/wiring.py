"""From settings to adapters. Each is imported only when the settings call for it."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from chorus.config import Config
from chorus.errors import ChorusError, ConfigError, NoVault
from chorus.ops.result import Result
from chorus.ports.backend import Backend
from chorus.ports.progress import Progress, no_progress
from chorus.ports.sync import VaultRules
from chorus.vault import Vault
from chorus.vault.settings_files import settings_problem

if TYPE_CHECKING:
    from chorus.ports.index import Index
    from chorus.ports.repository import Repository

R = TypeVar("R", bound=Result)

ENTRY_POINTS = "chorus.backends"


def run(
    config: Config,
    operation: Callable[[Vault], R],
    progress: Progress = no_progress,
    moment: datetime | None = None,
) -> R:
    """Run one operation on a vault of its own, so that calls may overlap."""
    vault = open_vault(config, progress, moment)
    try:
        result = operation(vault)
    except ChorusError as error:
        error.add_notices([*vault.notices, *vault.backend.notices])
        raise
    finally:
        vault.close()
        vault.backend.close()
    vault.notify(*vault.backend.notices)
    return dataclasses.replace(result, notices=(*vault.notices, *result.notices))


def open_vault(
    config: Config, progress: Progress = no_progress, moment: datetime | None = None
) -> Vault:
    vault: Vault = Vault(
        config, _open_backend(config, lambda: vault), _open_index, progress, moment
    )
    return vault


def _open_backend(config: Config, vault: Callable[[], Vault]) -> Backend:
    if config.backend == "folder":
        return _folder(config, "The folder backend uses no git: sharing the folder is up to you.")
    if config.backend == "git":
        return _git(config, vault)
    if config.backend == "rest":
        from chorus_adapters.rest.backend import open_rest

        return open_rest(config, lambda path: vault().routes.merge_style(path))
    return _registered(config)


def folder_of(config: Config) -> Path:
    if config.vault is None:
        raise NoVault(
            "No vault is set. Make one with `chorus init PATH --group GROUP --member NAME`, "
            "get your group's with `chorus join URL --member NAME`, or pass --vault."
        )
    return config.vault


def open_repository(config: Config) -> Repository:
    from chorus_adapters.git.repository import GitRepository

    return GitRepository(folder_of(config), config.timeout)


def fetch_certificate(config: Config) -> str:
    from chorus_adapters.rest import tls

    return tls.fetch_certificate(config.endpoint or "", config.timeout)


def _folder(config: Config, without_sync: str) -> Backend:
    from chorus_adapters.folder import FolderStore

    store = FolderStore(folder_of(config), config.state, config.holder)
    return Backend(store, without_sync=without_sync)


def _git(config: Config, vault: Callable[[], Vault]) -> Backend:
    root = folder_of(config)
    if not os.path.exists(root / ".git"):
        return _folder(
            config,
            "This vault is not a git repository of its own, so CHORUS only writes its files. "
            "Commit them with the repository around it, or if there is none run `chorus init`.",
        )
    from chorus_adapters.git.history import GitHistory
    from chorus_adapters.git.store import GitStore
    from chorus_adapters.git.sync.ports import GitSync

    rules = VaultRules(
        merge_style=lambda path: vault().usable_routes.merge_style(path),
        member_of=lambda identity: vault().roster.member_of(identity),
        is_member=lambda name: vault().roster.has(name),
        settings_problem=settings_problem,
    )
    store = GitStore(root, config.state, config.holder)
    sync = GitSync(root, config.state, config.holder, rules, timeout=config.timeout)
    return Backend(store, GitHistory(root), sync, removals=sync, notices=store.notices)


def _registered(config: Config) -> Backend:
    from importlib.metadata import entry_points

    registered = entry_points(group=ENTRY_POINTS)
    if config.backend not in registered.names:
        known = ", ".join(["git", "folder", "rest", *sorted(registered.names)])
        raise ConfigError(f"There is no backend called {config.backend!r}. Use one of: {known}.")
    backend: Backend = registered[config.backend].load()(config)
    return backend


def _open_index(vault: Vault) -> Index:
    from chorus_adapters.disk import head_start
    from chorus_adapters.index.sqlite import SqliteIndex

    def route_of(path: str) -> tuple[str, bool] | None:
        route = vault.routes.match(path)
        return (route.kind, route.scaffolding) if route else None

    config = vault.config
    return SqliteIndex(
        vault.store,
        vault.backend.history,
        config.state,
        config.holder,
        route_of=route_of,
        progress=vault.progress,
        early_digest=lambda: head_start.take(config.vault) if config.vault else None,
    )
