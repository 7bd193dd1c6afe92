"""Sum up which files one side has added, changed, moved or deleted since the common base.

The replay in `rebase.py` keeps one such summary for the outgoing commits and one for the incoming.
"""

from collections.abc import Callable, Iterable

from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import CommitRecord, Delta, files_after


class SideChanges:
    """This holds each changed file before and after one side's commits, and who changed it.

    A rename counts only within one commit: short notes look too alike to be paired later.

    `before`, `after`, `authors` and `creators` are keyed by path. None stands for no file. A file's
    *origin* is the path that it had before these commits moved it.
    """

    def __init__(self, records: list[CommitRecord], deltas: list[Delta]) -> None:
        self.before: Files = {}
        self.after: Files = {}
        self.authors: dict[str, CommitRecord] = {}  # the last commit to touch each path
        self.creators: dict[str, CommitRecord] = {}
        self._origins: dict[str, str] = {}
        # The renames that led to each path, as far as they have not been checked.
        self._unchecked: dict[str, list[tuple[CommitRecord, Delta]]] = {}
        self.add(records, deltas)

    def add(self, records: list[CommitRecord], deltas: list[Delta]) -> None:
        """Take in more commits. `deltas` are their combined changes."""
        for record in records:
            for delta in record.deltas:
                self._credit(record, delta)
        for delta in deltas:
            self.before.setdefault(delta.old_path, delta.old)
            self.before.setdefault(delta.path, None)
        self.after |= files_after(deltas)

    def origin(self, path: str) -> str | None:
        """Return the old path of a file that moved to `path`, or None if it did not move.

        It counts as moved only if its old path is now empty, and `path` was empty before.
        """
        origin = self._origins.get(path)
        left = origin and self.before.get(origin) and not self.after.get(origin)
        return origin if left and self.after.get(path) and not self.before.get(path) else None

    def moves(self) -> dict[str, str]:
        """Map the old path of each moved file to its new one."""
        return {old: path for path in self._origins if (old := self.origin(path))}

    def check_moves(
        self, paths: Iterable[str], is_real: Callable[[CommitRecord, Delta], bool]
    ) -> None:
        """Count the move to each of these paths as a deletion and a new file, unless it is real."""
        for path in paths:
            if not all(is_real(*rename) for rename in self._unchecked.pop(path, ())):
                del self._origins[path]

    def deltas(self) -> list[Delta]:
        moves = self.moves()
        targets = set(moves.values())
        pairs = ((old, moves.get(old, old)) for old in self.after if old not in targets)
        return [Delta(new, old, self.before[old], self.after[new]) for old, new in pairs]

    def _credit(self, record: CommitRecord, delta: Delta) -> None:
        if len(record.parents) < 2 or delta.path not in self.authors:  # a merge only passes on
            self.authors[delta.path] = record
        if not delta.old:
            self.creators.setdefault(delta.path, record)
        if delta.old_path != delta.path:
            self._origins.setdefault(delta.path, self._origins.get(delta.old_path, delta.old_path))
            self._unchecked[delta.path] = [
                *self._unchecked.get(delta.old_path, ()),
                (record, delta),
            ]
