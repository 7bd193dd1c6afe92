"""Find the commit that `chorus undo COMMIT` names, and refuse one that may not be undone.

Merge commits, the first commit, and those of `init`, `migrate` and onboarding may not be undone.
Nor may one that changed another member's own files, unless it only mended links for `rename` or
`merge`.

The operation is in `undo.py`, which calls this first. This file also words the subject of the
commit that takes the chosen one back.
"""

import re

from chorus.errors import NotFound, NotOwner, UsageError
from chorus.model.credentials.detector import find_credentials
from chorus.model.paths import is_private
from chorus.ports.history import Commit
from chorus.vault import Vault
from chorus.vault.local_writes import CHOSEN_COMMIT

_SET_UP_OPERATIONS = {"init", "migrate", "onboard"}
_LINK_MENDING_OPERATIONS = {"rename", "merge"}


def chosen_commit(vault: Vault, given: str) -> tuple[Commit, list[Commit]]:
    """Return the commit that an id names, and those that came after it, oldest first."""
    history, start = vault.history, given.strip().lower()
    missing = NotFound(
        f"{given[:80]!r} is not the id of one change in this vault. Copy one from `chorus history`."
    )
    if not re.fullmatch(r"[0-9a-f]{4,64}", start):
        raise missing
    try:
        [commit] = history.commits(f"{start}^{{commit}}", limit=1)
    except (UsageError, ValueError):
        raise missing from None
    later = list(history.commits(f"{commit.id}..HEAD"))[::-1]
    if history.commits(f"HEAD..{commit.id}", limit=1):
        # It is not in HEAD's history. A sync may have made it again with a new commit id, which
        # keeps the operation's id, so look for that.
        ids = [each.operation_id for each in later]
        if commit.operation_id is None or commit.operation_id not in ids:
            raise missing
        commit, *later = later[ids.index(commit.operation_id) :]
    _check_undoable(vault, commit)
    # A private file that was once committed by mistake must not replace this member's own.
    shared_files = tuple(file for file in commit.files if not is_private(file.path))
    return commit._replace(files=shared_files), later


def _check_undoable(vault: Vault, commit: Commit) -> None:
    name = commit.id[:8]
    if len(commit.parents) > 1:
        raise UsageError(f"{name} only merges other changes. Give one of those.")
    if commit.operation in _SET_UP_OPERATIONS:
        raise UsageError(f"{name} set up the vault or a member, which is never undone.")
    if not commit.parents:
        raise UsageError(
            f"{name} is the first commit here, so nothing says what it changed. "
            "In a shallow clone, run `git fetch --unshallow` in the vault, then try again."
        )
    for file in commit.files:
        if file.status == "changed" and commit.operation in _LINK_MENDING_OPERATIONS:
            continue
        for path in filter(None, (file.path, file.old_path)):
            if (owner := vault.routes.owner(path)) not in (None, vault.member):
                raise NotOwner(
                    f"{name} changed {path}, which is {owner}'s own, so nothing was undone. "
                    f'Ask them: `chorus task add "Undo {name}" --for {owner}`.'
                )


def summary_for(vault: Vault, commit: Commit) -> str:
    """Say in the new commit's subject which change it takes back."""
    member = vault.roster.member_of(commit.author)
    # This first word marks the undo of a chosen commit, which a later plain `undo` can take back.
    start = f"{CHOSEN_COMMIT} {commit.id[:8]}" + (f" by {member}" if member else "")
    summary = f"{start}, {commit.subject}"
    return start if find_credentials(summary) else summary
