"""Work out which signing keys were each member's at each commit, and what those keys verify.

`lint` and `history` use this to tell whether a commit was signed by the member whom it names. The
`Signatures` port checks a signature against given keys, and this file decides which keys to give.

A member lists their keys in their public note, which anyone who can push can edit. So a listed key
counts only if the commit that listed it was signed by a key that counted before. A member's first
keys are taken on trust.

Anyone can also start a branch at a commit from before the first keys were listed, and merge it. So
such a branch is checked against the first keys too, and if it lists other first keys then neither
listing counts.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import Enum, auto
from typing import NamedTuple

from chorus.model.note import Note
from chorus.model.paths import stem
from chorus.model.signing_keys import PROPERTY, listed_keys
from chorus.ports.signatures import Ancestor, Signatures
from chorus.vault import Vault


class Verdict(Enum):
    """A verdict says what a commit's signature shows of the member whose name it bears."""

    VERIFIED = auto()
    OTHER_KEY = auto()
    UNSIGNED = auto()
    NO_KEYS = auto()  # The member has listed none, so there is nothing to check against.
    UNCHECKED = auto()  # The program that checks this kind of signature is not installed.


class KeyChange(NamedTuple):
    """A change is what one commit did to the keys that one member's public note lists."""

    position: int  # in history
    commit: str
    member: str
    path: str
    added: frozenset[str]
    removed: frozenset[str]


