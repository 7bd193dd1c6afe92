"""Check that each commit was signed by its member's own key, and who changed the members' keys.

`audit.py` calls this for `chorus lint --commits`. `vault/key_history.py` reaches the verdicts, and
this file words them as lint's faults.
"""

from collections.abc import Iterator, Sequence

from chorus.model.paths import MARKER
from chorus.model.signing_keys import PROPERTY
from chorus.ops.check.lint.rules import Fault
from chorus.ports.history import Commit
from chorus.vault import Vault
from chorus.vault.key_history import KeyChange, KeyHistory, Verdict

# For each verdict, what is said of the commit, and the fix.
_WHY_UNVERIFIED = {
    Verdict.UNSIGNED: (
        "is not signed",
        "Phones and older releases do not sign. If it came from neither, ask its member.",
    ),
    Verdict.NO_KEYS: (
        "is by someone who has listed no signing key",
        "They set git to sign, and run `chorus init` in the vault.",
    ),
    Verdict.UNCHECKED: (
        "has a signature that could not be checked",
        "Install `ssh-keygen` and `gpgv` on this machine.",
    ),
}


def signature_faults(vault: Vault, commits: Sequence[Commit], *, required: bool) -> Iterator[Fault]:
    """Audit the commits' signatures. Unless they are `required`, only a wrong one is an error."""
    if vault.backend.signatures is None or not commits:
        return
    ids = {commit.id for commit in commits}
    keys = KeyHistory(vault, vault.backend.signatures(), ids)
    yield from (_key_change(change) for change in keys.unapproved if change.commit in ids)
    for commit in commits:
        member = vault.roster.member_of(commit.author)
        verdict = keys.verdict(commit.id, member)
        if verdict is Verdict.VERIFIED or (verdict is Verdict.NO_KEYS and not required):
            continue
        who = f"Commit {commit.id[:8]} by {member or commit.author.name}"
        # It is reported at the marker, since the group's ignored paths must not hide it.
        if verdict is Verdict.OTHER_KEY:
            fix = f"Ask {member} whether it is theirs, and if so list that key under `{PROPERTY}`."
            message = f"{who} is signed by a key that is not {member}'s."
            yield Fault("wrong-signature", MARKER, 1, message, fix)
        else:
            why, fix = _WHY_UNVERIFIED[verdict]
            yield Fault("unverified-commit", MARKER, 1, f"{who} {why}.", fix)


def _key_change(change: KeyChange) -> Fault:
    commit, member = change.commit[:8], change.member
    message = (
        f"Commit {commit} changes {member}'s signing keys, and neither {member} nor another "
        "verified member signed it."
    )
    fix = f"Revert it, and if {member} did mean it, have a member with a listed key make it again."
    return Fault("unsigned-key-change", change.path, 1, message, fix)
