"""Pairs of notes that the gate would have kept from both existing."""

from collections import defaultdict
from collections.abc import Iterator

from chorus.model.entities import Likeness, lookup_keys
from chorus.model.note import Note
from chorus.model.paths import folder_of
from chorus.ports.index import NoteSummary
from chorus.vault import gate
from chorus.vault.survey import Survey

# Names that share a key beyond this many are a naming scheme, and comparing all is quadratic.
_COMPARED = 30


class Duplicates:
    """Meets the notes one at a time, and keeps only their names."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._cards: list[NoteSummary] = []
        self._distinct: set[frozenset[str | None]] = set()

    def add(self, note: Note) -> None:
        card = card_of(note)
        if gate.is_entity(self._survey.vault, card):
            self._cards.append(card)
        for name in note.values("distinct_from"):
            other = self._survey.resolver.resolve(name.strip("[]").partition("|")[0], note.path)
            self._distinct.add(frozenset((note.path, other)))

    def pairs(self) -> Iterator[tuple[NoteSummary, NoteSummary]]:
        """People repeat a name across folders on purpose, so their notes meet only within one."""
        filed: dict[tuple[str | None, str], list[NoteSummary]] = defaultdict(list)
        for card in sorted(self._cards, key=lambda card: (card.agent_written, card.path)):
            keys = {
                key for name in gate.names_of(card) for key in lookup_keys(name) if key[:1] != "-"
            }
            folder = folder_of(card.path)
            met = (
                o
                for k in keys
                for o in filed[None if card.agent_written else folder, k][-_COMPARED:]
            )
            if twin := next((o for o in sorted(set(met), key=_path) if self._same(card, o)), None):
                yield card, twin
            for key in keys:
                filed[None, key].append(card)
                filed[folder, key].append(card)

    def _same(self, card: NoteSummary, other: NoteSummary) -> bool:
        vault = self._survey.vault
        if frozenset((card.path, other.path)) in self._distinct:
            return False
        # Between people's own notes, a shared alias is a keyword more often than a name.
        if not card.agent_written:
            card, other = card._replace(aliases=()), other._replace(aliases=())
        found = gate.compare(vault, gate.kind_of(vault, card), gate.names_of(card), other)
        return found is Likeness.SAME


def _path(card: NoteSummary) -> str:
    return card.path


def card_of(note: Note) -> NoteSummary:
    return NoteSummary(
        note.path,
        note.title,
        note.kind,
        note.author,
        tuple(note.aliases),
        None,
        note.agent_written,
        note.superseded,
    )
