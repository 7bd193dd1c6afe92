"""Define the queue in which operations wait while a store cannot be reached.

`chorus_adapters.rest.queue` implements it, and `chorus.ops.queueing` fills and replays it.
"""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from chorus.errors import AuthFailed, Locked, Unreachable, Untrusted

# These errors are no fault of a request, so it goes on waiting and is not marked as failed.
TRANSIENT = (AuthFailed, Locked, Untrusted)
PASSING = TRANSIENT  # The name under which it was first released.


class Request(NamedTuple):
    """A request is one call of an operation, as the queue stores it."""

    id: str  # sorts in the order of asking
    member: str
    operation: str
    arguments: Mapping[str, Any]
    time: str  # when it was asked, ISO 8601
    error: str | None = None  # why it could not be applied


class Outbox(Protocol):
    """An outbox keeps requests on this machine until they have been applied."""

    def outage(self) -> Unreachable | None:
        """Return why the store has been answering from its local copy, if it has."""

    def waiting(self) -> list[Request]:
        """List the requests, oldest first. Taking the store's lock finishes half-applied ones."""

    def new_id(self) -> str:
        """Return an id later than all that are waiting."""

    def performing(self, request: Request) -> AbstractContextManager[object]:
        """Return the context in which to run the request's operation.

        What the store writes inside it is applied exactly once. If the store cannot be reached, the
        request stays in the queue.
        """

    def keep(self, request: Request) -> None:
        """Add a request."""

    def fail(self, request: Request, error: str | None) -> None:
        """Under the store's lock, note why a request cannot apply. None lets it be tried again."""

    def finish(self, request: Request) -> None:
        """Forget a request that was applied."""

    def place(self, request: Request) -> str:
        """Return where a person finds the request, such as a file's path."""
