"""What a backend provides. Only the store is required."""

from typing import NamedTuple

from chorus.ports.history import History
from chorus.ports.store import Store
from chorus.ports.sync import Sync


class Backend(NamedTuple):
    store: Store
    history: History | None = None
    sync: Sync | None = None
    # Why there is no sync, and what the member does instead.
    without_sync: str = "This backend has nothing to sync."
