"""Check a planned write, and refuse it if it breaks a rule that holds for every operation.

It may not change another member's own files, create a note where no route leads, pass a size limit
or add a credential. `writing.py` runs these checks on every draft before applying it. The guard
of privacy is in `privacy.py`.

A member's own files are those under `_agent/members/NAME/` and `_agent/sessions/NAME/`. Content
that a plan only moves, restores or mends links in (`Draft.carried`) is not checked for owner or
route.
"""

from chorus.errors import LimitExceeded, NotOwner, SecretFound, UsageError
from chorus.model.credentials.detector import OVERRIDE_HINT, new_credentials
from chorus.model.limits import NOTE_BYTES, NOTE_TOO_LARGE
from chorus.model.note import Note
from chorus.model.paths import as_shared, is_note
from chorus.vault.draft import Draft
from chorus_routing import Routes


def check(draft: Draft, routes: Routes, member: str) -> None:
    """Check a planned write for others' files, unrouted paths, size limits and credentials."""
    changes = draft.changes()
    # A credential in a removed file is not new if it turns up in another, as it does in a move.
    removed = "\n".join(_text(draft.original(path)) for path, data, _ in changes if data is None)
    for path, data, stored_version in changes:
        if path not in draft.carried:
            check_owner(path, routes, member)
        if data is None:
            continue
        is_new_file = stored_version is None
        if is_new_file and path not in draft.carried:
            _check_routed(path, routes)
        if draft.checked.get(path) is not data:
            before = _text(draft.original(path))
            _check_limits(path, before, data)
            check_credentials(f"{before}\n{removed}", _text(data))


def check_file(draft: Draft, path: str, data: bytes) -> None:
    """Check one file's size and credentials now, ahead of `check`.

    A plan of many files can then skip a bad one, where `check` would refuse the whole write.
    """
    before = _text(draft.original(path))
    _check_limits(path, before, data)
    check_credentials(before, _text(data))
    draft.checked[path] = data


def check_owner(path: str, routes: Routes, member: str) -> None:
    """Refuse a write to another member's own files."""
    owner = routes.owner(path)
    if owner not in (None, member):
        raise NotOwner(
            f"{path} is {owner}'s own, and only they write there. "
            f'To ask them for something, run `chorus task add "…" --for {owner}`.'
        )


def _check_routed(path: str, routes: Routes) -> None:
    if is_note(path) and routes.match(as_shared(path)) is None:
        raise UsageError(f"No route leads to {path}. Use `chorus capture` to make a note.")


def _check_limits(path: str, before: str, data: bytes) -> None:
    if len(data) > NOTE_BYTES:
        raise LimitExceeded(f"Nothing was written to {path}: {NOTE_TOO_LARGE}. Split the text.")
    problem = Note.decode(path, data).problem if is_note(path) else None
    if isinstance(problem, LimitExceeded) and not Note(path, before).problem:
        raise LimitExceeded(f"Nothing was written to {path}: {problem.message}. Shorten it.")


def check_credentials(before: str, after: str) -> None:
    """Refuse a text that adds a credential."""
    if found := new_credentials(before, after):
        # The path stays out of the message: it may be made from a title that holds the value.
        raise SecretFound(
            f"Nothing was written: the text holds {found[0].kind}, and the vault's history is "
            f"shared and permanent. Say where it is kept instead. {OVERRIDE_HINT}"
        )


def _text(data: bytes | None) -> str:
    return (data or b"").decode(errors="replace")
