"""A new note at its routed path."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from chorus.errors import UsageError
from chorus.model.markdown.entries import as_line
from chorus.model.markdown.links import wikilink
from chorus.model.names import clean_tag, fingerprint, slug
from chorus.model.paths import is_private
from chorus.model.properties.editing import Value
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ports.index import NoteSummary
from chorus.vault import Vault, gate, inputs, require_member, seeds
from chorus.vault.answers import Quote
from chorus.vault.draft import Draft
from chorus.vault.lookup import find_note
from chorus.vault.related import related_to
from chorus.vault.writing import write
from chorus_routing import Route


@dataclass(frozen=True)
class Captured(Result):
    path: str
    similar: tuple[str, ...]  # paths of notes with a name near this one
    related: tuple[Quote, ...] = ()  # standing statements that the text may contradict or repeat


class NewNote(NamedTuple):
    route: Route
    title: str
    body: str
    tags: Sequence[str] = ()
    aliases: Sequence[str] = ()
    supersedes: str | None = None


@dataclass(frozen=True)
class CaptureOperation(VaultOperation[Captured]):
    """Make a note. Raises `Duplicate` if its entity has one, unless `force`."""

    effect = Effect.ADDS

    kind: str
    title: str
    body: str = ""
    _: KW_ONLY
    tags: str | Iterable[str] = ()
    aliases: str | Iterable[str] = ()
    supersedes: str | None = None
    force: bool = False

    def __post_init__(self) -> None:
        # An iterator can be read only once, and the queue needs a list.
        object.__setattr__(self, "tags", inputs.listed(self.tags))
        object.__setattr__(self, "aliases", inputs.listed(self.aliases))

    def run(self, vault: Vault) -> Captured:
        require_member(vault.config)
        new = prepare(vault, self.kind, self.title, self.body or "", self.tags, self.aliases)
        new = new._replace(
            supersedes=find_note(vault, self.supersedes) if self.supersedes else None
        )

        names, ignoring = [new.title, *new.aliases], inputs.listed(new.supersedes)
        vault.build_index()

        def plan(draft: Draft) -> tuple[str, list[NoteSummary]]:
            similar = gate.check(vault, new.route.kind, names, force=self.force, ignoring=ignoring)
            return plan_note(vault, draft, new), similar

        path, similar = write(vault, "capture", f"{new.route.kind}: {new.title}", plan)
        for card in similar:
            vault.notify(_similar_notice(path, card))
        related = related_to(vault, path, new.title, new.body)
        return Captured(path, tuple(card.path for card in similar), related)


def _similar_notice(path: str, card: NoteSummary) -> str:
    if is_private(card.path):
        return f"You have a private note on this too: {card.path}. Nothing of it was shared."
    return (
        f"A similar note exists: {gate.describe(card)}. If they are one thing, run "
        f"`chorus merge {gate.quoted(path)} --into {gate.quoted(card.path)}`."
    )


def prepare(
    vault: Vault,
    kind: str,
    title: str,
    body: str,
    tags: str | Iterable[str] = (),
    aliases: str | Iterable[str] = (),
) -> NewNote:
    each_tag = (tag for given in inputs.listed(tags) for tag in given.split(",") if tag.strip())
    return NewNote(
        vault.routes.for_capture(kind),
        inputs.title(title),
        inputs.body(vault, body),
        list(dict.fromkeys(map(clean_tag, each_tag))),
        list(dict.fromkeys(inputs.title(alias, "alias") for alias in inputs.listed(aliases))),
    )


def plan_note(vault: Vault, draft: Draft, new: NewNote) -> str:
    path = free_path(vault, draft, new.route, new.title)
    more: dict[str, Value] = {"status": new.route.status, "tags": new.tags, "aliases": new.aliases}
    if new.supersedes:
        if is_private(new.supersedes):
            vault.notify(f"{new.supersedes} is private, so only it says which note replaces it.")
        else:
            more["supersedes"] = wikilink(new.supersedes, draft.note(new.supersedes).title)
        draft.set(new.supersedes, "status", "superseded")
        draft.set(new.supersedes, "superseded_by", wikilink(path, new.title))
        seeds.touch(vault, draft, new.supersedes)
    heading = f"# {as_line(new.title)}"
    body = new.body if new.body.partition("\n")[0] == heading else f"{heading}\n\n{new.body}"
    draft.put(path, seeds.new_note(vault, new.route.kind, new.title, body, more))
    _add_required(draft, path, new.route)
    return path


def _add_required(draft: Draft, path: str, route: Route) -> None:
    """A group's own kind may ask for more properties. They start empty, for `edit` to fill."""
    for key in route.required:
        if (note := draft.note(path)).key(key) not in note.properties:
            draft.set(path, key, "")


def free_path(vault: Vault, draft: Draft, route: Route, title: str) -> str:
    def path(name: str) -> str:
        return route.fill(slug=name, member=vault.member, day=vault.today)

    def is_free(name: str) -> bool:
        found = vault.routes.match(path(name))
        is_reserved = found is not None and found.kind != route.kind
        return not is_reserved and draft.data(draft.spelled(path(name))) is None

    return draft.spelled(path(next(filter(is_free, file_names(title, vault.member)))))


def file_names(title: str, member: str) -> Iterable[str]:
    """Names to try in turn. None has a counter, which two clones could both reach."""
    yield slug(title)
    suffix = ""
    for _ in range(1000):
        suffix = fingerprint(title, member, suffix)[:6]
        yield f"{slug(title)}-{suffix}"
    raise UsageError(f"Too many notes are called {title!r}. Choose another title.")
