"""Add text in a member's name at the end of a note or of a section, for `chorus append`.

The text can also replace an earlier statement, which is then struck through.

Other operations that add an entry, such as `prefer`, `triage` and `task`, use `plan_append` or
`stamp_for` from here.
"""

import datetime
import re
from dataclasses import KW_ONLY, dataclass

from chorus.errors import UsageError
from chorus.model.days import given_day
from chorus.model.markdown.checkboxes import is_task
from chorus.model.markdown.entries import as_line, find_entries, format_entry
from chorus.model.markdown.repeats import told_apart, without_block_id
from chorus.model.markdown.sections import append_block, is_agent_log, section_text
from chorus.model.merge.style import MergeStyle
from chorus.model.statements.endings import Ending, How, with_since
from chorus.model.statements.find import key_of
from chorus.model.text import split_lines
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Written
from chorus.vault import Vault, inputs, seeds
from chorus.vault.answers import Quote
from chorus.vault.draft import Draft
from chorus.vault.end_statement import plan_ending, read_statements, short
from chorus.vault.given_values import property_value
from chorus.vault.lookup import find_place
from chorus.vault.related import related_to
from chorus.vault.writing import write


@dataclass(frozen=True)
class Appended(Written):
    related: tuple[Quote, ...] = ()  # standing statements that the text may contradict or repeat


@dataclass(frozen=True)
class AppendOperation(VaultOperation[Appended]):
    """Add attributed text, making the heading if need be. Repeating it changes nothing.

    With `replaces`, the text takes over from the one statement that holds those words. `effective`
    is the earlier day on which it became true.
    """

    effect = Effect.ADDS  # A replaced statement stays in the note, struck through.

    note: str
    text: str
    heading: str | None = None
    _: KW_ONLY
    replaces: str | None = None
    effective: str | datetime.date | None = None

    def result_if_note_is_unknown(self) -> Appended | None:
        return Appended(self.note, True) if self.replaces is None else None

    def as_queued(self) -> dict[str, object]:
        effective = str(self.effective) if self.effective else self.effective
        return {**vars(self), "effective": effective}

    def run(self, vault: Vault) -> Appended:
        effective = _effective_day(vault, self.effective)
        path, named_heading = find_place(vault, self.note)
        words = inputs.passage(vault, self.text, path=path)
        if heading := self.heading or named_heading:
            if heading.strip().startswith("^"):
                raise UsageError(f"{heading[:80]!r} names a block. Give a heading to append under.")
            heading = as_line(inputs.title(heading.strip().lstrip("#"), "heading"))
        successor = vault.index.successor(path)
        titles = [card.title for card in vault.index.cards([path])]

        def plan(draft: Draft) -> bool:
            if self.replaces is not None:
                return _plan_replacing(vault, draft, path, words, self.replaces, effective, heading)
            text = with_since(words, effective) if effective else words
            return plan_append(vault, draft, path, text, heading)

        changed = write(vault, "append", path, plan)
        if successor:
            vault.notify(f"{path} is superseded by {successor}, which recall shows first.")
        return Appended(path, changed, related_to(vault, path, "".join(titles), words))


def _effective_day(vault: Vault, given: str | datetime.date | None) -> datetime.date | None:
    """Return the day from which the text was true, or None if that is today."""
    day = given_day(given)
    if day and day > vault.today:
        raise UsageError(
            f"{day} has not come yet, so nothing was written. Give today or an earlier day, "
            "or say in the text itself when it will change."
        )
    return day if day != vault.today else None


