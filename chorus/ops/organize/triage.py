"""List inbox items with suggestions of where each belongs, or move one there, for `chorus triage`.

Where an item goes is called its home: an existing note, a new note of some kind, or the member's
preferences. An item can also be discarded.

Each item that leaves an inbox gets a line in the processing log, a note that records where it went.
"""

import re
from dataclasses import dataclass

from chorus.errors import Duplicate, NotFound, NotOwner, UnknownKind, UsageError
from chorus.model.inbox import open_items, without_item
from chorus.model.language.words import word_starts
from chorus.model.markdown.entries import as_line, format_entry
from chorus.model.markdown.links import wikilink
from chorus.model.markdown.sections import append_block
from chorus.model.names import unaccented
from chorus.model.paths import as_private, is_private
from chorus.model.text import one_line, shorten
from chorus.ops.find.recall import RecallOperation
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ops.write import capture
from chorus.ops.write.append import plan_append
from chorus.ops.write.inbox import InboxListOperation, Item
from chorus.ops.write.prefer import plan_preference
from chorus.system import quoted
from chorus.vault import Vault, gate, inputs
from chorus.vault.draft import Draft
from chorus.vault.lookup import find_note
from chorus.vault.writing import write
from chorus_scaffold import seed

PREFERENCE, DISCARD = "preference", "discard"

_MOST_ITEMS_SEARCHED = 50  # Suggesting notes for an item costs one search.
_SHORTEST_ID = 4  # characters of an id that must be given
# A home is suggested for an item whose text matches its pattern.
_CUES = {
    PREFERENCE: r"\b(prefers?|likes|dislikes|always|never)\b",
    "decision": r"\b(decided|agreed|chose|decision)\b",
    "meeting": r"\b(met|meeting|call with)\b",
    "reference": r"https?://",
}


@dataclass(frozen=True)
class OpenItem(Item):
    homes: tuple[str, ...]  # likely values for `to`


@dataclass(frozen=True)
class Triaged(Result):
    items: tuple[OpenItem, ...]  # when listing
    path: str | None = None  # where the item went; for a discarded one, the processing log
    id: str | None = None
    to: str | None = None


@dataclass(frozen=True)
class TriageOperation(VaultOperation[Triaged]):
    """List both inboxes, or send an item `to` a kind, a NOTE, "preference" or "discard"."""

    effect = Effect.CHANGES

    id: str | None = None
    to: str | None = None
    title: str | None = None

    @property
    def may_wait(self) -> bool:
        return bool(self.id)

    def run(self, vault: Vault) -> Triaged:
        if self.id is None and self.to is None:
            return Triaged(_list_items(vault))
        if not self.id or not self.to:
            raise UsageError("Give both the item's id and --to KIND, preference, NOTE or discard.")
        id, home = self.id, _home(vault, self.to)

        def plan(draft: Draft) -> Triaged:
            item = _find_item(vault, id)
            path = _plan_home(vault, draft, item, home, self.title)
            inbox = draft.note(item.path)
            listed = next(each for each in open_items(inbox) if each.id == item.id)
            draft.put(item.path, without_item(inbox, listed))
            log_path = _plan_log_line(vault, draft, item, path)
            return Triaged((), path or log_path, item.id, home)

        return write(vault, "triage", f"{self.id} to {home}", plan)


def _list_items(vault: Vault) -> tuple[OpenItem, ...]:
    listed = []
    for position, item in enumerate(InboxListOperation().run(vault).items):
        listed.append(_with_homes(vault, item, search=position < _MOST_ITEMS_SEARCHED))
    return tuple(listed)


def _with_homes(vault: Vault, item: Item, search: bool) -> OpenItem:
    """Suggest homes for an item: up to two notes if `search` is set, then those of `_CUES`."""
    homes = [home for home, cue in _CUES.items() if re.search(cue, item.text, re.IGNORECASE)]
    if item.member != vault.member and PREFERENCE in homes:
        homes.remove(PREFERENCE)
    notes = _notes_about(vault, item.text[:500]) if search else []
    if item.private:
        notes = [path for path in notes if is_private(path)]
    # Failing all else, the suggestion is `semantic`, the kind for a plain fact.
    return OpenItem(**vars(item), homes=tuple(notes[:2] + homes) or ("semantic",))


