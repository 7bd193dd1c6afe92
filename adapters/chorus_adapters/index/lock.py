"""One process writes to the index at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from chorus.errors import Locked

PATIENCE = 120.0  # Seconds: a first index of a large vault takes about one minute.


@contextmanager
def index_lock(state: Path, holder: str) -> Iterator[None]:
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    name = state / "index.holder"
    try:
        with FileLock(state / "index.lock", timeout=PATIENCE):
            name.write_text(holder, encoding="utf-8")
            yield
    except Timeout:
        other = name.read_text(encoding="utf-8") if name.exists() else "another process"
        raise Locked(f"The index is being written by {other}. Try again in a moment.") from None
