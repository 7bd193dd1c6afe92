"""Refuse a new note if the vault already has one on the same person, project or other subject.

This is the gate, and it compares titles, aliases and file names. Operations that create, rename or
share a note call it, and `lint` and `sync` find duplicates with the same comparison.

The subject of a note is called its entity. `chorus.model.entities` judges two names to be the same,
near or different. The setting `dup_gate` says what a same name leads to: `block` refuses the note,
`warn` only reports it, and `off` compares nothing. A near name is never refused. A card is the
index's summary of a note (`NoteSummary`).
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Sequence
from functools import cache

from chorus.errors import Duplicate
from chorus.model.entities import Likeness, likeness, lookup_keys
from chorus.model.paths import as_shared, is_private, stem
from chorus.ports.index import NoteSummary
from chorus.system import quoted
from chorus.vault import Vault

# The kinds for which one name means one entity, in whichever folder its note is.
NAMED_THINGS = {"person", "company", "project", "area", "concept"}

_VAULT = "vault"  # `BatchGate`'s scope for the notes that were there before a plan
_MANY_NAMES = 100  # From this many new names on, `BatchGate` may read all cards and not search.
# Names that share a key beyond this many are a naming scheme, and comparing all is quadratic.
_MOST_COMPARED = 30


def names_of(card: NoteSummary) -> list[str]:
    """Return a note's title and aliases, and its file name if a person wrote it.

    The file name of an agent's note is only a shortened form of its title.
    """
    names = [card.title, *card.aliases]
    if not card.agent_written:
        names.append(stem(card.path))
    return names


def is_entity(vault: Vault, card: NoteSummary) -> bool:
    """Return whether the gate compares this note.

    It leaves out logs, sessions, templates, members' own files, and superseded or retracted notes.
    """
    route = vault.routes.match(as_shared(card.path))
    if route is not None and route.written_by != "capture" and route.kind != "group-profile":
        return False
    is_template = vault.rules.is_template(card.path)
    stands = not card.superseded and not card.retracted
    return stands and not is_template and not vault.routes.owner(card.path)


def kind_of(vault: Vault, card: NoteSummary) -> str:
    """Return a note's kind by its `type` or else by its path. It is empty if neither tells."""
    if card.kind in vault.routes.capturable():
        return card.kind
    route = vault.routes.match(as_shared(card.path))
    return route.kind if route and route.kind != "reference" else ""


def compare(vault: Vault, kind: str, names: Sequence[str], card: NoteSummary) -> Likeness:
    """Return the closest likeness between any of `names` and any of the note's names."""
    other_kind = kind_of(vault, card)
    likenesses = (
        likeness(name, kind, other_name, other_kind)
        for name in names
        for other_name in names_of(card)
    )
    return max(likenesses, key=lambda each: each.value)


def matches(
    vault: Vault,
    kind: str,
    names: Sequence[str],
    ignoring: Iterable[str] = (),
    *,
    private: bool = False,
) -> tuple[list[NoteSummary], list[NoteSummary]]:
    """Return the notes on the same entity as `names`, and those whose names are only near.

    `private` says whether the new note is private. A private and a shared note are at most near.
    """
    found: dict[Likeness, list[NoteSummary]] = {each: [] for each in Likeness}
    ignored = set(ignoring)
    for card in sorted(vault.index.lookalikes(names), key=lambda card: card.path):
        if card.path not in ignored and is_entity(vault, card):
            found[compare(vault, kind, names, card)].append(card)
    # A private note must not keep a fact from the group, nor a shared one draw in a private fact.
    only_near = [card for card in found[Likeness.SAME] if is_private(card.path) != private]
    same = [card for card in found[Likeness.SAME] if card not in only_near]
    same.sort(key=lambda card: kind_of(vault, card) != kind)  # Those of the same kind come first.
    return same, only_near + found[Likeness.NEAR]


def check(
    vault: Vault,
    kind: str,
    names: Sequence[str],
    *,
    force: bool,
    ignoring: Iterable[str] = (),
    private: bool = False,
) -> list[NoteSummary]:
    """Raise `Duplicate` if the gate refuses these names, or return up to 3 notes to warn about."""
    if vault.config.dup_gate == "off":
        return []
    same, near = matches(vault, kind, names, ignoring, private=private)
    if same and vault.config.dup_gate == "block" and not force:
        raise duplicate(names[0], same[0])
    return (same + near)[:3]


def duplicate(title: str, card: NoteSummary) -> Duplicate:
    return Duplicate(
        f"{title!r} already has a note: {describe(card)}. "
        f'Add to it with `chorus append {quoted(card.path)} "…"`, '
        "or pass --force if it is really something else.",
        path=card.path,
        author=card.author,
    )


def describe(card: NoteSummary) -> str:
    by_author = f", by {card.author}" if card.author else ""
    return f"{card.path} ({card.title!r}{by_author})"


class BatchGate:
    """This is the gate for a plan of many notes. It also sees those that the plan has added.

    It finds only notes that are the same entity, and asks the index once for all `names`.
    """

    def __init__(self, vault: Vault, names: Sequence[str], ignoring: Container[str] = ()) -> None:
        self._vault = vault
        # The notes by their scope, whether they are private, and a lookup key of a name.
        self._filed: dict[tuple[Hashable, bool, str], list[NoteSummary]] = defaultdict(list)
        self._keys = cache(_whole_keys)
        # Where the plan is larger than the vault, reading all names is quicker than searching.
        cards = vault.index.cards() if len(names) >= _MANY_NAMES else None
        if cards is None or len(cards) > len(names):
            cards = vault.index.lookalikes(names)
        for card in cards:
            if card.path not in ignoring and is_entity(vault, card):
                self.add(card, _VAULT)

    def add(self, card: NoteSummary, scope: Hashable = ()) -> None:
        """Add a planned note, so that later notes of the same `scope` are compared with it.

        A scope here is any value by which the caller groups its notes, such as their folder.
        """
        if not card.superseded:
            for key in self._keys_of(names_of(card)):
                self._filed[scope, is_private(card.path), key].append(card)

    def same(self, new: NoteSummary, scope: Hashable = ()) -> NoteSummary | None:
        """Return the note on the same entity as `new`, from the vault or from this `scope`.

        Private notes are compared only with private ones, and shared notes with shared ones.
        """
        if new.superseded:
            return None
        names, private = names_of(new), is_private(new.path)
        keys = self._keys_of(names)
        for searched_scope in (_VAULT, scope):
            cards: set[NoteSummary] = set()
            for key in keys:
                filed = self._filed.get((searched_scope, private, key), ())
                cards.update(filed[-_MOST_COMPARED:])
            for card in sorted(cards, key=lambda card: card.path):
                if compare(self._vault, new.kind, names, card) is Likeness.SAME:
                    return card
        return None

    def _keys_of(self, names: Sequence[str]) -> set[str]:
        return {key for name in names for key in self._keys(name)}


def _whole_keys(name: str) -> set[str]:
    """Return a name's lookup keys, without those of its shortened forms, such as its initials."""
    return {key for key in lookup_keys(name) if not key.startswith("-")}
