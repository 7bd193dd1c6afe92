"""Create a note at the path that the route of its kind gives, for `chorus capture`.

`reflect` and `triage` create their notes with the same functions, and `save`, `share` and `rename`
choose file names with them.

A new note may supersede an old one, which means that it takes its place. The old note stays, with
`status: superseded` and a `superseded_by` link. If the new note is private and the old one is
shared, the old one is marked only once the new one is shared.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from chorus.errors import UsageError
from chorus.model.markdown.entries import as_line
from chorus.model.markdown.links import wikilink
from chorus.model.names import clean_tag, fingerprint, slug
from chorus.model.note import IMPORTED_FROM
from chorus.model.paths import PRIVATE, as_private, as_shared, is_private
from chorus.model.properties.editing import Value
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ports.index import NoteSummary
from chorus.system import quoted
from chorus.vault import Vault, gate, inputs, privacy, require_member, seeds
from chorus.vault.answers import Quote
from chorus.vault.draft import Draft
from chorus.vault.given_values import property_value
from chorus.vault.lookup import find_note
from chorus.vault.project import tie
from chorus.vault.related import related_to
from chorus.vault.writing import write
from chorus_routing import Route

# The properties that `set` refuses, each with the advice that its error gives.
_NOT_TO_SET = {
    "type": "Give it as the kind",
    "title": "Give it as the title",
    "supersedes": "Use --supersedes",
    **dict.fromkeys(
        ("author", "agent_written", "member", "git_emails", IMPORTED_FROM),
        "It says who wrote the note, so choose another name",
    ),
}


@dataclass(frozen=True)
class Captured(Result):
    path: str
    similar: tuple[str, ...]  # paths of notes with a name near this one
    related: tuple[Quote, ...] = ()  # standing statements that the text may contradict or repeat


class NewNote(NamedTuple):
    """A note that `prepare` has checked, and that `plan_note` can add to a draft."""

    route: Route
    title: str
    body: str
    tags: Sequence[str] = ()
    aliases: Sequence[str] = ()
    supersedes: str | None = None
    private: bool = False
    is_tied: bool = False  # It gets a link to the project in which the member is working.


@dataclass(frozen=True)
class CaptureOperation(VaultOperation[Captured]):
    """Make a note. Raises `Duplicate` if there is one on the same subject, unless `force`.

    `set` gives it more properties. A `private` note stays on this machine.
    """

    effect = Effect.ADDS

    kind: str
    title: str
    body: str = ""
    _: KW_ONLY
    tags: str | Iterable[str] = ()
    aliases: str | Iterable[str] = ()
    supersedes: str | None = None
    force: bool = False
    set: Mapping[str, Value | None] | None = None
    private: bool = False

    def __post_init__(self) -> None:
        # An iterator can be read only once, and the queue needs a list.
        object.__setattr__(self, "tags", inputs.listed(self.tags))
        object.__setattr__(self, "aliases", inputs.listed(self.aliases))

    def as_queued(self) -> dict[str, object]:
        return super().as_queued() | {"set": dict(self.set or {})}

    def run(self, vault: Vault) -> Captured:
        require_member(vault.config)
        privacy.home_for_write(vault, self.private)  # It refuses if `private/` cannot be used.
        new = prepare(
            vault,
            self.kind,
            self.title,
            self.body or "",
            self.tags,
            self.aliases,
            private=self.private,
        )
        new = new._replace(
            supersedes=find_note(vault, self.supersedes) if self.supersedes else None, is_tied=True
        )
        ignoring = inputs.listed(new.supersedes)
        vault.build_index()

        def plan(draft: Draft) -> tuple[str, list[NoteSummary]]:
            path = plan_note(vault, draft, new)
            _plan_properties(vault, draft, path, self.set or {})
            names = [new.title, *draft.note(path).aliases]
            similar = gate.check(
                vault,
                new.route.kind,
                names,
                force=self.force,
                ignoring=ignoring,
                private=self.private,
            )
            return path, similar

        path, similar = write(vault, "capture", f"{new.route.kind}: {new.title}", plan)
        for card in similar:
            vault.notify(_similar_notice(path, card))
        related = related_to(vault, path, new.title, new.body, is_new_note=True)
        return Captured(path, tuple(card.path for card in similar), related)


def _plan_properties(
    vault: Vault, draft: Draft, path: str, given: Mapping[str, Value | None]
) -> None:
    """Set the given properties of the new note. Tags and aliases are added to those it has."""
    for key, value in given.items():
        name, note = inputs.title(key, "property name"), draft.note(path)
        if advice := _NOT_TO_SET.get(name.lower()):
            raise UsageError(f"Nothing was written: `{name}` cannot be set. {advice}.")
        if value is not None:
            value = property_value(vault, note, name, value)
            if name.lower() in ("tags", "aliases") and isinstance(value, list):
                value = list(dict.fromkeys([*note.listed(name), *value]))
            draft.set(path, name, value)


def _similar_notice(path: str, card: NoteSummary) -> str:
    if is_private(path) and not is_private(card.path):
        return f"The group has a note on this too: {card.path}. Yours is private and stays apart."
    if is_private(card.path) and not is_private(path):
        return f"You have a private note on this too: {card.path}. Nothing of it was shared."
    return (
        f"A similar note exists: {gate.describe(card)}. If they are one thing, run "
        f"`chorus merge {quoted(path)} --into {quoted(card.path)}`."
    )


def prepare(
    vault: Vault,
    kind: str,
    title: str,
    body: str,
    tags: str | Iterable[str] = (),
    aliases: str | Iterable[str] = (),
    *,
    private: bool = False,
) -> NewNote:
    """Check and clean what a caller gave for a new note. Nothing is written yet."""
    each_tag = (tag for given in inputs.listed(tags) for tag in given.split(",") if tag.strip())
    return NewNote(
        vault.routes.for_capture(kind),
        inputs.title(title),
        inputs.body(vault, body, path=PRIVATE if private else ""),
        list(dict.fromkeys(map(clean_tag, each_tag))),
        list(dict.fromkeys(inputs.title(alias, "alias") for alias in inputs.listed(aliases))),
        private=private,
    )


def plan_note(vault: Vault, draft: Draft, new: NewNote) -> str:
    """Add the new note to the draft, and return its path."""
    path = free_path(vault, draft, new.route, new.title, private=new.private)
    properties: dict[str, Value] = {
        "status": new.route.status,
        "tags": new.tags,
        "aliases": new.aliases,
    }
    if new.is_tied and new.route.kind != "project":
        properties |= tie(vault)
    if old := new.supersedes:
        # Each of the two notes links to the other, but a shared note never to a private one.
        if is_private(old) and not new.private:
            vault.notify(f"{old} is private, so only it says which note replaces it.")
        else:
            properties["supersedes"] = wikilink(old, draft.note(old).title)
        if new.private and not is_private(old):
            vault.notify(f"{old} stays in force until you `chorus share` the new note.")
        else:
            plan_superseded(vault, draft, old, wikilink(path, new.title))
    heading = f"# {as_line(new.title)}"
    first_line = new.body.partition("\n")[0]
    body = new.body if first_line == heading else f"{heading}\n\n{new.body}"
    draft.put(path, seeds.new_note(vault, new.route.kind, new.title, body, properties))
    _add_required(draft, path, new.route)
    return path


def plan_superseded(vault: Vault, draft: Draft, path: str, link_to_successor: str) -> None:
    """Mark an older note in the draft as superseded, with a link to its successor."""
    if not draft.note(path).retracted:
        draft.set(path, "status", "superseded")
    draft.set(path, "superseded_by", link_to_successor)
    seeds.touch(vault, draft, path)


def _add_required(draft: Draft, path: str, route: Route) -> None:
    """Add the properties that the route requires and the note lacks, empty for `edit` to fill."""
    for key in route.required:
        note = draft.note(path)
        if note.key(key) not in note.properties:
            draft.set(path, key, "")


def free_path(
    vault: Vault, draft: Draft, route: Route, title: str, *, private: bool = False
) -> str:
    """Return a path on the route for a new note: one that no file has, and no other kind claims."""

    def path_for(name: str) -> str:
        return as_private(route.fill(slug=name, member=vault.member, day=vault.today), private)

    def is_free(path: str) -> bool:
        route_there = vault.routes.match(as_shared(path))
        is_reserved = route_there is not None and route_there.kind != route.kind
        return not is_reserved and draft.data(draft.spelled(path)) is None

    paths = map(path_for, file_names(title, vault.member))
    return draft.spelled(next(filter(is_free, paths)))


def file_names(title: str, member: str) -> Iterable[str]:
    """Yield file names to try in turn: the title's slug, and then the slug with a hash.

    A counter would not do, since two clones could both reach the same number.
    """
    yield slug(title)
    suffix = ""
    for _ in range(1000):
        suffix = fingerprint(title, member, suffix)[:6]
        yield f"{slug(title)}-{suffix}"
    raise UsageError(f"Too many notes are called {title!r}. Choose another title.")
