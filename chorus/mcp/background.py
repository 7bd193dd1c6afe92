"""Run the MCP server's syncs in a background thread, so that no tool call depends on the network.

The notices of those syncs are kept, and added to the answer of a later tool call.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from chorus.api import Chorus
from chorus.errors import ChorusError, NoMember, NoVault
from chorus.ops.syncing.sync import Synced
from chorus.sync_process import SyncProcess

# In a long session of only reading, what others share still arrives this often.
_FRESH_SECONDS = 60


@dataclass
class _Call:
    """This holds the notices that one tool call has taken for its answer."""

    notices: list[str] = field(default_factory=list)
    is_cancelled: bool = False


_current_call: ContextVar[_Call] = ContextVar("current_call")


class BackgroundSync:
    """This runs one sync at a time. All requests that arrive meanwhile are served by the next one.

    A sync's notices are kept until a tool call takes them, since a warning is given only once.
    """

    def __init__(
        self, open_memory: Callable[[], Chorus], process: SyncProcess | None = None
    ) -> None:
        """With a `process`, syncs run there and so outlive this one."""
        self._open_memory = open_memory
        self._process = process
        self._worker = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._next: Future[Synced] | None = None  # the sync that is asked for and has not begun
        self._gather = False  # whether that one is to commit hand edits
        self._requested = 0.0  # when a sync was last asked for
        self._notices: list[str] = []
        self._failure: str | None = None  # why the last sync failed, until that is told

    def request(self, *, gather: bool = False) -> Future[Synced]:
        """Ask for a sync, and return its future. `gather` also commits hand edits."""
        with self._lock:
            self._gather |= gather
            if gather and self._process:
                self._process.promise_gathering()
            self._requested = time.monotonic()
            if self._next is None:
                self._next = self._worker.submit(self._sync)
            return self._next

    def close_removal(self, restore: str | bool, dismiss: str | bool) -> Future[Synced]:
        """Ask for a sync of its own, which restores or dismisses a reported removal."""
        return self._worker.submit(self._run, gather=True, restore=restore, dismiss=dismiss)

    def keep_fresh(self) -> None:
        """Ask for a sync if none was asked for in the last minute."""
        if time.monotonic() - self._requested > _FRESH_SECONDS:
            self.request()

    def news(self, own: Iterable[str] = (), error: str | None = None) -> list[str]:
        """Take the notices for an answer: the call's `own`, then what syncs have said meanwhile.

        A failed sync is left out if the answer already gives the same message as its `error`.
        """
        call = _current_call.get(_Call())
        with self._lock:
            if call.is_cancelled:  # Nobody reads its answer, so a later call gets these.
                self._notices += own
                return []
            notices, self._notices = [*own, *self._notices], []
            failure, self._failure = self._failure, None
            call.notices += notices
        if failure not in (None, error):
            notices.append(f"Not synced. {failure}")
        return list(dict.fromkeys(notices))

    @contextmanager
    def keeping_news_if_cancelled(self) -> Iterator[None]:
        """Put a call's notices back if it is cancelled, since nobody reads its answer then."""
        call = _Call()
        token = _current_call.set(call)
        try:
            yield
        except asyncio.CancelledError:
            with self._lock:
                call.is_cancelled = True
                self._notices = [*call.notices, *self._notices]
            raise
        finally:
            _current_call.reset(token)

    def finish(self) -> list[str]:
        """Wait for the syncs that were asked for, and return the notices that no call took."""
        self._worker.shutdown()
        return self._notices

    def _sync(self) -> Synced:
        """Run the requested sync. A request that arrives from now on gets another."""
        with self._lock:
            gather = self._gather
            self._gather = False
            self._next = None
        return self._run(gather=gather)

    def _run(
        self, *, gather: bool, restore: str | bool = False, dismiss: str | bool = False
    ) -> Synced:
        """Sync, and keep the notices and any failure for `news`."""
        try:
            syncer = self._process or self._open_memory()
            synced = syncer.sync(gather=gather, restore=restore, dismiss=dismiss)
        except (NoVault, NoMember) as error:
            self._record(error.notices, failure=None)  # Each call says that for itself.
            raise
        except ChorusError as error:
            self._record(error.notices, failure=error.message)
            raise
        except Exception as error:
            self._record((), failure=f"It ended with {type(error).__name__}. Run `chorus doctor`.")
            raise
        self._record(synced.notices, failure=None)
        return synced

    def _record(self, notices: Iterable[str], failure: str | None) -> None:
        with self._lock:
            self._notices = list(dict.fromkeys([*self._notices, *notices]))
            self._failure = failure
