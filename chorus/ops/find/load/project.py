"""Build the sections of a load on the project that the member is working in.

They show the project's note, its decisions and procedures, and the sessions here that ended without
being saved. The project is the one that `chorus link` tied to the code repository.

`parts.py` adds these sections, and takes from here the text for a scope that is not set. Once a
load has told of an unsaved session, `forget_shown_sessions` closes this machine's record of it.
"""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from pathlib import Path

from chorus.config.agent_sessions import Unsaved, unsaved_sessions
from chorus.model.markdown.resolver import Resolver
from chorus.model.paths import is_private
from chorus.model.repository_names import REPOSITORIES
from chorus.model.search.question import Filters
from chorus.model.statements.authorship import Credited
from chorus.model.statements.find import Form
from chorus.model.text import one_line, shorten
from chorus.ops.find.load.budget import Part, Section
from chorus.ops.find.read import backlinks
from chorus.ops.write.scope import Scope, scope_of
from chorus.ports.index import NoteSummary, NoteText
from chorus.system import quoted
from chorus.vault import Vault
from chorus.vault.gist import ending_statuses, leading, standing
from chorus.vault.project import code_here, project_here, project_of

_OPENING, _LATEST = 2, 6  # statements from the start of the project's note, and its newest
_MOST_NOTES = 30
_LINE_CHARS = 240
_MOST_SESSIONS, _MOST_FILES = 3, 12


def project_parts(vault: Vault) -> Iterator[Part]:
    """Yield the project's state, its decisions in force and its procedures."""
    project = project_here(vault)
    page = vault.index.page(project.path, Filters(everything=True)) if project else None
    if page is None:
        if code_here(vault):
            hint = (
                "This repository is tied to no project. `chorus link NOTE` ties it, for everyone."
            )
            yield Part("project", "Project", [hint])
        return
    path, title = page.card.path, shorten(one_line(page.card.title), 60)
    more = f"chorus read {quoted(path)}"
    lines = _state(vault, page) or ["Nothing yet."]
    yield Part("project", f"Project here: {title} ({path})", lines, path, more)
    notes = _notes_of(vault, page)
    decisions = _summaries(vault, notes, "decision")
    yield Part("project-decisions", "Its decisions in force", decisions, more=more)
    yield Part("project-procedures", "Its procedures", _summaries(vault, notes, "skill"), more=more)


def _state(vault: Vault, page: NoteText) -> list[str]:
    """Return quoted lines with the note's properties, its first statements and its newest ones.

    Ticked tasks and the list of the project's repositories are left out.
    """
    properties: list[str] = []
    texts: list[Credited] = []
    for credited in _in_prose(vault, page):
        statement = credited.statement
        if statement.form is Form.PROPERTY:
            name = statement.property_name
            if name and name.lower() != REPOSITORIES:
                properties.append(shorten(statement.text, _LINE_CHARS))
        elif statement.label.lower() != "[x] ":
            texts.append(credited)
    opening, rest = texts[:_OPENING], texts[_OPENING:]
    newest_first = sorted(rest, key=lambda credited: credited.day or date.min)[::-1]
    lines = ["; ".join(properties)] if properties else []
    lines += map(_with_credit, opening + newest_first[:_LATEST])
    return [f"> {one_line(line)}" for line in lines]


def _notes_of(vault: Vault, page: NoteText) -> list[NoteSummary]:
    """List the notes that link to the project or that it links to, newest first."""
    resolver = Resolver(vault.index.files(page.link_targets))
    linked = (resolver.resolve(target, page.card.path) for target in page.link_targets)
    notes = vault.index.cards({*backlinks(vault, page.card.path), *filter(None, linked)})
    return sorted(notes, key=lambda note: note.updated or date.min, reverse=True)


