"""Scan the vault's files in a child process while the command line is still importing.

`chorus.__main__` calls `begin`, and the index later gets the result through `take`. The child
reports only a *digest*, which is one checksum of all the files' stamps. If the index has recorded
the same digest, it knows that no file has changed. A thread would be slower than a process, since
it would have to win back the interpreter's lock after each `stat`.
"""

import os
import sys
from pathlib import Path

_pipes: dict[Path, int] = {}  # by vault, the descriptor from which its child's digest is read


def begin(root: Path) -> None:
    """Fork the child that scans the vault.

    Call it only before any thread starts, and do not write to the vault until `take` is called.
    """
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
    """Return the digest that the child found, or None if there is none. It is given only once."""
    if root not in _pipes:
        return None
    with open(_pipes.pop(root), "rb", buffering=0) as pipe:
        return pipe.read(256).decode() or None
