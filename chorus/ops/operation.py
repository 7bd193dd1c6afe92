"""Define how an operation is declared.

Each operation is a frozen dataclass, which `api.Chorus` turns into a method with the same arguments
and docstring. Its `effect` tells an MCP client whether the tool only reads, or may destroy text.

During an outage of the REST server, `queueing.py` queues a write in the outbox by storing its
fields. The methods other than `run` are for that. Programs and stored queues rely on the fields, so
a field may be added, but never renamed or removed.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, ClassVar, Generic, Self, TypeVar

from chorus.ops.result import Result
from chorus.vault import Vault

R_co = TypeVar("R_co", bound=Result, covariant=True)


class Effect(Enum):
    """An effect is the most that an operation can do to the vault."""

    READS = auto()
    ADDS = auto()
    CHANGES = auto()  # It may replace or remove what a member wrote.


class VaultOperation(ABC, Generic[R_co]):
    """Every operation on an open vault derives from this, and names its result's type."""

    effect: ClassVar[Effect]

    @abstractmethod
    def run(self, vault: Vault) -> R_co:
        """Do the work. It never prints, and it fails only with a `ChorusError`."""

    @property
    def may_wait(self) -> bool:
        """Return whether this call is a write that can be queued during an outage."""
        return self.effect is not Effect.READS

    def as_queued(self) -> dict[str, object]:
        """Return the arguments to store in the queue, as JSON."""
        return dict(vars(self))

    @classmethod
    def from_queued(cls, arguments: Mapping[str, Any]) -> Self:
        """Make the operation again from what `as_queued` gave, in this or an earlier release."""
        return cls(**arguments)

    def result_if_note_is_unknown(self) -> R_co | None:
        """Return the answer for a write that is queued for a note that this machine has not seen.

        None means that such a write is refused.
        """
        return None
