"""Choose the adapters that the settings call for, and put them together into an open `Vault`.

The API, the hooks and set-up get their adapters here. Each is imported only when it is needed.
`run` also opens a vault for one operation and closes it. Adapters that need no open vault, such as
the git repository for set-up and the embedding model for hooks, are handed out here too.
"""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from chorus.config import Config
from chorus.errors import ChorusError, ConfigError, NoVault
from chorus.ops.result import Result
from chorus.ports.backend import Backend
from chorus.ports.progress import Progress, no_progress
from chorus.vault import Vault
from chorus.vault.path_info import VaultPlaces
from chorus.vault.rules import GroupRules

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from chorus.model.search.relevance import Compare
    from chorus.ports.code import CodeRepositories
    from chorus.ports.index import Index
    from chorus.ports.repository import Repository
    from chorus.ports.signatures import Signatures
    from chorus.ports.source import Source

R = TypeVar("R", bound=Result)

ENTRY_POINTS = "chorus.backends"  # the group under which other packages register a backend

_NO_GIT = "The folder backend uses no git: sharing the folder is up to you."
_NOT_A_CLONE = (
    "This vault is not a git repository of its own, so CHORUS only writes its files. "
    "Commit them with the repository around it, or if there is none run `chorus init`."
)


def run(
    config: Config,
    operation: Callable[[Vault], R],
    progress: Progress = no_progress,
    moment: datetime | None = None,
) -> R:
    """Open the vault, run one operation, close the vault, and add its notices to the result.

    Each call opens its own `Vault`, so calls may overlap.
    """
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
    """Put a `Vault` together from its backend and index. The caller must close it.

    `moment` is for a write that has waited in the outbox, and is when it was asked for.
    """
    backend, rules = _open_backend(config)
    index = _open_index(config, backend, rules, progress)
    open_source = partial(_open_source, config)
    code = code_repositories(config)
    return Vault(config, backend, rules, index, progress, moment, open_source, code)


def _open_source(config: Config, path: str) -> Source:
    from chorus_adapters.source import FolderSource

    return FolderSource(path, config.vault)


def open_without_network(config: Config) -> Vault:
    """Open the vault without the network. One on a REST server is read from its local copy."""
    backend, rules = _open_backend(config, is_offline=True)
    index = _open_index(config, backend, rules, no_progress)
    return Vault(config, backend, rules, index, no_progress, code=code_repositories(config))


def lend_model(config: Config) -> None:
    """Let hooks use this process's embedding model, since they have no time to load their own."""
    from chorus_adapters.embeddings.service import lend

    lend(config.state)


def borrow_model(config: Config) -> AbstractContextManager[Compare | None]:
    """Connect to the embedding model of a running MCP server. It gives None if there is none."""
    from chorus_adapters.embeddings.service import borrowed

    return borrowed(config.state)


def code_repositories(config: Config) -> CodeRepositories:
    from chorus_adapters.git.code_repositories import GitCodeRepositories

    return GitCodeRepositories(config.state)


def _open_backend(config: Config, *, is_offline: bool = False) -> tuple[Backend, GroupRules]:
    """Open the backend that the settings name. A git vault with no `.git` is a plain folder."""
    if config.uses_git and os.path.exists(folder_of(config) / ".git"):
        return _git(config)
    if config.uses_server:
        from chorus_adapters.rest.backend import open_rest

        return open_rest(config, GroupRules, is_offline=is_offline)
    backend = _folder(config) if config.uses_folder else _registered(config)
    return backend, GroupRules(backend.store)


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


def _folder(config: Config) -> Backend:
    from chorus_adapters.disk.worktree import FolderWorktree
    from chorus_adapters.folder import FolderStore

    root = folder_of(config)
    return Backend(
        FolderStore(root, config.state, config.holder),
        without_sync=_NOT_A_CLONE if config.uses_git else _NO_GIT,
        worktree=FolderWorktree(root),
    )


def _git(config: Config) -> tuple[Backend, GroupRules]:
    from chorus_adapters.disk.worktree import FolderWorktree
    from chorus_adapters.git.history import GitHistory
    from chorus_adapters.git.store import GitStore
    from chorus_adapters.git.sync.git_sync import GitSync

    root = folder_of(config)
    store = GitStore(root, config.state, config.holder, config.today)
    rules = GroupRules(store)
    sync = GitSync(
        root, config.state, config.holder, rules, timeout=config.timeout, today=config.today
    )
    history = GitHistory(root)
    worktree = FolderWorktree(root, history.uncommitted)
    backend = Backend(store, history, sync, removals=sync, notices=store.notices, worktree=worktree)
    return backend._replace(signatures=lambda: _signatures(root)), rules


def _signatures(root: Path) -> Signatures:
    from chorus_adapters.git.signatures import GitSignatures

    return GitSignatures(root)


def _registered(config: Config) -> Backend:
    """Open a backend that another package has registered as an entry point."""
    from importlib.metadata import entry_points

    registered = entry_points(group=ENTRY_POINTS)
    if config.backend not in registered.names:
        known = ", ".join(["git", "folder", "rest", *sorted(registered.names)])
        raise ConfigError(f"There is no backend called {config.backend!r}. Use one of: {known}.")
    backend: Backend = registered[config.backend].load()(config)
    return backend


def _open_index(config: Config, backend: Backend, rules: GroupRules, progress: Progress) -> Index:
    from chorus_adapters.disk import head_start
    from chorus_adapters.index.sqlite import SqliteIndex

    return SqliteIndex(
        backend,
        config.state,
        config.holder,
        VaultPlaces(rules),
        progress=progress,
        early_digest=lambda: head_start.take(config.vault) if config.vault else None,
    )
