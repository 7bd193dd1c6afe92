"""The write path: lock, plan, guard, onboard, apply."""

from collections.abc import Callable
from typing import TypeVar

from chorus.errors import StaleVersion
from chorus.model.credentials import find_credentials
from chorus.model.text import one_line, shorten
from chorus.ports.store import Operation
from chorus.vault import Vault, guards, onboarding
from chorus.vault.draft import Draft

T = TypeVar("T")

_ATTEMPTS = 20
# These bring a vault to the current schema, so they cannot require it.
_FOUNDING = {"init", "migrate"}


def write(vault: Vault, name: str, summary: str, plan: Callable[[Draft], T], *, apply: bool) -> T:
    operation = Operation(name, vault.member, _subject(summary))
    if not apply:
        return _checked(vault, plan)[0]
    if name not in _FOUNDING:
        vault.marker.check_writable(vault.routes.schema_version)
    with vault.store.lock():
        for _ in range(_ATTEMPTS):
            try:
                return _attempt(vault, operation, plan)
            except StaleVersion:
                continue
            finally:
                vault.files_changed()
    raise StaleVersion("A note kept changing while it was being written. Try again in a moment.")


def _attempt(vault: Vault, operation: Operation, plan: Callable[[Draft], T]) -> T:
    vault.files_changed()
    result, draft = _checked(vault, plan)
    # Onboarding comes second, so that a refused write leaves no trace of a mistyped name.
    if operation.name not in {*_FOUNDING, "onboard"} and not onboarding.is_onboarded(vault):
        notices, welcome = _checked(vault, lambda draft: onboarding.plan(vault, draft))
        vault.store.apply(welcome.changes(), Operation("onboard", vault.member, vault.member))
        vault.notify(*notices)
        vault.files_changed()
        result, draft = _checked(vault, plan)
    if changes := draft.changes():
        vault.store.apply(changes, operation)
    return result


def _checked(vault: Vault, plan: Callable[[Draft], T]) -> tuple[T, Draft]:
    draft = Draft(vault.store)
    result = plan(draft)
    guards.check(draft, vault.routes, vault.member)
    return result, draft


def _subject(summary: str) -> str:
    return "" if find_credentials(summary[:1000]) else shorten(one_line(summary[:1000]), 60)
