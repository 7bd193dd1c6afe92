"""Start git so that it never asks on the terminal, and never runs what a vault contains."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from chorus.errors import NoGit
from chorus.trace import trace

NO_GIT = "Git was not found. Install git 2.38 or newer, or set CHORUS_BACKEND=folder."

_ENVIRONMENT = {
    "LC_ALL": "C",
    "LANGUAGE": "C",
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "GIT_EDITOR": "true",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_LFS_FORCE_PROGRESS": "1",  # or a long transfer would look like a remote gone silent
}
_SETTINGS = (
    *("core.fsmonitor=false", "protocol.ext.allow=never", "log.showSignature=false"),
    # With these, git streams a large file and never maps all of it into memory.
    *("core.bigFileThreshold=32m", "core.packedGitWindowSize=32m", "core.packedGitLimit=256m"),
)


class CloneFolders(Protocol):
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
    command = [*(part for each in settings for part in ("-c", each)), *arguments]
    place = {
        "GIT_DIR": str(clone.git_dir),
        "GIT_WORK_TREE": str(clone.root),
        "GIT_INDEX_FILE": str(clone.git_dir / "index"),
    }
    # Only to overrule a git that called us: naming the folder skips git's check of its owner.
    place = {name: value for name, value in place.items() if name in os.environ}
    place["GIT_CEILING_DIRECTORIES"] = str(clone.root.parent)
    askpass = {} if has_ssh_askpass() else {"SSH_ASKPASS_REQUIRE": "never"}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": into or subprocess.PIPE}
    try:
        process = subprocess.Popen(
            [_git_program(), *command],
            cwd=clone.root,
            env={**os.environ, **_ENVIRONMENT, **askpass, **place, **env},
            stderr=subprocess.PIPE,
            **pipes,
            **options,
        )
    except FileNotFoundError:
        raise NoGit(NO_GIT) from None
    with process:
        yield process


def has_ssh_askpass() -> bool:
    """Return whether the member has told ssh to get passphrases from a program.

    Without that, ssh would take our lack of a terminal as a reason to open a window.
    """
    return os.environ.get("SSH_ASKPASS_REQUIRE") in ("force", "prefer")


def _git_program() -> str:
    """Find git on the PATH. Windows would first try the current folder, which may be a vault."""
    if sys.platform != "win32":
        return "git"
    folders = (folder for folder in os.get_exec_path() if os.path.isabs(folder))
    programs = (os.path.join(folder, "git.exe") for folder in folders)
    if program := next(filter(os.path.isfile, programs), None):
        return program
    raise NoGit(NO_GIT)


def end_with_children(process: "subprocess.Popen[bytes]") -> None:
    """End a git that was started in a session of its own, and ssh or any other child of it."""
    if sys.platform == "win32":
        taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        return
    # Asked first, git removes its lock files.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.2)
        os.killpg(process.pid, signal.SIGKILL)
