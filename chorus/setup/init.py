"""Carry out `chorus init`: make a new vault, or adopt a folder without changing its notes."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import tzlocal

from chorus import wiring
from chorus.config import FILE, Config, resolve
from chorus.config.settings import without_password
from chorus.errors import ChorusError, ConfigError, NeedsConfirmation, ReadOnly, UsageError
from chorus.model.paths import MARKER
from chorus.model.text import counted
from chorus.ops.result import Result
from chorus.ops.share.sync import sync_or_error, unshared
from chorus.ports.progress import Progress
from chorus.setup.configure import remember
from chorus.setup.remote import check_branch, plan_start
from chorus.vault import Vault, workflow
from chorus.vault.marker import find_zone
from chorus.vault.scaffold import IGNORED, plan_scaffold
from chorus.vault.writing import write


@dataclass(frozen=True)
class Ready(Result):
    vault: str
    group: str
    member: str
    remote: str | None
    shared: bool  # whether the remote has everything
    branch: str | None = None  # on the remote
    failure: str | None = None  # the code of the error that kept it from being shared


def located(**arguments: object) -> Config:
    """Resolve the settings for `init`. With no vault given, use this folder, not the saved one."""
    config = resolve(**arguments)
    if config.origins.get("vault", FILE) != FILE or not config.uses_folder:
        return config
    if config.origins.get("endpoint", FILE) != FILE:
        return resolve(**{**arguments, "backend": "rest"})
    return resolve(**{**arguments, "vault": os.getcwd()})


def init(
    config: Config,
    progress: Progress,
    *,
    timezone: str | None = None,
    yes: bool = False,
    branch: str | None = None,
    save_config: bool = True,
) -> Ready:
    """Check that all will work, set up git, write the vault's files, and share them."""
    zone = str(find_zone(timezone, "given with --timezone")) if timezone else _local_zone()
    check_branch(branch)
    wiring.run(config, lambda vault: _dry_run(vault, zone))
    notices = _prepare_git(config, branch, yes) if config.uses_git else []

    def create(vault: Vault) -> Ready:
        vault.notify(*notices)
        _scaffold(vault, zone, apply=True)
        if config.remote and vault.backend.history and workflow.lacks_source(vault):
            vault.notify(f"{workflow.NO_SOURCE} {workflow.HOW_TO_SET_SOURCE}")
        vault.rules.is_adopting = True
        return finish(vault, gather=True, save_config=save_config)

    return wiring.run(config, create, progress)


def finish(vault: Vault, *, gather: bool, save_config: bool) -> Ready:
    """Save the settings and sync, which is the last step of both `init` and `join`."""
    config = vault.config
    repository = wiring.open_repository(config) if vault.backend.history else None
    remote, branch = (repository.remote(), repository.branch()) if repository else (None, None)
    group = vault.marker.group
    vault.notify(*remember(config._replace(remote=remote), group, save_config=save_config))
    outcome = sync_or_error(vault, gather=gather, push=True)
    failure = outcome.code if isinstance(outcome, ChorusError) else None
    shared = bool(remote and outcome and not failure and not unshared(vault))
    shown = remote and without_password(remote)
    return Ready(config.place, vault.marker.group, vault.member, shown, shared, branch, failure)


def _local_zone() -> str:
    try:
        return str(find_zone(tzlocal.get_localzone_name() or "UTC", "of this machine"))
    except (LookupError, ValueError, OSError, ConfigError):
        return "UTC"


def _dry_run(vault: Vault, zone: str) -> Result:
    """Raise any error that the real run would, before the first file is made."""
    if vault.config.uses_folder:
        _check_writable(vault.config)
    _scaffold(vault, zone, apply=False)
    return Result()


def _scaffold(vault: Vault, zone: str, *, apply: bool) -> None:
    group = vault.config.group
    if vault.store.read(MARKER):
        vault.marker.check_writable(vault.routes.schema_version)
        if group and group != vault.marker.group:
            vault.notify(f"This vault's group stays {vault.marker.group}. Change it in {MARKER}.")
    elif group is None:
        raise UsageError("A new vault needs the name of its group. Pass --group NAME.")
    else:
        now = datetime.now(find_zone(zone, ""))
        vault.now = datetime.combine(vault.config.today or now.date(), now.timetz())
    write(vault, "init", group or "", lambda draft: plan_scaffold(vault, draft, zone), apply=apply)


def _check_writable(config: Config) -> None:
    root = wiring.folder_of(config)
    nearest = next(folder for folder in (root, *root.parents) if os.path.exists(folder))
    if not nearest.is_dir():
        raise UsageError(f"{nearest} is a file. Give a folder for the vault.")
    if not os.access(nearest, os.W_OK):
        raise ReadOnly(f"{nearest} is read-only. Make it writable, or choose another folder.")


def _prepare_git(config: Config, branch: str | None, yes: bool) -> list[str]:
    """Make the folder a repository with its remote. Returns what the member should be told."""
    repository = wiring.open_repository(config)
    repository.require_git()
    if repository.is_nested():
        return [
            "This vault lies inside a larger git repository. CHORUS writes its files "
            "and leaves committing and pushing to you."
        ]
    start = plan_start(config, repository, branch)
    if (remote := repository.remote() or config.remote) and not yes:
        _confirm_sharing(repository.would_share(IGNORED), remote)
    notices = repository.prepare(config.remote, branch=start.branch)
    return notices + repository.make_room(start.starter_notes, config.member or "")


def _confirm_sharing(files: Sequence[str], remote: str) -> None:
    """Ask before existing files are shared. A long list is summed up by its top folders."""
    if not files:
        return
    tops = Counter("".join(path.partition("/")[:2]) for path in sorted(files))
    lines = [f"{top} ({counted(n, 'file')})" if top[-1] == "/" else top for top, n in tops.items()]
    listing = sorted(files) if len(files) <= 15 else lines[:60]
    more = f"\n  … and {len(lines) - 60} more" if len(files) > 15 and len(lines) > 60 else ""
    raise NeedsConfirmation(
        f"This would share {counted(len(files), 'file')} with everyone who can read "
        f"{without_password(remote)}:\n  " + "\n  ".join(listing) + more + "\n"
        "Move what is yours alone into private/. To share the rest, run it again with --yes.",
        files=sorted(files),
    )
