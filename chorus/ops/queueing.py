"""Around every operation on a backend with an outbox: first what has waited, in order."""

from collections.abc import Callable, Mapping
from contextlib import closing
from datetime import datetime
from importlib import import_module
from typing import Any, TypeVar, cast

from chorus.errors import ChorusError, Locked, NotFound, StorageError, UsageError
from chorus.model.text import counted
from chorus.ops.result import Result, Written
from chorus.ports.outbox import TRANSIENT, Outbox, Request
from chorus.vault import Vault, guards

R = TypeVar("R", bound=Result)

# A queue outlives upgrades, so these names and their arguments are a stored format.
QUEUED = {
    **{name: f"write.{name}" for name in ("capture", "append", "edit", "log", "scope")},
    **{name: f"write.{name}" for name in ("prefer", "save")},
    **{name: f"organize.{name}" for name in ("triage", "reflect", "rollup", "rename", "merge")},
    **{name: f"check.{name}" for name in ("sweep", "health")},
    "conflicts": "share.conflicts",
    "inbox_add": "write.inbox",
}


def perform(
    vault: Vault,
    outbox: Outbox,
    operation: Callable[..., R],
    arguments: Mapping[str, Any],
    *,
    writes: bool,
) -> R:
    is_sync = operation.__name__ == "sync"
    try:
        if is_sync:
            _try_again(vault, outbox)
        _replay(vault, outbox)
    except (Locked, StorageError) as error:
        if writes or is_sync:
            raise
        vault.notify(error.message)
    result = (
        _write(vault, outbox, operation, arguments) if writes else operation(vault, **arguments)
    )
    _tell(vault, outbox)
    return result


def _write(
    vault: Vault, outbox: Outbox, operation: Callable[..., R], arguments: Mapping[str, Any]
) -> R:
    name = operation.__name__
    request = Request(outbox.new_id(), vault.member, name, arguments, vault.now.isoformat())
    try:
        with outbox.performing(request):
            return operation(vault, **arguments)
    except NotFound:
        # The local copy may simply not know the note yet, and the words must not be lost.
        if not outbox.outage() or name not in ("append", "edit"):
            raise
    guards.check_credentials("", "\n".join(map(str, arguments.values())))
    outbox.keep(request)
    vault.notify(f"This machine has not seen {arguments['note']!r}. It is looked up on replay.")
    return cast(R, Written(arguments["note"], True))


def _try_again(vault: Vault, outbox: Outbox) -> None:
    if any(request.error for request in outbox.waiting()):
        with vault.store.lock():
            for request in outbox.waiting():
                if request.error and not outbox.outage():
                    outbox.fail(request, None)


def _replay(vault: Vault, outbox: Outbox) -> None:
    if all(request.error for request in outbox.waiting()):
        return
    with vault.store.lock():
        for request in outbox.waiting():
            if not request.error and not outbox.outage():
                _replay_one(vault, outbox, request)
    vault.files_changed()


def _replay_one(vault: Vault, outbox: Outbox, request: Request) -> None:
    try:
        if request.operation not in QUEUED:
            raise UsageError(f"This CHORUS has no operation {request.operation!r}. Upgrade it.")
        module = import_module(f"chorus.ops.{QUEUED[request.operation]}")
        moment = datetime.fromisoformat(request.time).astimezone(vault.marker.zone)
        with closing(vault.as_of(request.member, moment)) as then, outbox.performing(request):
            getattr(module, request.operation)(then, **request.arguments)
    except TRANSIENT:
        raise
    except (ChorusError, AttributeError, TypeError, ValueError) as error:  # Files get edited.
        if not outbox.outage():
            outbox.fail(request, str(error))
        return
    if not outbox.outage():
        outbox.finish(request)


def _tell(vault: Vault, outbox: Outbox) -> None:
    waiting = outbox.waiting()
    if outage := outbox.outage():
        queued = sum(not request.error for request in waiting)
        vault.notify(f"What you see is this machine's copy, possibly stale. {outage.message}")
        if queued:
            vault.notify(f"Not shared yet: {counted(queued, 'change')}, queued on this machine.")
    if stuck := sum(bool(request.error) for request in waiting):
        vault.notify(
            f"{counted(stuck, 'queued change')} could not be applied. Run `chorus doctor`."
        )
