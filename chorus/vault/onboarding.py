"""Create a member's first files: their namespace and their public note."""

import difflib
import shlex

from chorus.model.note import LEFT, Note
from chorus.vault import Vault, seeds
from chorus.vault.draft import Draft
from chorus_scaffold import seed


def is_onboarded(vault: Vault) -> bool:
    return vault.member in vault.roster.members


def warn_if_gone(vault: Vault) -> None:
    """Tell a member who is marked as gone. Their write is kept all the same."""
    note = vault.roster.public_note(vault.member)
    if note and note.value(LEFT):
        vault.notify(
            f"{vault.member} is marked as having left the group. If the name is mistyped, run "
            "`chorus config set --member NAME`. To come back, run "
            f"`chorus edit {shlex.quote(note.path)} --unset {LEFT}`."
        )


def plan(vault: Vault, draft: Draft) -> list[str]:
    """Add what the member lacks, and return what they should be told."""
    for kind in ("preferences", "scope", "inbox"):
        seeds.own_file(vault, draft, kind)
    if draft.data(path := seeds.own_path(vault, "heartbeat")) is None:
        draft.put(path, seeds.heartbeat(vault))
    _plan_public_note(vault, draft)
    return [] if is_onboarded(vault) else _welcome(vault)


def _plan_public_note(vault: Vault, draft: Draft) -> None:
    """Create the member's public note, or add their name and email to an agent's note on them."""
    member = vault.member
    email = vault.backend.history.email() if vault.backend.history else None
    for path in map(draft.spelled, vault.roster.public_note_paths(member)):
        data = draft.data(path)
        if data is None:
            more = {"member": member, "tags": ["member"], "git_emails": [email] if email else []}
            body = seed("member/person.md", member)
            draft.put(path, seeds.new_note(vault, "person", member, body, more))
            return
        note = Note.decode(path, data)
        if note.agent_written and note.value("member") in ("", member):
            draft.set(path, "member", member)
            if email and email not in note.listed("git_emails"):
                draft.set(path, "git_emails", [*note.listed("git_emails"), email])
            return


def _welcome(vault: Vault) -> list[str]:
    member = vault.member
    notices = [f"Onboarded {member} as a new member, with files in _agent/members/{member}/."]
    if close := difflib.get_close_matches(member, vault.roster.active, n=1, cutoff=0.66):
        notices.append(
            f"The name {member} is close to the member {close[0]}. "
            f"If that is you, use --member {close[0]} from now on, and remove the mistyped "
            f"name with `chorus members --leave {member} --member {close[0]}`."
        )
    return notices
