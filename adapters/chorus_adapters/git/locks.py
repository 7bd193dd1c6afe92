"""Git's own lock files, which we share with every other git in the clone."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chorus.errors import Locked
from chorus_adapters.git.layout import Layout

INDEX_WAIT_SECONDS = 10.0
_OURS = b"held by CHORUS\n"
_DEAD_AFTER_SECONDS = 2.0


@contextmanager
def index_lock(layout: Layout, wait: float | None = None) -> Iterator[None]:
    """Keep other gits from staging, committing or merging. Needs the vault's write lock."""
    lock = layout.git_dir / "index.lock"
    deadline = time.monotonic() + (INDEX_WAIT_SECONDS if wait is None else wait)
    while not _take(lock, layout.work / "index.claim"):
        if time.monotonic() > deadline:
            raise Locked(
                f"Another git program, such as Obsidian Git, holds {lock}. Try again when it has "
                "finished. If none is running, it crashed: delete that file.",
                holder="git",
            )
        time.sleep(0.02)
    try:
        yield
    finally:
        release_index_lock(layout)


def release_index_lock(layout: Layout) -> None:
    """Remove the lock if it is ours, which under the write lock includes a killed CHORUS's."""
    lock = layout.git_dir / "index.lock"
    with suppress(FileNotFoundError):
        if lock.stat().st_size == len(_OURS) and lock.read_bytes() == _OURS:
            lock.unlink()


def _take(lock: Path, claim: Path) -> bool:
    if not claim.exists() or claim.read_bytes() != _OURS:
        claim.write_bytes(_OURS)
    try:
        try:
            os.link(claim, lock)  # so that the lock never exists without its mark
        except FileExistsError:
            raise
        except OSError:
            with lock.open("xb") as stream:
                stream.write(_OURS)
    except FileExistsError:
        return False
    return True


def outwait_ref_locks(layout: Layout, ref: str) -> None:
    """Git holds a ref's lock for an instant, so one that stays was left by a killed git."""
    for lock in (layout.git_dir / "HEAD.lock", layout.common_dir / f"{ref}.lock"):
        with suppress(FileNotFoundError):
            first = lock.stat()
            time_left = _DEAD_AFTER_SECONDS - max(0, time.time() - first.st_mtime)
            deadline = time.monotonic() + time_left
            while lock.stat().st_mtime_ns == first.st_mtime_ns:
                if time.monotonic() > deadline:
                    lock.unlink()
                time.sleep(0.02)
