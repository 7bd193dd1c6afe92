"""Read and write a vault's files on the REST server.

A write takes the lock, records its edits in the queue, sends them and reads them back. In an
*outage*, when the server cannot be reached, writes stay in the queue. Reads then come from the
*mirror*, which is this machine's copy of the files as it last saw them.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from chorus.errors import (
    ChorusError,
    LimitExceeded,
    SecretFound,
    StaleVersion,
    StorageError,
    Unreachable,
    UnsafePath,
)
from chorus.model.paths import MARKER, check_inside, is_hidden, is_note, is_private
from chorus.ports.outbox import TRANSIENT, Request
from chorus.ports.rules import VaultRules
from chorus.ports.store import Blob, Change, Operation
from chorus_adapters.disk.files import version_of
from chorus_adapters.rest.client import RestClient
from chorus_adapters.rest.lock import FOLDER, VaultLock
from chorus_adapters.rest.mirror import Mirror
from chorus_adapters.rest.queue import Queue, QueuedEdit
from chorus_adapters.rest.verified_write import write_and_verify

# This stands in for the vault's marker, so that a machine that has never reached the server can
# queue its writes. They are checked against the real marker when they are run again.
_ASSUMED_MARKER = b"---\nschema_version: 5\n---\n"
# Writes are not searched for a shorter API key than this, since it could be an ordinary word.
_MIN_KEY_LENGTH = 16


class RestStore:
    """This implements the `Store` port, where its methods are described."""

    rules: VaultRules  # `open_rest` sets these later, since it reads them through this store.

    def __init__(
        self,
        client: RestClient,
        mirror: Mirror,
        queue: Queue,
        lock: VaultLock,
        workers: int,
    ) -> None:
        self._client = client
        self._mirror = mirror
        self._workers = workers
        # From the last listing. A note whose stamp is unchanged needs no request.
        self._stamps: dict[str, str] = {}
        self._queue = queue
        self._lock = lock
        self._is_locked = False

    def scan(self) -> Mapping[str, str]:
        if not self._client.outage:
            with suppress(Unreachable):
                stamps = self._client.stamps()
                listed = {path: stamp for path, stamp in stamps.items() if _is_shared(path)}
                self._stamps = self._mirror.record_listing(listed, self._exists)
                return dict(self._stamps)
        self._stamps = {}
        return {path: stamp for path, stamp in self._mirror.stamps().items() if is_note(path)}

    def paths(self) -> list[str]:
        """List every file, folder by folder, since the one listing request knows only notes."""
        files: list[str] = []
        folders = [""]
        for folder in folders:  # The list grows as subfolders are found.
            for name in self.names(folder):
                if name.endswith("/"):
                    folders.append(folder + name)
                else:
                    files.append(folder + name)
        return sorted({*files, *self.scan()})

    def names(self, folder: str) -> list[str]:
        folder = folder.rstrip("/")
        if not self._client.outage:
            with suppress(Unreachable):
                names = self._client.names(folder)
                self._mirror.record_folder(folder, names)
                return _shared_names(folder, names)
        return _shared_names(folder, self._mirror.names(folder))

    def read(self, path: str, *, limit: int | None = None) -> Blob | None:
        check_inside(path)
        if is_private(path):
            return None
        data = self._cached(path)
        if data is None:
            data = self._fetch(path, limit)
        return self._as_blob(path, data, limit)

    def read_many(self, paths: Sequence[str], *, limit: int) -> Iterator[Blob | ChorusError | None]:
        """Read files in batches, fetching in parallel those of which the mirror has no copy."""
        batch_size = 4 * self._workers
        with ThreadPoolExecutor(self._workers) as pool:
            for start in range(0, len(paths), batch_size):
                yield from self._read_batch(paths[start : start + batch_size], pool, limit)

    def _read_batch(
        self, paths: Sequence[str], pool: ThreadPoolExecutor, limit: int
    ) -> Iterator[Blob | ChorusError | None]:
        cached = {path: self._cached(path) for path in paths}
        missing = [path for path in cached if cached[path] is None]
        fetching = {path: pool.submit(self._fetch, path, limit) for path in missing}
        for path in paths:
            try:
                data = fetching[path].result() if path in fetching else cached[path]
                if self._client.outage and path in fetching and path in self._stamps:
                    # The server was lost after it listed this file. The mirror's older bytes must
                    # not pass for those that were listed.
                    yield self._client.outage
                else:
                    yield self._as_blob(path, data, limit)
            except (LimitExceeded, StorageError, UnsafePath) as error:
                yield error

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
                # Once no queued write waits to be run, reads must stop showing their edits.
                if is_new and all(request.error for request in self._queue.waiting()):
                    self._mirror.forget_queued()

    def apply(self, changes: Sequence[Change], operation: Operation) -> None:
        """Send the changes to the server, or in an outage queue the request that made them."""
        with self.lock():
            edits = self._checked_edits(changes)
            self._refuse_key(edits)
            # "onboard" makes a new member's own files in the middle of another operation. The
            # current request belongs to that other one.
            is_onboarding = operation.name == "onboard"
            request = None if is_onboarding else self._queue.current
            if outage := self._client.outage:
                if request is None and not is_onboarding:
                    raise outage  # There is no request that could be run again later.
                self._queue_for_later(request, edits)
            else:
                now = datetime.now(UTC).isoformat()
                fallback = Request(self._queue.new_id(), operation.member, operation.name, {}, now)
                self._send(request or fallback, edits)

    def _exists(self, path: str) -> bool:
        return self._client.get(path) is not None

    def _cached(self, path: str) -> bytes | None:
        """Return the mirror's copy of a file, if the last listing showed it unchanged.

        The listing may lag, so under the lock every file is read from the server's disk.
        """
        if self._is_locked or path not in self._stamps:
            return None
        return self._mirror.unchanged(path, self._stamps[path])

    def _fetch(self, path: str, limit: int | None) -> bytes | None:
        """Return a file's bytes from the server, or None if it is missing or in an outage."""
        with suppress(Unreachable):
            return None if self._client.outage else self._client.get(path, limit)
        return None

    def _as_blob(self, path: str, data: bytes | None, limit: int | None) -> Blob | None:
        """Record fetched bytes in the mirror and return them. An outage returns the mirror's."""
        if self._client.outage:
            fallback = _ASSUMED_MARKER if path == MARKER else None
            data = self._mirror.read(path) or data or fallback
        elif not is_hidden(path):
            self._mirror.record_read(path, data, self._stamps.get(path))
        if data is not None and limit is not None and len(data) > limit:
            raise LimitExceeded(f"{path} is larger than the limit of {limit / 2**20:.3g} MB.")
        return None if data is None else Blob(data, version_of(data))

    def _checked_edits(self, changes: Sequence[Change]) -> list[QueuedEdit]:
        """Turn changes into edits, after checking that their files and the lock are as expected."""
        blobs = [self.read(change.path) for change in changes]
        with suppress(Unreachable):
            if not self._client.outage and not self._lock.confirm():
                raise StaleVersion("The vault's lock lapsed meanwhile. Try again.")
        edits = []
        for change, blob in zip(changes, blobs, strict=True):
            version = blob.version if blob else None
            if change.expect != version:
                raise StaleVersion(f"{change.path} changed while it was being written. Try again.")
            edits.append(QueuedEdit(change.path, blob.data if blob else None, change.data))
        # Deletions go last, so that a moved note is at its new path before it leaves the old.
        return sorted(edits, key=lambda edit: edit.after is None)

    def _refuse_key(self, edits: list[QueuedEdit]) -> None:
        """Refuse edits that would write the server's own key into the vault."""
        key = self._client.key.encode()
        if len(key) < _MIN_KEY_LENGTH:
            return
        for edit in edits:
            before, after = edit.before or b"", edit.after or b""
            if after.count(key) > before.count(key):
                raise SecretFound(
                    "Nothing was written: the text holds the vault's own key. Remove it."
                )

    def _queue_for_later(self, request: Request | None, edits: list[QueuedEdit]) -> None:
        """Queue a request for later, and show its edits in the mirror meanwhile."""
        if request:
            self._queue.keep(request)
        self._mirror.queue((edit.path, edit.after) for edit in edits)

    def _send(self, request: Request, edits: list[QueuedEdit]) -> None:
        """Record the edits in the queue and then write them, so that a failure can be finished."""
        self._queue.keep(request, edits)
        try:
            self._write_edits(request, edits)
        except Unreachable:
            self._queue_for_later(None, edits)
        except ChorusError as error:
            self._queue.fail(request, None if isinstance(error, TRANSIENT) else error.message)
            kept = "The change is kept for `chorus sync` to finish, so do not repeat it."
            raise type(error)(f"{error.message} {kept}", **error.facts) from None

    def _recover(self) -> None:
        """Finish the queued requests that a kill or an outage left half applied."""
        for request in self._queue.waiting():
            if request.error or self._client.outage:
                continue
            edits = self._queue.edits(request)
            try:
                if edits:
                    self._write_edits(request, edits)
            except Unreachable as error:
                if self._client.recover_from_hang():
                    self._queue.fail(request, error.message)
            except TRANSIENT:
                raise
            except ChorusError as error:
                self._queue.fail(request, error.message)

    def _write_edits(self, request: Request, edits: list[QueuedEdit]) -> None:
        """Write the edits one by one, and remove the request from the queue."""
        for position, edit in enumerate(edits):
            try:
                if position > 0:
                    self._lock.confirm()
                data = write_and_verify(self._client, edit, request.member, self.rules.merge_style)
            except ChorusError:
                # Keep only the unwritten edits. Others may move or change the written files now.
                self._queue.keep(request, edits[position:])
                raise
            self._stamps.pop(edit.path, None)
            if not is_hidden(edit.path):
                self._mirror.record_write(edit.path, data)
        self._queue.finish(request)


def _shared_names(folder: str, names: list[str]) -> list[str]:
    return sorted(name for name in names if _is_shared(f"{folder}/{name}".lstrip("/")))


def _is_shared(path: str) -> bool:
    """Return whether a listed path lies in the vault and is not hidden, private or a lock."""
    try:
        check_inside(path.rstrip("/"))
    except UnsafePath:
        return False
    return not is_hidden(path) and not is_private(path) and not path.startswith(f"{FOLDER}/")
