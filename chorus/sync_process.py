"""Run syncs in a separate process, which can finish after the agent's client has closed.

The MCP server and the hooks use it, since a client ends them within moments of closing, and may
kill them outright. The sync process takes requests through a pipe. When that pipe closes, for
whatever reason, it shares what is still unshared and ends. Each of its network calls has the usual
timeout. A sync that gathers also commits and shares the member's hand edits.

`SyncProcess` is the caller's end, and `main` is the process itself. They exchange pickles. The
caller first sends the settings, to which the answer is `_READY`. Each later request is either the
options of a sync, which gets its result or error, or `_GATHER_AT_END`, which gets no answer.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from typing import IO, TYPE_CHECKING, Any

from chorus import system, wiring
from chorus.api import Chorus
from chorus.config import resolve
from chorus.config.agent_sessions import keep_notices
from chorus.errors import ChorusError, Unreachable
from chorus.setup.first_use import with_clone
from chorus.trace import tracing

if TYPE_CHECKING:
    from chorus.ops.syncing.sync import Synced

# What the new Python runs. Its arguments are the caller's `sys.path`, so it imports this CHORUS.
# The fork leaves the client's tree of processes, which some clients kill as a whole.
_PROGRAM = """\
import os, sys
if hasattr(os, "fork") and os.fork():
    os._exit(0)
sys.path[:] = sys.argv[1:]
from chorus.sync_process import main
main()
"""
_GATHER_AT_END = "gather at the end"
_READY = "ready"


class SyncProcess:
    """This starts the sync process when it is first needed, and passes it one sync at a time.

    `settings` are the arguments with which that process opens the vault.
    """

    def __init__(self, settings: Mapping[str, object]) -> None:
        self._settings = dict(settings)
        self._lock = threading.Lock()
        self._pipes: tuple[IO[bytes], IO[bytes]] | None = None
        self._is_listening = True
        self.is_running = threading.Event()  # It is set once the process has started up.

    def sync(self, **options: object) -> Synced:
        """Sync as `Chorus.sync` does."""
        try:
            answers = self._send(options)
            while (answer := pickle.load(answers)) == _READY:
                self.is_running.set()
        except (OSError, EOFError):
            self._pipes = None  # The next sync starts another.
            raise ChorusError("The process that syncs has ended. Run `chorus sync`.") from None
        if not self._is_listening:
            leave_notices(self._settings, answer.notices)
        if isinstance(answer, Exception):
            raise answer
        synced: Synced = answer
        return synced

    def promise_gathering(self) -> None:
        """Tell the process to share hand edits before it ends, if no sync has done so by then."""
        with suppress(OSError):
            self._send(_GATHER_AT_END)

    def stop_listening(self) -> None:
        """Keep the notices of the running sync for the next load, since its answer is too late."""
        self._is_listening = False

    def finish(self) -> None:
        """Let the process share what is left and end, without waiting for it."""
        with self._lock, suppress(OSError):
            requests, _ = self._pipes or self._start()
            self._pipes = None
            requests.close()

    def _send(self, request: object) -> IO[bytes]:
        """Send a request, and return the pipe on which the answers come."""
        with self._lock:
            self._pipes = self._pipes or self._start()
            requests, answers = self._pipes
            requests.write(pickle.dumps(request))
        return answers

    def _start(self) -> tuple[IO[bytes], IO[bytes]]:
        """Start the process, and return the pipes for requests and for answers."""
        flags = ["-I" if sys.flags.isolated else "-P", "-X", f"utf8={sys.flags.utf8_mode}"]
        process = system.start_detached(
            [sys.executable, *flags, "-c", _PROGRAM, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        assert process.stdin
        assert process.stdout
        if hasattr(os, "fork"):
            process.wait()  # Its fork goes on.
        # The settings go by pipe, since they may hold a key and any user can read a command line.
        process.stdin.write(pickle.dumps(self._settings))
        return process.stdin, open(os.dup(process.stdout.fileno()), "rb")


def leave_notices(settings: Mapping[str, Any], notices: Iterable[str]) -> None:
    """Save notices that can't be shown any more, so that the member's next `load` shows them."""
    with suppress(ChorusError):
        keep_notices(with_clone(resolve(**settings)), notices)


def main() -> None:
    """Run the sync process: answer each request, then share what is left once the pipe closes."""
    messages = _messages()
    settings = next(messages, None)
    if settings is None:
        return
    _answer(_READY)
    owes_gathering = False
    with tracing(False):
        for request in messages:
            if request == _GATHER_AT_END:
                owes_gathering = True
                continue
            outcome = _synced(settings, request)
            if owes_gathering and request["gather"]:
                owes_gathering = False
            if not _answer(outcome):
                leave_notices(settings, outcome.notices)
                if isinstance(outcome, Unreachable):
                    return  # A second try would only keep this process waiting as long again.
        if owes_gathering or _has_unshared(settings):
            outcome = _synced(settings, {"gather": owes_gathering})
            leave_notices(settings, outcome.notices)


def _messages() -> Iterator[Any]:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(sys.stdin.buffer)


def _answer(message: object) -> bool:
    """Send a message back, and return whether anyone was there to take it."""
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as answers:
            pickle.dump(message, answers)
    except OSError:
        return False
    return True


def _synced(settings: Mapping[str, Any], options: Mapping[str, Any]) -> Synced | ChorusError:
    try:
        return Chorus.open(**settings).sync(**options)
    except ChorusError as error:
        return error
    except Exception as error:  # noqa: BLE001  The next request must still be answered.
        return ChorusError(f"It ended with {type(error).__name__}. Run `chorus doctor`.")


def _has_unshared(settings: Mapping[str, Any]) -> bool:
    try:
        with closing(wiring.open_vault(with_clone(resolve(**settings)))) as vault:
            return bool(vault.backend.sync and vault.backend.sync.unshared())
    except ChorusError:
        return False