def _summaries(vault: Vault, notes: list[NoteSummary], kind: str) -> list[str]:
    """Return a line for each note of a kind that is in force, with its newest entry."""
    lines: list[str] = []
    for note in notes:
        # A person's note may have its kind from its folder, which the summary does not show.
        may_fit = not note.superseded and (note.kind == kind or not note.agent_written)
        page = vault.index.page(note.path, Filters(kind=kind)) if may_fit else None
        if page and ending_statuses(kind).isdisjoint(_statuses(page)):
            lines.append(_summary(vault, page))
        if len(lines) == _MOST_NOTES:
            break
    return lines


def _statuses(page: NoteText) -> Iterator[str]:
    for key, values in page.properties.items():
        if key.lower() == "status":
            yield from map(str.lower, values)


def _summary(vault: Vault, page: NoteText) -> str:
    note = page.card
    statements = _in_prose(vault, page)
    # One statement says what the note is about, and the last entry may have changed that.
    first = leading(statements)
    entries = [each for each in statements if each.statement.stamp and each != first]
    shown = [first, *entries[-1:]] if first else []
    said = " ".join(map(_with_credit, shown))
    place = f"{note.path}, private" if is_private(note.path) else note.path
    return one_line(f"> {shorten(note.title, 100)} ({place}) {said or f'[{note.author}]'}")


def _in_prose(vault: Vault, page: NoteText) -> list[Credited]:
    """Return the standing statements without code. One that a conflict repeats is given once."""
    told = [each for each in standing(vault, page) if each.statement.form is not Form.VERBATIM]
    return list({each.statement.key: each for each in told}.values())


def _with_credit(credited: Credited) -> str:
    """Show a statement as `[alice, 2026-03-02] words`, with as much of that as is known."""
    credit = ", ".join(str(part) for part in (credited.author, credited.day) if part)
    words = shorten(one_line(credited.statement.text), _LINE_CHARS)
    return f"[{credit}] {words}" if credit else words


def unset_scope(vault: Vault, scope: Scope) -> str:
    """Return the text for a scope that is not set. In a project, it quotes the general scope."""
    general = scope_of(vault, vault.member).scope if scope.project and not scope.scope else None
    if general is None:
        return "Not set."
    return f"Not set in this project. Outside projects it is:\n> {shorten(one_line(general), 200)}"


def _unsaved_here(vault: Vault) -> list[Unsaved]:
    """List the member's sessions in this repository, project or folder that ended unsaved."""
    unsaved = unsaved_sessions(vault.config)
    if not unsaved:
        return []
    code, project = code_here(vault), project_here(vault)
    here = str(code.git_folder if code else vault.config.workdir or Path.cwd())
    return [
        session
        for session in unsaved
        if session.place == here or (project and project_of(vault, Path(session.place)) == project)
    ]


def forget_shown_sessions(vault: Vault, sections: Sequence[Section]) -> None:
    """Forget the unsaved sessions here, if this load has told of them."""
    if any(section.name == "unsaved" and not section.truncated for section in sections):
        for session in _unsaved_here(vault)[:_MOST_SESSIONS]:
            session.record.close()


def unsaved_part(vault: Vault) -> Part:
    """Return the part that tells when each unsaved session here ended, and what it touched."""
    unsaved = _unsaved_here(vault)
    project = project_here(vault) if unsaved else None
    lines = []
    for session in unsaved[:_MOST_SESSIONS]:
        ended = datetime.fromtimestamp(session.last_active, vault.marker.zone)
        facts = [f"{ended:%Y-%m-%d %H:%M}"]
        if project:
            facts.append(f"in {project.title}")
        if session.branch:
            facts.append(f"on the branch {session.branch}")
        if files := ", ".join(session.files[-_MOST_FILES:]):
            left_out = len(session.files) - _MOST_FILES
            more = f" and {left_out} more" if left_out > 0 else ""
            facts.append(f"touched {files}{more}")
        lines.append(f"> {one_line(', '.join(facts))}")
    return Part("unsaved", "Sessions here that ended unsaved (private to this machine)", lines)
