"""Parse one note's bytes into the record that the index keeps of it, without touching a disk.

`workers.py` runs it for the notes that have changed, and `past.py` for their earlier texts.

A `Place` is what follows from the note's path alone, such as its route. A *fact* is a pair by which
a note is looked up, such as `("tag", "billing")`. *Labels* are the searchable words of its tags,
folder and properties. *Spellings* are its distinct words. Text is *folded* when it is brought into
the form in which it is searched, such as lower case.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from chorus import lazy
from chorus.errors import LimitExceeded
from chorus.model.days import find_day
from chorus.model.entities import lookup_keys
from chorus.model.language.words import searchable, spaced
from chorus.model.markdown.conflicts import find_conflicts
from chorus.model.markdown.sections import ROLLUP_HEADINGS
from chorus.model.note import LEFT, Note
from chorus.model.paths import folder_of, stem
from chorus.model.repository_names import PROJECT, REPOSITORIES
from chorus.model.statements.endings import STRIKE
from chorus.model.statements.find import BOOKKEEPING, Statement, find_statements
from chorus.model.statements.inline_fields import inline_fields
from chorus.model.tasks.find import each_task, is_task
from chorus.model.text import fold
from chorus.ports.index import Place
from chorus_adapters.index.lookup import NoteState, link_name, name_value
from chorus_adapters.index.packed_rows import PackedRows
from chorus_adapters.index.property_rows import PropertyRow, owners, property_rows
from chorus_adapters.index.task_rows import may_have_rows, mention_rows, task_row

# These properties are indexed as names or tags, or say nothing of what a note is about.
_UNLABELLED = BOOKKEEPING - {"type", "date", "member"}
# These two are sets of kinds.
_ROLLUPS = {"week", "month", "quarter", "year"}
# Each of their lines has an author, so the file has none.
_SHARED_LOGS = {"daily", "group-inbox", "group-tasks", "processing-log", *_ROLLUPS}
# About how many new spellings one note may add. Its further words are found too, but only in the
# very spelling that the question has.
_MOST_SPELLINGS = 50_000
_MOST_LINKS = 30  # in `Record.link_targets`. The facts have every link.
_PART_CHARS = 200_000  # A longer text is worked on in parts, to save memory.
# A line that is neither blank nor a heading.
_ANY_TEXT = lazy.pattern(r"^[ \t]*+(?!#{1,6} )\S", re.MULTILINE)

# A note's facts: for each sort, such as "tag", its values. A value may be there more than once.
Facts = dict[str, Sequence[str | int]]


class NoteRow(NamedTuple):
    """The columns of the `notes` table, after its id."""

    path: str
    title: str
    kind: str  # its `type` property
    author: str | None  # as the note itself names them
    aliases: str  # one to a line
    created: int | None  # Days are ordinal numbers.
    first_day: int | None  # the earliest of `days`
    updated: int | None  # the latest of `days`
    days: str  # those on which it says that it was made or changed, with spaces between them
    agent_written: bool
    superseded: bool
    successor: str  # its `superseded_by` property
    conflict: bool
    route: str  # the kind that is routed to its path
    place: str  # `Place.key`
    is_template: bool
    standing: str  # a value of `lookup.NoteState`
    is_empty: bool  # It has nothing but headings and what CHORUS itself wrote.
    length: int  # of the body, in characters
    member: str | None  # its `member` property, if an agent wrote the note
    by_commit: bool  # Its author is to be taken from the commit that added it.


class Record(NamedTuple):
    """All that the index keeps of one note. `rows.py` spreads it over the tables."""

    note: NoteRow
    head: str  # the frontmatter with its fences
    names: str  # the title, file name and aliases, folded
    labels: str
    body: str
    folded_body: str
    link_targets: list[str]
    facts: Facts
    properties: list[PropertyRow]
    listing: str  # the properties as the JSON that `list` shows
    tasks: list[bytes]  # each a batch of `TaskRow`s, as `packed_rows.py` packs them
    mentions: list[bytes]  # each a batch of `MentionRow`s


class _InStatements(NamedTuple):
    """What has been found in a note's statements."""

    fields: list[tuple[str, str]]  # the key and value of each inline field
    tasks: list[bytes]  # These two are as in `Record`.
    mentions: list[bytes]


