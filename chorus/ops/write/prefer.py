"""Record how a member wants agents to behave."""

from dataclasses import dataclass

from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Written
from chorus.ops.write.append import plan_append
from chorus.vault import Vault, inputs, seeds
from chorus.vault.draft import Draft
from chorus.vault.writing import write


@dataclass(frozen=True)
class PreferOperation(VaultOperation[Written]):
    """Add to the member's preferences, which the whole group can read."""

    effect = Effect.ADDS

    text: str

    def run(self, vault: Vault) -> Written:
        words = inputs.passage(vault, self.text, "preference")
        return write(vault, "prefer", "", lambda draft: plan_preference(vault, draft, words))


def plan_preference(vault: Vault, draft: Draft, words: str, *, batch: int = 1) -> Written:
    """Plan the addition of one entry to the member's preferences."""
    path = seeds.own_file(vault, draft, "preferences")
    return Written(path, plan_append(vault, draft, path, words, "Preferences", batch=batch))
