"""Run an operation on a backend that queues writes during an outage, as the REST backend does.

`api.Chorus` calls this when the backend has such a queue. The writes that wait in it are run first,
and a new write joins them if the server cannot be reached. It declares no operation, but runs those
of every folder in `ops`, and so lies above them.

The queue is the `Outbox`, and a request is one call of an operation as it is stored there. To
replay a request is to run it later, as its member and at its time. One that cannot be applied stays
in the queue with its error, and only `sync` tries it again.
"""

from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from typing import TypeVar

from chorus.errors import ChorusError, Locked, NotFound, StorageError, UsageError
from chorus.model.notices import Notice, NoticeCode
from chorus.model.text import counted
from chorus.ops.operation import VaultOperation
from chorus.ops.result import Result
from chorus.ops.syncing.sync import SyncOperation
from chorus.ports.outbox import TRANSIENT, Outbox, Request
from chorus.vault import Vault, guards
from chorus.vault.project import project_here

R = TypeVar("R", bound=Result)
# Finds an operation by the name under which the queue stores it.
DeclarationOf = Callable[[str], type[VaultOperation[Result]] | None]
# The key under which a queued write keeps, among its arguments, the project in which it was made.
_PROJECT_KEY = "in_project"


def run(
    vault: Vault,
    outbox: Outbox,
    name: str,
    operation: VaultOperation[R],
    declaration_of: DeclarationOf,
) -> R:
    """Replay the queue, then run the operation. In an outage, a write joins the queue."""
    is_sync = isinstance(operation, SyncOperation)
    try:
        if is_sync:
            _retry_failed(vault, outbox)
        _replay(vault, outbox, declaration_of)
    except (Locked, StorageError) as error:
        if operation.may_wait or is_sync:
            raise
        vault.notify(error.message)
    # `may_wait` is true of a write that can be queued.
    result = _write(vault, outbox, name, operation) if operation.may_wait else operation.run(vault)
    _report_queue(vault, outbox)
    return result


def _write(vault: Vault, outbox: Outbox, name: str, operation: VaultOperation[R]) -> R:
    """Run a write as a request, which the store either applies or keeps in the queue."""
    arguments = operation.as_queued()
    if project := project_here(vault):
        arguments[_PROJECT_KEY] = project.path
    request = Request(outbox.new_id(), vault.member, name, arguments, vault.now.isoformat())
    try:
        with outbox.performing(request):
            return operation.run(vault)
    except NotFound:
        # In an outage, this machine's copy may simply lack the note. The request is then queued
        # all the same, so that its words are not lost.
        result = operation.result_if_note_is_unknown()
        if not outbox.outage() or result is None:
            raise
    guards.check_credentials("", "\n".join(map(str, arguments.values())))
    outbox.keep(request)
    vault.notify(f"This machine has not seen {arguments['note']!r}. It is looked up on replay.")
    return result


def _retry_failed(vault: Vault, outbox: Outbox) -> None:
    """Clear the error of each failed request, so that the next replay tries it again."""
    if any(request.error for request in outbox.waiting()):
        with vault.store.lock():
            for request in outbox.waiting():
                if request.error and not outbox.outage():
                    outbox.fail(request, None)


def _replay(vault: Vault, outbox: Outbox, declaration_of: DeclarationOf) -> None:
    """Run the queued requests that have not failed, oldest first, until there is an outage."""
    if all(request.error for request in outbox.waiting()):
        return
    with vault.store.lock():
        for request in outbox.waiting():
            if not request.error and not outbox.outage():
                _replay_one(vault, outbox, request, declaration_of)
    vault.files_changed()


def _replay_one(
    vault: Vault, outbox: Outbox, request: Request, declaration_of: DeclarationOf
) -> None:
    """Run a queued request as its member and at its time, or record why it cannot be applied."""
    try:
        declaration = declaration_of(request.operation)
        arguments = dict(request.arguments)
        project = arguments.pop(_PROJECT_KEY, None)
        operation = declaration.from_queued(arguments) if declaration else None
        if not operation or not operation.may_wait:
            raise UsageError(f"This CHORUS has no operation {request.operation!r}. Upgrade it.")
        moment = datetime.fromisoformat(request.time).astimezone(vault.marker.zone)
        vault_then = vault.for_replay(request.member, moment)
        with closing(vault_then), outbox.performing(request):
            vault_then.queued_project = str(project) if project else None
            operation.run(vault_then)
    except TRANSIENT:
        raise
    except (ChorusError, AttributeError, TypeError, ValueError) as error:
        # A request is a file that a person may have edited, so its arguments can be anything.
        if not outbox.outage():
            outbox.fail(request, str(error))
        return
    if not outbox.outage():
        outbox.finish(request)


def _report_queue(vault: Vault, outbox: Outbox) -> None:
    """Tell the member of an outage, and of the requests that wait or have failed."""
    waiting = outbox.waiting()
    stuck = len([request for request in waiting if request.error])
    queued = len(waiting) - stuck
    if outage := outbox.outage():
        vault.notify(f"What you see is this machine's copy, possibly stale. {outage.message}")
        if queued:
            text = f"Not shared yet: {counted(queued, 'change')}, queued on this machine."
            vault.notify(Notice(text, NoticeCode.NOT_SHARED))
    if stuck:
        vault.notify(
            f"{counted(stuck, 'queued change')} could not be applied. Run `chorus doctor`."
        )
