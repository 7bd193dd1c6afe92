"""Put the REST backend together from its client, lock, mirror, queue and store.

The *mirror* is this machine's copy of the vault, which answers reads while the server is out of
reach. The *queue* holds the writes that wait meanwhile.

`chorus.wiring` calls `open_rest`. The backend's `Sync` port, `RestSync`, is here too, since it has
almost nothing to do.
"""

from collections.abc import Callable
from typing import TypeVar

from chorus.config import Config
from chorus.errors import Unreachable
from chorus.ports.backend import Backend
from chorus.ports.rules import VaultRules
from chorus.ports.store import Store
from chorus.ports.sync import SyncOutcome
from chorus_adapters.rest.client import RestClient
from chorus_adapters.rest.lock import VaultLock
from chorus_adapters.rest.mirror import Mirror
from chorus_adapters.rest.queue import Queue
from chorus_adapters.rest.store import RestStore

Rules = TypeVar("Rules", bound=VaultRules)


class RestSync:
    """This implements `Sync` by checking the connection and reporting on the queue.

    Nothing else is left to do: writes go straight to the server, and the queue is replayed before
    every operation.
    """

    def __init__(self, client: RestClient, queue: Queue) -> None:
        self._client = client
        self._queue = queue

    def run(self, member: str, **options: object) -> SyncOutcome:
        if outage := self._queue.outage():
            raise outage
        self._client.check_connection()
        pulled, pushed = 0, self._queue.finished
        return SyncOutcome(pulled, pushed, (), (), tuple(self._queue.elsewhere()))

    def unshared(self) -> int:
        return len(self._queue.waiting())


def open_rest(
    config: Config, read_rules: Callable[[Store], Rules], *, is_offline: bool = False
) -> tuple[Backend, Rules]:
    """Build the backend, and return it with the rules that `read_rules` reads from its store.

    With `is_offline`, it behaves as in an outage from the start, and so reads only the mirror.
    """
    client = RestClient(config)
    if is_offline:
        client.outage = Unreachable("The server was not asked.", hung=False)
    queue = Queue(config.state, config.endpoint or "", lambda: client.outage)
    mirror = Mirror(config.state / "mirror.sqlite")
    lock = VaultLock(client, config.state, config.holder, config.lock_ttl, config.timeout)
    store = RestStore(client, mirror, queue, lock, config.workers)
    store.rules = rules = read_rules(store)

    def close() -> None:
        client.close()
        mirror.close()

    return Backend(store, sync=RestSync(client, queue), outbox=queue, close=close), rules
