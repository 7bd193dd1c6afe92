"""Find pairs of notes that are about one thing, for `lint` and `health`.

The gate refuses such a note when it is written, but one can still arrive by hand or by a sync.
This is lint's rule `duplicate-entity`, whose pairs `health` also lists.

Two notes are no pair if one links to the other in its `distinct_from` property, or if both were
imported and are not on a person, company, project, area or concept.
"""

from collections import defaultdict
from collections.abc import Iterator

from chorus.model.entities import Likeness, lookup_keys
from chorus.model.note import Note
from chorus.model.paths import folder_of
from chorus.ports.index import NoteSummary
from chorus.vault import gate
from chorus.vault.survey import Survey

# Names that share a key beyond this many are a naming scheme, and comparing all is quadratic.
_MAX_COMPARED = 30


class Duplicates:
    """This collects the names of notes through `add`, and `pairs` then yields the duplicates."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._summaries: list[NoteSummary] = []
        self._distinct: set[frozenset[str | None]] = set()  # pairs of paths, by `distinct_from`
        # The import has compared these by their folder, day and number, which a note may not show.
        self._imported_records: set[str] = set()

    def add(self, note: Note) -> None:
        summary = summary_of(note)
        if gate.is_entity(self._survey.vault, summary):
            self._summaries.append(summary)
        if note.is_imported and note.kind not in gate.NAMED_THINGS:
            self._imported_records.add(note.path)
        for name in note.values("distinct_from"):
            other = self._survey.resolver.resolve(name.strip("[]").partition("|")[0], note.path)
            self._distinct.add(frozenset((note.path, other)))

    def pairs(self) -> Iterator[tuple[NoteSummary, NoteSummary]]:
        """Yield each note that duplicates an earlier one, with that one.

        Only notes that share a key, a simplified spelling of a name, are compared. People repeat a
        name across folders on purpose, so their own notes are compared only within a folder.
        """
        # Every note is filed by its keys under its folder, and under None for the whole vault.
        filed: dict[tuple[str | None, str], list[NoteSummary]] = defaultdict(list)
        agents_last = sorted(self._summaries, key=lambda note: (note.agent_written, note.path))
        for summary in agents_last:
            keys = _whole_name_keys(summary)
            folder = folder_of(summary.path)
            within = None if summary.agent_written else folder
            candidates: set[NoteSummary] = set()
            for key in keys:
                candidates.update(filed[within, key][-_MAX_COMPARED:])
            for earlier in sorted(candidates, key=lambda note: note.path):
                if self._same(summary, earlier):
                    yield summary, earlier
                    break
            for key in keys:
                filed[None, key].append(summary)
                filed[folder, key].append(summary)

    def _same(self, summary: NoteSummary, earlier: NoteSummary) -> bool:
        vault = self._survey.vault
        pair = frozenset((summary.path, earlier.path))
        if pair in self._distinct or pair <= self._imported_records:
            return False
        # Between people's own notes, a shared alias is a keyword more often than a name.
        if not summary.agent_written:
            summary, earlier = summary._replace(aliases=()), earlier._replace(aliases=())
        likeness = gate.compare(
            vault, gate.kind_of(vault, summary), gate.names_of(summary), earlier
        )
        return likeness is Likeness.SAME


def _whole_name_keys(summary: NoteSummary) -> set[str]:
    """The keys of a note's names, without those of shortened names, which start with `-`."""
    keys: set[str] = set()
    for name in gate.names_of(summary):
        keys.update(key for key in lookup_keys(name) if not key.startswith("-"))
    return keys


def summary_of(note: Note) -> NoteSummary:
    """Make the card that the gate compares from the note itself, so that no index is needed."""
    return NoteSummary(
        note.path,
        note.title,
        note.kind,
        note.author,
        tuple(note.aliases),
        None,  # the day of its last update, which is not compared
        note.agent_written,
        note.superseded,
        note.retracted,
    )
