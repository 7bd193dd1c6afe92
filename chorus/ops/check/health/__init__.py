"""Report on the state of the vault, for `chorus health`.

This file declares the operation. `measure.py` counts, and `report.py` formats the note that
`--write` saves. Unlike `lint`, it gives an overview, and neither passes nor fails.
"""

from dataclasses import dataclass, replace

from chorus.ops.check.health.measure import Health, measure
from chorus.ops.check.health.report import report
from chorus.ops.operation import Effect, VaultOperation
from chorus.vault import Vault, seeds
from chorus.vault.draft import Draft
from chorus.vault.writing import write

__all__ = ["Health", "HealthOperation"]


@dataclass(frozen=True, kw_only=True)
class HealthOperation(VaultOperation[Health]):
    """Measure the state of the vault, and with `write` save it as a note."""

    effect = Effect.ADDS

    write: bool = False

    @property
    def may_wait(self) -> bool:
        return self.write

    def run(self, vault: Vault) -> Health:
        found = measure(vault)
        if not self.write:
            return found
        # One note for each member, of which the newest version wins, so that it never conflicts.
        path = vault.routes["health"].fill(slug=f"health-by-{vault.member}")

        def plan(draft: Draft) -> None:
            title = f"Vault health, by {vault.member}"
            text = seeds.new_note(vault, "health", title, report(found, vault.today))
            draft.put(path, text)

        write(vault, "health", "", plan)
        return replace(found, path=path)
