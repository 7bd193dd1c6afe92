"""Change a note's properties or replace one exact passage in it, for `chorus edit`.

The rest of the text stays as it is. An edit that would change the note's author, or put words in
another member's name, is refused.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial

from chorus.errors import Ambiguous, InvalidNote, NotFound, NotOwner, UsageError
from chorus.model.limits import NOTE_BYTES, check_length
from chorus.model.markdown.checkboxes import with_empty_checkboxes
from chorus.model.markdown.code import closing_fence
from chorus.model.markdown.conflicts import find_conflicts
from chorus.model.markdown.entries import Entry
from chorus.model.markdown.lookalikes import Signature, SignedText, claims, signatures
from chorus.model.merge.repair.markers import has_markers
from chorus.model.names import MEMBER_PATTERN
from chorus.model.note import Note
from chorus.model.properties.editing import Value
from chorus.model.properties.keys import split_keys
from chorus.model.text import newline_of, offset_with_crlf, printable, with_newline
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Written
from chorus.vault import Vault, inputs, seeds
from chorus.vault.draft import Draft, check_properties_are_merged
from chorus.vault.given_values import property_value
from chorus.vault.lookup import find_note
from chorus.vault.writing import write


@dataclass(frozen=True)
class EditOperation(VaultOperation[Written]):
    """Set properties (None removes one), or replace the one passage `old` by `new`."""

    effect = Effect.CHANGES

    note: str
    _: KW_ONLY
    set: Mapping[str, Value | None] | None = None
    old: str | None = None
    new: str | None = None

    def as_queued(self) -> dict[str, object]:
        return super().as_queued() | {"set": dict(self.set or {})}

    def result_if_note_is_unknown(self) -> Written:
        return Written(self.note, True)

    def run(self, vault: Vault) -> Written:
        is_half_given = (self.old is None) != (self.new is None)
        is_nothing_given = not self.set and self.old is None
        if is_half_given or is_nothing_given or self.old == "":
            raise UsageError(
                "Say what to change: --set KEY=VALUE, --unset KEY, or --old TEXT with --new TEXT."
            )
        path = find_note(vault, self.note)
        check_length("new passage", self.new or "", NOTE_BYTES)
        replacement = inputs.with_working_links(vault, printable(self.new or ""), path=path)

        def plan(draft: Draft) -> bool:
            before = draft.note(path)
            if self.old is not None:
                draft.put(path, _replaced(before, self.old, replacement))
            for key, value in (self.set or {}).items():
                name = inputs.title(key, "property name")
                if value is None:
                    draft.put(path, without_property(draft.note(path), name))
                else:
                    draft.set(path, name, property_value(vault, before, name, value))
            after = draft.note(path)
            _check_author(vault.member, before, after)
            _check_entries(vault, before, after)
            _check_structure(before, after)
            changed = after.text != before.text
            if changed and after.value("updated") == before.value("updated"):
                seeds.touch(vault, draft, path)
            return changed

        return Written(path, write(vault, "edit", path, plan))


def _replaced(note: Note, old: str, new: str) -> str:
    """Replace the one place where `old` stands. It may be given with LF where the file has CRLF."""
    old = with_newline(old, "\n")
    head = with_newline(note.parts.head, "\n")
    text = with_newline(note.text, "\n")
    # If the body has the passage, the frontmatter is not searched. A title stands in both, and the
    # one that a reader means is in the body.
    is_in_body = old in text[len(head) :]
    search_from = len(head) if is_in_body else 0
    times = text.count(old, search_from)
    if not times:
        raise NotFound(f"That passage is not in {note.path}. Copy it exactly from `chorus read`.")
    if times > 1:
        raise Ambiguous(
            f"That passage stands {times} times in {note.path}. Give more of its surroundings."
        )
    at = text.index(old, search_from)
    if text.find(old, at + 1) >= 0:
        raise Ambiguous(f"That passage overlaps itself in {note.path}. Give a longer one.")
    start = offset_with_crlf(note.text, at)
    end = offset_with_crlf(note.text, at + len(old))
    return note.text[:start] + with_newline(new, newline_of(note.text)) + note.text[end:]


def without_property(note: Note, name: str) -> str:
    """Return the note's text without one property. Raises `InvalidNote` if others would change."""
    check_properties_are_merged(note)
    key = note.key(name)
    block = "".join(piece.text for piece in split_keys(note.parts.block) if piece.key != key)
    after = Note(note.path, note.parts._replace(block=block).head + note.body)
    rest = {other: value for other, value in note.properties.items() if other != key}
    if note.problem or after.problem or after.properties != rest:
        raise InvalidNote(f"`{name}` cannot be removed from {note.path} safely. Use an editor.")
    return after.text


