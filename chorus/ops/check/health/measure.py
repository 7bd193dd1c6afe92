"""Count what in the vault is active, stale, unlinked, duplicated or in conflict.

This is the work of the `health` operation, which `__init__.py` declares. `report.py` formats the
counts as a note.

An agent-written note is one with the property `agent_written: true`. It counts as captured if it
names its author, is of a kind that `capture` can make, and is no member's public note. Scaffolding,
retracted notes and seeds that nobody has changed are not counted as notes.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from chorus.model.days import find_day
from chorus.model.markdown.conflicts import find_conflicts
from chorus.model.merge.style import MergeStyle
from chorus.model.note import Note
from chorus.model.statements.disagreement import disagreements
from chorus.model.statements.find import statements_of
from chorus.ops.check.lint.duplicates import Duplicates
from chorus.ops.result import Result
from chorus.ops.write import inbox
from chorus.vault import Vault
from chorus.vault.revisions import is_memory
from chorus.vault.survey import Survey

RECENT_DAYS = 30
STALE_DAYS = 90


@dataclass(frozen=True)
class Activity:
    member: str
    notes: int  # created, ever
    lines: int  # entries added, ever
    recent: int  # notes, lines and edits in the last 30 days
    last_active: date | None
    edits: int = 0  # commits of notes that were typed by hand, ever


@dataclass(frozen=True)
class InboxAge:
    inbox: str  # a member, or "group"
    items: int
    oldest_days: int | None


@dataclass(frozen=True)
class Health(Result):
    notes: int
    kinds: dict[str, int]  # the captured notes, by kind
    members: tuple[Activity, ...]
    inboxes: tuple[InboxAge, ...]
    stale: tuple[str, ...]  # active projects and working notes, unchanged for 90 days
    orphans: tuple[str, ...]  # captured notes with no link in or out
    duplicates: tuple[tuple[str, str], ...]
    conflicts: tuple[str, ...]
    path: str | None = None  # of the written report
    disagreements: tuple[str, ...] = ()  # notes in which two standing statements disagree


class _Tally:
    """A tally collects the counts while the notes are read one at a time."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.vault = survey.vault
        self.unchanged_seeds = {card.path for card in self.vault.index.cards() if card.untouched}
        self.notes = 0
        self.kinds: Counter[str] = Counter()
        # By member, the day of each note created, entry added and commit of hand edits.
        self.created: dict[str, list[date | None]] = defaultdict(list)
        self.added: dict[str, list[date | None]] = defaultdict(list)
        self.edited = _days_of_hand_edits(self.vault)
        self.linked: set[str | None] = set()  # the paths that some note links to
        self.without_links: list[str] = []  # the captured notes that link to nothing
        self.stale: list[str] = []
        self.conflicts: list[str] = []
        self.disagreements: list[str] = []
        self.duplicates = Duplicates(survey)

    def add(self, note: Note) -> None:
        """Count one note, unless it is scaffolding, retracted or an unchanged seed."""
        route = self.vault.routes.match(note.path)
        is_scaffolding = route is not None and route.scaffolding
        if is_scaffolding or note.retracted or note.path in self.unchanged_seeds:
            return
        is_log = route is not None and route.merge != MergeStyle.NOTE
        if note.entries and not is_log and any(disagreements(statements_of(note))):
            self.disagreements.append(note.path)
        self.notes += 1
        self.duplicates.add(note)
        if find_conflicts(note.text):
            self.conflicts.append(note.path)
        # A rollup repeats what the daily notes say, and links to every new note.
        if route is None or route.written_by != "rollup":
            self._add_links_and_entries(note)
        if note.author and self._is_capturable(note):
            self._add_captured(note, note.author)

    def _add_links_and_entries(self, note: Note) -> None:
        for link in note.links:
            self.linked.add(self.survey.resolver.resolve(link.target, note.path))
        for entry in note.entries:
            self.added[entry.member].append(find_day(entry.day) or note.created)

    def _is_capturable(self, note: Note) -> bool:
        """Whether `capture` makes notes of this kind, and it is no member's public note."""
        return note.kind in self.vault.routes.capturable() and not note.value("member")

    def _add_captured(self, note: Note, author: str) -> None:
        self.kinds[note.kind] += 1
        self.created[author].append(find_day(note.value("created")))
        if not note.links:
            self.without_links.append(note.path)
        is_live = note.kind == "working" or note.value("status").lower() == "active"
        if is_live and note.updated and (self.vault.today - note.updated).days > STALE_DAYS:
            self.stale.append(note.path)

    def activity(self, member: str) -> Activity:
        edits, created, added = self.edited[member], self.created[member], self.added[member]
        days = [day for day in (*created, *added, *edits) if day]
        recent = [day for day in days if day > self.vault.today - timedelta(RECENT_DAYS)]
        return Activity(
            member,
            notes=len(created),
            lines=len(added),
            recent=len(recent),
            last_active=max(days, default=None),
            edits=len(edits),
        )


def _days_of_hand_edits(vault: Vault) -> dict[str | None, list[date]]:
    days: dict[str | None, list[date]] = defaultdict(list)
    for commit in vault.backend.history.commits() if vault.backend.history else ():
        is_by_hand = commit.operation in (None, "hand-edit")
        if is_by_hand and any(is_memory(vault, file.path) for file in commit.files):
            days[vault.roster.member_of(commit.author)].append(commit.day)
    return days


def measure(vault: Vault) -> Health:
    """Read every shared note once, and return the counts."""
    tally = _Tally(Survey(vault))
    for path, data in tally.survey.files("Measuring", notes_only=True):
        if isinstance(data, bytes):
            tally.add(Note.decode(path, data))
    members = vault.roster.active
    return Health(
        notes=tally.notes,
        kinds=dict(tally.kinds.most_common()),
        members=tuple(map(tally.activity, members)),
        inboxes=tuple(_inbox_age(vault, owner) for owner in (*members, None)),
        stale=tuple(tally.stale),
        orphans=tuple(path for path in tally.without_links if path not in tally.linked),
        duplicates=tuple((note.path, twin.path) for note, twin in tally.duplicates.pairs()),
        conflicts=tuple(tally.conflicts),
        disagreements=tuple(tally.disagreements),
    )


def _inbox_age(vault: Vault, owner: str | None) -> InboxAge:
    items = inbox.items_of(vault, owner)
    ages = [item.age_days for item in items if item.age_days is not None]
    return InboxAge(owner or inbox.GROUP, len(items), max(ages, default=None))
