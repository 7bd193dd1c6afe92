"""Syncing beside the calls, so that none of them depends on the network."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from chorus.api import Chorus
from chorus.errors import ChorusError, ConfigError
from chorus.ops.sync import Synced

# In a long session of only reading, what others share still arrives this often.
_FRESH_SECONDS = 60


class BackgroundSync:
    """One sync runs at a time, and all requests made meanwhile share the next."""

    def __init__(self, open_memory: Callable[[], Chorus]) -> None:
        self._open_memory = open_memory
        self._worker = ThreadPoolExecutor(1)
        self._guard = threading.Lock()
        self._next: Future[Synced] | None = None
        self._gather = False
        self._requested = 0.0
        self._news: dict[str, None] = {}

    def request(self, *, gather: bool = False) -> Future[Synced]:
        with self._guard:
            self._gather |= gather
            self._requested = time.monotonic()
            if self._next is None:
                self._next = self._worker.submit(self._sync)
            return self._next

    def keep_fresh(self) -> None:
        if time.monotonic() - self._requested > _FRESH_SECONDS:
            self.request()

    def news(self) -> list[str]:
        """What syncs have had to say since this was last asked."""
        with self._guard:
            news, self._news = list(self._news), {}
        return news

    def finish(self) -> None:
        self._worker.shutdown()

    def _sync(self) -> Synced:
        with self._guard:
            gather, self._gather, self._next = self._gather, False, None
        try:
            synced = self._open_memory().sync(gather=gather)
        except ConfigError:
            raise  # Each call says that for itself.
        except ChorusError as error:
            self._tell(f"Not synced. {error.message}")
            raise
        self._tell(*synced.notices)
        return synced

    def _tell(self, *notices: str) -> None:
        with self._guard:
            self._news |= dict.fromkeys(notices)
