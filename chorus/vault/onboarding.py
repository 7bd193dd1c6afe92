"""Plan the files that a new member starts with.

These are their own preferences, scope, inbox and heartbeat, and their public note, which tells the
group their git emails and signing keys. `writing.py` adds them before a member's first write.

It also has the warnings for a member who is marked as having left, and for a signing key that their
public note lacks, which `doctor` gives too.
"""

import difflib

from chorus.model.note import LEFT, Note
from chorus.model.signing_keys import PROPERTY, listed_keys
from chorus.system import quoted
from chorus.vault import Vault, seeds
from chorus.vault.draft import Draft
from chorus_scaffold import seed

UNLISTED_KEY = "Git signs here with a key that your public note does not list."


def is_onboarded(vault: Vault) -> bool:
    return vault.member in vault.roster.members


def warn_if_gone(vault: Vault) -> None:
    """Tell a member who is marked as gone. Their write is kept all the same."""
    note = vault.roster.public_note(vault.member)
    if note and note.value(LEFT):
        vault.notify(
            f"{vault.member} is marked as having left the group. If the name is mistyped, run "
            "`chorus config set --member NAME`. To come back, run "
            f"`chorus edit {quoted(note.path)} --unset {LEFT}`."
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
            _plan_signing_key(vault, draft, path)
            return
        note = Note.decode(path, data)
        if note.agent_written and note.value("member") in ("", member):
            draft.set(path, "member", member)
            if email and email not in note.listed("git_emails"):
                draft.set(path, "git_emails", [*note.listed("git_emails"), email])
            _plan_signing_key(vault, draft, path)
            return


def _plan_signing_key(vault: Vault, draft: Draft, path: str) -> None:
    """List the key that git signs with here, if it is the member's first.

    A further key counts only if one that is listed already signs for it.
    """
    if key := unlisted_key(vault):
        if listed_keys(draft.note(path)):
            vault.notify(f"{UNLISTED_KEY} {how_to_list(key, path)}")
        else:
            draft.set(path, PROPERTY, [key])


def unlisted_key(vault: Vault) -> str | None:
    """Return the key that signs the member's commits here, if their public note lacks it."""
    key = vault.backend.signatures().own_key(vault.member) if vault.backend.signatures else None
    return None if key is None or key in vault.roster.keys(vault.member) else key


def how_to_list(key: str, path: str) -> str:
    return (
        f"On a machine of yours whose key is listed, or on another member's who signs, add this "
        f"under `{PROPERTY}` in {path} and sync: {key}"
    )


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
