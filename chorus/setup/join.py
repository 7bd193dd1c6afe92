"""Getting the group's vault, and becoming a member of it."""

import os
import shutil
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path

from chorus import wiring
from chorus.config import FILE, NEAREST, Config
from chorus.config.settings import without_password
from chorus.errors import NoVault, ReadOnly, UsageError
from chorus.model.note import Note
from chorus.model.paths import MARKER
from chorus.ports.progress import Progress
from chorus.setup.first_use import home_of
from chorus.setup.init import Ready, finish
from chorus.vault import Vault, onboarding, require_member


def unattached(config: Config) -> Config:
    """Joining makes a new clone: the vault around us or in the config file is another one."""
    if config.origins.get("vault") in {FILE, NEAREST}:
        group = None if config.origins.get("group") == FILE else config.group
        return config._replace(vault=None, group=group)
    return config


def join(config: Config, url: str, progress: Progress, *, save_config: bool = True) -> Ready:
    require_member(config)
    try:
        root = _clone_to(config, config.vault, url) if config.vault else _clone_home(config, url)
    except OSError as error:
        raise ReadOnly(
            f"Cannot write to {error.filename}: {error.strerror}. Choose another folder."
        ) from error
    config = config._replace(vault=root, backend="git")
    notices = wiring.open_repository(config).prepare(url)

    def enter(vault: Vault) -> Ready:
        vault.notify(*notices)
        try:
            onboarding.onboard(vault)
        except ReadOnly as error:
            vault.notify(error.message)
        return finish(vault, gather=False, save_config=save_config)

    return wiring.run(config, enter, progress)


def _clone_to(config: Config, root: Path, url: str) -> Path:
    repository = wiring.open_repository(config._replace(vault=root))
    repository.require_git()
    if (root / MARKER).is_file() and (root / ".git").exists() and repository.remote() == url:
        return root
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UsageError(f"{root} is in use. Give a new or empty folder: `chorus join URL PATH`.")
    repository.clone(url)
    if not (root / MARKER).is_file():
        _remove(root)
        raise NoVault(
            f"{without_password(url)} holds no CHORUS vault yet. Found one there with "
            "`chorus init PATH --group GROUP --member NAME --remote URL`."
        )
    return root


def _clone_home(config: Config, url: str) -> Path:
    """Into `~/chorus/<group>`. With no group set, only the clone can tell its name."""
    if config.group:
        return _clone_to(config, home_of(config.group), url)
    parent = home_of("unknown").parent
    parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=".joining-", dir=parent))
    try:
        marker = _clone_to(config, scratch / "vault", url) / MARKER
        root = home_of(Note.decode(MARKER, marker.read_bytes()).value("group") or "vault")
        return _clone_to(config, root, url) if root.exists() else (scratch / "vault").rename(root)
    finally:
        _remove(scratch)


def _remove(folder: Path) -> None:
    """Windows will not delete git's read-only objects as they are."""

    def retry(remove: Callable[[str], object], path: str, _: object) -> None:
        os.chmod(path, stat.S_IWRITE)
        remove(path)

    shutil.rmtree(folder, onerror=retry)
