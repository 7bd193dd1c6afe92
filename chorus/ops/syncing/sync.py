"""Take in what other members have shared, and share this member's changes, for `chorus sync`.

The backend does the exchange itself. This file calls it, also for `load`, `save` and `init`, and
reports the conflicts, duplicates and removals that are left. It also restores or dismisses those
removals, and counts the changes that are not shared yet.

A removal is text that a commit took out, perhaps by accident. It stays in the ledger, this clone's
list of them, until a member restores or dismisses it. `patience` is the most seconds to wait for
the network or for another sync.
"""

from dataclasses import dataclass

from chorus.errors import (
    AuthFailed,
    ChorusError,
    ConfigError,
    LimitExceeded,
    NeedsConfirmation,
    Unreachable,
    UsageError,
)
from chorus.model.notices import Notice, NoticeCode, code_of
from chorus.model.paths import is_note, owner_of
from chorus.model.text import counted
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ports.removals import Removal, RemovalLedger
from chorus.ports.sync import SyncOutcome
from chorus.system import quoted
from chorus.vault import Vault, gate

_DUPLICATES_SHOWN = 10
_NOTHING_EXCHANGED = SyncOutcome(0, 0, (), (), ())


@dataclass(frozen=True)
class Synced(Result):
    pulled: int  # commits
    pushed: int
    conflicts: tuple[str, ...]  # paths of the notes with an open conflict
    duplicates: tuple[tuple[str, str], ...]  # pairs of notes that were made apart
    shared: bool = False  # whether the group has all of my changes now
    removals: tuple[Removal, ...] = ()  # those that wait for `restore` or `dismiss`


@dataclass(frozen=True, kw_only=True)
class SyncOperation(VaultOperation[Synced]):
    """Pull, merge and push. `gather` commits hand edits; `yes` confirms a large deletion.

    `restore` puts back the reported removal with that id, or with True all of them.
    `dismiss` closes it, or them, for every member.
    """

    effect = Effect.ADDS

    yes: bool = False
    gather: bool = True
    restore: bool | str = False
    dismiss: bool | str = False

    @property
    def may_wait(self) -> bool:
        return False

    def run(self, vault: Vault) -> Synced:
        does_both = self.restore is not False and self.dismiss is not False
        if does_both and True in (self.restore, self.dismiss):
            raise UsageError("To restore and dismiss in one sync, give the id of each removal.")
        first_pull = _close_removals(
            vault, self.restore, self.dismiss, yes=self.yes, gather=self.gather
        )
        # A backend without a ledger of its own may still know how to restore.
        restores = bool(self.restore) and vault.backend.removals is None
        outcome = _run(
            vault, gather=self.gather, push=True, patience=None, yes=self.yes, restore=restores
        )
        if outcome is None:
            vault.notify(vault.backend.without_sync)
            outcome = _NOTHING_EXCHANGED
        outcome = outcome._replace(
            pulled=first_pull.pulled + outcome.pulled, arrived=first_pull.arrived + outcome.arrived
        )
        duplicates: tuple[tuple[str, str], ...] = ()
        conflicts: tuple[str, ...] = ()
        if not _tell_if_broken(vault):
            duplicates = _duplicates(vault, outcome)
            conflicts = tuple(sorted(vault.index.conflicted()))
        shared = has_group(vault) and not _count_unshared(vault)
        removals = tuple(open_removals(vault))
        return Synced(outcome.pulled, outcome.pushed, conflicts, duplicates, shared, removals)


def open_removals(vault: Vault) -> list[Removal]:
    """List the reported removals that nobody has restored or dismissed yet."""
    return vault.backend.removals.open() if vault.backend.removals else []


def _close_removals(
    vault: Vault, restore: bool | str, dismiss: bool | str, *, yes: bool, gather: bool
) -> SyncOutcome:
    """Pull, then restore or dismiss removals, and return what the pull brought.

    `restore` and `dismiss` are each False for none, True for all, or one removal's id. The pull is
    in case another member has dealt with them already. If the remote cannot be reached or refuses
    the login, the removals are closed all the same, and that error is raised afterwards.
    """
    ledger = vault.backend.removals
    if restore is False and dismiss is False:
        return _NOTHING_EXCHANGED
    if ledger is None or _has_newer_schema(vault):
        if dismiss is not False or vault.backend.sync is None:
            vault.notify("No removal is open: only a git clone keeps a list of them.")
        return _NOTHING_EXCHANGED
    known_before_pull = {removal.id for removal in ledger.open()}
    outcome, failure = None, None
    try:
        outcome = _run(vault, gather=gather, push=False, patience=None, yes=yes)
    except NeedsConfirmation:
        pass  # The deletion is in the ledger now. If it stays, the second sync stops at it.
    except (Unreachable, AuthFailed) as error:
        failure = error
    if restore is True:  # The member is already doing what these notices would advise.
        vault.notices[:] = [n for n in vault.notices if code_of(n) is not NoticeCode.REMOVAL]
    try:
        _restore_and_dismiss(vault, ledger, restore, dismiss, known_before_pull)
    finally:
        vault.files_changed()
    if failure:
        raise failure
    return outcome or _NOTHING_EXCHANGED