def _plan_replacing(
    vault: Vault,
    draft: Draft,
    path: str,
    text: str,
    old_words: str,
    effective: datetime.date | None,
    heading: str | None,
) -> bool:
    """End the statement that holds `old_words`, and put the text right below it.

    If that statement is a property, the text must be `key: new value`, and sets it. Returns whether
    the note changes.
    """
    statements = read_statements(vault, draft, path).under(heading)
    if statements.is_replaced_by(old_words, text):
        return False
    old = statements.the_one_holding(old_words)
    if old.statement.key == key_of(text):
        if old.statement.words.split() != text.split():
            vault.notify("Nothing was written: only case or formatting differs. Use `chorus edit`.")
        return False
    if effective and old.true_from and effective < old.true_from:
        vault.notify(
            f"The old statement dates from {old.true_from}, after {effective}, so it now counts as "
            "never having held. If that date is a slip, run `chorus undo`."
        )
    ending = Ending(How.REPLACED, effective or vault.today, vault.member)
    if key := old.statement.property_name:
        value = _new_value_of(key, text)
        plan_ending(draft, statements.note, old, ending, text)
        draft.set(path, key, property_value(vault, statements.note, key, value))
    else:
        text = _with_checkbox_on_own_line(text)
        text = with_since(text, effective) if effective else text
        entry = format_entry(stamp_for(vault, path, old.statement.heading), vault.member, text)
        plan_ending(draft, statements.note, old, ending, entry)
        has_several_sentences = re.search(r"[.!?。]\s+\w|\n", old.statement.words)
        if has_several_sentences:
            vault.notify(
                f"All of this statement has ended: {short(old)} "
                "If part of it still holds, append that again."
            )
    seeds.touch(vault, draft, path)
    return True


def _new_value_of(key: str, text: str) -> str:
    """Return the value in a text that reads `key: value` on one line, and refuse any other."""
    name, _, value = text.partition(":")
    if name.strip().lower() != key.lower() or "\n" in text or not value.strip():
        raise UsageError(
            f"Those words are in the property `{key}`, so nothing was written. "
            f'Give its new value as the text "{key}: …".'
        )
    return value.strip()


def _with_checkbox_on_own_line(text: str) -> str:
    """Start a task on a new line, since Obsidian shows a checkbox only at the start of one."""
    return f"\n{text}" if is_task(text) else text


def plan_append(
    vault: Vault, draft: Draft, path: str, text: str, heading: str | None = None, *, batch: int = 1
) -> bool:
    """Add an entry unless the call is a repeat, and return whether it was added.

    It is a repeat if one of the member's last `batch` entries there has the same day and words.
    `batch` is how many entries the whole call may add.
    """
    note = draft.note(path)
    lines = split_lines(section_text(note.text, heading) or "") if heading else note.lines
    text = _with_checkbox_on_own_line(text)
    entry = format_entry(stamp_for(vault, path, heading), vault.member, text)
    [new] = find_entries(split_lines(entry))[:1]
    mine = [old for old in find_entries(lines) if old.member == new.member]
    # On a later day, or after something else, the same words are a new statement.
    if any((old.day, without_block_id(old.text)) == (new.day, new.text) for old in mine[-batch:]):
        return False
    if vault.routes.merge_style(path) != MergeStyle.NOTE:
        entry = told_apart(entry, note.text)  # A line that is there already gets a block id.
    draft.put(path, append_block(note.text, entry, heading))
    seeds.touch(vault, draft, path)
    return True


def stamp_for(vault: Vault, path: str, heading: str | None) -> str:
    """Return the day or time that starts a new entry.

    That is `09:30` in the log of today's daily note, `2026-01-02 09:30` in other logs and lists,
    whose lines may be sorted by time, and `2026-01-02` in an ordinary note.
    """
    route = vault.routes.match(path)
    in_agent_log = heading is None or is_agent_log(heading)
    usual_path = vault.routes["daily"].fill(day=vault.today)
    if in_agent_log and (path == usual_path or vault.routes.day_of(path) == vault.today):
        return f"{vault.now:%H:%M}"
    is_log = route is not None and route.merge != MergeStyle.NOTE
    return f"{vault.now:%Y-%m-%d %H:%M}" if is_log else f"{vault.today}"
