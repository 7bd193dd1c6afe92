"""Decide how `init` connects a folder to its git remote, given the files that each already has.

An empty folder becomes a clone. A folder with files is accepted if the remote's branch is empty,
shares history with it, or has only *starter files*, such as the README that a host puts into a new
repository. Otherwise `init` refuses, unless the folder had that remote already.

`check_branch` checks the name given with `--branch`, for `join` too.
"""

import re
from pathlib import Path
from typing import NamedTuple

from chorus import lazy, wiring
from chorus.config import Config, is_joined_clone
from chorus.config.settings import without_password
from chorus.errors import ChorusError, Unreachable, UsageError
from chorus.model.paths import MARKER
from chorus.ports.repository import RemoteBranch, Repository

# What a git host offers to put into a new repository.
_STARTER_FILE = lazy.pattern(
    r"(readme|licen[cs]e|unlicense|copying)[^/]*|\.git(ignore|attributes|keep)", re.IGNORECASE
)
# Git's rules for a reference's name, as `git check-ref-format` gives them.
_NOT_A_BRANCH = lazy.pattern(
    r"[\0- ~^:?*[\\\x7f]|\.\.|@\{|//|^[-/.]|/\.|\.lock(/|$)|[/.]$|^(@|HEAD|)$"
)


class Start(NamedTuple):
    """The branch on which `init` is to share the folder, and that branch's starter files."""

    branch: str | None  # None: the folder keeps the branch that it has or gets by default
    starter_notes: list[str]  # the remote's README and the like, which the folder may have too


def check_branch(branch: str | None) -> None:
    if branch is not None and _NOT_A_BRANCH.search(branch):
        raise UsageError(f"{branch[:80]!r} cannot be a branch's name. Give one such as `memory`.")


def plan_start(config: Config, repository: Repository, branch: str | None) -> Start:
    """Look at the remote, and choose the branch on which to share. An empty folder is cloned into.

    Raises `UsageError` if a new remote has unrelated files, other than a README and the like.
    """
    existing_remote = repository.remote()
    url = existing_remote or config.remote
    root = wiring.folder_of(config)
    as_given = Start(branch, [])
    if url is None or (existing_remote and is_joined_clone(root)):
        return as_given
    try:
        if _is_missing_or_empty(root):
            repository.clone(url, branch=branch, may_create=True)
            return as_given
        remote_branch = repository.look_at(url, branch)
    except ChorusError as error:
        # Sync meets the failure again and reports it, once the vault's files are there.
        if existing_remote or isinstance(error, Unreachable):
            return as_given
        raise
    if remote_branch.is_related or not remote_branch.files:
        return as_given if existing_remote else Start(remote_branch.name, [])
    if all(map(_STARTER_FILE.fullmatch, remote_branch.files)):
        starter_notes = [path for path in remote_branch.files if not path.startswith(".")]
        return Start(remote_branch.name, starter_notes)
    if existing_remote:
        return as_given
    raise _both_have_content(without_password(url), str(root), remote_branch)


def _is_missing_or_empty(folder: Path) -> bool:
    return not folder.exists() or not any(folder.iterdir())


def _both_have_content(url: str, folder: str, branch: RemoteBranch) -> UsageError:
    if MARKER in branch.files:
        return UsageError(
            f"{url} already holds a vault, and {folder} has files of its own. Run `chorus join "
            "URL` into a new folder and copy your notes there, or give an empty repository."
        )
    return UsageError(
        f"{url} already has files on its branch {branch.name}, and so has {folder}. To keep them "
        "apart, add --branch with a new name. To have both in one vault, run `chorus init` for a "
        "new folder with this remote, and copy your notes there."
    )
