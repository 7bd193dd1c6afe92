"""Find the project that a member works in, from the code repository around their folder.

`chorus link` lists a repository in a property of the project's note. A note that is written while
working in that repository gets a property that links to the project. `capture` and `save` take
that property from `tie`, and `linked_notes` follows such links back to the project's note. `load`,
`recall`, `scope` and the hooks go by the project that is found here.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from chorus.model.markdown.links import wikilink
from chorus.model.markdown.resolver import Resolver
from chorus.model.paths import is_private
from chorus.model.repository_names import PROJECT, REPOSITORIES, address_of
from chorus.ports.code import CodeRepository
from chorus.ports.index import NoteSummary
from chorus.vault import Vault


def code_here(vault: Vault) -> CodeRepository | None:
    """Return the code repository in which the member works, unless it is the vault's own clone."""
    try:
        folder = vault.config.workdir or Path.cwd()
    except FileNotFoundError:
        return None
    repository = vault.code.around(folder) if vault.code else None
    if repository is None:
        return None
    if vault.config.vault and os.path.realpath(repository.root) == str(vault.config.vault):
        return None
    return repository


def addresses_of(vault: Vault, git_folder: Path) -> list[str]:
    """Return the addresses by which a project's note may list this code repository."""
    return vault.code.addresses(git_folder) if vault.code else []


def project_here(vault: Vault) -> NoteSummary | None:
    """Return the project's note. A write that was queued keeps the project in which it was made."""
    if vault.is_replay:
        return next(iter(vault.index.cards([vault.queued_project or ""])), None)
    code = code_here(vault)
    return project_of(vault, code.git_folder) if code else None


def project_of(vault: Vault, git_folder: Path) -> NoteSummary | None:
    if not vault.index.filed_under(REPOSITORIES):
        return None  # Nothing is linked, so git need not be asked.
    return next(iter(projects_with(vault, addresses_of(vault, git_folder))), None)


def projects_with(vault: Vault, addresses: Sequence[str]) -> list[NoteSummary]:
    """List the shared notes that are tied to a repository, with superseded ones last.

    The addresses are tried in order, and the first that any note lists is used.
    """
    listed = [(address_of(text), path) for path, text in vault.index.filed_under(REPOSITORIES)]
    for address in addresses:
        paths = {path for known, path in listed if known == address and not is_private(path)}
        if notes := [note for note in vault.index.cards(paths) if not note.retracted]:
            return sorted(notes, key=lambda note: (note.superseded, note.path))
    return []


def tie(vault: Vault) -> dict[str, str]:
    """Return the property that ties a new note to the project, if the member is in one."""
    project = project_here(vault)
    return {PROJECT: wikilink(project.path, project.title)} if project else {}


def linked_notes(vault: Vault, links: Iterable[str]) -> dict[str, str | None]:
    """Map each wikilink, given as text, to the path that it leads to, or to None."""
    targets = {link: link.strip("[]").partition("|")[0].strip() for link in links}
    resolver = Resolver(vault.index.files(targets.values()))
    return {link: resolver.resolve(target) for link, target in targets.items()}
