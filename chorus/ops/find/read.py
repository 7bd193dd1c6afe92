"""Read a note, or one section or block of it, with its links and backlinks, for `chorus read`."""

import datetime
from dataclasses import KW_ONLY, dataclass

from chorus.errors import LimitExceeded, NotFound, UsageError
from chorus.model.days import given_day
from chorus.model.markdown.links import find_links
from chorus.model.markdown.resolver import Resolver
from chorus.model.markdown.sections import block_ids, headings, section_text
from chorus.model.note import Note
from chorus.model.paths import check_visible, is_private
from chorus.model.text import BOM
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.system import quoted
from chorus.vault import Vault
from chorus.vault.lookup import find_place
from chorus.vault.others_preferences import notify_of_others_preferences


@dataclass(frozen=True)
class Relation:
    """A backlink that comes through a property or an inline field of the note at `path`."""

    path: str
    property: str


@dataclass(frozen=True)
class Read(Result):
    path: str
    title: str
    author: str | None
    heading: str | None
    text: str
    links: tuple[str, ...]  # paths of the files that the text links to
    backlinks: tuple[str, ...]
    private: bool = False  # it is on this machine alone, and must not be repeated to the group
    relations: tuple[Relation, ...] = ()


@dataclass(frozen=True)
class ReadOperation(VaultOperation[Read]):
    """A note, or with `NOTE#Heading` one section, with its links and backlinks.

    With `as_of`, it is shown as it stood at the end of that day.
    """

    effect = Effect.READS

    note: str
    _: KW_ONLY
    as_of: str | datetime.date | None = None

    def run(self, vault: Vault) -> Read:
        as_of = given_day(self.as_of)
        _check_is_no_folder(vault, self.note)
        if as_of:
            path, heading = _place_on(vault, self.note, as_of)
        else:
            path, heading = find_place(vault, self.note)
        note = _open(vault, path)
        text = _part(note, heading) if heading else note.text.removeprefix(BOM)
        links = _linked_paths(vault, text, path)
        author = next((card.author for card in vault.index.cards([path])), None)
        sources = backlinks(vault, path)
        related = _relations(vault, path) if sources else ()
        private = is_private(path)
        return Read(path, note.title, author, heading, text, links, sources, private, related)


def _open(vault: Vault, path: str) -> Note:
    """Read a note, and give a notice if it is broken, retracted or another's preferences."""
    note = vault.note(path)
    if note is None:
        raise NotFound(f"{path} is not a note that can be read. Run `chorus recall` to find it.")
    if isinstance(note.problem, LimitExceeded) and not note.text:
        raise note.problem
    if note.problem:
        vault.notify(f"In {path}, {note.problem.message}. Correct it in an editor.")
    if note.retracted:
        vault.notify(f"{path} was retracted as wrong. Do not rely on it.")
    notify_of_others_preferences(vault, [path])
    return note


def _linked_paths(vault: Vault, text: str, path: str) -> tuple[str, ...]:
    """The files that a text from the note at `path` links to, each once."""
    targets = [link.target for link in find_links(text) if link.target]
    resolver = Resolver(vault.index.files(targets))
    opened = (resolver.resolve(target, path) for target in targets)
    return tuple(dict.fromkeys(filter(None, opened)))


def _check_is_no_folder(vault: Vault, name: str) -> None:
    """Refuse a name that ends in `/`, and say how to list that folder's notes."""
    if not name.strip().endswith("/"):
        return
    folder = name.strip().removeprefix("./").strip("/")
    if folder:
        check_visible(folder)
    kinds = [kind for kind in vault.routes.capturable() if vault.routes[kind].folder == folder]
    if kinds:
        how = kinds[0]
    elif folder:
        how = "--where " + quoted(f"path~{folder[:200]}/")
    else:
        how = ""
    raise UsageError(f"{name[:200]!r} names a folder. List its notes: `chorus list {how}`.")


def _relations(vault: Vault, path: str) -> tuple[Relation, ...]:
    resolver = Resolver(vault.index.files([path]))
    links = (link for link in vault.index.property_links(path) if link.path != path)
    to_this_note = (link for link in links if resolver.resolve(link.target, link.path) == path)
    return tuple(dict.fromkeys(Relation(link.path, link.key) for link in to_this_note))


def _place_on(vault: Vault, name: str, day: datetime.date) -> tuple[str, str | None]:
    """Set the vault back to a day, and find a note there by its name of then or of today."""
    from chorus.vault.past import set_back  # Few reads need history.

    try:
        place = find_place(vault, name)
    except NotFound:
        place = None
    set_back(vault, day)
    place = place or find_place(vault, name)
    if not vault.index.cards([place[0]]):
        raise NotFound(f"{place[0]} was not there yet on {day}. Give a later day.")
    return place


def _part(note: Note, heading: str) -> str:
    """The section under a heading, or for `^id` the block that has that id."""
    if heading.startswith("^"):
        span = block_ids(note.body).get(heading[1:].lower())
        if span is None:
            raise NotFound(f"{note.path} has no block {heading!r}. Read the whole note instead.")
        return note.body[span[0] : span[1]].rstrip("\r\n")
    text = section_text(note.text, heading, with_heading=True)
    if text is None:
        titles = ", ".join(found.title for found in headings(note.lines)[:20])
        choice = f"Its headings are: {titles}." if titles else "Read the whole note instead."
        raise NotFound(f"{note.path} has no heading {heading!r}. {choice}")
    return text


def backlinks(vault: Vault, path: str) -> tuple[str, ...]:
    """The notes that link to this one, and not to another of the same name."""
    sources = sorted(set(vault.index.linking_to(path)) - {path})
    namesakes = vault.index.files([path])
    if len(namesakes) < 2:
        return tuple(sources)
    resolver = Resolver(namesakes)
    notes = filter(None, map(vault.note, sources))
    return tuple(
        note.path
        for note in notes
        if any(resolver.resolve(link.target, note.path) == path for link in note.links)
    )
