"""Lock a vault against other processes on this machine.

The system frees a lock when its holder dies, so none is ever stale. `locked_for_writing` is the
write lock of the folder and git stores. `locked` takes any one lock, such as that of sync or of the
index. Git's own lock files are the job of `git/plumbing/locks.py`.

`holder` is a name for the process that takes a lock. It is saved beside the lock file, so that
another process can say in its error whom it waited for.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from chorus.errors import Locked
from chorus_adapters.disk.files import disk_errors

WAIT_SECONDS = 30.0

_held: set[tuple[int, Path]] = set()  # each lock file that this process holds, with its thread's id


@contextmanager
def locked(file: Path, holder: str, wait: float | None = None) -> Iterator[bool]:
    """Hold the lock in `file`. Yields False if this thread held it already."""
    key = (threading.get_ident(), file)
    if key in _held:
        yield False
        return
    lock = _acquire(file, WAIT_SECONDS if wait is None else wait)
    _held.add(key)
    try:
        # The name only improves a message, and a full disk must not keep recovery out.
        with suppress(OSError):
            _holder_file(file).unlink(missing_ok=True)
            _holder_file(file).write_text(holder, encoding="utf-8")
        yield True
    finally:
        _held.discard(key)
        with suppress(OSError):
            _holder_file(file).unlink()
        lock.release()


@contextmanager
def locked_for_writing(
    state: Path, work: Path, holder: str, wait: float | None = None
) -> Iterator[bool]:
    """Hold the vault's write lock. Yields False if this thread held it already.

    There are two lock files, one in the state folder and one in `work`, the folder inside the vault
    that holds the journal. The second also keeps out writers that use another state folder.
    """
    with (
        locked(state / "write.lock", holder, wait),
        locked(work / "write.lock", holder, wait) as is_new,
    ):
        yield is_new


def _acquire(file: Path, wait: float) -> FileLock:
    with disk_errors("lock the vault"):
        file.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(file)
        try:
            lock.acquire(timeout=wait, poll_interval=0.02)
        except Timeout:
            holder = _holder(file)
            raise Locked(
                f"Waited {wait:.3g} s for {holder}, which holds the vault's {file.stem} lock. "
                "Try again when it has finished.",
                holder=holder,
            ) from None
    return lock


def _holder_file(file: Path) -> Path:
    return file.with_suffix(".holder")


def _holder(file: Path) -> str:
    """Return the name that the lock's holder has left, for an error message."""
    with suppress(OSError):
        if name := _holder_file(file).read_text(encoding="utf-8", errors="replace"):
            return name
    return "another process"
