"""Talk to a running program through its pipes, and notice when it falls silent.

`command.py` uses this to stop a network command that makes no progress.
"""

import os
import subprocess
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue

_CHUNK_BYTES = 64 * 1024


class Pipes:
    """This feeds a process and gathers what it prints, with a thread for each pipe.

    Windows has no other way to wait for a pipe for a limited time. Each thread has a descriptor of
    its own, so that the process can be closed while a child of it still holds the other end.
    """

    def __init__(self, process: "subprocess.Popen[bytes]", feed: bytes) -> None:
        self.output, self.errors = bytearray(), bytearray()
        # Each chunk that was read, with the buffer that it belongs in. An empty one ends its pipe.
        self._chunks: SimpleQueue[tuple[bytearray, bytes]] = SimpleQueue()
        self._open = 0
        if process.stdin:
            if feed:
                arguments = (os.dup(process.stdin.fileno()), feed)
                threading.Thread(target=_write, args=arguments, daemon=True).start()
            process.stdin.close()
        for pipe, gathered in ((process.stdout, self.output), (process.stderr, self.errors)):
            if pipe:
                self._open += 1
                source = os.dup(pipe.fileno())
                threading.Thread(target=self._read, args=(source, gathered), daemon=True).start()

    def are_open(self) -> bool:
        return self._open > 0

    def wait_for_news(self, seconds: float) -> bool:
        """Wait until the process prints something or closes a pipe. Return False if it does not."""
        try:
            gathered, chunk = self._chunks.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except Empty:
            return False
        gathered += chunk
        if not chunk:
            self._open -= 1
        return True

    def _read(self, descriptor: int, gathered: bytearray) -> None:
        with suppress(OSError), open(descriptor, "rb", buffering=0) as pipe:
            while chunk := pipe.read(_CHUNK_BYTES):
                self._chunks.put((gathered, chunk))
        self._chunks.put((gathered, b""))


def _write(descriptor: int, feed: bytes) -> None:
    with suppress(OSError), open(descriptor, "wb") as pipe:  # The process may end without reading.
        pipe.write(feed)
