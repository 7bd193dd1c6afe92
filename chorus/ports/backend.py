"""Define `Backend`, the set of ports through which one vault is reached.

Only the store is required, and None stands for a port that the backend lacks. `chorus.wiring` opens
one, and operations find it as `vault.backend`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from chorus.ports.history import History
from chorus.ports.outbox import Outbox
from chorus.ports.removals import RemovalLedger
from chorus.ports.signatures import Signatures
from chorus.ports.store import Store, Worktree
from chorus.ports.sync import Sync


class Backend(NamedTuple):
    """A backend bundles a store with whichever other ports it supports."""

    store: Store
    history: History | None = None
    sync: Sync | None = None
    # Why there is no sync, and what the member does instead.
    without_sync: str = "This backend has nothing to sync."
    outbox: Outbox | None = None
    # Called when an operation has ended.
    close: Callable[[], None] = lambda: None
    removals: RemovalLedger | None = None
    # The store's notices for the member. It appends to this list during the operation.
    notices: Sequence[str] = ()
    worktree: Worktree | None = None
    # Opened on demand, since few operations need it.
    signatures: Callable[[], Signatures] | None = None
