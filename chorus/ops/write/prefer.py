"""Record how a member wants agents to behave, for `chorus prefer`."""

from dataclasses import KW_ONLY, dataclass

from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Written
from chorus.ops.write.append import plan_append
from chorus.vault import Vault, inputs, privacy, seeds
from chorus.vault.draft import Draft
from chorus.vault.writing import write


@dataclass(frozen=True)
class PreferOperation(VaultOperation[Written]):
    """Add to the member's preferences, which the whole group can read unless `private`."""

    effect = Effect.ADDS

    text: str
    _: KW_ONLY
    private: bool = False

    def run(self, vault: Vault) -> Written:
        home = privacy.home_for_write(vault, self.private)
        words = inputs.passage(vault, self.text, "preference", path=home)

        def plan(draft: Draft) -> Written:
            return plan_preference(vault, draft, words, private=self.private)

        return write(vault, "prefer", "", plan)


def plan_preference(
    vault: Vault, draft: Draft, words: str, *, batch: int = 1, private: bool = False
) -> Written:
    """Plan the addition of one entry to the member's preferences, also for `reflect` and `triage`.

    `batch` is how many entries the whole operation may add. Nothing is added if one of the member's
    last `batch` entries has the same day and words, so that a repeated call does no harm.
    """
    path = seeds.own_file(vault, draft, "preferences", private=private)
    return Written(path, plan_append(vault, draft, path, words, "Preferences", batch=batch))
