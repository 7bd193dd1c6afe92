"""Install an engine for the launcher, in a process that goes on if the client closes.

An engine is made under another name and then renamed, so one that is there is whole. One
installation runs at a time, and it clears away what interrupted ones and old versions have left.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

LIMIT_SECONDS = 900
# An engine that no session has used for so long is deleted at the next installation.
UNUSED_SECONDS = 3 * 24 * 3600


class Failed(Exception):
    """This says which step failed, and what it printed."""


def start(python: str, folder: Path, requirement: str) -> "Callable[[], object]":
    """Start installing, and return a function that waits for the end of it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    process = detached(
        [python, "-I", os.path.abspath(__file__), str(folder), requirement],
        cwd=folder.parent,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,  # Nothing is written to it. It closes when the installer ends.
        stderr=subprocess.DEVNULL,
    )
    if hasattr(os, "fork"):
        process.wait()  # Its fork goes on.
    return process.communicate


def detached(command: "list[str]", **options: Any) -> "subprocess.Popen[bytes]":
    """Do as `chorus.system.start_detached` does, which is not installed yet."""
    if sys.platform != "win32":
        return subprocess.Popen(command, start_new_session=True, **options)
    flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        leaving_job = flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
        return subprocess.Popen(command, creationflags=leaving_job, **options)
    except PermissionError:  # The client's job does not let its processes leave.
        return subprocess.Popen(command, creationflags=flags, **options)


def unpack(archive: Path, folder: Path) -> None:
    """Unpack the engine of a per-member build. A hook and the server may both be at it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    clear_unused(folder.parent)
    draft = Path(tempfile.mkdtemp(prefix=".unpacking-", dir=folder.parent))
    try:
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(draft)
        draft.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def install(folder: Path, requirement: str) -> None:
    """Make the virtual environment, or leave the reason why not in a file beside it."""
    failure, asked = folder.with_suffix(".failed"), time.time()
    with open(folder.parent / ".lock", "w") as lock:
        wait_for(lock)
        has_just_failed = failure.exists() and failure.stat().st_mtime > asked
        if folder.is_dir() or has_just_failed:
            return
        for interrupted in folder.parent.glob(".draft-*"):
            shutil.rmtree(interrupted, ignore_errors=True)
        draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=folder.parent))
        try:
            make_environment(draft, requirement)
            (draft / "engine").rename(folder)
            failure.unlink(missing_ok=True)
            clear_unused(folder.parent)
        except (Failed, OSError) as error:
            shutil.rmtree(draft, ignore_errors=True)  # The disk may be full.
            failure.write_text(str(error), "utf-8")
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def make_environment(draft: Path, requirement: str) -> None:
    """Make `engine` in the draft folder, which also takes pip's temporary files."""
    python = draft / "engine" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    quiet = {"GIT_TERMINAL_PROMPT": "0", **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(draft))}

    def run(purpose: str, *command: str) -> None:
        try:
            done = subprocess.run(
                command, capture_output=True, env={**os.environ, **quiet}, timeout=LIMIT_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise Failed(f"It could not {purpose} in time. Check the network.") from None
        said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())
        if done.returncode and "ensurepip" in said + done.stdout.decode(errors="replace"):
            raise Failed("This Python has no pip. On Debian or Ubuntu, install python3-venv.")
        if done.returncode:
            raise Failed(f"It could not {purpose}: {said[-400:]}")

    run("make a virtual environment", sys.executable, "-I", "-m", "venv", str(draft / "engine"))
    options = ("--quiet", "--no-cache-dir", "--no-input", "--disable-pip-version-check")
    pip = (str(python), "-I", "-m", "pip", "install", *options, "--", requirement)
    run("install its engine with pip", *pip)


def clear_unused(engines: Path) -> None:
    for each in engines.iterdir():
        with suppress(OSError):
            if each.name != ".lock" and each.stat().st_mtime < time.time() - UNUSED_SECONDS:
                (shutil.rmtree if each.is_dir() else os.unlink)(each)


def wait_for(lock: "IO[str]") -> None:
    """Take the lock, which the system frees when this process ends in any way."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX)
        return
    import msvcrt

    while True:
        with suppress(OSError):  # Each try gives up after ten seconds.
            msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK, 1)
            return


if __name__ == "__main__":
    # The fork leaves the client's tree of processes, which some clients kill as a whole.
    if not (hasattr(os, "fork") and os.fork()):
        install(Path(sys.argv[1]), sys.argv[2])
