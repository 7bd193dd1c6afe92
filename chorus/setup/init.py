"""Carry out `chorus init`: make a new vault, or adopt a folder without changing its notes.

`remote.py` decides how the folder meets its git remote, and `chorus/vault/scaffold.py` plans the
files. `join.py` shares the last step, `finish`, and the result, `Ready`.
"""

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
from chorus.ops.syncing.sync import sync_or_error, unshared
from chorus.ports.progress import Progress
from chorus.setup.configure import remember
from chorus.setup.remote import check_branch, plan_start
from chorus.vault import Vault, workflow
from chorus.vault.marker import find_zone
from chorus.vault.scaffold import IGNORED, plan_scaffold
from chorus.vault.writing import write

# Before sharing, up to this many files are listed one by one. More are summed up in lines.
_MOST_FILES_LISTED = 15
_MOST_SUMMARY_LINES = 60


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
    if _is_given(config, "vault") or not config.uses_folder:
        return config
    if _is_given(config, "endpoint"):
        return resolve(**{**arguments, "backend": "rest"})
    return resolve(**{**arguments, "vault": os.getcwd()})


def _is_given(config: Config, setting: str) -> bool:
    """Return whether a setting has come from anywhere but the saved config file."""
    return config.origins.get(setting, FILE) != FILE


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
        vault.rules.is_adopting = True  # so that this first sync renames no note
        return finish(vault, gather=True, save_config=save_config)

    return wiring.run(config, create, progress)


def finish(vault: Vault, *, gather: bool, save_config: bool) -> Ready:
    """Save the settings and sync, which is the last step of both `init` and `join`."""
    config = vault.config
    remote: str | None = None
    branch: str | None = None
    if vault.backend.history:
        repository = wiring.open_repository(config)
        remote, branch = repository.remote(), repository.branch()
    group = vault.marker.group
    vault.notify(*remember(config._replace(remote=remote), group, save_config=save_config))
    outcome = sync_or_error(vault, gather=gather, push=True)
    failure = outcome.code if isinstance(outcome, ChorusError) else None
    shared = bool(remote and outcome and not failure and not unshared(vault))
    shown = without_password(remote) if remote else remote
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
    """Write the files that a vault starts with, or with `apply` off only check that they can be."""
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
    remote = repository.remote() or config.remote
    if remote and not yes:
        _confirm_sharing(repository.would_share(IGNORED), remote)
    notices = repository.prepare(config.remote, branch=start.branch)
    return notices + repository.make_room(start.starter_notes, config.member or "")


def _confirm_sharing(files: Sequence[str], remote: str) -> None:
    """Raise `NeedsConfirmation` if there are existing files that would be shared."""
    if not files:
        return
    listing = "".join(f"  {line}\n" for line in _listing(sorted(files)))
    raise NeedsConfirmation(
        f"This would share {counted(len(files), 'file')} with everyone who can read "
        f"{without_password(remote)}:\n{listing}"
        "Move what is yours alone into private/. To share the rest, run it again with --yes.",
        files=sorted(files),
    )


def _listing(files: list[str]) -> list[str]:
    """Return a line for each file, or if there are many for each top folder: `Work/ (12 files)`."""
    if len(files) <= _MOST_FILES_LISTED:
        return files
    counts: Counter[str] = Counter()
    for path in files:
        top, slash, _ = path.partition("/")
        counts[top + slash] += 1
    lines = [
        f"{name} ({counted(count, 'file')})" if name.endswith("/") else name
        for name, count in counts.items()
    ]
    left_out = len(lines) - _MOST_SUMMARY_LINES
    if left_out > 0:
        return [*lines[:_MOST_SUMMARY_LINES], f"… and {left_out} more"]
    return lines
