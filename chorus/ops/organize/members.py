"""List the group's members, or mark one as having left, for `chorus members`.

The open tasks and inbox items of a member who leaves are copied to the group's inbox. They keep
their folders and their lines, so their words keep an author. Only the note that describes them to
the group, their public note, says that they are gone, and anyone may change that note.

Handing over that work is why this is in `organize`. A member is added by `chorus join`.
"""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from chorus.errors import NotFound, UsageError
from chorus.model.credentials.detector import mask_credentials
from chorus.model.markdown.entries import as_line, format_entry
from chorus.model.markdown.links import wikilink
from chorus.model.markdown.sections import append_block
from chorus.model.note import LEFT
from chorus.model.paths import is_note, is_private
from chorus.model.properties.editing import Value
from chorus.model.tasks.assignees import FINISHED
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ops.tasks.listing import tasks_of
from chorus.ops.write.inbox import items_of
from chorus.vault import Vault, seeds
from chorus.vault.draft import Draft
from chorus.vault.member_lookup import as_member_name
from chorus.vault.writing import write
from chorus_scaffold import seed

INBOX, TASK, NOTE = "inbox", "task", "note"  # the values of `Held.kind`


@dataclass(frozen=True)
class Member:
    member: str
    active: bool
    left: str | None = None  # the day


@dataclass(frozen=True)
class Held:
    """This is something that a member who leaves was responsible for."""

    kind: str  # inbox, task or note
    path: str
    text: str  # for a note, the property that names them


@dataclass(frozen=True)
class Members(Result):
    members: tuple[Member, ...]
    held: tuple[Held, ...] = ()
    copied: int = 0  # items that this call added to the group's inbox
    changed: bool = False


@dataclass(frozen=True, kw_only=True)
class MembersOperation(VaultOperation[Members]):
    """List the members. `leave` marks one as gone, and copies their open items to the group."""

    effect = Effect.ADDS

    leave: str | None = None

    @property
    def may_wait(self) -> bool:
        return self.leave is not None

    def run(self, vault: Vault) -> Members:
        if self.leave is None:
            return Members(_members(vault))
        leaver = _known_member(vault, self.leave)
        vault.build_index()

        def plan(draft: Draft) -> tuple[tuple[Held, ...], int, bool]:
            held = tuple(_held_by(vault, leaver))
            _plan_mark(vault, draft, leaver)
            copied = _plan_copies(vault, draft, leaver, held)
            return held, copied, bool(draft.changes())

        held, copied, changed = write(vault, "members", f"{leaver} has left", plan)
        return Members(_members(vault), held, copied, changed)


def _members(vault: Vault) -> tuple[Member, ...]:
    days = {member: vault.roster.left(member) for member in vault.roster.members}
    return tuple(Member(member, not day, day or None) for member, day in days.items())


def _known_member(vault: Vault, given: str) -> str:
    name, members = as_member_name(given), vault.roster.members
    if name not in members:
        close = difflib.get_close_matches(name[:80], members, n=1)
        advice = f"Did you mean {close[0]}?" if close else "`chorus members` lists them."
        raise NotFound(f"{given[:80]!r} is not a member, so nothing was changed. {advice}")
    return name


def _held_by(vault: Vault, member: str) -> Iterator[Held]:
    """Yield a member's inbox items, the unfinished notes that they own, and their open tasks."""
    for item in items_of(vault, member):
        yield Held(INBOX, item.path, item.text)
    yield from _owned_notes(vault, member)
    inboxes = {vault.routes["inbox"].fill(member=member), vault.routes["group-inbox"].path}
    for task in tasks_of(vault, member):
        if not task.private and task.path not in inboxes:
            due = f", due {task.due}" if task.due else ""
            yield Held(TASK, task.path, task.text + due)


def _owned_notes(vault: Vault, member: str) -> Iterator[Held]:
    """Yield the shared, unfinished notes in which a property such as `owner` names the member."""
    for path, key in sorted(vault.index.given_to(member)):
        if is_private(path):
            continue
        note = vault.note(path)
        if note and not note.superseded and note.value("status").lower() not in FINISHED:
            yield Held(NOTE, path, key)


def _plan_mark(vault: Vault, draft: Draft, member: str) -> None:
    """Record in a member's public note the day on which they left. Make the note if need be."""
    if note := vault.roster.public_note(member):
        if not note.value(LEFT):
            draft.set(note.path, LEFT, vault.today)
            seeds.touch(vault, draft, note.path)
        return
    paths = vault.roster.public_note_paths(member)
    path = next((place for place in paths if draft.data(draft.spelled(place)) is None), None)
    if path is None:
        raise UsageError(f"{member} has no public note. Add `member: {member}` to {paths[0]}.")
    more: dict[str, Value] = {"member": member, LEFT: vault.today}
    draft.put(path, seeds.new_note(vault, "person", member, seed("member/person.md", member), more))


def _plan_copies(vault: Vault, draft: Draft, member: str, held: tuple[Held, ...]) -> int:
    """Add to the group's inbox each open item that it does not have, and has not had."""
    path = vault.routes["group-inbox"].path
    text = draft.text(path) or seed("shared/group-inbox.md")
    known = text + _triage_logs(vault)
    lines = dict.fromkeys(_as_item(member, each) for each in held if each.kind != NOTE)
    new = [line for line in lines if line not in known]
    if new:
        entries = (format_entry(f"{vault.now:%Y-%m-%d %H:%M}", vault.member, item) for item in new)
        draft.put(path, append_block(text, "".join(entries)))
    return len(new)


def _as_item(member: str, held: Held) -> str:
    source = (
        f"{member}'s inbox" if held.kind == INBOX else f"{member}'s task in {wikilink(held.path)}"
    )
    words = re.sub(r"\s\^[\w-]+$", "", held.text)  # A block id belongs to the original.
    return as_line(mask_credentials(f"{words} (from {source})"))


def _triage_logs(vault: Vault) -> str:
    """Return the text of the logs in which `triage` records the items that it took from inboxes."""
    folder = vault.routes["processing-log"].folder
    notes = (vault.note(f"{folder}/{name}") for name in vault.store.names(folder) if is_note(name))
    return "".join(note.text for note in notes if note)