def extract(path: str, data: bytes, place: Place, spellings: set[str]) -> Record | None:
    """Read a note, and add its words to `spellings`. A note past a limit gives None."""
    note = Note.decode(path, data)
    if isinstance(note.problem, LimitExceeded):
        return None
    # The lines that CHORUS itself writes in such a note are not searched.
    body = re.sub(place.boilerplate, "", note.body) if place.boilerplate else note.body
    is_empty = not _ANY_TEXT.search(body) and not _has_own_properties(note, place)
    standing = _standing(note, place, is_empty)
    if standing is NoteState.UNTOUCHED:
        body = note.body
    days = _days(note, place)
    row = _note_row(note, place, days, standing, is_empty=is_empty, length=len(body))

    names = _names(note)
    folded_names = _folded_names(names)
    labels = searchable("\n".join(_labels(note, place)))
    folded_body = folded(body)
    if standing is not NoteState.UNTOUCHED:
        _add_spellings(spellings, f"{folded_names} {labels} {folded_body}")

    # Finding the statements is slow, and most notes have no inline field, task or mention.
    is_worth_reading = "::" in body or may_have_rows(note)
    found = _read_statements(note, place) if is_worth_reading else _InStatements([], [], [])
    properties, listing = property_rows(note, found.fields)

    facts = _facts(note, names, row.member)
    facts["day"] = days
    facts["owner"] = [f"{name} {key}" for name, key in owners(properties)]
    return Record(
        note=row,
        head=note.parts.head,
        names=folded_names,
        labels=labels,
        body=body,
        folded_body=folded_body,
        link_targets=note.link_targets[:_MOST_LINKS],
        facts={sort: values for sort, values in facts.items() if values},
        properties=properties,
        listing=listing,
        tasks=found.tasks,
        mentions=found.mentions,
    )


def _note_row(
    note: Note, place: Place, days: list[int], standing: NoteState, *, is_empty: bool, length: int
) -> NoteRow:
    created = place.day or note.created
    member = (note.value("member").lower() or None) if note.agent_written else None
    names_its_author = note.agent_written or note.is_imported
    is_shared_log = note.kind in _SHARED_LOGS or place.kind in _SHARED_LOGS
    return NoteRow(
        path=note.path,
        title=note.title,
        kind=note.kind.strip("[]"),  # Some people link their types: `[[Books]]`.
        author=note.credited_to,
        aliases="\n".join(note.aliases),
        created=created.toordinal() if created else None,
        first_day=min(days, default=None),
        updated=max(days, default=None),
        days=" ".join(map(str, days)),
        agent_written=note.agent_written,
        superseded=note.superseded,
        successor=note.value("superseded_by"),
        conflict=bool(find_conflicts(note.text)),
        route=place.kind,
        place=place.key,
        is_template=place.is_template,
        standing=standing.value,
        is_empty=is_empty,
        length=length,
        member=member,
        by_commit=not names_its_author and not is_shared_log,
    )


def _days(note: Note, place: Place) -> list[int]:
    """Return the days on which the note says that it was made or changed, as sorted ordinals."""
    days = {place.day or note.created, *_later_days(note)}
    return sorted(day.toordinal() for day in days if day)


def _folded_names(names: Iterable[str]) -> str:
    """Fold the names, one to a line. The file name `my-plan` and the title `My plan` give one."""
    lines = (" ".join(spaced(searchable(name)).split()) for name in names)
    return "\n".join(dict.fromkeys(lines))


def folded(body: str) -> str:
    """A body as the full-text table reads it. A long one is folded in parts, to save memory."""
    return searchable(body) if len(body) < _PART_CHARS else "".join(map(searchable, _parts(body)))


def _parts(text: str) -> Iterator[str]:
    """Cut a long text into parts, at a space where there is one."""
    start = 0
    while start < len(text):
        end = text.find(" ", start + _PART_CHARS, start + 2 * _PART_CHARS)
        end = start + 2 * _PART_CHARS if end < 0 else end
        yield text[start:end]
        start = end


def _add_spellings(spellings: set[str], text: str) -> None:
    most = len(spellings) + _MOST_SPELLINGS
    for part in _parts(text):
        spellings.update(spaced(part).split())
        if len(spellings) > most:
            break


