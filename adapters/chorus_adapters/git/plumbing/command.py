"""Running git so that it never prompts, and never runs what a vault contains."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, NamedTuple

from chorus.errors import ChorusError, GitError, NoGit, ReadOnly, StorageError
from chorus.model.text import decode, encode
from chorus.trace import trace
from chorus_adapters.disk.files import DISK_FULL
from chorus_adapters.git.plumbing.layout import Layout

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
    "GIT_LFS_FORCE_PROGRESS": "1",  # or a long transfer would look like a remote gone silent
}
_SETTINGS = (
    *("core.fsmonitor=false", "protocol.ext.allow=never", "log.showSignature=false"),
    # With these, git streams a large file and never maps all of it into memory.
    *("core.bigFileThreshold=32m", "core.packedGitWindowSize=32m", "core.packedGitLimit=256m"),
)
_DAMAGED_OBJECTS = re.compile(r"object file \S+ is empty|(?:loose|packed) object .* is corrupt")


class GitResult(NamedTuple):
    status: int | None  # None: it ran out of time
    output: bytes
    errors: str


class Git:
    """Runs git in one clone."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def run(self, *arguments: str, feed: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
        result = self.attempt(*arguments, feed=feed, env=env)
        if result.status != 0:
            raise failure(arguments[2 if arguments[0].startswith("-") else 0], result.errors)
        return result.output

    def text(self, *arguments: str) -> str:
        return decode(self.run(*arguments)).strip()

    def attempt(
        self,
        *arguments: str,
        feed: bytes = b"",
        env: Mapping[str, str] = {},
        into: BinaryIO | None = None,
    ) -> GitResult:
        """Run git and return how it ended. With `into`, its output goes to that file."""
        began = time.monotonic()
        with self.started(*arguments, env=env, into=into) as process:
            output, errors = process.communicate(feed)
        return _traced(GitResult(process.returncode, output or b"", _text(errors)), began)

    def over_network(
        self,
        *arguments: str,
        silence: float,
        deadline: float,
        env: Mapping[str, str] = {},
        feed: bytes = b"",
        into: BinaryIO | None = None,
    ) -> GitResult:
        """Gives up at the deadline, or when git has reported no progress for `silence` seconds."""
        began = time.monotonic()
        # In a session of its own, ssh has no terminal to ask on, and can be ended with git.
        with self.started(*arguments, env=env, into=into, start_new_session=True) as process:
            try:
                return _traced(_await(process, feed, silence, deadline), began)
            finally:
                if process.poll() is None:
                    _end_family(process)

    @property
    def settings(self) -> dict[str, str]:
        return self.layout.settings

    @contextmanager
    def started(
        self,
        *arguments: str,
        env: Mapping[str, str] = {},
        into: BinaryIO | None = None,
        **options: Any,
    ) -> Iterator["subprocess.Popen[bytes]"]:
        trace(f"git {' '.join(arguments)}")
        layout = self.layout
        # A configured hooks folder may lie in the vault. The clone's own is never synced.
        settings = (*_SETTINGS, f"core.hooksPath={layout.common_dir / 'hooks'}")
        command = [*(part for each in settings for part in ("-c", each)), *arguments]
        place = {
            "GIT_DIR": str(layout.git_dir),
            "GIT_WORK_TREE": str(layout.root),
            "GIT_INDEX_FILE": str(layout.git_dir / "index"),
        }
        # Only to overrule a git that called us: naming the folder skips git's check of its owner.
        place = {name: value for name, value in place.items() if name in os.environ}
        place["GIT_CEILING_DIRECTORIES"] = str(layout.root.parent)
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": into or subprocess.PIPE}
        try:
            process = subprocess.Popen(
                [_git_program(), *command],
                cwd=layout.root,
                env={**os.environ, **_ENVIRONMENT, **place, **env},
                stderr=subprocess.PIPE,
                **pipes,
                **options,
            )
        except FileNotFoundError:
            raise NoGit(NO_GIT) from None
        with process:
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
    if "dubious ownership" in errors:
        return GitError(f"Git does not trust this clone, which belongs to another user ({said}).")
    if _DAMAGED_OBJECTS.search(errors):
        return GitError(
            f"This clone's history is damaged ({said}). Your notes are unharmed. Run `chorus join "
            "URL NEW-FOLDER`, and copy into it the notes that you have not shared yet."
        )
    return GitError(
        f"git {command} failed ({said}). Run `chorus doctor` to check this clone, "
        "or repeat the command with --trace to see each step."
    )


def _git_program() -> str:
    """Find git on the PATH. Windows would first try the current folder, which may be a vault."""
    if sys.platform != "win32":
        return "git"
    folders = (folder for folder in os.get_exec_path() if os.path.isabs(folder))
    programs = (os.path.join(folder, "git.exe") for folder in folders)
    if program := next(filter(os.path.isfile, programs), None):
        return program
    raise NoGit(NO_GIT)


def _text(output: bytes) -> str:
    return output.decode("utf-8", "replace")


def _traced(result: GitResult, began: float) -> GitResult:
    ending = "ran out of time" if result.status is None else f"exit {result.status}"
    errors = f": {result.errors[-1000:]}" if result.status != 0 and result.errors else ""
    trace(f"  {ending} after {(time.monotonic() - began) * 1000:.0f} ms{errors}")
    return result


def _await(
    process: "subprocess.Popen[bytes]", feed: bytes, silence: float, deadline: float
) -> GitResult:
    heard = b""
    unsent: bytes | None = feed
    while (left := deadline - time.monotonic()) > 0:
        try:
            output, errors = process.communicate(unsent, timeout=min(silence, left))
            return GitResult(process.returncode, output or b"", _text(errors))
        except subprocess.TimeoutExpired as waiting:
            if (waiting.stderr or b"") == heard:
                break
            heard, unsent = waiting.stderr or b"", None
    return GitResult(None, b"", "")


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
