"""What one side has done since the last commit that both sides have."""

from collections.abc import Iterable

from chorus_adapters.git.objects import Files
from chorus_adapters.git.records import Delta, Record, files_after


class Changes:
    def __init__(self) -> None:
        self.before: Files = {}
        self.after: Files = {}
        self.authors: dict[str, Record] = {}  # the last commit to touch each path
        self.creators: dict[str, Record] = {}
        self._origins: dict[str, str] = {}

    def add(self, deltas: list[Delta]) -> None:
        for delta in deltas:
            self.before.setdefault(delta.old_path, delta.old)
            self.before.setdefault(delta.path, None)
        self.after |= files_after(deltas)
        self._follow((delta.old_path, delta.path) for delta in deltas)

    def credit(self, record: Record) -> None:
        """Learn from a commit who touched which path. A merge only passes changes on."""
        for path in files_after(record.deltas):
            if len(record.parents) < 2 or path not in self.authors:
                self.authors[path] = record
        for delta in record.deltas:
            if not delta.old:
                self.creators.setdefault(delta.path, record)
        self._follow(renames(record))

    def origin(self, path: str) -> str | None:
        """Where the file at `path` was at first, if it has moved and left nothing there."""
        origin = self._origins.get(path)
        left = origin and self.before.get(origin) and not self.after.get(origin)
        return origin if left and self.after.get(path) and not self.before.get(path) else None

    def _follow(self, moves: Iterable[tuple[str, str]]) -> None:
        for old, new in moves:
            if old != new:
                self._origins.setdefault(new, self._origins.get(old, old))


def renames(record: Record) -> list[tuple[str, str]]:
    """Git misses the rename of a short note whose title changed with it; the operation tells."""
    deleted = [delta.path for delta in record.deltas if not delta.new]
    added = [delta.path for delta in record.deltas if not delta.old]
    if record.operation == "rename" and len(deleted) == len(added) == 1:
        return [(deleted[0], added[0])]
    return [(delta.old_path, delta.path) for delta in record.deltas if delta.old_path != delta.path]
