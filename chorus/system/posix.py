"""Start processes, replace files and write commands on Linux and macOS.

`__init__.py` picks this or `windows.py`, which has the same names. Callers use `chorus.system`.
"""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from subprocess import Popen

assert sys.platform != "win32"

T = TypeVar("T")

# With these options of `Popen`, a process has no terminal to ask on, and leads its own group.
OWN_GROUP: Mapping[str, Any] = {"start_new_session": True}
REFUSES_SOME_NAMES = False  # whether file names such as `a:b` or `con` are refused
REPLACES_OPEN_FILES = True  # whether a file can be replaced while it is open
GIT_SETTINGS: Mapping[str, str] = {}  # what git needs on this system
PROGRAM_SUFFIX = ""  # how the file name of a program ends


def start_detached(
    command: Sequence[str], *, low_priority: bool = False, **options: Any
) -> "Popen[bytes]":
    """Start a process that gets none of our signals, and goes on after we have ended."""
    import subprocess

    process = subprocess.Popen(command, **OWN_GROUP, **options)
    if low_priority:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, 10)
    return process


def end_with_children(process: "Popen[bytes]") -> None:
    """End a process that was started with `OWN_GROUP`, and all that it has started."""
    import signal
    import subprocess

    # SIGTERM comes first, so that git can remove its lock files.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.2)
        os.killpg(process.pid, signal.SIGKILL)


def program_path(name: str) -> str:
    """Return what to give `Popen` so that it runs the program of this name on the PATH."""
    return name


def local_address(name: str) -> str:
    """Return an address at which processes of this machine can reach each other."""
    import tempfile

    # A socket's path must be short, which one in the state folder may not be.
    return os.path.join(tempfile.gettempdir(), name)


def is_broken_pipe(error: OSError) -> bool:
    """Return whether a write failed because the reader of the pipe has gone."""
    return isinstance(error, BrokenPipeError)


def when_free(action: Callable[..., T], *files: str | Path) -> T:
    """Call `action(*files)` at once. Unlike on Windows, an open file does not block it."""
    return action(*files)


def exchange(first: Path, second: Path) -> bool:
    """Swap two files atomically, or return False where the disk cannot."""
    import ctypes

    libc = ctypes.CDLL(None)
    first_name, second_name = os.fsencode(first), os.fsencode(second)
    swap = 2  # RENAME_EXCHANGE on Linux, and RENAME_SWAP on macOS
    from_cwd = -100  # AT_FDCWD
    if hasattr(libc, "renameat2"):  # Linux
        return bool(libc.renameat2(from_cwd, first_name, from_cwd, second_name, swap) == 0)
    if hasattr(libc, "renamex_np"):  # macOS
        return bool(libc.renamex_np(first_name, second_name, swap) == 0)
    return False


def keep_writers_out(descriptor: int) -> bool:
    """Make writers wait until the file is closed, or return False if one has it open.

    This takes a lease, which only Linux has. On macOS it does nothing and returns True.
    """
    if sys.platform == "linux":
        import fcntl
        import signal

        try:
            # A waiting writer is announced by a signal, and the default one would end us.
            fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return not isinstance(error, BlockingIOError)
    return True


def long_path(path: str) -> str:
    """Return a form of the path that works however long it is."""
    return path


def application_data() -> Path:
    """Return the folder in which desktop applications keep their settings."""
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser().absolute()


def quoted(word: str) -> str:
    """Return a word as it can be pasted into a shell."""
    if word and all(character.isalnum() or character in "/._-:@%+=," for character in word):
        return word
    return "'" + word.replace("'", "'\\''") + "'"


def hook_line(words: Sequence[str]) -> str:
    """Return the line with which a client's shell runs these words."""
    import shlex

    return shlex.join(words)


def removal_command(file: Path) -> str:
    """Return the shell command with which a member can delete this file."""
    return f"rm {quoted(str(file))}"
