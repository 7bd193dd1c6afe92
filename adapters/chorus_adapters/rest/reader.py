"""The reading half of the REST store. In an outage it answers from the mirror."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from chorus.errors import ChorusError, LimitExceeded, StorageError, Unreachable, UnsafePath
from chorus.model.paths import MARKER, check_inside, is_hidden, is_note, is_private
from chorus.ports.store import Blob
from chorus_adapters.disk.files import version_of
from chorus_adapters.rest.client import Client
from chorus_adapters.rest.lock import FOLDER
from chorus_adapters.rest.mirror import Mirror

# Lets a machine that has never reached the server queue its writes. The real one judges the replay.
_ASSUMED_MARKER = b"---\nschema_version: 5\n---\n"


class RestReader:
    def __init__(self, client: Client, mirror: Mirror, workers: int) -> None:
        self._client = client
        self._mirror = mirror
        self._workers = workers
        # From the last listing. A note whose stamp is unchanged needs no request.
        self._stamps: dict[str, str] = {}

    def scan(self) -> Mapping[str, str]:
        if not self._client.outage:
            with suppress(Unreachable):
                listed = {p: s for p, s in self._client.stamps().items() if _is_shared(p)}
                self._stamps = self._mirror.saw_listing(listed, self._exists)
                return dict(self._stamps)
        self._stamps = {}
        return {path: stamp for path, stamp in self._mirror.stamps().items() if is_note(path)}

    def paths(self) -> list[str]:
        """The one listing request knows only notes, so this asks folder by folder."""
        found: list[str] = []
        folders = [""]
        for folder in folders:
            for name in self.names(folder):
                (folders if name.endswith("/") else found).append(folder + name)
        return sorted({*found, *self.scan()})

    def names(self, folder: str) -> list[str]:
        folder = folder.rstrip("/")
        if not self._client.outage:
            with suppress(Unreachable):
                self._mirror.saw_folder(folder, names := self._client.names(folder))
                return _shared_names(folder, names)
        return _shared_names(folder, self._mirror.names(folder))

    def read(self, path: str, *, limit: int | None = None) -> Blob | None:
        check_inside(path)
        if is_private(path):
            return None
        data = self._cached(path)
        return self._taken(path, self._fetch(path, limit) if data is None else data, limit)

    def read_many(self, paths: Sequence[str], *, limit: int) -> Iterator[Blob | ChorusError | None]:
        size = 4 * self._workers
        with ThreadPoolExecutor(self._workers) as pool:
            for start in range(0, len(paths), size):
                batch = {path: self._cached(path) for path in paths[start : start + size]}
                fetching = {
                    p: pool.submit(self._fetch, p, limit) for p in batch if batch[p] is None
                }
                for path in paths[start : start + size]:
                    try:
                        data = fetching[path].result() if path in fetching else batch[path]
                        # The mirror's older bytes must not pass for those that were just listed.
                        is_cut_off = (
                            self._client.outage and path in fetching and path in self._stamps
                        )
                        yield self._client.outage if is_cut_off else self._taken(path, data, limit)
                    except (LimitExceeded, StorageError, UnsafePath) as error:
                        yield error

    def _exists(self, path: str) -> bool:
        return self._client.get(path) is not None

    def _cached(self, path: str) -> bytes | None:
        return self._mirror.unchanged(path, self._stamps[path]) if path in self._stamps else None

    def _fetch(self, path: str, limit: int | None) -> bytes | None:
        with suppress(Unreachable):
            return None if self._client.outage else self._client.get(path, limit)
        return None

    def _taken(self, path: str, data: bytes | None, limit: int | None) -> Blob | None:
        if self._client.outage:
            data = self._mirror.read(path) or data or (_ASSUMED_MARKER if path == MARKER else None)
        elif not is_hidden(path):
            self._mirror.saw(path, data, self._stamps.get(path))
        if data is not None and limit is not None and len(data) > limit:
            raise LimitExceeded(f"{path} is larger than the limit of {limit / 2**20:.3g} MB.")
        return None if data is None else Blob(data, version_of(data))


def _shared_names(folder: str, names: list[str]) -> list[str]:
    return sorted(name for name in names if _is_shared(f"{folder}/{name}".lstrip("/")))


def _is_shared(path: str) -> bool:
    """The host's private folder is the host's, and a listing cannot lead out of the vault."""
    try:
        check_inside(path.rstrip("/"))
    except UnsafePath:
        return False
    return not is_hidden(path) and not is_private(path) and not path.startswith(f"{FOLDER}/")