def _restore_and_dismiss(
    vault: Vault, ledger: RemovalLedger, restore: bool | str, dismiss: bool | str, known: set[str]
) -> None:
    """Close removals. To dismiss all means only the `known` ones, of which the member was told."""
    if restore is not False:
        removal_id = None if restore is True else restore
        vault.notify(*ledger.restore(vault.member, removal_id))
    if dismiss is not False:
        known_and_open = [removal.id for removal in ledger.open() if removal.id in known]
        removal_ids = known_and_open if dismiss is True else [dismiss]
        vault.notify(*ledger.dismiss(vault.member, removal_ids))


def _has_newer_schema(vault: Vault) -> bool:
    """Return whether the vault's layout is of a later version than this CHORUS knows."""
    try:
        return vault.marker.schema_version > vault.rules.usable_routes.schema_version
    except ConfigError:
        return False  # Sync is how the correction of a broken marker arrives.


def _tell_if_broken(vault: Vault) -> bool:
    """Return whether the marker or the routing file cannot be used, and if so tell the member."""
    try:
        # Reading these loads and checks the two files.
        vault.marker.zone, vault.routes  # noqa: B018
    except (ConfigError, LimitExceeded) as error:
        vault.notify(f"The vault is synced, but nothing can be written to it. {error.message}")
        return True
    return False


def has_group(vault: Vault) -> bool:
    """Return whether there is anybody to share with.

    There is not if the vault is set to use git but has no remote or no repository. A count of zero
    unshared changes does not mean then that the group has them.
    """
    history = vault.backend.history
    return history.shared_head() is not None if history else not vault.config.uses_git


def try_sync(
    vault: Vault, *, gather: bool, push: bool, patience: float | None = None, yes: bool = False
) -> SyncOutcome | None:
    """Sync on behalf of another operation, which goes on whatever happens here."""
    outcome = sync_or_error(vault, gather=gather, push=push, patience=patience, yes=yes)
    return None if isinstance(outcome, ChorusError) else outcome


def sync_or_error(
    vault: Vault, *, gather: bool, push: bool, patience: float | None = None, yes: bool = False
) -> SyncOutcome | ChorusError | None:
    """Sync, and return a failure after telling the member of it."""
    try:
        outcome = _run(vault, gather=gather, push=push, patience=patience, yes=yes)
    except ChorusError as error:
        vault.notify(*error.notices, f"Not synced. {error.message}")
        return error
    if outcome and not _tell_if_broken(vault):
        _duplicates(vault, outcome)
    return outcome


def unshared(vault: Vault) -> int:
    """Count the local changes that the group lacks, and tell the member of them."""
    waiting = _count_unshared(vault)
    if waiting:
        text = (
            f"Not shared yet: {counted(waiting, 'change')}, safe on this machine. "
            "Run `chorus sync` to share."
        )
        vault.notify(Notice(text, NoticeCode.NOT_SHARED))
    return waiting


def _count_unshared(vault: Vault) -> int:
    return vault.backend.sync.unshared() if vault.backend.sync else 0


def _run(
    vault: Vault,
    *,
    gather: bool,
    push: bool,
    patience: float | None,
    yes: bool,
    restore: bool = False,
) -> SyncOutcome | None:
    """Run the backend's sync and pass on its notices. Return None if it has no sync."""
    if vault.backend.sync is None:
        return None
    if _has_newer_schema(vault):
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
        if (owner := owner_of(path)) not in (None, vault.member):
            vault.notify(
                f"You shared a hand edit of {path}, which is {owner}'s own. Unless it only mended "
                "a link, tell them: the vault's CI will report it."
            )
    return outcome


def _duplicates(vault: Vault, outcome: SyncOutcome) -> tuple[tuple[str, str], ...]:
    """Report the new notes that duplicate older ones.

    The duplicate gate could not see notes that have only just arrived.
    """
    arrived = set(filter(is_note, outcome.arrived))
    if not arrived or vault.config.dup_gate == "off":
        return ()
    pairs = []
    for note in vault.index.cards(arrived):
        if gate.is_entity(vault, note):
            same, _ = gate.matches(vault, gate.kind_of(vault, note), gate.names_of(note), arrived)
            pairs += [(note, old) for old in same if note.agent_written or old.agent_written]
    for new, old in pairs[:_DUPLICATES_SHOWN]:
        vault.notify(
            f"Possible duplicate: {gate.describe(new)} and {gate.describe(old)}. To make them "
            f"one, run `chorus merge {quoted(new.path)} --into {quoted(old.path)}`."
        )
    return tuple((new.path, old.path) for new, old in pairs)