def _check_author(member: str, before: Note, after: Note) -> None:
    """Refuse an edit that changes who the note's author is."""
    old_credit = (before.agent_written, before.credited_to)
    new_credit = (after.agent_written, after.credited_to)
    # A note without an author can be claimed in the member's own name, or made a person's note.
    is_claim = before.credited_to is None and new_credit in ((True, member), (False, None))
    # An imported note's author is taken from its file on trust, so anyone may correct it.
    is_correction = before.is_imported and after.is_imported
    if old_credit != new_credit and not (is_claim or is_correction) and after.problem is None:
        raise NotOwner(
            f"A note's author is its creator, and never changes. {before.path} was left as it "
            "is. To add your own words, use `chorus append`."
        )


def _check_entries(vault: Vault, before: Note, after: Note) -> None:
    """Refuse an edit after which another member seems to say something that they did not.

    It looks at whose names stand on new or reworded entries, on new or reworded list items that
    only look like entries (`claims` counts those too), and on entries disguised as other text.
    """
    if before.body == after.body:
        return
    entries_after = Counter(map(_entry_content, after.entries))
    entries_before = Counter(map(_entry_content, before.entries))
    names = [member for _, _, member, _ in entries_after - entries_before]
    claims_before = claims(before.lines, partial(_is_name, vault))
    claims_after = claims(after.lines, partial(_is_name, vault))
    names += [claim.signature.name for claim in claims_after - claims_before]
    disguised = _disguised(before, after, claims_before, claims_after)
    names += [signature.name for signature in disguised]
    if others := [name for name in names if name != vault.member]:
        raise NotOwner(
            f"That edit would put words in {others[0]}'s name. Remove their line, or add your "
            "correction with `chorus append`."
        )


def _is_name(vault: Vault, word: str) -> bool:
    """Return whether a word in brackets reads as a member's name.

    A label such as [WIP] does not. A word that mixes Latin letters with Greek or Cyrillic ones
    does, since it may imitate a name.
    """
    has_greek_or_cyrillic = re.search("[\u0370-\u052f]", word)
    mixes_alphabets = has_greek_or_cyrillic and re.search("[a-zA-Z]", word)
    if mixes_alphabets or re.fullmatch(MEMBER_PATTERN, word):
        return True
    return word.lower() in vault.roster.members


def _disguised(
    before: Note, after: Note, claims_before: Counter[SignedText], claims_after: Counter[SignedText]
) -> list[Signature]:
    """Return the stamps of entries that the edit leaves in the text, but no longer as entries.

    A second edit could reword such text unchecked, and then make it an entry again.
    """
    lost = Counter(claim.signature for claim in claims_before.elements())
    lost -= Counter(claim.signature for claim in claims_after.elements())
    if not lost:
        return []
    # An entry that was simply deleted has taken its stamp out of the text too.
    removed = signatures(before.lines)
    removed.subtract(signatures(after.lines))
    return [signature for signature, count in lost.items() if removed[signature] < count]


def _entry_content(entry: Entry) -> tuple[str, str, str, str]:
    """Return what an entry says, ignoring checkboxes: ticking a task changes nobody's words."""
    return entry.day, entry.time, entry.member, with_empty_checkboxes(entry.text)


def _check_structure(before: Note, after: Note) -> None:
    """Refuse an edit that breaks the frontmatter, fakes a conflict or leaves code open."""
    if after.problem and not before.problem:
        raise InvalidNote(f"After that edit {after.problem.message}, so it was not made.")
    adds_conflict = len(find_conflicts(after.text)) > len(find_conflicts(before.text))
    if adds_conflict or (has_markers(after.text) and not has_markers(before.text)):
        raise InvalidNote("That edit would look like a conflict. Put it in a code block.")
    if closing_fence(after.body) and not closing_fence(before.body):
        raise InvalidNote("That edit would leave a code block open. Add its closing fence.")