class KeyHistory:
    """This follows the members' keys through all history up to the given commits and the head."""

    def __init__(self, vault: Vault, signatures: Signatures, commits: Collection[str]) -> None:
        self._vault, self._signatures = vault, signatures
        self.unapproved: list[KeyChange] = []  # the changes that no fitting key signed
        self._signed = signatures.signed(commits)
        self._paths: dict[str, set[str]] = defaultdict(set)  # where each public note has been
        self._parents: dict[str, tuple[str, ...]] = {}
        # For each commit, the changes that count once it is made.
        self._in_force: dict[str, frozenset[KeyChange]] = {}
        # For each commit that changes keys, the changes that counted just before it.
        self._before: dict[str, frozenset[KeyChange]] = {}
        # For each member, the changes that gave them their first keys, on whichever branch.
        self._first_listings: dict[str | None, list[KeyChange]] = defaultdict(list)
        self._disputed: set[KeyChange] = set()  # These do not count: see `_dispute_rivals`.
        self._ancestors: dict[str, set[str]] = {}
        public_note_names: list[str] = []
        for member in vault.roster.members:
            public_note_names += [f"{member}.md", f"{member}-member.md"]
        tips = set(commits)
        if head := vault.history.head():
            tips.add(head)
        for position, commit in enumerate(signatures.ancestry(tips, public_note_names)):
            self._follow(position, commit)

    def verdict(self, commit: str, member: str | None) -> Verdict:
        """Judge one of the given commits, which bears this member's name."""
        keys = self._keys(self._judged_by(commit, member), member)
        if not keys:
            return Verdict.NO_KEYS
        if commit not in self._signed:
            return Verdict.UNSIGNED
        is_theirs = self._signatures.verify(commit, keys)
        if is_theirs is None:
            return Verdict.UNCHECKED
        return Verdict.VERIFIED if is_theirs else Verdict.OTHER_KEY

    def _judged_by(self, commit: str, member: str | None) -> Collection[KeyChange]:
        """Return the changes that give the keys against which a commit is checked."""
        before = self._before.get(commit, self._in_force[commit])
        if _has_listed(before, member):
            return before
        # The commit lists the first keys itself, or lies on a branch beside the one that does.
        listings = self._first_listings[member]
        is_older = any(commit in self._ancestors_of(each.commit) for each in listings)
        return [] if is_older else listings

    def _ancestors_of(self, commit: str) -> set[str]:
        if commit not in self._ancestors:
            found = self._ancestors[commit] = set()
            waiting = list(self._parents[commit])
            while waiting:
                ancestor = waiting.pop()
                if ancestor not in found:
                    found.add(ancestor)
                    waiting += self._parents[ancestor]
        return self._ancestors[commit]

    def _keys(self, changes: Collection[KeyChange], member: str | None) -> frozenset[str]:
        """Return the member's keys after these changes."""
        keys: frozenset[str] = frozenset()
        for change in sorted(set(changes) - self._disputed):
            if change.member == member:
                keys = (keys - change.removed) | change.added
        return keys

    def _follow(self, position: int, commit: Ancestor) -> None:
        """Record which changes count after this commit. Its parents have been followed."""
        self._parents[commit.id] = commit.parents
        before = self._inherited(commit)
        after = before
        for change in self._changes(position, commit):
            keys = self._keys(before, change.member)
            has_no_effect = change.added <= keys and change.removed.isdisjoint(keys)
            if has_no_effect:
                continue  # as when a key that never counted is taken out again
            is_first = not _has_listed(before, change.member)
            is_approved = self._is_approved(commit, change, before, is_first)
            if is_first:
                self._first_listings[change.member].append(change)
            if is_approved or is_first:
                after = after | {change}
                self._before[commit.id] = before
            # A commit without parents is not reported, since in a shallow clone the oldest commit
            # only seems to add every key. Nor is a signature that could not be checked (None).
            if is_approved is False and commit.parents:
                self.unapproved.append(change)
        self._in_force[commit.id] = after

    def _inherited(self, commit: Ancestor) -> frozenset[KeyChange]:
        """Return the changes that count in any parent. For a merge, also dispute rival keys."""
        of_parents = [self._in_force[parent] for parent in commit.parents]
        if not of_parents:
            return frozenset()
        if len(of_parents) == 1:
            return of_parents[0]
        merged: frozenset[KeyChange] = frozenset().union(*of_parents)
        self._dispute_rivals(commit.id, merged)
        return merged

    def _dispute_rivals(self, merge: str, merged: frozenset[KeyChange]) -> None:
        """Discount a member's keys if a merge joins two different first listings of them.

        Nothing in git shows which was pushed first, since dates and parents can be chosen freely.
        """
        for member, listings in self._first_listings.items():
            joined = [listing for listing in listings if listing in merged]
            have_different_keys = len({listing.added for listing in joined}) > 1
            if have_different_keys and not self._disputed.issuperset(joined):
                self._disputed |= {change for change in merged if change.member == member}
                self.unapproved.append(joined[-1]._replace(commit=merge))

    def _is_approved(
        self, commit: Ancestor, change: KeyChange, before: frozenset[KeyChange], is_first: bool
    ) -> bool | None:
        """Return whether the commit's own member signed it, or None if that cannot be checked.

        That member need not be the one whose keys change: any member with a key that counts can
        approve a change.
        """
        if commit.operation == "sync":
            return False  # Sync brings back what others wrote, and its member has not seen that.
        signer = self._vault.roster.member_of(commit.author) if commit.author else None
        lists_own_first_keys = is_first and signer == change.member
        keys = change.added if lists_own_first_keys else self._keys(before, signer)
        return self._signatures.verify(commit.id, keys)

    def _changes(self, position: int, commit: Ancestor) -> Iterator[KeyChange]:
        """Yield the changes of keys that a commit makes. A merge's are those that no side made."""
        touched: dict[str, str] = {}  # the path of each member's public note, if it has changed
        for path in commit.paths:
            for member in self._named_by(path):
                touched[member] = path
                self._paths[member].add(path)
        for member, path in touched.items():
            after, *sides = self._listed(member, [commit.id, *commit.parents])
            added = after.difference(*sides)
            removed = frozenset.intersection(*sides) - after if sides else frozenset()
            if added or removed:
                yield KeyChange(position, commit.id, member, path, added, removed)

    def _named_by(self, path: str) -> set[str]:
        """Return the members whose public note a file of this name may be."""
        name = stem(path).lower()
        return {name, name.removesuffix("-member")}.intersection(self._vault.roster.members)

    def _listed(self, member: str, commits: list[str]) -> list[frozenset[str]]:
        """Return the keys that the member's public note lists in each of these commits."""
        places = [(commit, path) for commit in commits for path in self._paths[member]]
        keys: dict[str, frozenset[str]] = dict.fromkeys(commits, frozenset())
        for (commit, path), data in zip(places, self._vault.history.files_at(places), strict=True):
            if not data or PROPERTY.encode() not in data.lower():
                continue
            note = Note.decode(path, data)
            if note.value("member") == member:
                keys[commit] |= listed_keys(note)
        return [keys[commit] for commit in commits]


def verified_members(vault: Vault, commits: Collection[str]) -> dict[str, str | None]:
    """Map each of the commits that its member's own key signed to that member."""
    if not vault.backend.signatures:
        return {}
    signatures = vault.backend.signatures()
    signed = signatures.signed(commits)
    if not signed:
        return {}
    history = KeyHistory(vault, signatures, signed)
    members = {commit: vault.roster.member_of(author) for commit, author in signed.items()}
    return {
        commit: member
        for commit, member in members.items()
        if history.verdict(commit, member) is Verdict.VERIFIED
    }


def _has_listed(changes: frozenset[KeyChange], member: str | None) -> bool:
    return any(change.member == member for change in changes)
