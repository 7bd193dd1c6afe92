"""Start git so that it never asks on the terminal, and never runs what a vault contains.

Most callers go through `Git` in `command.py`. `layout.py`, on which that builds, and
`../code_repositories.py` start git here directly.
"""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from chorus import system
from chorus.errors import GitError, NoGit
from chorus.trace import trace

NO_GIT = "Git was not found. Install git 2.38 or newer, or set CHORUS_BACKEND=folder."

# These make git print its messages in English, ask nothing, take no lock that it can do without,
# and read a path as a plain name and never as a pattern. `git help git` describes most of them.
_ENVIRONMENT = {
    "LC_ALL": "C",
    "LANGUAGE": "C",
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "GIT_EDITOR": ":",  # Git takes this for an editor that it need not start.
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_LFS_FORCE_PROGRESS": "1",  # or a long transfer would look like a remote gone silent
}
# These overrule the member's git settings, and `git help config` describes each.
_SETTINGS = (
    # Git runs no file watcher or `ext::` remote's command, and adds no signatures to its log.
    *("core.fsmonitor=false", "protocol.ext.allow=never", "log.showSignature=false"),
    # With these, git streams a large file and never maps all of it into memory.
    *("core.bigFileThreshold=32m", "core.packedGitWindowSize=32m", "core.packedGitLimit=256m"),
    *(f"{key}={value}" for key, value in system.GIT_SETTINGS.items()),
)


class CloneFolders(Protocol):
    """This is the part of a `Layout` that is needed here. `layout.py` imports this module."""

    root: Path
    git_dir: Path
    common_dir: Path


@contextmanager
def started(
    clone: CloneFolders,
    arguments: Sequence[str],
    env: Mapping[str, str] = {},
    into: BinaryIO | None = None,
    **options: Any,
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start git in a clone, with pipes to and from it. With `into`, its output goes there."""
    trace(f"git {' '.join(arguments)}")
    # A configured hooks folder may lie in the vault. The clone's own is never synced.
    settings = (*_SETTINGS, f"core.hooksPath={clone.common_dir / 'hooks'}")
    command: list[str] = []
    for setting in settings:
        command += ["-c", setting]
    command += arguments
    location = _location_variables(clone)
    askpass = {} if has_ssh_askpass() else {"SSH_ASKPASS_REQUIRE": "never"}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": into or subprocess.PIPE}
    try:
        process = subprocess.Popen(
            [system.program_path("git"), *command],
            cwd=clone.root,
            env={**os.environ, **_ENVIRONMENT, **askpass, **location, **env},
            stderr=subprocess.PIPE,
            **pipes,
            **options,
        )
    except FileNotFoundError:
        raise NoGit(NO_GIT) from None
    except OSError as error:
        raise GitError(f"Git could not be started ({error.strerror}). Try again.") from error
    with process:
        yield process


def _location_variables(clone: CloneFolders) -> dict[str, str]:
    """Return the environment variables that keep git from working on any other repository."""
    paths = {
        "GIT_DIR": str(clone.git_dir),
        "GIT_WORK_TREE": str(clone.root),
        "GIT_INDEX_FILE": str(clone.git_dir / "index"),
    }
    # These are set only to overrule values that we inherited, as from a git that called us.
    # Otherwise git must find the folder itself, or it would skip its check of the folder's owner.
    variables = {name: path for name, path in paths.items() if name in os.environ}
    variables["GIT_CEILING_DIRECTORIES"] = str(clone.root.parent)
    return variables


def has_ssh_askpass() -> bool:
    """Return whether the member has told ssh to get passphrases from a program.

    Without that, ssh would take our lack of a terminal as a reason to open a window.
    """
    return os.environ.get("SSH_ASKPASS_REQUIRE") in ("force", "prefer")
