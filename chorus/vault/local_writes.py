"""Record the last writes that made no commit, such as those to `private/`, for `undo`.

Without this record, `undo` would pass over such a write and take back the shared one before it.
`last_operation` finds the member's last committed operation, to tell which of the two is later.

It is part of the write path: `writing.py` adds to the record, and `undo` reads it. The record is a
file in the state folder, and the same for any store, so it is written directly and through no port.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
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
# These words mark the undo of a recorded write: `undo: the write of 2026-03-02 09:15:00+00:00`.
_RECORDED_WRITE = "the write of"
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

    @property
    def undo_summary(self) -> str:
        """The summary of the commit that takes this write back. It names the write by its time."""
        return _undo_summary(datetime.fromisoformat(self.time))

    def is_committed_as(self, commit: Commit) -> bool:
        """Whether a sync has since made this commit of it, as of a write during a git merge."""
        is_same_time = int(datetime.fromisoformat(self.time).timestamp()) == commit.time
        has_same_file = not _paths_of(commit).isdisjoint(file.path for file in self.files)
        return is_same_time and has_same_file and not self.is_part_of_operation


def _undo_summary(time: datetime) -> str:
    return f"{_RECORDED_WRITE} {time.astimezone(UTC).replace(microsecond=0)}"


def _paths_of(commit: Commit) -> set[str]:
    return {path for file in commit.files for path in (file.path, file.old_path) if path}


class LocalWrites:
    """This keeps one member's list in a file in the state folder."""

    def __init__(self, state: Path, member: str) -> None:
        self._file = state / f"local-writes-{member}.json"

    def next_to_undo(self, commit: Commit | None) -> LocalWrite | None:
        """Return the last write, unless `commit`, the last committed operation, came after it.

        If that is the write's own commit, only the files that it lacks are returned.
        """
        writes = self._read()
        if not writes:
            return None
        last = writes[-1]
        if last.operation_id == (commit.operation_id if commit else None):
            return last
        if commit is None:
            return None
        if last.is_committed_as(commit):
            committed = _paths_of(commit)
            files = [file for file in last.files if file.path not in committed]
            return last._replace(files=files, is_part_of_operation=True)
        came_after_commit = any(write.is_committed_as(commit) for write in writes)
        return last if came_after_commit and not last.is_part_of_operation else None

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
        undos_of_writes: list[Commit] = []  # A recorded write may have got a commit since, or not.
        for position, commit in enumerate(commits):
            if commit.author.member != member or _is_passed_over(commit):
                continue
            if commit.operation in _NEVER_UNDONE:
                return None, []
            if commit.subject.startswith(f"undo: {_RECORDED_WRITE} "):
                undos_of_writes.append(commit)
            elif undo := _undo_of(commit, undos_of_writes):
                undos_of_writes.remove(undo)
            elif _is_plain_undo(commit):
                operations_to_skip += 1
            elif operations_to_skip:
                operations_to_skip -= 1
            else:
                return commit, list(reversed(commits[:position]))
        if len(commits) < limit:
            break
    return None, []


def _undo_of(commit: Commit, undos_of_writes: list[Commit]) -> Commit | None:
    """Find the undo of the recorded write from which a sync has made this commit."""
    for undo in undos_of_writes:
        summary = _undo_summary(datetime.fromtimestamp(commit.time, UTC))
        if undo.subject == f"undo: {summary}" and _paths_of(undo) & _paths_of(commit):
            return undo
    return None


def _is_passed_over(commit: Commit) -> bool:
    restores_text = commit.subject.startswith("sync: restore ") and bool(commit.files)
    return commit.operation in _PASSED_OVER and not restores_text


def _is_plain_undo(commit: Commit) -> bool:
    """Return whether `chorus undo` made this commit without being told which one to take back."""
    return commit.operation == "undo" and not commit.subject.startswith(f"undo: {CHOSEN_COMMIT} ")
