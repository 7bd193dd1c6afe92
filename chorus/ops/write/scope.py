"""Show or set a member's scope, which is what they are working on, for `chorus scope`.

A member has one general scope, and one for each project. The scopes in projects are entries in one
list, each with a link to its project, and the newest for a project counts. Since that list is only
added to, two machines never conflict over it.

`load` reads the scopes that it shows with the functions here.
"""

import re
from dataclasses import dataclass
from functools import partial

from chorus import lazy
from chorus.model.markdown.entries import Entry, find_entries, format_entry
from chorus.model.markdown.links import wikilink
from chorus.model.markdown.sections import append_block, find_section, replace_section, section_text
from chorus.model.properties import frontmatter
from chorus.model.text import split_lines
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ports.index import NoteSummary
from chorus.vault import Vault, inputs, seeds
from chorus.vault.draft import Draft
from chorus.vault.project import linked_notes, project_here
from chorus.vault.writing import write

# The headings of a member's scope note.
SCOPE = "Scope"
HISTORY = "Scope History"
IN_PROJECTS = "Scopes in Projects"
# The text of an entry in that list: `[[project]]: the scope`.
_IN_A_PROJECT = lazy.pattern(r"(\[\[.+?\]\]):\s*(.*)", re.DOTALL)


@dataclass(frozen=True)
class Scope(Result):
    scope: str | None
    since: str | None
    path: str
    changed: bool = False
    project: str | None = None  # the path of the project whose scope this is


@dataclass(frozen=True)
class ScopeOperation(VaultOperation[Scope]):
    """Show the member's scope, or set it and keep the old one. Each project has its own."""

    effect = Effect.ADDS

    text: str | None = None

    @property
    def may_wait(self) -> bool:
        return self.text is not None

    def run(self, vault: Vault) -> Scope:
        if self.text is None:
            return scope_here(vault)
        words = inputs.passage(vault, self.text, "scope")
        if project := project_here(vault):
            return write(vault, "scope", "", partial(_plan_in_project, vault, project, words))
        return write(vault, "scope", "", lambda draft: _plan(vault, draft, words))


def scope_here(vault: Vault) -> Scope:
    """Read my scope in the project at hand, or outside a project my general one."""
    project = project_here(vault)
    if project is None:
        return scope_of(vault, vault.member)
    path = seeds.own_path(vault, "scope")
    note = vault.note(path)
    return _in_project(vault, project, path, note.text if note else "")


def latest_scope(vault: Vault, member: str) -> str | None:
    """Return what a member last said that they work on, in any project or none."""
    general = scope_of(vault, member)
    note = vault.note(general.path)
    entries = _entries_in_projects(note.text if note else "")
    if entries and entries[-1].day >= (general.since or ""):
        return entries[-1].text
    return general.scope


def scope_of(vault: Vault, member: str) -> Scope:
    """Read a member's general scope, which holds outside any project."""
    path = vault.routes["scope"].fill(member=member)
    note = vault.note(path)
    return _parsed(path, note.text if note else "")


def _scope_section(text: str) -> str:
    """Return what stands under the heading, up to the next heading of any level."""
    lines = split_lines(frontmatter.split(text).body.replace("\r\n", "\n"))
    section = find_section(lines, SCOPE)
    own = lines[section.text_start : section.own_end] if section else []
    return "".join(own).strip("\n").rstrip()


def _parsed(path: str, text: str) -> Scope:
    """Read the general scope from a note's text. It has a date only if it is exactly one entry."""
    lines = split_lines(_scope_section(text))
    entries = find_entries(lines)
    if len(entries) == 1 and (entries[0].start, entries[0].end) == (0, len(lines)):
        return Scope(entries[0].text, entries[0].day or None, path)
    return Scope("".join(lines) or None, None, path)


def _plan(vault: Vault, draft: Draft, words: str) -> Scope:
    """Plan the new scope, and move the old one under the heading for its history."""
    path = seeds.own_file(vault, draft, "scope")
    text = draft.note(path).text
    before = _parsed(path, text)
    if before.scope == words:
        return before
    stamp = f"{vault.now:%Y-%m-%d %H:%M}"
    old = _scope_section(text)
    if not before.since:  # It is no dated entry, so it is made one for the history.
        old = format_entry(stamp, vault.member, old)
    text = replace_section(text, SCOPE, format_entry(stamp, vault.member, words))
    draft.put(path, append_block(text, old, HISTORY) if before.scope else text)
    seeds.touch(vault, draft, path)
    return Scope(words, f"{vault.today}", path, changed=True)


def _entries_in_projects(text: str) -> list[Entry]:
    """List the scopes that were set in projects, oldest first."""
    lines = split_lines((section_text(text, IN_PROJECTS) or "").replace("\r\n", "\n"))
    return sorted(find_entries(lines), key=lambda entry: (entry.day, entry.time))


def _in_project(vault: Vault, project: NoteSummary, path: str, text: str) -> Scope:
    """Read the newest scope for a project from the text of the member's scope note."""
    scopes = []
    for entry in _entries_in_projects(text):
        if match := _IN_A_PROJECT.fullmatch(entry.text):
            link, words = match.groups()
            scopes.append((entry.day, link, words))
    leads_to = linked_notes(vault, {link for _, link, _ in scopes})
    for day, link, words in reversed(scopes):
        if leads_to[link] == project.path:
            return Scope(words, day or None, path, project=project.path)
    return Scope(None, None, path, project=project.path)


def _plan_in_project(vault: Vault, project: NoteSummary, words: str, draft: Draft) -> Scope:
    """Add an entry for the project to the list, unless the words are its scope already."""
    path = seeds.own_file(vault, draft, "scope")
    text = draft.note(path).text
    before = _in_project(vault, project, path, text)
    if before.scope == words:
        return before
    gap = "\n" if "\n" in words else " "  # A list or a fence must start its line.
    said = f"{wikilink(project.path, project.title)}:{gap}{words}"
    entry = format_entry(f"{vault.now:%Y-%m-%d %H:%M}", vault.member, said)
    draft.put(path, append_block(text, entry, IN_PROJECTS))
    seeds.touch(vault, draft, path)
    return Scope(words, f"{vault.today}", path, changed=True, project=project.path)
