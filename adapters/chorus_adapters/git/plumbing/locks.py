"""Take and clean up git's own lock files, which every git in the clone shares.

CHORUS writes a fixed text into the `index.lock` that it makes, by which it knows its own. The
vault's write lock, which only CHORUS heeds, is in `disk/lock.py`.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chorus import system
from chorus.errors import Locked
from chorus.trace import trace
from chorus_adapters.disk.files import read_bytes, remove
from chorus_adapters.disk.live import is_being_written
from chorus_adapters.git.plumbing.layout import Layout

INDEX_WAIT_SECONDS = 10.0
_OUR_MARK = b"held by CHORUS\n"
_DEAD_AFTER_SECONDS = 2.0  # for the lock on a reference
_ABANDONED_AFTER_SECONDS = 600  # for any other lock


@contextmanager
def index_lock(layout: Layout, wait: float | None = None) -> Iterator[None]:
    """Keep other gits from staging, committing or merging. Needs the vault's write lock."""
    lock = layout.git_dir / "index.lock"
    deadline = time.monotonic() + (INDEX_WAIT_SECONDS if wait is None else wait)
    while not _try_to_lock(lock, layout.work / "index.claim"):
        if is_abandoned(lock):
            trace(f"removing {lock.name}, which a crashed git left")
            remove(lock)
        elif time.monotonic() > deadline:
            raise Locked(
                f"Another git program, such as Obsidian Git, holds {lock}. Try again when it has "
                f"finished. If none is running, it crashed: run `{system.removal_command(lock)}`.",
                holder="git",
            )
        time.sleep(0.02)
    try:
        yield
    finally:
        release_index_lock(layout)


def is_abandoned(lock: Path) -> bool:
    """Return whether a git that crashed left this lock.

    No git at work keeps one untouched for so long.
    """
    try:
        age = time.time() - lock.stat().st_mtime
        return age > _ABANDONED_AFTER_SECONDS and not is_being_written(lock)
    except OSError:
        return False


def is_ours(lock: Path) -> bool:
    """Return whether CHORUS made this lock file."""
    try:
        return lock.stat().st_size == len(_OUR_MARK) and read_bytes(lock) == _OUR_MARK
    except FileNotFoundError:
        return False


def release_index_lock(layout: Layout) -> None:
    """Remove git's index lock if CHORUS made it. The caller holds the vault's write lock.

    No other CHORUS can then be using it, so this also removes one that a killed process left.
    """
    if is_ours(lock := layout.git_dir / "index.lock"):
        remove(lock)


def _try_to_lock(lock: Path, claim: Path) -> bool:
    """Create the lock file with our mark in it. Return False if it exists.

    `claim` is a file that holds the mark already. The lock is a hard link to it where possible.
    """
    if not claim.exists() or claim.read_bytes() != _OUR_MARK:
        claim.write_bytes(_OUR_MARK)
    try:
        try:
            os.link(claim, lock)  # so that the lock never exists without its mark
        except FileExistsError:
            raise
        except OSError:  # no hard links here
            with lock.open("xb") as stream:
                stream.write(_OUR_MARK)
    except FileExistsError:
        return False
    return True


def outwait_ref_locks(layout: Layout, ref: str) -> None:
    """Wait for the locks on a reference to go, and remove any that stays.

    Git holds one for an instant only, so one that stays was left by a killed git.
    """
    reftable = layout.common_dir / "reftable" / "tables.list.lock"
    for lock in (layout.git_dir / "HEAD.lock", layout.common_dir / f"{ref}.lock", reftable):
        _outwait(lock)


def _outwait(lock: Path) -> None:
    """Wait until a lock is gone or taken anew. Remove it once it is too old to be in use."""
    # The wait mostly ends when `stat` finds no file. With reftable, `refs/heads` is no folder.
    with suppress(FileNotFoundError, NotADirectoryError):
        first = lock.stat()
        age = max(0, time.time() - first.st_mtime)
        deadline = time.monotonic() + (_DEAD_AFTER_SECONDS - age)
        while lock.stat().st_mtime_ns == first.st_mtime_ns:
            if time.monotonic() > deadline:
                lock.unlink()
            time.sleep(0.02)
