"""Record the last writes that made no commit, such as those to `private/`, for `undo`.

Without this record, `undo` would pass over such a write and take back the shared one before it.
`last_operation` finds the member's last committed operation, to tell which of the two is later.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from chorus.ports.history import Commit, History

# Not something that a member asked CHORUS to write.
_PASSED_OVER = {None, "sync", "hand-edit", "onboard"}
# The search for an operation to undo stops at these.
_FINAL = {"init", "migrate"}
# The summary of `chorus undo COMMIT` starts with this word. Unlike a plain undo, that counts as an
# operation, which the next undo takes back.
CHOSEN = "commit"
_COMMITS_SEARCHED = (50, 2000)  # first a few, and more only if that finds nothing
_KEPT = 20


class LocalFile(NamedTuple):
    path: str
    before: str | None
    after: str | None


class LocalWrite(NamedTuple):
    """This records one write that made no commit, with each file before and after."""

    subject: str
    time: str
    files: list[LocalFile]
    operation_id: str | None  # of the member's last committed operation, once this was made
    is_part_of_it: bool  # that operation wrote both shared and private files


class LocalWrites:
    """This keeps one member's list in a file in the state folder."""

    def __init__(self, state: Path, member: str) -> None:
        self._file = state / f"local-writes-{member}.json"

    def last(self) -> LocalWrite | None:
        writes = self._read()
        return writes[-1] if writes else None

    def add(self, write: LocalWrite) -> None:
        self._save([*self._read(), write][-_KEPT:])

    def drop_last(self) -> None:
        self._save(self._read()[:-1])

    def _read(self) -> list[LocalWrite]:
        with suppress(FileNotFoundError, ValueError, TypeError):
            writes = (LocalWrite(*fields) for fields in json.loads(self._file.read_bytes()))
            return [w._replace(files=[LocalFile(*file) for file in w.files]) for w in writes]
        return []

    def _save(self, writes: Sequence[LocalWrite]) -> None:
        draft = self._file.with_suffix(".draft")
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(writes), encoding="utf-8")
        draft.replace(self._file)


def last_operation(history: History, member: str) -> tuple[Commit | None, list[Commit]]:
    """Find the member's last committed operation that is not undone, and the commits after it.

    Syncs, hand edits and onboarding are passed over, except for a sync that restored removed text.
    Nothing is found at or before the member's `init` or `migrate`.
    """
    for limit in _COMMITS_SEARCHED:
        commits = list(history.commits(limit=limit))  # newest first
        operations_to_skip = 0  # Each undo on the way has taken back one older operation.
        for position, commit in enumerate(commits):
            if commit.author.member != member or _is_passed_over(commit):
                continue
            if commit.operation in _FINAL:
                return None, []
            if _is_plain_undo(commit):
                operations_to_skip += 1
            elif operations_to_skip:
                operations_to_skip -= 1
            else:
                return commit, list(reversed(commits[:position]))
        if len(commits) < limit:
            break
    return None, []


def _is_passed_over(commit: Commit) -> bool:
    restores_text = commit.subject.startswith("sync: restore ") and bool(commit.files)
    return commit.operation in _PASSED_OVER and not restores_text


def _is_plain_undo(commit: Commit) -> bool:
    """Return whether `chorus undo` made this commit without being told which one to take back."""
    return commit.operation == "undo" and not commit.subject.startswith(f"undo: {CHOSEN} ")
