"""Rebasing in the object store.

Each replayed commit holds the three-way merge of the common base, the local commit and the
remote's tip. Merging with the base each time, not with the commit before, means that two edits
to one disputed passage make one callout, and that the last commit equals a single merge.
"""

from collections.abc import Iterator
from pathlib import PurePosixPath

from chorus_adapters.folder.combine import beside
from chorus_adapters.git.changes import Changes
from chorus_adapters.git.context import Context
from chorus_adapters.git.file_merge import FileMerge, edit_kept
from chorus_adapters.git.objects import Files, redraft
from chorus_adapters.git.records import ID, Delta, Entry, Record, files_after, read_diff


def rebased(context: Context, outgoing: list[Record], incoming: list[Record]) -> str:
    """A commit that holds both sides' work, and descends from the remote's tip."""
    git, ours, theirs = context.checkout.git, outgoing[-1].id, incoming[-1].id
    base = context.merge_base(ours, theirs)
    if any(len(record.parents) > 1 for record in outgoing):
        # Replaying would undo what was decided in that merge.
        replay = Replay(context, read_diff(git, base, theirs), incoming)
        merge = context.draft("merge", replay.step(read_diff(git, base, ours), outgoing))
        return context.write(None, [merge._replace(parents=(theirs, ours))])
    # Another git may have rebased and pushed these very operations already.
    shared, start = {record.trailer(ID) for record in incoming} - {None}, 0
    while start < len(outgoing) and outgoing[start].trailer(ID) in shared:
        base, start = outgoing[start].id, start + 1
    replay = Replay(context, read_diff(git, base, theirs), incoming)
    steps = ((record, replay.step(record.deltas, [record])) for record in outgoing[start:])
    drafts = [redraft(record, files) for record, files in steps if files]
    return context.write(theirs, drafts) if drafts else theirs


class Replay:
    def __init__(self, context: Context, deltas: list[Delta], incoming: list[Record]) -> None:
        self._context = context
        self._ours, self._theirs = Changes([], []), Changes(incoming, deltas)
        present = [path for path, entry in self._theirs.after.items() if entry]
        self._their_moves = self._theirs.moves()
        self._their_folders = {str(f) for path in present for f in PurePosixPath(path).parents}
        self._merge_file = FileMerge(context, self._ours, self._theirs)
        self._contested: set[str] = set()
        self._merged: Files = {}
        self._written: Files = {}

    def step(self, deltas: list[Delta], records: list[Record]) -> Files:
        """What the next local commit changes once it stands on the remote's tip."""
        self._ours.add(records, deltas)
        files = files_after(deltas)
        for path in files:
            paths = {path, self._ours.origin(path) or path}
            if any(map(self._is_contested, paths)):
                self._contested |= paths
        if not self._contested.isdisjoint(files):
            files |= {path: self._remote(path) for path in (*self._contested, *self._merged)}
            self._merged = dict(self._merge_contested())
            files |= self._merged
        changed = {p: e for p, e in files.items() if e != self._written.get(p, self._remote(p))}
        self._written |= changed
        return changed

    def _remote(self, path: str) -> Entry | None:
        return self._theirs.after.get(path, self._ours.before.get(path))

    def _is_contested(self, path: str) -> bool:
        return path in self._contested or path in self._theirs.after or self._free(path) != path

    def _merge_contested(self) -> Iterator[tuple[str, Entry | None]]:
        """Each file is followed from where it was, to where either side has moved it."""
        our_moves = {
            old: path
            for path in sorted(self._contested)
            if (old := self._ours.origin(path))
            and (not self._remote(path) or self._their_moves.get(old) == path)
        }
        for origin in sorted(self._contested - set(our_moves.values()) | set(our_moves)):
            ours, theirs = our_moves.get(origin, origin), self._their_moves.get(origin, origin)
            if theirs != ours and self._ours.after.get(theirs):
                theirs = origin  # we have another file under their new name
            yield from self._merge_one(origin, ours, theirs).items()

    def _merge_one(self, origin: str, ours: str, theirs: str) -> Files:
        base, mine, other = self._ours.before[origin], self._ours.after[ours], self._remote(theirs)
        if mine is None:
            if other and other != base:
                self._context.tell(edit_kept(theirs))
            return {theirs: None} if other and other == base else {}
        target = self._free(ours) if theirs == origin else theirs
        if other is None and base and mine == base:
            return {}  # deleted there, and at most moved here
        if other is None and base:
            self._context.tell(edit_kept(target))
        vacated: Files = {theirs: None} if other else {}
        return vacated | self._merge_file(target, base, (ours, mine), (theirs, other))

    def _free(self, path: str) -> str:
        """Another name, if the remote has a folder where we have a file or the reverse."""
        if path in self._their_folders:
            return beside(path, self._context.member, b"")
        for folder in map(str, PurePosixPath(path).parents):
            if self._theirs.after.get(folder):
                return beside(folder, self._context.member, b"") + path.removeprefix(folder)
        return path
