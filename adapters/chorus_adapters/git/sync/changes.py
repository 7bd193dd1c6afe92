"""Sum up which files one side has added, changed, moved or deleted since the common base.

The replay in `rebase.py` keeps one such summary for the outgoing commits and one for the incoming.
`removals/dropped_work.py` makes them for the sides of a merge commit, and `update_files.py` for
what is about to reach the live files.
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
        self.creators: dict[str, CommitRecord] = {}  # the first commit to add each path
        self._origins: dict[str, str] = {}
        # The renames that led to each path, until `check_moves` has looked at them.
        self._unchecked: dict[str, list[tuple[CommitRecord, Delta]]] = {}
        self.add(records, deltas)

    def add(self, records: list[CommitRecord], deltas: list[Delta]) -> None:
        """Take in more commits. `deltas` are their combined changes."""
        for record in records:
            for delta in record.deltas:
                self._track(record, delta)
        for delta in deltas:
            self.before.setdefault(delta.old_path, delta.old)
            self.before.setdefault(delta.path, None)
        self.after |= files_after(deltas)

    def origin(self, path: str) -> str | None:
        """Return the old path of a file that moved to `path`, or None if it did not move.

        It counts as moved only if its old path is now empty, and `path` was empty before.
        """
        origin = self._origins.get(path)
        if not origin:
            return None
        has_left = self.before.get(origin) is not None and self.after.get(origin) is None
        has_arrived = self.before.get(path) is None and self.after.get(path) is not None
        return origin if has_left and has_arrived else None

    def moves(self) -> dict[str, str]:
        """Map the old path of each moved file to its new one."""
        return {old: path for path in self._origins if (old := self.origin(path))}

    def check_moves(
        self, paths: Iterable[str], is_real: Callable[[CommitRecord, Delta], bool]
    ) -> None:
        """Keep the move to each of these paths only if `is_real` accepts every rename in it.

        Git pairs files by their likeness, and can be wrong. A move that is not kept counts as a
        deletion and a new file.
        """
        for path in paths:
            renames = self._unchecked.pop(path, [])
            if not all(is_real(record, delta) for record, delta in renames):
                del self._origins[path]

    def deltas(self) -> list[Delta]:
        """Return the net change of each file. A move is one delta, from its old path to its new."""
        moves = self.moves()
        targets = set(moves.values())
        deltas = []
        for old_path in self.after:
            if old_path not in targets:
                path = moves.get(old_path, old_path)
                deltas.append(Delta(path, old_path, self.before[old_path], self.after[path]))
        return deltas

    def _track(self, record: CommitRecord, delta: Delta) -> None:
        """Note who made one change of one commit, and where a renamed file came from."""
        # A merge only passes on the work of others, so it does not replace a known author.
        if not record.is_merge or delta.path not in self.authors:
            self.authors[delta.path] = record
        if not delta.old:
            self.creators.setdefault(delta.path, record)
        if delta.old_path != delta.path:
            origin = self._origins.get(delta.old_path, delta.old_path)
            self._origins.setdefault(delta.path, origin)
            earlier_renames = self._unchecked.get(delta.old_path, [])
            self._unchecked[delta.path] = [*earlier_renames, (record, delta)]
