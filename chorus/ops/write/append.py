"""Adds text in a member's name at the end of a note, or of one of its sections."""

from dataclasses import dataclass

from chorus.errors import UsageError
from chorus.model.markdown.entries import as_line, find_entries, format_entry
from chorus.model.markdown.repeats import told_apart, without_block_id
from chorus.model.markdown.sections import AGENT_LOG, append_block, heading_key, section_text
from chorus.model.markdown.tasks import is_task
from chorus.model.merge.style import MergeStyle
from chorus.model.text import split_lines
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Written
from chorus.vault import Vault, inputs, seeds
from chorus.vault.draft import Draft
from chorus.vault.lookup import find_place
from chorus.vault.writing import write


@dataclass(frozen=True)
class AppendOperation(VaultOperation[Written]):
    """Add attributed text, making the heading if need be. Repeating it changes nothing."""

    effect = Effect.ADDS

    note: str
    text: str
    heading: str | None = None

    def result_if_note_is_unknown(self) -> Written:
        return Written(self.note, True)

    def run(self, vault: Vault) -> Written:
        path, named_heading = find_place(vault, self.note)
        words = inputs.passage(vault, self.text, path=path)
        if heading := self.heading or named_heading:
            if heading.strip().startswith("^"):
                raise UsageError(f"{heading[:80]!r} names a block. Give a heading to append under.")
            heading = as_line(inputs.title(heading.strip().lstrip("#"), "heading"))
        changed = write(
            vault, "append", path, lambda draft: plan_append(vault, draft, path, words, heading)
        )
        if successor := vault.index.successor(path):
            vault.notify(f"{path} is superseded by {successor}, which recall shows first.")
        return Written(path, changed)


def plan_append(
    vault: Vault, draft: Draft, path: str, text: str, heading: str | None = None, *, batch: int = 1
) -> bool:
    """Add an entry, unless the call is a repeat. `batch` is how many entries the call may add."""
    note = draft.note(path)
    lines = split_lines(section_text(note.text, heading) or "") if heading else note.lines
    # Obsidian shows a checkbox only at the start of a line.
    text = f"\n{text}" if is_task(text) else text
    entry = format_entry(_stamp(vault, path, heading), vault.member, text)
    [new] = find_entries(split_lines(entry))[:1]
    mine = [old for old in find_entries(lines) if old.member == new.member]
    # On a later day, or after something else, the same words are a new statement.
    if any((old.day, without_block_id(old.text)) == (new.day, new.text) for old in mine[-batch:]):
        return False
    if vault.routes.merge_style(path) != MergeStyle.NOTE:
        entry = told_apart(entry, note.text)
    draft.put(path, append_block(note.text, entry, heading))
    seeds.touch(vault, draft, path)
    return True


def _stamp(vault: Vault, path: str, heading: str | None) -> str:
    """The day or time that starts the entry. Lines in a log sort by time, so they carry it."""
    route = vault.routes.match(path)
    in_agent_log = heading is None or heading_key(heading) == heading_key(AGENT_LOG)
    usual_path = vault.routes["daily"].fill(day=vault.today)
    if in_agent_log and (path == usual_path or vault.routes.day_of(path) == vault.today):
        return f"{vault.now:%H:%M}"
    is_log = route is not None and route.merge != MergeStyle.NOTE
    return f"{vault.now:%Y-%m-%d %H:%M}" if is_log else f"{vault.today}"
