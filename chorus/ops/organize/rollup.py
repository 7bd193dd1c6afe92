"""One note for the group's week, month, quarter or year. What people wrote in it stays."""

import calendar
import datetime
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Self

from chorus.errors import UsageError
from chorus.model.days import find_day, given_day
from chorus.model.markdown.entries import Entry, added_entries, as_line, format_entry
from chorus.model.markdown.links import wikilink
from chorus.model.markdown.sections import append_block
from chorus.model.note import Note
from chorus.model.paths import is_private
from chorus.model.properties.editing import render
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Written
from chorus.vault import Vault
from chorus.vault.draft import Draft
from chorus.vault.writing import write
from chorus_scaffold import seed

PERIODS = ("week", "month", "quarter", "year")
GENERATED_HEADINGS = NEW_NOTES, TIMELINE = ("New notes", "Timeline")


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
        name, first, last = _span(period, given_day(self.date) or vault.today)
        path = vault.routes[period].fill(period=name)

        def plan(draft: Draft) -> bool:
            header = f"{render({'type': period})}\n# {name}\n\n{seed('shared/rollup.md')}"
            text = draft.text(path) or header
            known = Note(path, text).entries
            for heading, found in ((NEW_NOTES, _new_notes), (TIMELINE, _timeline)):
                wanted = sorted(found(vault, first, last), key=lambda entry: entry[:2])
                if missing := added_entries(known, wanted):
                    text = append_block(text, "".join(map(_bullet, missing)), heading)
            return draft.put(path, text)

        return Written(path, write(vault, "rollup", name, plan))


def _span(period: str, day: date) -> tuple[str, date, date]:
    """The period's name, and its first and last day."""
    if period == "week":
        year, week, weekday = day.isocalendar()
        monday = day - timedelta(weekday - 1)
        return f"{year}-W{week:02}", monday, monday + timedelta(6)
    months = {"month": 1, "quarter": 3, "year": 12}[period]
    start = day.month - (day.month - 1) % months
    end = start + months - 1
    name = {"month": f"{day:%Y-%m}", "quarter": f"{day.year}-Q{end // 3}"}.get(
        period, f"{day.year}"
    )
    last = date(day.year, end, calendar.monthrange(day.year, end)[1])
    return name, date(day.year, start, 1), last


def _timeline(vault: Vault, first: date, last: date) -> Iterator[Entry]:
    for offset in range((last - first).days + 1):
        day = first + timedelta(offset)
        note = vault.note(vault.routes["daily"].fill(day=day))
        timed = (entry for entry in (note.entries if note else ()) if entry.time)
        yield from (entry._replace(day=entry.day or f"{day}") for entry in timed)


def _new_notes(vault: Vault, first: date, last: date) -> Iterator[Entry]:
    for card in sorted(vault.index.cards(), key=lambda card: card.path):
        is_captured = card.agent_written and card.kind in vault.routes.capturable()
        if not is_captured or is_private(card.path) or (card.updated or first) < first:
            continue
        note = vault.note(card.path)
        created = note and find_day(note.value("created"))
        if created and first <= created <= last and card.author in vault.roster.members:
            text = as_line(f"{card.kind}: {wikilink(card.path, card.title)}")
            yield Entry(f"{created}", "", card.author or "", text, 0, 0)


def _bullet(entry: Entry) -> str:
    return format_entry(f"{entry.day} {entry.time}".strip(), entry.member, entry.text)