def _notes_about(vault: Vault, text: str) -> list[str]:
    """Find the notes that a text names, then those that share more than one word with it."""
    words = word_starts(text)
    words_needed = 2 if len(words) > 1 else 1
    named, alike = [], []
    for hit in RecallOperation(text, limit=12).run(vault).hits:
        for note in vault.index.cards([hit.path]):
            if not gate.is_entity(vault, note):
                continue
            if any(_mentions(text, name) for name in gate.names_of(note)):
                named.append(note.path)
            elif len(words & word_starts(f"{hit.title} {hit.snippet}")) >= words_needed:
                alike.append(note.path)
    return named + alike


def _mentions(text: str, name: str) -> bool:
    bounded = rf"(?<![a-z0-9]){re.escape(unaccented(name))}(?![a-z0-9])"
    return re.search(bounded, unaccented(text)) is not None


def _home(vault: Vault, to: str) -> str:
    """Resolve `to` into a kind, a note's path, "preference" or "discard"."""
    if to.strip().lower() in (PREFERENCE, DISCARD, *vault.routes.capturable()):
        return to.strip().lower()
    try:
        return find_note(vault, to)
    except NotFound:
        raise UnknownKind(
            f"{to[:80]!r} is neither a note nor a kind. Use a note's name, {PREFERENCE}, "
            f"{DISCARD}, or one of: {', '.join(vault.routes.capturable())}."
        ) from None


def _find_item(vault: Vault, id: str) -> Item:
    """Return the open item that an id, or the start of one, names."""
    start = id.strip().lower()
    found = [item for item in InboxListOperation().run(vault).items if item.id.startswith(start)]
    if len(start) < _SHORTEST_ID or len({item.id for item in found}) > 1:
        raise UsageError(f"Give more of the id than {start!r}. `chorus triage` lists the ids.")
    if not found:
        raise NotFound(
            f"No open item has the id {id[:40]!r}. Someone may have triaged it already: "
            "run `chorus triage` to list the rest."
        )
    return found[0]


def _plan_home(vault: Vault, draft: Draft, item: Item, home: str, title: str | None) -> str | None:
    """Write an item to its home, and return that note's path or None if it is discarded."""
    if home == DISCARD:
        return None
    is_note = home != PREFERENCE and home not in vault.routes.capturable()
    if item.private and is_note and not is_private(home):
        raise UsageError(
            f"That item is private, and {home} is shared. Give a kind or a private note, or say "
            "what the group may know with `chorus append`."
        )
    is_theirs = item.member not in (None, vault.member)
    text = inputs.body(vault, item.text, path=item.path if item.private else home)
    if is_theirs:
        gap = "\n\n" if "\n" in text else " "
        text += f"{gap}(from {item.member})"
    if home == PREFERENCE:
        if is_theirs:
            raise NotOwner(f"That item is {item.member}'s. Leave it for them to make a preference.")
        return plan_preference(vault, draft, text, private=item.private).path
    if home in vault.routes.capturable():
        return _plan_new_note(vault, draft, item, home, title, text)
    plan_append(vault, draft, home, text)
    return home


def _plan_new_note(
    vault: Vault, draft: Draft, item: Item, kind: str, title: str | None, text: str
) -> str:
    """Plan a new note for an item, unless its subject has one already."""
    first_line = item.text[:1000].partition("\n")[0]
    # `[[Note|label]]` becomes `label`, and `[[Note]]` becomes `Note`.
    without_links = re.sub(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]", r"\1", first_line)
    title = title or shorten(one_line(without_links), 80)
    new = capture.prepare(vault, kind, title, text, private=item.private)
    try:
        gate.check(vault, kind, [new.title], force=False, private=item.private)
    except Duplicate as error:
        existing = str(error.facts["path"])
        raise Duplicate(
            f"{new.title!r} already has a note: {existing}. Add the item to it with "
            f"`chorus triage {item.id} --to {quoted(existing)}`, or give another --title.",
            **error.facts,
        ) from None
    return capture.plan_note(vault, draft, new)


def _plan_log_line(vault: Vault, draft: Draft, item: Item, home: str | None) -> str:
    """Add a line to the processing log.

    The line holds the item's words, so that even a discarded one can be found again.
    """
    path = as_private(vault.routes["processing-log"].fill(day=vault.today), item.private)
    what = f"{item.id} from {item.member}" if item.member else item.id
    if home:
        place = "a private note" if is_private(home) else wikilink(home)
        line = as_line(f"moved {what} to {place}: {item.text}")
    else:
        line = as_line(f"discarded {what}: {item.text}")
    entry = format_entry(f"{vault.now:%Y-%m-%d %H:%M}", vault.member, line)
    draft.put(path, append_block(draft.text(path) or seed("shared/processing-log.md"), entry))
    return path
