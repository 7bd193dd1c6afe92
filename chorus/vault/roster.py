"""Find out who the members are, and which git identities are theirs.

It also reads their signing keys, and who has left. Operations get it as `Vault.roster`, and
`rules.py` caches it. The member that an argument names is found by `member_lookup.py`.
"""

import re
from collections import defaultdict
from functools import cached_property

from chorus.model.names import MEMBER_PATTERN
from chorus.model.note import LEFT, Note
from chorus.model.signing_keys import listed_keys
from chorus.ports.history import Identity
from chorus.ports.store import Store
from chorus.vault.reading import read_note
from chorus_routing import Routes


class Roster:
    """The roster reads the members from their folders, and their emails from their public notes."""

    def __init__(self, store: Store, routes: Routes) -> None:
        self._store = store
        self._routes = routes

    @cached_property
    def members(self) -> list[str]:
        names = self._store.names(self._routes["preferences"].folder)
        return [name[:-1] for name in names if re.fullmatch(f"{MEMBER_PATTERN}/", name)]

    @cached_property
    def active(self) -> list[str]:
        """The members who have not left. The others stay members, so their words keep an author."""
        return [member for member in self.members if not self.left(member)]

    def left(self, member: str) -> str:
        """Return the day on which a member left, as their public note spells it, or nothing."""
        note = self.public_note(member)
        return note.value(LEFT) if note else ""

    def public_note(self, member: str) -> Note | None:
        return next(iter(self.public_notes(member)), None)

    def has(self, name: str) -> bool:
        """Return whether this is a member now. One may have arrived since `members` was read."""
        return f"{name}/" in self._store.names(self._routes["preferences"].folder)

    def public_note_paths(self, member: str) -> list[str]:
        """Return the two paths at which a member's public note may be.

        The second is for a vault where someone's own note already has the member's name.
        """
        person = self._routes["person"]
        names = (member, f"{member}-member")
        return [person.fill(slug=name, member=member, date="members") for name in names]

    def member_of(self, identity: Identity) -> str | None:
        """Return the member who made a commit, where that is known."""
        named = identity.name.lower() if identity.name.lower() in self.members else None
        return identity.member or self._by_email.get(identity.email.lower()) or named

    def emails(self, member: str) -> list[str]:
        notes = self.public_notes(member)
        return [email.lower() for note in notes for email in note.listed("git_emails")]

    def keys(self, member: str) -> set[str]:
        """Return the signing keys that the member lists now. `KeyHistory` knows which count."""
        return {key for note in self.public_notes(member) for key in listed_keys(note)}

    def public_notes(self, member: str) -> list[Note]:
        notes = (read_note(self._store, path) for path in self.public_note_paths(member))
        return [note for note in notes if note and note.value("member") == member]

    @cached_property
    def _by_email(self) -> dict[str, str | None]:
        """Map each email address to its member. An address that two members share names neither.

        If an address is shared, members who have left do not count. So someone who joined under a
        mistyped name, and then marked that name as having left, keeps their address.
        """
        owners: dict[str, list[str]] = defaultdict(list)
        for member in self.members:
            for email in set(self.emails(member)):
                owners[email].append(member)
        by_email: dict[str, str | None] = {}
        for email, members in owners.items():
            if len(members) > 1:
                members = [member for member in members if not self.left(member)]
            by_email[email] = members[0] if len(members) == 1 else None
        return by_email
