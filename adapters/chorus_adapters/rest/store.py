"""The writing half of the REST store: lock, record, write, verify. In an outage, queue."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from chorus.errors import ChorusError, SecretFound, StaleVersion, Unreachable
from chorus.model.paths import is_hidden
from chorus.ports.outbox import TRANSIENT, Request
from chorus.ports.rules import VaultRules
from chorus.ports.store import Change, Operation
from chorus_adapters.rest.client import Client
from chorus_adapters.rest.lock import VaultLock
from chorus_adapters.rest.mirror import Mirror
from chorus_adapters.rest.queue import Queue, QueuedEdit
from chorus_adapters.rest.reader import RestReader
from chorus_adapters.rest.verified_write import write_and_verify

# A key much shorter than the plugin's own could be any word.
_TELLING_KEY = 16


class RestStore(RestReader):
    rules: VaultRules  # They are read through this very store, and so are set once it exists.

    def __init__(
        self,
        client: Client,
        mirror: Mirror,
        queue: Queue,
        lock: VaultLock,
        workers: int,
    ) -> None:
        super().__init__(client, mirror, workers)
        self._queue = queue
        self._lock = lock
        self._is_locked = False

    @contextmanager
    def lock(self) -> Iterator[None]:
        with self._lock.held() as is_new:
            if is_new:
                self._recover()
            was_locked, self._is_locked = self._is_locked, True
            try:
                yield
            finally:
                self._is_locked = was_locked
                if is_new and all(request.error for request in self._queue.waiting()):
                    self._mirror.forget_queued()

    def apply(self, changes: Sequence[Change], operation: Operation) -> None:
        with self.lock():
            edits = self._checked(changes)
            self._refuse_key(edits)
            asked = self._queue.current if operation.name != "onboard" else None
            if outage := self._client.outage:
                if asked is None and operation.name != "onboard":
                    raise outage
                self._hold(asked, edits)
            else:
                now = datetime.now(UTC).isoformat()
                own = Request(self._queue.new_id(), operation.member, operation.name, {}, now)
                self._send(asked or own, edits)

    def _cached(self, path: str) -> bytes | None:
        """What is about to be changed is read from the server's disk, which no listing lags."""
        return None if self._is_locked else super()._cached(path)

    def _checked(self, changes: Sequence[Change]) -> list[QueuedEdit]:
        blobs = [self.read(change.path) for change in changes]
        with suppress(Unreachable):
            if not self._client.outage and not self._lock.confirm():
                raise StaleVersion("The vault's lock lapsed meanwhile. Try again.")
        for change, blob in zip(changes, blobs, strict=True):
            if change.expect != (blob and blob.version):
                raise StaleVersion(f"{change.path} changed while it was being written. Try again.")
        edits = (
            QueuedEdit(c.path, b.data if b else None, c.data)
            for c, b in zip(changes, blobs, strict=True)
        )
        # A moved note arrives before it leaves.
        return sorted(edits, key=lambda edit: edit.after is None)

    def _refuse_key(self, edits: list[QueuedEdit]) -> None:
        key = self._client.key.encode()
        added = ((e.after or b"").count(key) > (e.before or b"").count(key) for e in edits)
        if len(key) >= _TELLING_KEY and any(added):
            raise SecretFound("Nothing was written: the text holds the vault's own key. Remove it.")

    def _hold(self, request: Request | None, edits: list[QueuedEdit]) -> None:
        if request:
            self._queue.keep(request)
        self._mirror.queue((edit.path, edit.after) for edit in edits)

    def _send(self, request: Request, edits: list[QueuedEdit]) -> None:
        self._queue.keep(request, edits)
        try:
            self._finish(request, edits)
        except Unreachable:
            self._hold(None, edits)
        except ChorusError as error:
            self._queue.fail(request, None if isinstance(error, TRANSIENT) else error.message)
            kept = "The change is kept for `chorus sync` to finish, so do not repeat it."
            raise type(error)(f"{error.message} {kept}", **error.facts) from None

    def _recover(self) -> None:
        """Finish what a kill or an outage left half applied."""
        for request in self._queue.waiting():
            edits = [] if request.error or self._client.outage else self._queue.edits(request)
            try:
                if edits:
                    self._finish(request, edits)
            except Unreachable as error:
                if self._client.only_that_hung():
                    self._queue.fail(request, error.message)
            except TRANSIENT:
                raise
            except ChorusError as error:
                self._queue.fail(request, error.message)

    def _finish(self, request: Request, edits: list[QueuedEdit]) -> None:
        for done, edit in enumerate(edits):
            try:
                if done:
                    self._lock.confirm()
                data = write_and_verify(self._client, edit, request.member, self.rules.merge_style)
            except ChorusError:
                # What has landed is the group's now, to move or change.
                self._queue.keep(request, edits[done:])
                raise
            self._stamps.pop(edit.path, None)
            if not is_hidden(edit.path):
                self._mirror.wrote(edit.path, data)
        self._queue.finish(request)
