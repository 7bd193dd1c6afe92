"""Move a note out of `private/` to where the group can read it, for `chorus share`.

The note moves to the same path outside `private/`, or to a free path for its kind. Private
preferences and inbox items are appended to the member's shared ones. Attachments that the note
embeds are copied, and its other links to private files become the words "(a private note)".

This is a write like any other, and sends nothing. Sync, in `ops/syncing`, takes it to the group.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import cast

from chorus.errors import Ambiguous, Duplicate, NotOwner, UsageError
from chorus.model.markdown.links import Link, find_links, retarget, whole_link, wikilink
from chorus.model.markdown.resolver import Resolver
from chorus.model.markdown.sections import append_block
from chorus.model.note import Note
from chorus.model.paths import as_shared, is_note, is_private, stem
from chorus.model.text import shorten, with_newline
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ops.write.capture import free_path, plan_superseded
from chorus.system import quoted
from chorus.vault import Vault, attachments, gate, guards, privacy, require_member, seeds
from chorus.vault.draft import Draft
from chorus.vault.lookup import find_note
from chorus.vault.moving import plan_mending, plan_move
from chorus.vault.writing import write

# A member has one shared file of each of these kinds, with its entries under this heading.
_OWN_LISTS = {"preferences": "Preferences", "inbox": "Items"}


@dataclass(frozen=True)
class Shared(Result):
    path: str
    attachments: tuple[str, ...] = ()  # the copies of the private files that it embeds


@dataclass(frozen=True)
class ShareOperation(VaultOperation[Shared]):
    """Move a private note to its shared home, through the duplicate gate unless `force`."""

    effect = Effect.CHANGES

    note: str
    _: KW_ONLY
    force: bool = False

    @property
    def may_wait(self) -> bool:
        return False

    def run(self, vault: Vault) -> Shared:
        require_member(vault.config)
        privacy.require_private_folder(vault)
        old = _find_private(vault, self.note)
        route = vault.routes.match(as_shared(old))
        kind = route.kind if route else ""

        def plan(draft: Draft) -> Shared:
            _check_is_own(vault, draft.note(old))
            copies = _plan_private_links(vault, draft, old)
            if kind in _OWN_LISTS:
                return Shared(_plan_entries(vault, draft, old, kind), copies)
            if route and route.written_by not in ("capture", "hand") and kind != "session":
                raise UsageError(f"CHORUS keeps {old} for its own use, so it cannot be shared.")
            return Shared(_plan_note(vault, draft, old, self.force), copies)

        return write(vault, "share", "", plan)


def _find_private(vault: Vault, name: str) -> str:
    """Find the private note of this name, though the group may have one of that name too."""
    try:
        path = find_note(vault, name)
    except Ambiguous as error:
        private = list(filter(is_private, cast("list[str]", error.facts["candidates"])))
        if len(private) != 1:
            raise
        return private[0]
    if not is_private(path):
        raise UsageError(f"{path} is not private. `chorus sync` gives it to the group.")
    return path


def _check_is_own(vault: Vault, note: Note) -> None:
    """Refuse a note with a credential, with another member's words or at another member's path.

    Text that was typed by hand in `private/` has passed no guard so far.
    """
    guards.check_owner(as_shared(note.path), vault.routes, vault.member)
    guards.check_credentials("", f"{note.path}\n{note.text}")
    signers = [entry.member for entry in note.entries if entry.member in vault.roster.members]
    others = [name for name in (note.author, *signers) if name not in (None, vault.member)]
    if others:
        raise NotOwner(
            f"{note.path} holds words in {others[0]}'s name, which only they can share. "
            "Take those out first."
        )


def _plan_note(vault: Vault, draft: Draft, old: str, force: bool) -> str:
    """Move a note to its shared path, mark the notes that it supersedes, and return that path."""
    note = draft.note(old)
    new = _shared_path(vault, draft, note)
    for card in vault.index.cards([old]):
        if gate.is_entity(vault, card):
            _check_gate(vault, note, gate.kind_of(vault, card), gate.names_of(card), force)
    replaced = [path for path in _predecessors(vault, note) if draft.data(path) is not None]
    plan_mending(vault, draft, {old: new})
    plan_move(draft, old, new)
    for path in replaced:
        plan_superseded(vault, draft, path, wikilink(new, note.title))
    return new


def _shared_path(vault: Vault, draft: Draft, note: Note) -> str:
    """Return the same path outside `private/`. A note filed by hand goes where its kind does."""
    path = draft.spelled(as_shared(note.path))
    route = vault.routes.match(path)
    if route and draft.data(path) is None:
        return path
    if route and route.kind == "session":
        raise UsageError(f"{path} is taken. Give the private file another name first.")
    kind = note.kind if note.kind in vault.routes.capturable() else "reference"
    return free_path(vault, draft, route or vault.routes[kind], stem(note.path))


def _check_gate(vault: Vault, note: Note, kind: str, names: list[str], force: bool) -> None:
    """Run the duplicate gate, and reword its refusal for someone who is sharing a note."""
    try:
        ignoring = [note.path, *_predecessors(vault, note)]
        gate.check(vault, kind, names, force=force, ignoring=ignoring)
    except Duplicate as error:
        existing = quoted(str(error.facts["path"]))
        raise Duplicate(
            f"The group has a note on {note.title!r} already. Add what they may know with "
            f'`chorus append {existing} "…"`, or pass --force if it is really something else.',
            **error.facts,
        ) from None


def _predecessors(vault: Vault, note: Note) -> Iterator[str]:
    """Yield the shared notes that this one supersedes, which it left alone while it was private."""
    if note.retracted:
        return
    for link in find_links("\n".join(note.values("supersedes"))):
        path = Resolver(vault.index.files([link.target])).resolve(link.target, note.path)
        if path and is_note(path) and not is_private(path):
            yield path


def _plan_entries(vault: Vault, draft: Draft, old: str, kind: str) -> str:
    """Move the private preferences or inbox items to the end of the shared ones."""
    heading, path = _OWN_LISTS[kind], seeds.own_file(vault, draft, kind)
    text = with_newline(draft.note(old).body, "\n").strip().removeprefix(f"## {heading}").strip()
    if text:
        added = append_block(draft.note(path).text, f"{text}\n", heading)
        draft.put(path, added, carried=True)
    draft.put(old, None)
    return path


def _plan_private_links(vault: Vault, draft: Draft, path: str) -> tuple[str, ...]:
    """Take out the note's links to private files, but copy the attachments that it embeds.

    Returns the paths of the copies, at which the embeds now point.
    """
    text = draft.note(path).text
    hidden = []
    for link, file in _private_links(vault, path, text):
        if not _embeds_attachment(text, link, file):
            hidden.append(link)
    for link in hidden:
        start, end = whole_link(text, link)
        vault.notify(
            f"{shorten(text[start:end], 200)} led to something private, "
            f"so it now reads {privacy.LINK_REPLACEMENT!r}."
        )
    text = privacy.without_links(text, hidden)
    moves = [(link, _plan_copy(draft, file)) for link, file in _private_links(vault, path, text)]
    draft.put(path, retarget(text, moves))
    return tuple(dict.fromkeys(copy for _, copy in moves))


def _private_links(vault: Vault, path: str, text: str) -> Iterator[tuple[Link, str]]:
    """Yield each link to another private file, with that file's path.

    The path is empty for a link that opens nothing, but gives the title or alias of a private note
    or a path under `private/`.
    """
    links = [link for link in find_links(text) if link.target]
    resolver = Resolver(vault.index.files(link.target for link in links))
    for link in links:
        if file := resolver.resolve(link.target, path):
            if file != path and is_private(file):
                yield link, file
        elif _names_something_private(vault, path, link.target):
            yield link, ""


def _names_something_private(vault: Vault, path: str, target: str) -> bool:
    """Return whether a target is under `private/`, or is a name that only private notes have."""
    named = {card.path for card in vault.index.named(target)} - {path}
    if is_private(target.lstrip("/")):
        return True
    return bool(named) and all(map(is_private, named))


def _embeds_attachment(text: str, link: Link, file: str) -> bool:
    """Return whether a link embeds an attachment, which makes that part of the note."""
    start, _ = whole_link(text, link)
    is_embed = text[start] == "!"
    return is_embed and bool(file) and not file.lower().endswith((".md", ".canvas", ".base"))


def _plan_copy(draft: Draft, file: str) -> str:
    """Copy a private attachment to the shared ones, and return the copy's path."""
    data = draft.data(file) or b""
    guards.check_credentials("", f"{file}\n{data.decode(errors='replace')}")
    copy = draft.spelled(attachments.path_for(file, data))
    draft.put(copy, data)
    return copy