def _has_own_properties(note: Note, place: Place) -> bool:
    keys = {key.lower() for key in note.property_texts}
    return not place.is_scaffolding and bool(keys - BOOKKEEPING - {"author", "status"})


def _standing(note: Note, place: Place, is_empty: bool) -> NoteState:
    if place.boilerplate and is_empty:
        return NoteState.UNTOUCHED
    if note.retracted:
        return NoteState.RETRACTED
    return NoteState.ARCHIVED if note.archived else NoteState.CURRENT


def _later_days(note: Note) -> Iterator[date | None]:
    """The days on which the note says that it was changed, or that a statement began or ended."""
    yield find_day(note.value("updated") or note.value("modified"))
    yield find_day(note.value("retracted"))
    yield from map(find_day, {day for day, _ in note.stamps if day})
    if STRIKE in note.body:
        for statement in find_statements("", {}, note.body):
            yield statement.since
            yield statement.ending.day if statement.ending else None


def _names(note: Note) -> dict[str, str]:
    """Each name that the note goes by, and whether it is a "name" or an "alias"."""
    own = dict.fromkeys([note.title, stem(note.path)], "name")
    return dict.fromkeys(note.aliases, "alias") | own


def _facts(note: Note, names: dict[str, str], member: str | None) -> Facts:
    """Return the note's facts, apart from its days and owners."""
    contributors = {name for _, name in note.stamps}
    if note.is_imported:  # These names are spelled freely, and `--author` ignores their case.
        contributors |= {note.value(key).lower() for key in ("author", "updated_by")}
    facts: Facts = {
        "name": [name_value(name) for name, sort in names.items() if sort == "name"],
        "alias": [name_value(name) for name, sort in names.items() if sort == "alias"],
        "key": [key for name in names for key in lookup_keys(name)],
        "link": [link_name(target) for target in note.link_targets],
        "tag": [fold(tag) for tag in note.tags],
        "entry": list(contributors),
        PROJECT: note.values(PROJECT),
        REPOSITORIES: note.values(REPOSITORIES),
    }
    if member:
        facts["member"] = [member]
        sort = "old_email" if note.value(LEFT) else "email"
        facts[sort] = [email.lower() for email in note.listed("git_emails")]
    return facts


def _labels(note: Note, place: Place) -> Iterator[str]:
    """Yield the note's tags, folder and properties, as texts to be searched."""
    yield from note.tags
    if not note.agent_written:  # People file by subject; CHORUS files by the `type` below.
        yield folder_of(note.path)
    if note.problem:  # Frontmatter that cannot be parsed is searched as it stands.
        yield note.parts.block
    for key, texts in note.property_texts.items():
        if key.lower() not in _UNLABELLED and not place.is_scaffolding:
            yield from texts
            if key.lower() not in BOOKKEEPING | {"author"}:
                yield key


def _read_statements(note: Note, place: Place) -> _InStatements:
    """Find the note's inline fields, tasks and mentions.

    This takes one pass and keeps no statement, since a long note has hundreds of thousands. So the
    statements that are no tasks are read on their way to `each_task`, which goes through them all.
    """
    fields: list[tuple[str, str]] = []
    tasks, mentions = PackedRows(), PackedRows()

    def read_and_pass_on() -> Iterator[Statement]:
        for statement in _own_statements(note, place):
            if not is_task(statement):
                fields.extend(inline_fields([statement]))
                mentions.add(mention_rows(statement))
            yield statement

    for task in each_task(note, read_and_pass_on()):
        tasks.add([task_row(task)])
        if task.is_open:  # A closed task asks nothing more of those whom it names.
            mentions.add(mention_rows(task.statement))
    return _InStatements(fields, tasks.batches(), mentions.batches())


def _own_statements(note: Note, place: Place) -> Iterator[Statement]:
    """Yield the statements whose tasks, mentions and inline fields count.

    Templates, retracted notes and CHORUS's own files have none. Entries that a rollup copied from
    other notes are left out.
    """
    is_ours = place.is_scaffolding or place.kind == "processing-log"
    if is_ours or place.is_template or note.retracted:
        return
    for statement in find_statements(note.parts.head, note.property_texts, note.body):
        is_copy = (
            place.kind in _ROLLUPS and statement.stamp and statement.heading in ROLLUP_HEADINGS
        )
        if not is_copy:
            yield statement
