"""Find out who the members are, and which git identities are theirs."""

import re
from functools import cached_property

from chorus.model.names import MEMBER_PATTERN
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
        notes = (read_note(self._store, path) for path in self.public_note_paths(member))
        mine = (note for note in notes if note and note.value("member") == member)
        return [email.lower() for note in mine for email in note.listed("git_emails")]

    @cached_property
    def _by_email(self) -> dict[str, str | None]:
        """Map each email address to its member. An address that two members share names neither."""
        found: dict[str, str | None] = {}
        for member in self.members:
            for email in set(self.emails(member)):
                found[email] = None if email in found else member
        return found
