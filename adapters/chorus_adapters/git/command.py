"""Running git so that it never prompts, and never runs what a vault contains."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, NamedTuple

from chorus.errors import ChorusError, GitError, NoGit, ReadOnly, StorageError
from chorus_adapters.folder.combine import decode, encode
from chorus_adapters.folder.files import DISK_FULL
from chorus_adapters.git.layout import Layout

NO_GIT = "Git was not found. Install git 2.38 or newer, or set CHORUS_BACKEND=folder."

_ENVIRONMENT = {
    "LC_ALL": "C",
    "LANGUAGE": "C",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "GIT_EDITOR": "true",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
}
_SETTINGS = ("core.fsmonitor=false", "protocol.ext.allow=never", "log.showSignature=false")


class Result(NamedTuple):
    status: int | None  # None: it ran out of time
    output: bytes
    errors: str


class Git:
    """`light` starts git without GitPython, whose import outlasts a quick question."""

    def __init__(self, layout: Layout, *, light: bool = False) -> None:
        self.layout = layout
        # On Windows only GitPython keeps a `git.exe` in the current folder from being run.
        self._light = light and sys.platform != "win32"

    def run(self, *arguments: str, feed: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
        result = self.attempt(*arguments, feed=feed, env=env)
        if result.status != 0:
            raise failure(arguments[2 if arguments[0].startswith("-") else 0], result.errors)
        return result.output

    def text(self, *arguments: str) -> str:
        return decode(self.run(*arguments)).strip()

    def attempt(self, *arguments: str, feed: bytes = b"", env: Mapping[str, str] = {}) -> Result:
        with self.started(*arguments, env=env) as process:
            output, errors = process.communicate(feed)
        return Result(process.returncode, output, errors.decode("utf-8", "replace"))

    def over_network(
        self, *arguments: str, silence: float, deadline: float, env: Mapping[str, str] = {}
    ) -> Result:
        """Gives up at the deadline, or when git has reported no progress for `silence` seconds."""
        # In a session of its own, ssh has no terminal to ask on, and can be ended with git.
        with self.started(*arguments, env=env, start_new_session=True) as process:
            try:
                return _await(process, silence, deadline)
            finally:
                if process.poll() is None:
                    _end_family(process)

    @cached_property
    def settings(self) -> dict[str, str]:
        """Git's configuration from every level, with keys in lower case."""
        pairs = (each.partition("\n") for each in fields(self.run("config", "--list", "-z")))
        return {key: value for key, _, value in pairs}

    @contextmanager
    def started(
        self, *arguments: str, env: Mapping[str, str] = {}, **options: Any
    ) -> Iterator["subprocess.Popen[bytes]"]:
        layout = self.layout
        # A configured hooks folder may lie in the vault. The clone's own is never synced.
        settings = (*_SETTINGS, f"core.hooksPath={layout.common_dir / 'hooks'}")
        command = ["git", *(part for each in settings for part in ("-c", each)), *arguments]
        place = {
            "GIT_DIR": str(layout.git_dir),
            "GIT_WORK_TREE": str(layout.root),
            "GIT_INDEX_FILE": str(layout.git_dir / "index"),
        }
        # Only to overrule a git that called us: naming the folder skips git's check of its owner.
        place = {name: value for name, value in place.items() if name in os.environ}
        place["GIT_CEILING_DIRECTORIES"] = str(layout.root.parent)
        start = _start_directly if self._light else _start_with_gitpython
        with start(command, str(layout.root), {**_ENVIRONMENT, **place, **env}, options) as process:
            yield process


def fields(output: bytes) -> list[str]:
    """The parts of `-z` output."""
    return decode(output).split("\0")[:-1]


def joined(parts: Iterable[str]) -> bytes:
    """Input for `-z`."""
    return encode("".join(f"{part}\0" for part in parts))


def is_disk_full(errors: str) -> bool:
    return any(words in errors for words in ("No space left", "quota exceeded", "Out of diskspace"))


def failure(command: str, errors: str) -> ChorusError:
    if is_disk_full(errors):
        return StorageError(DISK_FULL)
    said = " ".join(errors.split())[:400] or "no reason given"
    if (
        "Permission denied" in errors
        or "insufficient permission" in errors
        or "Read-only" in errors
    ):
        return ReadOnly(f"The vault's .git folder is read-only ({said}). Check its permissions.")
    return GitError(f"git {command} failed ({said}). Run `chorus doctor` to check this clone.")


@contextmanager
def _start_directly(
    command: list[str], folder: str, env: dict[str, str], options: dict[str, Any]
) -> Iterator["subprocess.Popen[bytes]"]:
    pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    try:
        process = subprocess.Popen(command, cwd=folder, env=os.environ | env, **pipes, **options)
    except FileNotFoundError:
        raise NoGit(NO_GIT) from None
    with process:
        yield process


@contextmanager
def _start_with_gitpython(
    command: list[str], folder: str, env: dict[str, str], options: dict[str, Any]
) -> Iterator["subprocess.Popen[bytes]"]:
    try:
        import git
    except ImportError:  # which is how GitPython says that it found no git
        raise NoGit(NO_GIT) from None
    options = {"as_process": True, "istream": subprocess.PIPE, "env": env, **options}
    try:
        running: Any = git.Git(folder).execute(command, **options)
    except git.GitCommandNotFound:
        raise NoGit(NO_GIT) from None
    with running.proc as process:
        yield process


def _await(process: "subprocess.Popen[bytes]", silence: float, deadline: float) -> Result:
    heard = b""
    while (left := deadline - time.monotonic()) > 0:
        try:
            output, errors = process.communicate(timeout=min(silence, left))
            return Result(process.returncode, output, errors.decode("utf-8", "replace"))
        except subprocess.TimeoutExpired as waiting:
            if (waiting.stderr or b"") == heard:
                break
            heard = waiting.stderr or b""
    return Result(None, b"", "")


def _end_family(process: "subprocess.Popen[bytes]") -> None:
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
