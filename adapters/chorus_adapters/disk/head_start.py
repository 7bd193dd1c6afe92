"""Walking the vault on another core while Python is still importing.

A thread would not do: each `stat` would have to win the interpreter's lock back. The child
reports only a digest, which is enough to learn that the index is current.
"""

import os
import sys
from pathlib import Path

_pipes: dict[Path, int] = {}


def begin(root: Path) -> None:
    """Only for a process that has no thread yet, and will not write before it asks."""
    if sys.platform == "win32":  # It has no fork.
        return
    reading, writing = os.pipe()
    if os.fork():
        os.close(writing)
        _pipes[root] = reading
        return
    try:
        os.closerange(0, 3)  # Whoever reads our output must not wait for the child.
        from chorus_adapters.disk.digest import digest_of
        from chorus_adapters.disk.scan import scan

        os.write(writing, digest_of(scan(root)).encode())
    finally:
        os._exit(0)


def take(root: Path) -> str | None:
    """The digest of the files as they were when this process began, once."""
    if root not in _pipes:
        return None
    with open(_pipes.pop(root), "rb", buffering=0) as pipe:
        return pipe.read(256).decode() or None
