"""Carry out `chorus join`: clone the group's vault, and become a member of it."""

import os
import shutil
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path

from chorus import system, wiring
from chorus.config import FILE, NEAREST, Config
from chorus.config.settings import without_password
from chorus.errors import AuthFailed, GitError, NoVault, ReadOnly, Unreachable, UsageError
from chorus.model.note import Note
from chorus.model.paths import MARKER
from chorus.ports.progress import Progress
from chorus.setup.first_use import home_of
from chorus.setup.init import Ready, finish
from chorus.setup.remote import check_branch
from chorus.vault import Vault, require_member
from chorus.vault.writing import onboard


def unattached(config: Config) -> Config:
    """Remove from the settings a vault that came from the working folder or the config file.

    `join` makes a new clone, and must not take that existing vault for its destination.
    """
    if config.origins.get("vault") in {FILE, NEAREST}:
        group = None if config.origins.get("group") == FILE else config.group
        return config._replace(vault=None, group=group)
    return config


def join(
    config: Config,
    url: str,
    progress: Progress,
    *,
    branch: str | None = None,
    save_config: bool = True,
) -> Ready:
    """Clone the vault unless it is there already, add the member's files, and sync."""
    require_member(config)
    check_branch(branch)
    try:
        root = _get_clone(config, url, branch)
    except OSError as error:
        raise ReadOnly(
            f"Cannot write to {error.filename}: {error.strerror}. Choose another folder."
        ) from error
    config = config._replace(vault=root, backend="git")
    notices = wiring.open_repository(config).prepare(url, branch=branch)

    def enter(vault: Vault) -> Ready:
        vault.notify(*notices)
        try:
            onboard(vault)
        except ReadOnly as error:
            vault.notify(error.message)
        return finish(vault, gather=False, save_config=save_config)

    return wiring.run(config, enter, progress)


def _get_clone(config: Config, url: str, branch: str | None) -> Path:
    """Clone into the given folder or `~/chorus/<group>`, and return it."""
    root = config.vault or (home_of(config.group) if config.group else None)
    if root is not None and root.exists():
        return _into_existing(config, root, url, branch)
    try:
        return _clone_aside(config, root, url, branch)
    except (AuthFailed, GitError, Unreachable):
        if root is None:
            raise
        # Git's settings may give the right key or address only inside `root`. If so, clone there.
        repository = wiring.open_repository(config._replace(vault=root))
        if not repository.depends_on_folder():
            raise
    return _clone(config, root, url, branch)


def _clone_aside(config: Config, root: Path | None, url: str, branch: str | None) -> Path:
    """Clone into a temporary folder and rename it to `root`, so that no partial clone is seen.

    Without a `root`, the folder is named for the group, which is known once the clone is there.
    """
    parent = (root or home_of("any")).parent  # All groups' default folders have one parent.
    parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".joining-", dir=parent))
    try:
        marker = _clone(config, scratch / "vault", url, branch) / MARKER
        if root is None:
            group = Note.decode(MARKER, marker.read_bytes()).value("group")
            root = home_of(group or "vault")
        try:
            system.when_free(os.rename, scratch / "vault", root)
            return root
        except OSError:
            return _into_existing(config, root, url, branch)
    finally:
        _remove(scratch)


def _into_existing(config: Config, root: Path, url: str, branch: str | None) -> Path:
    """Use a folder that exists, if it is empty or already a clone of this URL."""
    repository = wiring.open_repository(config._replace(vault=root))
    is_clone = (root / MARKER).is_file() and (root / ".git").exists()
    if is_clone and (remote := repository.remote()):
        if _address(remote) != _address(url):
            raise UsageError(
                f"{root} is in use as a clone of {without_password(remote)}. To join in it, give "
                "that URL. Otherwise give a new or empty folder: `chorus join URL PATH`."
            )
        wants_other_branch = branch not in (None, repository.branch())
        if wants_other_branch and not repository.look_at(url, branch).files:
            raise UsageError(
                f"{without_password(url)} has no branch {branch}. Check the name, or start "
                f"that branch with `chorus init --branch {branch}` in the vault."
            )
        return root
    if not root.is_dir() or any(root.iterdir()):
        raise UsageError(f"{root} is in use. Give a new or empty folder: `chorus join URL PATH`.")
    return _clone(config, root, url, branch)


def _address(url: str) -> str:
    """Return a form of a git address in which its usual spellings are equal."""
    return (os.path.realpath(url) if os.path.isdir(url) else url).rstrip("/").removesuffix(".git")


def _clone(config: Config, root: Path, url: str, branch: str | None) -> Path:
    """Clone straight into `root`. If the remote holds no vault, undo that and raise `NoVault`."""
    repository = wiring.open_repository(config._replace(vault=root))
    repository.require_git()
    was_there = root.exists()
    repository.clone(url, branch=branch)
    if not (root / MARKER).is_file():
        _remove(root)
        if was_there:
            root.mkdir()
        raise NoVault(
            f"{without_password(url)} holds no CHORUS vault yet. Start one there with "
            "`chorus init PATH --group GROUP --member NAME --remote URL`."
        )
    return root


def _remove(folder: Path) -> None:
    """Delete a folder, with git's read-only objects, which Windows would refuse to delete."""

    def retry(remove: Callable[[str], object], path: str, _: object) -> None:
        os.chmod(path, stat.S_IWRITE)
        remove(path)

    shutil.rmtree(folder, onerror=retry)
