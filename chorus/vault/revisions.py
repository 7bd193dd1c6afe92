"""Read from history each note before and after a commit, and list what differs.

`history --diff`, `rollup` and `load` describe changes with this. Credentials are masked before the
two texts are compared. It works commit by commit, while `past.py` rebuilds all notes as of one day.

Callers also use `is_memory` to tell which changed files are worth describing, and `committer` to
name who changed them.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from chorus.model.credentials.detector import mask_credentials
from chorus.model.note import Note
from chorus.model.paths import is_hidden, is_note
from chorus.model.review.differences import Difference, differences
from chorus.model.statements.rewording import without_common_start
from chorus.ports.history import Commit, FileChange
from chorus.vault import Vault
from chorus.vault.past import text_of
from chorus.vault.path_info import VaultPlaces

_MENDING_LINKS = {"rename", "merge"}  # the operations whose commits also mend links in other notes


class Revised(NamedTuple):
    """One note before and after a commit. A text is empty where the file is not there."""

    commit: Commit
    file: FileChange
    before: str
    after: str
    boilerplate: str  # a pattern for the lines that CHORUS itself writes in such a note

    @property
    def title(self) -> str:
        return mask_credentials(Note(self.file.path, self.after or self.before).title)

    def differences(self) -> list[Difference]:
        is_moving = any(file.old_path for file in self.commit.files)
        mends_links = is_moving or self.commit.operation in _MENDING_LINKS
        before, after = without_common_start(self.before, self.after)
        if self.boilerplate:
            before = re.sub(self.boilerplate, "", before)
            after = re.sub(self.boilerplate, "", after)
        before, after = mask_credentials(before), mask_credentials(after)
        return differences(before, after, mends_links=mends_links)


def revisions(
    vault: Vault, commits: Sequence[Commit], files_of: Callable[[Commit], Sequence[FileChange]]
) -> Iterator[Revised]:
    """Yield the notes among each commit's chosen files, in order. One git process reads them."""
    chosen: list[tuple[Commit, FileChange]] = []
    for commit in commits:
        chosen += [(commit, file) for file in files_of(commit) if is_memory(vault, file.path)]
    places = (place for commit, file in chosen for place in commit.places_of(file))
    texts = map(text_of, vault.history.files_at(places))
    place_of = VaultPlaces(vault.rules).place_of
    for commit, file in chosen:
        before, after = next(texts), next(texts)
        yield Revised(commit, file, before, after, place_of(file.path).boilerplate)


def is_memory(vault: Vault, path: str) -> bool:
    """Return whether a file is a note, and not one that CHORUS keeps for its own use."""
    route = vault.routes.match(path)
    return is_note(path) and not is_hidden(path) and not (route and route.scaffolding)


def committer(vault: Vault, commit: Commit) -> str:
    """Return the member who made a commit, or a stranger's name in git."""
    return vault.roster.member_of(commit.author) or commit.author.name
