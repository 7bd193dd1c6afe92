"""List or settle the passages that two members changed differently, for `chorus conflicts`.

Sync leaves such a passage in the note as a callout with both versions, which this settles.
"""

from dataclasses import dataclass

from chorus.errors import NotFound, UsageError
from chorus.model.markdown.conflicts import Version, find_conflicts, settle
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.vault import Vault, seeds
from chorus.vault.draft import Draft
from chorus.vault.lookup import find_note
from chorus.vault.writing import write


@dataclass(frozen=True)
class OpenConflict:
    path: str
    line: int
    members: tuple[str, ...]
    versions: tuple[Version, ...]


@dataclass(frozen=True)
class Conflicts(Result):
    conflicts: tuple[OpenConflict, ...]  # those still open
    settled: int = 0


@dataclass(frozen=True)
class ConflictsOperation(VaultOperation[Conflicts]):
    """List the open conflicts, or settle a note's by keeping one member's versions."""

    effect = Effect.CHANGES

    note: str | None = None
    keep: str | None = None

    @property
    def may_wait(self) -> bool:
        return bool(self.keep)

    def run(self, vault: Vault) -> Conflicts:
        if self.note is None:
            if self.keep is not None:
                raise UsageError("Say which note to settle: `chorus conflicts NOTE --keep MEMBER`.")
            return Conflicts(open_conflicts(vault, sorted(vault.index.conflicted())))
        path, keep = find_note(vault, self.note), self.keep
        settled = 0
        if keep:
            settled = write(vault, "settle", path, lambda draft: _plan(vault, draft, path, keep))
        return Conflicts(open_conflicts(vault, [path]), settled)


def open_conflicts(vault: Vault, paths: list[str]) -> tuple[OpenConflict, ...]:
    """Return the conflicts in those of these notes that exist."""
    conflicts = []
    for note in filter(None, map(vault.note, paths)):
        for conflict in find_conflicts(note.text):
            members = tuple(version.member for version in conflict.versions)
            conflicts.append(OpenConflict(note.path, conflict.line, members, conflict.versions))
    return tuple(conflicts)


def _plan(vault: Vault, draft: Draft, path: str, keep: str) -> int:
    """Settle a note's conflicts with the versions of the member `keep`, and return how many."""
    text = draft.note(path).text
    conflicts = find_conflicts(text)
    members = sorted({version.member for conflict in conflicts for version in conflict.versions})
    if not conflicts:
        raise NotFound(f"{path} has no open conflict. Run `chorus conflicts` to list them.")
    if keep not in members:
        raise UsageError(f"No version in {path} is {keep}'s. Keep one of: {', '.join(members)}.")
    settled = settle(text, keep)
    for left in find_conflicts(settled):
        if any(version.member == keep for version in left.versions):
            vault.notify(
                f"The conflict at line {left.line} of {path} stays open, because its passage has "
                "been edited since. Correct the passage by hand, and delete the callout."
            )
    if settled != text:
        draft.put(path, settled)
        seeds.touch(vault, draft, path)
    return len(conflicts) - len(find_conflicts(settled))
