"""Apply an operation's changes to the vault as one unit. Every writing operation calls `write`.

It takes the lock, runs the operation's plan on a `Draft`, checks the draft with the guards, and
gives the changes to the store. A member who is new gets their first files beforehand. Afterwards
it updates the index, and records for `undo` what is in no commit (`local_writes.py`).
"""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from chorus.errors import StaleVersion
from chorus.model.credentials.detector import find_credentials
from chorus.model.paths import is_private
from chorus.model.text import one_line, shorten
from chorus.ports.store import Operation
from chorus.vault import Vault, guards, onboarding, privacy
from chorus.vault.draft import Draft
from chorus.vault.local_writes import LocalFile, LocalWrite, LocalWrites, last_operation

T = TypeVar("T")

_ATTEMPTS = 20  # how often a plan is tried while files keep changing under it
# These operations bring a vault to the current schema, so they cannot require it.
_FOUNDING = {"init", "migrate"}


def write(
    vault: Vault, name: str, summary: str, plan: Callable[[Draft], T], *, apply: bool = True
) -> T:
    """Run `plan` and make its changes as one unit, or with `apply` off only check them.

    `name` is the operation's name, which with `summary` makes the commit's subject. Returns what
    the plan returns. The plan may run again if a file changes under it, so it must have no other
    effect.
    """
    operation = Operation(name, vault.member, _subject(summary))
    if not apply:
        result, _ = _checked(vault, plan)
        return result
    if name not in _FOUNDING:
        vault.marker.check_writable(vault.routes.schema_version)
        operation = operation._replace(moment=vault.now)
    with vault.store.lock():
        for _ in range(_ATTEMPTS):
            try:
                return _attempt(vault, operation, plan)
            except StaleVersion:
                continue
            finally:
                vault.files_changed()
    raise StaleVersion("A note kept changing while it was being written. Try again in a moment.")


def onboard(vault: Vault) -> None:
    """Give the member the files that they lack."""
    vault.notify(*write(vault, "onboard", vault.member, partial(onboarding.plan, vault)))


def _attempt(vault: Vault, operation: Operation, plan: Callable[[Draft], T]) -> T:
    """Plan, check and apply a write once, under the lock. A new member is onboarded first."""
    vault.files_changed()
    result, draft = _checked(vault, plan)
    # The plan is checked before onboarding, so that a refused write leaves no trace of a mistyped
    # name. It then runs again, since onboarding has changed files.
    if operation.name not in {*_FOUNDING, "onboard"} and not onboarding.is_onboarded(vault):
        notices, welcome = _checked(vault, lambda draft: onboarding.plan(vault, draft))
        vault.store.apply(welcome.changes(), Operation("onboard", vault.member, vault.member))
        vault.notify(*notices)
        vault.files_changed()
        result, draft = _checked(vault, plan)
    if draft.changes():
        _apply(vault, draft, operation)
    onboarding.warn_if_gone(vault)
    return result


def _apply(vault: Vault, draft: Draft, operation: Operation) -> None:
    """Store the changes and index them, and record for `undo` those that are in no commit."""
    history, changes = vault.backend.history, draft.changes()
    head = history.head() if history else None
    summary = privacy.without_private_names(operation.summary, draft)
    vault.store.apply(changes, operation._replace(summary=summary))
    vault.index_written([change.path for change in changes])
    if history and operation.name not in {*_FOUNDING, "onboard", "undo"}:
        is_committed = history.head() != head
        local = [each.path for each in changes if is_private(each.path) or not is_committed]
        if local:
            _note_local_write(vault, draft, operation, local, is_committed=is_committed)


def _note_local_write(
    vault: Vault, draft: Draft, operation: Operation, paths: list[str], *, is_committed: bool
) -> None:
    def text(data: bytes | None) -> str | None:
        return None if data is None else data.decode(errors="replace")

    files = [LocalFile(path, text(draft.original(path)), text(draft.data(path))) for path in paths]
    last, _ = last_operation(vault.history, vault.member)
    subject = f"{operation.name}: {operation.summary}".removesuffix(": ")
    last_id = last.operation_id if last else None
    write = LocalWrite(subject, vault.now.isoformat(), files, last_id, is_committed)
    LocalWrites(vault.config.state, vault.member).add(write)


def _checked(vault: Vault, plan: Callable[[Draft], T]) -> tuple[T, Draft]:
    """Run a plan on a new draft, and check that. Return what the plan returns, and the draft."""
    draft = Draft(vault.store)
    result = plan(draft)
    guards.check(draft, vault.routes, vault.member)
    privacy.check_nothing_copied(draft, vault.typed)
    return result, draft


def _subject(summary: str) -> str:
    """Shorten a summary for a commit's subject. One that holds a credential is dropped."""
    return "" if find_credentials(summary[:1000]) else shorten(one_line(summary[:1000]), 60)
