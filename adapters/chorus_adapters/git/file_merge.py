"""Merging the two sides' versions of one file, from blobs to blobs."""

from chorus_adapters.folder.combine import Version, beside, combine
from chorus_adapters.git.changes import Changes
from chorus_adapters.git.context import UNKNOWN, Context
from chorus_adapters.git.markers import without_committed_markers
from chorus_adapters.git.objects import Files
from chorus_adapters.git.records import Entry, Record, is_file

Ours = tuple[str, Entry]  # a side's path for the file, and its version
Theirs = tuple[str, Entry | None]


class FileMerge:
    def __init__(self, context: Context, ours: Changes, theirs: Changes) -> None:
        self._context = context
        self._objects = context.checkout.objects
        self._ours, self._theirs = ours, theirs
        self._known: dict[tuple[str, Entry | None, Ours, Theirs], Files] = {}

    def __call__(self, path: str, base: Entry | None, ours: Ours, theirs: Theirs) -> Files:
        key = (path, base, ours, theirs)
        if key not in self._known:
            self._known[key] = self._merge(*key)
        return self._known[key]

    def _merge(self, path: str, base: Entry | None, ours: Ours, theirs: Theirs) -> Files:
        mine, other = ours[1], theirs[1]
        if other is None or other in (base, mine):
            return {path: mine}
        if mine == base:
            return {path: other}
        if not (is_file(mine) and is_file(other)):
            return {path: other, beside(path, self._context.member, mine.blob.encode()): mine}
        merged = combine(
            path,
            self._objects.read(base) if is_file(base) else None,
            self._version(self._ours, ours[0], mine, base),
            self._version(self._theirs, theirs[0], other, base),
            self._context.merge_style(path),
        )
        if len(merged) > 1:
            self._context.tell(both_kept(path))
        mode = mine.mode if base and other.mode == base.mode else other.mode
        return {name: Entry(mode, self._objects.add(data)) for name, data in merged.items()}

    def _version(self, side: Changes, path: str, entry: Entry, base: Entry | None) -> Version:
        # Of two notes made apart, the earlier one's creator stays the author.
        record = (side.authors if base else side.creators).get(path)
        data = self._objects.read(entry)
        if record is None:
            return Version(data, UNKNOWN, 0)
        return Version(
            self._unmarked(path, data, side.authors[path]),
            self._context.author(record),
            record.time,
        )

    def _unmarked(self, path: str, data: bytes, record: Record) -> bytes:
        pulled = self._context.checkout.layout.shared_head()
        clean = without_committed_markers(self._context, path, data, record.id, pulled)
        return clean[path] if len(clean) == 1 else data


def edit_kept(path: str) -> str:
    return f"{path} was deleted on one side and changed on the other. It is kept."


def both_kept(path: str) -> str:
    return (
        f"{path} has two versions that cannot be merged. The second is beside it, with its "
        "member's name added. Delete the one that you do not need."
    )
