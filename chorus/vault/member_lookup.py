"""Find the member that an argument such as `--for @Bob` or `--by me` names.

The task operations, `members` and `history` use this. `roster.py` knows who the members are.
"""

from chorus.errors import UsageError
from chorus.vault import Vault


def as_member_name(typed: str) -> str:
    """Spell `@Mary Ann` as members' names are spelled: `mary-ann`."""
    return "-".join(typed.strip().lower().lstrip("@").split())


def named_member(vault: Vault, name: str) -> str:
    """Return the member whom `bob`, `@Bob` or `me` means, and refuse anyone else."""
    members = vault.roster.members
    plain = as_member_name(name)
    if plain in members or plain == vault.config.member:
        return plain
    if plain == "me":
        return vault.member
    raise UsageError(
        f"{name[:80]!r} is not a member. The members are: {', '.join(members)}. "
        "If they have only just joined, run `chorus sync`."
    )


def active_member(vault: Vault, name: str) -> str:
    """Return the member as `named_member` does, but refuse one who has left the group."""
    member = named_member(vault, name)
    if vault.roster.left(member):
        others = ", ".join(vault.roster.active)
        raise UsageError(
            f"{member} has left the group, and gets no more work. Give one of: {others}."
        )
    return member
