"""Add a line to the Agent Log section of today's daily note, for `chorus log`.

`save` adds its line with `plan_log` too.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from chorus.model.markdown.entries import format_entry
from chorus.model.markdown.sections import AGENT_LOG, append_block, find_section
from chorus.model.note import Note
from chorus.model.text import newline_of, with_newline
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Written
from chorus.vault import Vault, inputs
from chorus.vault.draft import Draft
from chorus.vault.periodic_notes import note_path, path_to_write, text_of_new_note
from chorus.vault.writing import write
from chorus_scaffold import seed

# The same words within this time are a repeated call, and after it a new event.
REPEAT_WINDOW = timedelta(hours=1)


@dataclass(frozen=True)
class LogOperation(VaultOperation[Written]):
    """Add a line to today's Agent Log."""

    effect = Effect.ADDS

    text: str

    def run(self, vault: Vault) -> Written:
        line = inputs.line(vault, self.text)
        return write(vault, "log", line, lambda draft: plan_log(vault, draft, line))


def plan_log(vault: Vault, draft: Draft, line: str) -> Written:
    """Plan the line, unless the call is a repeat. A new day's note starts from its template."""
    path = path_to_write(vault, draft, "daily", vault.today)
    if _is_repeat(vault, draft, line, path):
        return Written(path, False)
    text = draft.text(path) or text_of_new_note(vault, "daily", vault.today)
    note = Note(path, text or seed("shared/daily.md"))
    time = f"{vault.now:%H:%M}"
    draft.put(path, _in_time_order(note, time, format_entry(time, vault.member, line)))
    return Written(path, True)


def _is_repeat(vault: Vault, draft: Draft, line: str, todays_path: str) -> bool:
    """Return whether the member logged these words within the hour, perhaps before midnight."""
    now = vault.now.replace(tzinfo=None)
    # These are texts such as `2026-01-02 09:30`, which sort in time order.
    earliest = (now - REPEAT_WINDOW).isoformat(" ", "minutes")
    latest = (now + REPEAT_WINDOW).isoformat(" ", "minutes")
    for day in {datetime.fromisoformat(earliest).date(), vault.today}:
        path = todays_path if day == vault.today else note_path(vault, "daily", day)
        for entry in Note.decode(path, draft.data(path) or b"").entries:
            is_same = (entry.member, entry.text) == (vault.member, line)
            if is_same and earliest < f"{day} {entry.time}" < latest:
                return True
    return False


def _in_time_order(note: Note, time: str, entry: str) -> str:
    """Return the note's text with the entry in its Agent Log, above any later ones at the end.

    There can be later ones because clocks differ, and because queued lines arrive late.
    """
    section = find_section(note.lines, AGENT_LOG)
    logged = [e for e in note.entries if section and section.start < e.start < section.own_end]
    at = None  # the line above which the entry goes
    for existing in reversed(logged):
        if existing.time <= time:
            break
        at = existing.start
    if at is None:
        return append_block(note.text, entry, AGENT_LOG)
    lines = [*note.lines[:at], with_newline(entry, newline_of(note.text)), *note.lines[at:]]
    return note.parts.head + "".join(lines)
