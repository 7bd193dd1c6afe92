"""Start processes, replace files and write commands on Windows.

`__init__.py` picks this or `posix.py`, which has the same names. Callers use `chorus.system`.
"""

import errno
import os
import re
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from chorus.system.windows_shells import hook_line as hook_line
from chorus.system.windows_shells import quoted as quoted

if TYPE_CHECKING:
    from subprocess import Popen

assert sys.platform == "win32"

T = TypeVar("T")

_NO_WINDOW, _NEW_PROCESS_GROUP = 0x08000000, 0x200
_SHARING_VIOLATION, _LOCK_VIOLATION = 32, 33
# An indexer or a virus scanner lets go of a file within this time.
_IN_USE_SECONDS = 2.0

# With these options of `Popen`, a process has no console to ask on, and leads its own group.
OWN_GROUP: Mapping[str, Any] = {"creationflags": _NO_WINDOW | _NEW_PROCESS_GROUP}
REFUSES_SOME_NAMES = True  # whether file names such as `a:b` or `con` are refused
REPLACES_OPEN_FILES = False  # whether a file can be replaced while it is open
GIT_SETTINGS: Mapping[str, str] = {"core.longpaths": "true"}  # what git needs on this system
PROGRAM_SUFFIX = ".exe"  # how the file name of a program ends


def start_detached(
    command: Sequence[str], *, low_priority: bool = False, **options: Any
) -> "Popen[bytes]":
    """Start a process that gets none of our signals, and goes on after we have ended."""
    import subprocess

    flags = OWN_GROUP["creationflags"]
    if low_priority:
        flags |= subprocess.BELOW_NORMAL_PRIORITY_CLASS
    try:
        leaving_job = flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
        return subprocess.Popen(command, creationflags=leaving_job, **options)
    except PermissionError:  # The client's job does not let its processes leave.
        return subprocess.Popen(command, creationflags=flags, **options)


def end_with_children(process: "Popen[bytes]") -> None:
    """End a process that was started with `OWN_GROUP`, and all that it has started."""
    import subprocess

    with suppress(OSError):
        taskkill = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), r"System32\taskkill")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    process.kill()  # A policy may forbid taskkill, and the caller waits for this process.


def program_path(name: str) -> str:
    """Find a program on the PATH. Windows would first try the current folder, such as a vault."""
    folders = (folder for folder in os.get_exec_path() if os.path.isabs(folder))
    programs = (os.path.join(folder, name + PROGRAM_SUFFIX) for folder in folders)
    if program := next(filter(os.path.isfile, programs), None):
        return program
    raise FileNotFoundError(errno.ENOENT, "No such program", name)


def local_address(name: str) -> str:
    """Return an address at which processes of this machine can reach each other."""
    return rf"\\.\pipe\{name}"


def is_broken_pipe(error: OSError) -> bool:
    """Return whether a write failed because the reader of the pipe has gone."""
    return error.errno in (errno.EPIPE, errno.EINVAL)


def when_free(action: Callable[..., T], *files: str | Path) -> T:
    """Call `action(*files)`, and try again for a while if Windows denies it.

    Windows denies it while another program has one of the files open, mostly with the same error as
    for a lack of permission. If that lasts, this raises an `OSError` with `EBUSY` and the file.
    """
    deadline = time.monotonic() + _IN_USE_SECONDS
    while True:
        try:
            return action(*files)
        except PermissionError as error:
            if time.monotonic() > deadline:
                if file := next(filter(_is_open_elsewhere, files), None):
                    raise OSError(errno.EBUSY, "another program has it open", str(file)) from error
                raise
        time.sleep(0.02)


def _is_open_elsewhere(file: str | Path) -> bool:
    """Return whether another program has the file open, by trying to open it exclusively."""
    import ctypes
    from ctypes import wintypes

    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel.CreateFileW.restype = wintypes.HANDLE
    read_data, no_sharing, open_existing = 1, 0, 3
    opened = kernel.CreateFileW(str(file), read_data, no_sharing, None, open_existing, 0, None)
    if opened == wintypes.HANDLE(-1).value:
        return ctypes.get_last_error() in (_SHARING_VIOLATION, _LOCK_VIOLATION)
    kernel.CloseHandle(wintypes.HANDLE(opened))
    return False


def exchange(first: Path, second: Path) -> bool:
    """Return False, since Windows cannot swap two files atomically."""
    return False


def keep_writers_out(descriptor: int) -> bool:
    """Return True. Here a file that a writer has open cannot be replaced in the first place."""
    return True


def long_path(path: str) -> str:
    """Return a form of the path that works however long it is."""
    path = os.path.abspath(path)
    if path.startswith("\\\\?\\"):
        return path
    return "\\\\?\\" + re.sub(r"^\\\\", r"UNC\\", path)


def application_data() -> Path:
    """Return the folder in which desktop applications keep their settings."""
    return Path(os.environ.get("APPDATA") or "~/AppData/Roaming").expanduser().absolute()


def removal_command(file: Path) -> str:
    """Return the shell command with which a member can delete this file."""
    return f"del {quoted(str(file))}"
