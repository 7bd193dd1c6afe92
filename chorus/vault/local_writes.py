"""Record the last writes that made no commit, such as those to `private/`, for `undo`.

Without this record, `undo` would pass over such a write and take back the shared one before it.
`last_operation` finds the member's last committed operation, to tell which of the two is later.

It is part of the write path: `writing.py` adds to the record, and `undo` reads it. The record is a
file in the state folder, and the same for any store, so it is written directly and through no port.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from chorus.ports.history import Commit, History

# The operations of commits that no member asked CHORUS to write. None: the commit names none.
_PASSED_OVER = {None, "sync", "hand-edit", "onboard"}
# The search for an operation to undo stops at these.
_NEVER_UNDONE = {"init", "migrate"}
# This word marks the undo of a chosen commit, `chorus undo COMMIT`: `undo: commit 1a2b3c4d, …`.
# Unlike a plain undo, that counts as an operation, which the next undo takes back.
CHOSEN_COMMIT = "commit"
_COMMITS_SEARCHED = (50, 2000)  # first a few, and more only if that finds nothing
_MOST_WRITES_KEPT = 20


class LocalFile(NamedTuple):
    path: str
    before: str | None  # None if the write made the file
    after: str | None  # None if the write removed it


class LocalWrite(NamedTuple):
    """This records one write that made no commit, with each file before and after."""

    subject: str
    time: str
    files: list[LocalFile]
    # The member's last committed operation just after this write, or None if there was none.
    operation_id: str | None
    # Whether these files are the private part of that same operation, and so are undone with it.
    is_part_of_operation: bool

    def left_after(self, commit: Commit | None) -> "LocalWrite | None":
        """Return what `undo` takes back of this write, if `commit` is the last committed operation.

        That is nothing if the commit came later. A write that was made during another git's merge
        gets its commit from the next sync, and then only its private part is left.
        """
        if self.operation_id == (commit.operation_id if commit else None):
            return self
        if commit is None or self.is_part_of_operation:
            return None
        time = int(datetime.fromisoformat(self.time).timestamp())
        committed = {path for file in commit.files for path in (file.path, file.old_path)}
        left = [file for file in self.files if file.path not in committed]
        if time == commit.time and left != self.files:
            return self._replace(files=left, is_part_of_operation=True)
        return self if time > commit.time else None


class LocalWrites:
    """This keeps one member's list in a file in the state folder."""

    def __init__(self, state: Path, member: str) -> None:
        self._file = state / f"local-writes-{member}.json"

    def last(self) -> LocalWrite | None:
        writes = self._read()
        return writes[-1] if writes else None

    def add(self, write: LocalWrite) -> None:
        self._save([*self._read(), write][-_MOST_WRITES_KEPT:])

    def drop_last(self) -> None:
        self._save(self._read()[:-1])

    def _read(self) -> list[LocalWrite]:
        with suppress(FileNotFoundError, ValueError, TypeError):
            writes = (LocalWrite(*fields) for fields in json.loads(self._file.read_bytes()))
            return [w._replace(files=[LocalFile(*file) for file in w.files]) for w in writes]
        return []

    def _save(self, writes: Sequence[LocalWrite]) -> None:
        temporary = self._file.with_suffix(".draft")
        temporary.touch(mode=0o600)
        temporary.write_text(json.dumps(writes), encoding="utf-8")
        temporary.replace(self._file)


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
            if commit.operation in _NEVER_UNDONE:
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
    return commit.operation == "undo" and not commit.subject.startswith(f"undo: {CHOSEN_COMMIT} ")
