"""Add a quick thought to the member's inbox or the group's, and list what they hold.

These are the operations of `chorus inbox`. `load`, `members` and `health` read the inboxes through
this file too. Items leave an inbox through `ops/organize/triage.py`.
"""

from dataclasses import KW_ONLY, dataclass, field

from chorus.errors import UsageError
from chorus.model.days import find_day
from chorus.model.inbox import open_items
from chorus.model.markdown.entries import format_entry
from chorus.model.markdown.sections import append_block
from chorus.model.note import Note
from chorus.model.paths import as_private
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.vault import Vault, inputs, privacy, seeds
from chorus.vault.draft import Draft
from chorus.vault.writing import write
from chorus_scaffold import seed

GROUP = "group"
MEMBER = "member"


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    member: str | None  # who added it; None for a line typed into the group inbox by hand
    inbox: str  # "member" or "group"
    path: str
    age_days: int | None
    private: bool = field(default=False, kw_only=True)  # on this machine alone


@dataclass(frozen=True)
class Items(Result):
    items: tuple[Item, ...]


@dataclass(frozen=True)
class Added(Result):
    path: str
    changed: bool
    id: str


@dataclass(frozen=True)
class InboxAddOperation(VaultOperation[Added]):
    """Capture a thought in the member's inbox, in their `private` one or in the group's."""

    effect = Effect.ADDS

    text: str
    _: KW_ONLY
    group: bool = False
    private: bool = False

    def run(self, vault: Vault) -> Added:
        if self.group and self.private:
            raise UsageError("Everyone reads the group's inbox. Give --group or --private.")
        words = inputs.passage(vault, self.text, path=privacy.home_for_write(vault, self.private))

        def plan(draft: Draft) -> Added:
            if self.group:
                path = vault.routes["group-inbox"].path
            else:
                path = seeds.own_file(vault, draft, "inbox", private=self.private)
            before = draft.text(path) or seed("shared/group-inbox.md")
            entry = format_entry(f"{vault.now:%Y-%m-%d %H:%M}", vault.member, words)
            after = append_block(before, entry)
            *earlier, new = open_items(Note(path, after))
            for item in earlier:  # A repeated call adds nothing.
                if (item.member, item.text) == (new.member, new.text):
                    return Added(path, False, item.id)
            return Added(path, draft.put(path, after), new.id)

        return write(vault, "inbox", "for the group" if self.group else "", plan)


@dataclass(frozen=True)
class InboxListOperation(VaultOperation[Items]):
    """List the open items of the member's inbox and the group's."""

    effect = Effect.READS

    def run(self, vault: Vault) -> Items:
        return Items((*own_items(vault), *items_of(vault, None)))


def own_items(vault: Vault) -> list[Item]:
    """Return the open items of this member's inbox, and of their private one."""
    private = items_of(vault, vault.member, private=True) if privacy.has_folder(vault) else []
    return items_of(vault, vault.member) + private


def items_of(vault: Vault, owner: str | None, *, private: bool = False) -> list[Item]:
    """Return the open items of a member's inbox, or with None of the group's."""
    path = vault.routes["inbox"].fill(member=owner) if owner else vault.routes["group-inbox"].path
    path = as_private(path, private)
    note = vault.note(path)
    items = []
    for item in open_items(note) if note else ():
        day = find_day(item.day or item.text[:12])
        age = max(0, (vault.today - day).days) if day else None
        inbox = MEMBER if owner else GROUP
        member = item.member or owner
        items.append(Item(item.id, item.text, member, inbox, path, age, private=private))
    return items
