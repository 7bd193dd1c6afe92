"""The duplicate gate: one entity, one note."""

from collections.abc import Iterable, Sequence

from chorus.errors import Duplicate
from chorus.model.entities import Likeness, likeness
from chorus.model.paths import is_private, stem
from chorus.ports.index import NoteSummary
from chorus.vault import Vault


def names_of(card: NoteSummary) -> list[str]:
    """An agent's file name only repeats its title, less some meaning."""
    return [card.title, *card.aliases, *([] if card.agent_written else [stem(card.path)])]


def is_entity(vault: Vault, card: NoteSummary) -> bool:
    """Logs, sessions, templates, and superseded or retracted notes stand for no entity."""
    route = vault.routes.match(card.path)
    if route is not None and route.written_by != "capture" and route.kind != "group-profile":
        return False
    is_template = vault.rules.is_template(card.path)
    stands = not card.superseded and not card.retracted
    return stands and not is_template and not vault.routes.owner(card.path)


def kind_of(vault: Vault, card: NoteSummary) -> str:
    if card.kind in vault.routes.capturable():
        return card.kind
    route = vault.routes.match(card.path)
    return route.kind if route and route.kind != "reference" else ""


def compare(vault: Vault, kind: str, names: Sequence[str], card: NoteSummary) -> Likeness:
    other_kind = kind_of(vault, card)
    found = (likeness(name, kind, other, other_kind) for name in names for other in names_of(card))
    return max(found, key=lambda each: each.value)


def matches(
    vault: Vault, kind: str, names: Sequence[str], ignoring: Iterable[str] = ()
) -> tuple[list[NoteSummary], list[NoteSummary]]:
    """The notes that are this entity, and those that are near it."""
    found: dict[Likeness, list[NoteSummary]] = {each: [] for each in Likeness}
    ignored = set(ignoring)
    for card in sorted(vault.index.lookalikes(names), key=lambda card: card.path):
        if card.path not in ignored and is_entity(vault, card):
            found[compare(vault, kind, names, card)].append(card)
    # A private note must not keep a fact from the group.
    private = [card for card in found[Likeness.SAME] if is_private(card.path)]
    same = [card for card in found[Likeness.SAME] if card not in private]
    same.sort(key=lambda card: kind_of(vault, card) != kind)
    return same, private + found[Likeness.NEAR]


def check(
    vault: Vault, kind: str, names: Sequence[str], *, force: bool, ignoring: Iterable[str] = ()
) -> list[NoteSummary]:
    """Raise `Duplicate`, or return the notes to warn about."""
    if vault.config.dup_gate == "off":
        return []
    same, near = matches(vault, kind, names, ignoring)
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
    return f"{card.path} ({card.title!r}{f', by {card.author}' if card.author else ''})"


def quoted(path: str) -> str:
    """A path as it can be pasted into a shell."""
    safe = all(character.isalnum() or character in "/._-" for character in path)
    return path if safe else "'" + path.replace("'", "'\\''") + "'"
