"""Tie a code repository to a project's note, for `chorus link`.

The note lists the repository's address in a property, so the tie holds for the whole group.
`chorus/vault/project.py` uses it to tell which project a member is working in. The
command has nothing to do with links between notes.
"""

from dataclasses import KW_ONLY, dataclass

from chorus.errors import UsageError
from chorus.model.paths import is_private, owner_of
from chorus.model.repository_names import REPOSITORIES, address_of
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ops.write.edit import without_property
from chorus.vault import Vault, seeds
from chorus.vault.draft import Draft
from chorus.vault.lookup import find_note
from chorus.vault.project import addresses_of, code_here, projects_with
from chorus.vault.writing import write

_PROJECT_KINDS = ("project", "area")


@dataclass(frozen=True)
class Linked(Result):
    path: str | None  # of the project's note
    repository: str  # the host and path of its remote
    changed: bool = False


@dataclass(frozen=True)
class LinkOperation(VaultOperation[Linked]):
    """Tie the repository around the working folder to a project's note, or show its project."""

    effect = Effect.CHANGES

    note: str | None = None
    _: KW_ONLY
    remove: bool = False

    @property
    def may_wait(self) -> bool:
        return False  # A queued call might be run later from outside this repository.

    def run(self, vault: Vault) -> Linked:
        if self.note is not None and self.remove:
            raise UsageError("--remove takes no note: it unties this repository from its project.")
        addresses = _addresses_here(vault)
        if self.remove:
            changed = write(vault, "link", "removed", lambda draft: _untie(vault, draft, addresses))
            return Linked(None, addresses[0], changed)
        if self.note is None:
            return _shown(vault, addresses)
        path = _project_note(vault, self.note)
        changed = write(vault, "link", path, lambda draft: _plan(vault, draft, addresses[0], path))
        return Linked(path, addresses[0], changed)


def _addresses_here(vault: Vault) -> list[str]:
    """Return the addresses of the remotes of the code repository around the working folder."""
    code = code_here(vault)
    if code is None:
        raise UsageError("This folder is in no code repository. Run `chorus link` inside one.")
    if addresses := addresses_of(vault, code.git_folder):
        return addresses
    raise UsageError(
        f"{code.root} has no remote by which other clones of it could be known. "
        "Add one with `git remote add origin URL`."
    )


def _shown(vault: Vault, addresses: list[str]) -> Linked:
    """Report which project the repository is tied to, and change nothing."""
    projects = projects_with(vault, addresses)
    if not projects:
        vault.notify("To tie it to a project's note, run `chorus link NOTE`.")
    elif len(projects) > 1:
        paths = " and ".join(project.path for project in projects)
        vault.notify(f"{paths} each list this repository. Choose one with `chorus link NOTE`.")
    return Linked(projects[0].path if projects else None, addresses[0])


def _project_note(vault: Vault, name: str) -> str:
    """Find the note. People's own notes may be of any type, so only an agent's kind is checked."""
    path = find_note(vault, name)
    if is_private(path) or owner_of(path):
        raise UsageError(f"{path} is one member's own, and a link is for all. Name a shared note.")
    for note in vault.index.cards([path]):
        if note.agent_written and note.kind not in _PROJECT_KINDS:
            raise UsageError(
                f"{path} is no project. Name one, or make it with `chorus capture project TITLE`."
            )
        if note.retracted:
            raise UsageError(f"{path} is retracted. Name a project that stands.")
    return path


def _plan(vault: Vault, draft: Draft, address: str, path: str) -> bool:
    """List the address in this note, and take it out of any other project's."""
    for other in projects_with(vault, [address]):
        if other.path != path:
            _drop(vault, draft, other.path, [address])
            vault.notify(f"It was linked to {other.path} until now.")
    listed = draft.note(path).values(REPOSITORIES)
    if address not in map(address_of, listed):
        draft.set(path, REPOSITORIES, [*listed, address])
        seeds.touch(vault, draft, path)
    return bool(draft.changes())


def _untie(vault: Vault, draft: Draft, addresses: list[str]) -> bool:
    for project in projects_with(vault, addresses):
        _drop(vault, draft, project.path, addresses)
    return bool(draft.changes())


def _drop(vault: Vault, draft: Draft, path: str, addresses: list[str]) -> None:
    """Take the addresses out of a note's list of repositories, and remove an emptied list."""
    listed = draft.note(path).values(REPOSITORIES)
    kept = [each for each in listed if address_of(each) not in addresses]
    if kept:
        draft.set(path, REPOSITORIES, kept)
    else:
        draft.put(path, without_property(draft.note(path), REPOSITORIES))
    seeds.touch(vault, draft, path)
