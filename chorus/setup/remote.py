"""Decide how `init` connects a folder to its git remote, given the files that each already has.

An empty folder becomes a clone. A folder with files is accepted if the remote's branch is empty,
shares history with it, or has only *starter files*, such as the README that a host puts into a new
repository. Otherwise `init` refuses, unless the folder had that remote already.
"""

import re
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
    """A start says how `init` begins to share the folder."""

    branch: str | None  # None: the folder keeps the branch that it has or gets by default
    starter_notes: list[str]  # the README and the like, which the vault may have too


def check_branch(branch: str | None) -> None:
    if branch is not None and _NOT_A_BRANCH.search(branch):
        raise UsageError(f"{branch[:80]!r} cannot be a branch's name. Give one such as `memory`.")


def plan_start(config: Config, repository: Repository, branch: str | None) -> Start:
    """Look at the remote, and choose the branch on which to share. An empty folder is cloned into.

    Raises `UsageError` if a new remote has unrelated files, other than a README and the like.
    """
    own_remote = repository.remote()
    url = own_remote or config.remote
    root = wiring.folder_of(config)
    if url is None or (own_remote and is_joined_clone(root)):
        return Start(branch, [])
    try:
        if not root.exists() or not any(root.iterdir()):
            repository.clone(url, branch=branch, may_create=True)
            return Start(branch, [])
        found = repository.look_at(url, branch)
    except ChorusError as error:
        # Sync meets the failure again and reports it, once the vault's files are there.
        if own_remote or isinstance(error, Unreachable):
            return Start(branch, [])
        raise
    if found.is_related or not found.files:
        return Start(branch if own_remote else found.name, [])
    if all(map(_STARTER_FILE.fullmatch, found.files)):
        return Start(found.name, [path for path in found.files if not path.startswith(".")])
    if own_remote:
        return Start(branch, [])
    raise _both_have_content(without_password(url), str(root), found)


def _both_have_content(url: str, folder: str, found: RemoteBranch) -> UsageError:
    if MARKER in found.files:
        return UsageError(
            f"{url} already holds a vault, and {folder} has files of its own. Run `chorus join "
            "URL` into a new folder and copy your notes there, or give an empty repository."
        )
    return UsageError(
        f"{url} already has files on its branch {found.name}, and so has {folder}. To keep them "
        "apart, add --branch with a new name. To have both in one vault, run `chorus init` for a "
        "new folder with this remote, and copy your notes there."
    )
