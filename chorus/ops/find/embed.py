"""Choose the model with which this machine searches by meaning, for `chorus embed`.

It also has the index make the notes' vectors, and reports how many are done. It is in `find` since
it sets up `recall`. Its effect is `READS` since it changes nothing in the vault.
"""

from dataclasses import KW_ONLY, dataclass

from chorus.errors import UsageError
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.vault import Vault


@dataclass(frozen=True)
class Embedded(Result):
    model: str | None  # None where recall searches by words alone
    done: int  # the notes that it has read
    total: int


@dataclass(frozen=True)
class EmbedOperation(VaultOperation[Embedded]):
    """Search by meaning with a sentence model: a Hugging Face id, which is downloaded, or a folder.

    It reads the notes in the background, unless `wait` is set. With no model, say how far it is.
    """

    effect = Effect.READS

    model: str | None = None
    _: KW_ONLY
    wait: bool = False
    off: bool = False

    def run(self, vault: Vault) -> Embedded:
        if self.off and self.model is not None:
            raise UsageError("Name a model or turn it off, not both.")
        if self.off or self.model is not None:
            vault.index.use_model(self.model)
        coverage = vault.index.embed(wait=self.wait)
        if self.model and not coverage.model:
            vault.notify("CHORUS_SEMANTIC is off, so the model is not used until you unset that.")
        return Embedded(*coverage)
