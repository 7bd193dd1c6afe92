"""Taking in what others shared, and sharing mine."""

from dataclasses import dataclass

from chorus.errors import ChorusError
from chorus.model.paths import is_note
from chorus.model.text import counted
from chorus.ops import gate
from chorus.ops.result import Result
from chorus.ports.sync import SyncOutcome
from chorus.vault import Vault

_DUPLICATES_SHOWN = 10


@dataclass(frozen=True)
class Synced(Result):
    pulled: int  # commits
    pushed: int
    conflicts: tuple[str, ...]  # paths of the notes with an open conflict
    duplicates: tuple[tuple[str, str], ...]  # pairs of notes that were made apart
    shared: bool = False  # whether the group has all of my changes now


def sync(vault: Vault, *, yes: bool = False, gather: bool = True, restore: bool = False) -> Synced:
    outcome = _run(vault, gather=gather, push=True, patience=None, yes=yes, restore=restore)
    if outcome is None:
        vault.notify(vault.backend.without_sync)
    duplicates = _duplicates(vault, outcome) if outcome else ()
    conflicts = tuple(sorted(vault.index.conflicted()))
    shared = has_group(vault) and not (vault.backend.sync and vault.backend.sync.unshared())
    return Synced(*(outcome[:2] if outcome else (0, 0)), conflicts, duplicates, shared)


def has_group(vault: Vault) -> bool:
    """Git with no remote, or no repository, shares with nobody, although nothing waits."""
    history = vault.backend.history
    return history.shared_head() is not None if history else vault.config.backend != "git"


def try_sync(
    vault: Vault, *, gather: bool, push: bool, patience: float | None = None, yes: bool = False
) -> SyncOutcome | None:
    """Sync on behalf of another operation, which goes on whatever happens here."""
    try:
        outcome = _run(vault, gather=gather, push=push, patience=patience, yes=yes)
    except ChorusError as error:
        vault.notify(f"Not synced. {error.message}")
        return None
    if outcome:
        _duplicates(vault, outcome)
    return outcome


def unshared(vault: Vault) -> int:
    """How many of my changes the group lacks, which the member is also told."""
    waiting = vault.backend.sync.unshared() if vault.backend.sync else 0
    if waiting:
        vault.notify(
            f"Not shared yet: {counted(waiting, 'change')}, safe on this machine. "
            "Run `chorus sync` to share."
        )
    return waiting


def _run(
    vault: Vault,
    *,
    gather: bool,
    push: bool,
    patience: float | None,
    yes: bool,
    restore: bool = False,
) -> SyncOutcome | None:
    if vault.backend.sync is None:
        return None
    if vault.marker.schema_version > vault.routes.schema_version:
        gather = push = restore = False
        vault.notify("This vault has a newer schema, so nothing is shared. Upgrade CHORUS.")
    try:
        outcome = vault.backend.sync.run(
            vault.member, gather=gather, push=push, patience=patience, yes=yes, restore=restore
        )
    finally:
        vault.files_changed()
    vault.notify(*outcome.notices)
    for path in outcome.hand_edits:
        if (owner := vault.routes.owner(path)) not in (None, vault.member):
            vault.notify(
                f"You shared a hand edit of {path}, which is {owner}'s own. Unless it only mended "
                "a link, tell them: the vault's CI will report it."
            )
    return outcome


def _duplicates(vault: Vault, outcome: SyncOutcome) -> tuple[tuple[str, str], ...]:
    """The gate could not see the notes that have only just arrived."""
    arrived = set(filter(is_note, outcome.arrived))
    if not arrived or vault.config.dup_gate == "off":
        return ()
    pairs = []
    for card in vault.index.cards(arrived):
        if gate.is_entity(vault, card):
            same, _ = gate.matches(vault, gate.kind_of(vault, card), gate.names_of(card), arrived)
            pairs += [(card, old) for old in same if card.agent_written or old.agent_written]
    for new, old in pairs[:_DUPLICATES_SHOWN]:
        vault.notify(
            f"Possible duplicate: {gate.describe(new)} and {gate.describe(old)}. To make them "
            f"one, run `chorus merge {gate.quoted(new.path)} --into {gate.quoted(old.path)}`."
        )
    return tuple((new.path, old.path) for new, old in pairs)
