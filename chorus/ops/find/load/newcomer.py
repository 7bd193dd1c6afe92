"""Build the overview in a new member's first load: projects, decisions, procedures and people.

`parts.py` adds it for a member who has neither an earlier load on this machine nor a saved session.
"""

from collections.abc import Iterator
from datetime import date

from chorus.model.paths import is_private
from chorus.model.properties.values import OWNER_PROPERTIES
from chorus.model.search.question import Filters
from chorus.model.tasks.assignees import FINISHED
from chorus.model.text import shorten
from chorus.ops.find.load.budget import Part
from chorus.ops.find.load.lines import news_line
from chorus.ports.index import NoteText
from chorus.vault import Vault
from chorus.vault.gist import ending_statuses, gist, standing

_SHOWN_PROPERTIES = (*OWNER_PROPERTIES, "role", "status", "due")
_MOST_NOTES = 12


def brief(vault: Vault) -> Iterator[Part]:
    """Yield the four parts of the overview."""
    yield _part(vault, "projects", "New here: projects", "project", FINISHED)
    yield _part(vault, "decisions", "Decisions in force", "decision", ending_statuses("decision"))
    yield _part(vault, "procedures", "Procedures", "skill", ending_statuses("skill"))
    yield Part("people", "Who is who", list(_people(vault)))


def _part(vault: Vault, name: str, title: str, kind: str, ended: set[str]) -> Part:
    """List the shared notes of a kind, newest first, apart from those with an `ended` status."""
    filters, index = Filters(kind=kind), vault.index
    statuses = index.values_of("status", filters)
    paths = []
    for path in index.select(filters):
        has_ended = any(status.meaning in ended for status in statuses.get(path, ()))
        if not is_private(path) and not has_ended:
            paths.append(path)
    cards = [card for card in index.cards(paths) if not card.superseded]
    cards.sort(key=lambda card: card.updated or date.min, reverse=True)
    pages = filter(None, (index.page(card.path, filters) for card in cards[:_MOST_NOTES]))
    lines = [_line(vault, page) for page in pages]
    if len(cards) > _MOST_NOTES:
        lines.append(f"({len(cards) - _MOST_NOTES:,} more: `chorus list {kind}`)")
    return Part(name, title, lines, more=f"chorus list {kind}")


def _line(vault: Vault, page: NoteText) -> str:
    title = shorten(page.card.title, 100)
    return news_line(page.card.author, None, f"{title}{_facts(page)} {gist(standing(vault, page))}")


def _facts(page: NoteText) -> str:
    """Return a note's owner, role, status and due date, as in ` (owner bob, status active)`.

    The status `accepted` is left out, since it goes without saying for a decision in force.
    """
    facts = [
        f"{key} {shorten(', '.join(values), 60)}"
        for key, values in page.properties.items()
        if key.lower() in _SHOWN_PROPERTIES and values != ["accepted"]
    ]
    return f" ({', '.join(facts)})" if facts else ""


def _people(vault: Vault) -> Iterator[str]:
    """Yield a line for each other member, with what their public note says, if it is filled in."""
    for member in vault.roster.active:
        page = _public_note(vault, member)
        if member == vault.member:
            continue
        about = ""
        if page and not page.card.untouched:
            about = f"{_facts(page)} {gist(standing(vault, page))}"
        yield news_line(None, None, member + about)


def _public_note(vault: Vault, member: str) -> NoteText | None:
    for path in vault.roster.public_note_paths(member):
        page = vault.index.page(path, Filters())
        if page and page.properties.get("member") == [member]:
            return page
    return None
