"""Sum up the group's week, month, quarter or year in one note, for `chorus rollup`.

The note lists the period's new notes, changes and log lines. What people wrote in it stays.
"""

import calendar
import datetime
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Self

from chorus.errors import UsageError
from chorus.model.days import find_day, given_day
from chorus.model.markdown.entries import Entry, added_entries, as_line, format_entry
from chorus.model.markdown.links import wikilink
from chorus.model.markdown.sections import ROLLUP_HEADINGS, append_block, section_text
from chorus.model.note import Note
from chorus.model.paths import is_private, stem
from chorus.model.properties.editing import render
from chorus.model.review.differences import Difference, Verb
from chorus.model.review.wording import in_words
from chorus.model.statements.find import BOOKKEEPING
from chorus.model.tasks.find import read_task
from chorus.model.tasks.replies import quoted_words
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Written
from chorus.ports.history import Commit, FileChange
from chorus.vault import Vault
from chorus.vault.draft import Draft
from chorus.vault.periodic_notes import daily_notes, path_to_write, text_of_new_note
from chorus.vault.revisions import revisions
from chorus.vault.writing import write
from chorus_routing import Route
from chorus_scaffold import seed

PERIODS = ("week", "month", "quarter", "year")
NEW_NOTES, CHANGES, TIMELINE = ROLLUP_HEADINGS  # the headings of its three sections
# The operations whose commits a rollup does not list as changes, since they change no fact.
_NOT_CHANGING = {"log", "inbox", "save", "onboard", "init", "rollup", "rename", "migrate", "sweep"}


@dataclass(frozen=True)
class RollupOperation(VaultOperation[Written]):
    """Write or complete the rollup of the week, month, quarter or year around a date."""

    effect = Effect.ADDS

    period: str
    date: str | datetime.date | None = None

    def as_queued(self) -> dict[str, object]:
        return {"period": self.period, "day": self.date and str(self.date)}

    @classmethod
    def from_queued(cls, arguments: Mapping[str, Any]) -> Self:
        return cls(arguments["period"], arguments.get("day"))

    def run(self, vault: Vault) -> Written:
        period = self.period.strip().lower()
        if period not in PERIODS:
            raise UsageError(f"{period[:40]!r} is not a period. Use one of: {', '.join(PERIODS)}.")
        first, last = _span(vault.routes[period], given_day(self.date) or vault.today)
        name = stem(vault.routes[period].fill(day=first))
        changes = list(_changes(vault, first, last))

        def plan(draft: Draft) -> Written:
            path = path_to_write(vault, draft, period, first)
            header = f"{render({'type': period})}\n# {name}\n\n{seed('shared/rollup.md')}"
            text = draft.text(path) or text_of_new_note(vault, period, first) or header
            listed_changes, listed_others = _listed_entries(path, text)
            text = _with_missing(text, NEW_NOTES, listed_others, _new_notes(vault, first, last))
            text = _with_missing(text, CHANGES, listed_changes, changes)
            text = _with_missing(text, TIMELINE, listed_others, _timeline(vault, first, last))
            return Written(path, draft.put(path, text))

        return write(vault, "rollup", name, plan)


def _listed_entries(path: str, text: str) -> tuple[list[Entry], list[Entry]]:
    """Return the entries that a rollup has already: those under its changes, and all others.

    A change and a new note may have one day and member, so each counts only in its own list.
    """
    changes = Note(path, section_text(text, CHANGES) or "").entries
    identities = {entry.identity for entry in changes}
    others = [entry for entry in Note(path, text).entries if entry.identity not in identities]
    return changes, others


def _with_missing(text: str, heading: str, listed: list[Entry], wanted: Iterable[Entry]) -> str:
    """Add under a heading, in order of time, the wanted entries that are not listed yet."""
    in_order = sorted(wanted, key=lambda entry: (entry.day, entry.time))
    missing = added_entries(listed, in_order)
    return append_block(text, "".join(map(_bullet, missing)), heading) if missing else text


def _span(route: Route, day: date) -> tuple[date, date]:
    """The first and the last day of the period around a day."""
    if route.kind == "week":
        first = route.names.week_of(day)
        return first, first + timedelta(6)
    months = {"month": 1, "quarter": 3, "year": 12}[route.kind]
    start = day.month - (day.month - 1) % months
    end = start + months - 1
    return date(day.year, start, 1), date(day.year, end, calendar.monthrange(day.year, end)[1])


def _timeline(vault: Vault, first: date, last: date) -> Iterator[Entry]:
    """The lines that members logged on these days."""
    days = [first + timedelta(offset) for offset in range((last - first).days + 1)]
    for day, path in daily_notes(vault, days):
        note = vault.note(path)
        if note is None:
            continue
        for entry in note.entries:
            if entry.time:
                yield entry._replace(day=entry.day or f"{day}")


def _new_notes(vault: Vault, first: date, last: date) -> Iterator[Entry]:
    """A line for each shared note that was captured on these days."""
    for card in sorted(vault.index.cards(), key=lambda card: card.path):
        is_captured = card.agent_written and card.kind in vault.routes.capturable()
        if not is_captured or is_private(card.path):
            continue
        if card.updated and card.updated < first:
            continue  # It is older than the period, and need not be read.
        note = vault.note(card.path)
        created = find_day(note.value("created")) if note else None
        is_in_period = created is not None and first <= created <= last
        if is_in_period and card.author in vault.roster.members:
            text = as_line(f"{card.kind}: {wikilink(card.path, card.title)}")
            yield Entry(f"{created}", "", card.author or "", text, 0, 0)


def _changes(vault: Vault, first: date, last: date) -> Iterator[Entry]:
    """A line for each property that a member changed on these days, and each task that they did.

    Statements are left out, since a copy here would go on standing after they have ended.
    """
    if vault.backend.history is None:
        vault.notify("This vault has no git history here, so the rollup lists no changes.")
        return

    def files_of(commit: Commit) -> list[FileChange]:
        is_in_period = first <= commit.day <= last
        if not is_in_period or commit.operation in _NOT_CHANGING:
            return []
        unowned = [file for file in commit.files if not vault.routes.owner(file.path)]
        return [file for file in unowned if not is_private(file.path) and file.status == "changed"]

    for revised in revisions(vault, vault.history.commits()[::-1], files_of):
        member, path = vault.roster.member_of(revised.commit.author), revised.file.path
        if not member:
            continue
        for words in _noteworthy(revised.differences()):
            name = wikilink(path, revised.title) if vault.index.cards([path]) else revised.title
            text = as_line(f"{name}: {words}")
            yield Entry(f"{revised.commit.day}", "", member, text, 0, 0)


def _noteworthy(differences: Iterable[Difference]) -> Iterator[str]:
    """Put into words each ticked task, and each change to a property that is not bookkeeping."""
    for difference in differences:
        if difference.verb is Verb.TICKED and difference.was:
            yield f"done “{quoted_words(read_task(difference.was).text)}”"
        elif difference.property and difference.property not in BOOKKEEPING - {"superseded_by"}:
            yield in_words(difference)


def _bullet(entry: Entry) -> str:
    return format_entry(f"{entry.day} {entry.time}".strip(), entry.member, entry.text)
