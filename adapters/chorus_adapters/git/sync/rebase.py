"""Replay the outgoing commits on the remote's, in git's object store, changing no live file.

Each replayed commit holds the three-way merge of the common base, the local commit and the
remote's tip. Merging with the base each time, not with the commit before, means that two edits
to one disputed passage make one callout, and that the last commit equals a single merge.

*Ours* is the local side, and *theirs* the remote's. A local path is *contested* if the remote has
changed it too, or if it is a file on one side and a folder on the other. Only contested paths are
merged. A file that one side deleted and the other changed is kept.
"""

from collections.abc import Iterator, Set
from functools import partial
from itertools import groupby
from pathlib import PurePosixPath

from chorus.model.paths import beside
from chorus.trace import trace
from chorus_adapters.git.plumbing.objects import Files, redraft
from chorus_adapters.git.plumbing.records import (
    DISMISSED,
    ID,
    RESTORED,
    CommitRecord,
    Delta,
    TreeEntry,
    files_after,
    read_diff,
)
from chorus_adapters.git.sync.changes import SideChanges
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.file_merge import FileMerge, edit_kept
from chorus_adapters.git.sync.renames import is_real_rename


def must_merge(outgoing: list[CommitRecord]) -> bool:
    """Whether these commits are joined to the remote's by a merge, and not replayed one by one."""
    return any(record.is_merge for record in outgoing)


def rebased(
    context: SyncContext,
    outgoing: list[CommitRecord],
    incoming: list[CommitRecord],
    redone: Set[str],
) -> str:
    """Write a commit that holds both sides' work and descends from the remote's tip.

    The outgoing commits in `redone` are left out, since the incoming ones do their work.
    """
    ours, theirs = outgoing[-1].id, incoming[-1].id
    base = context.merge_base(ours, theirs)
    if must_merge(outgoing):
        trace("the unshared history holds a merge, which a replay would undo: merging instead")
        replay = Rebase(context, base, theirs, incoming)
        replay.step(read_diff(context.checkout.git, base, ours), outgoing)
        merge = context.draft("merge", replay.finish()[0])
        return context.write(None, [merge._replace(parents=(theirs, ours))])
    tip = theirs
    shared = _SharedWork(incoming)
    runs = groupby(outgoing, key=lambda record: record.id in redone or shared.holds(record))
    for is_shared, run in runs:
        records = list(run)
        trace(f"{'skipping' if is_shared else 'replaying'} {len(records)} commits on {tip[:8]}")
        if not is_shared:
            tip = _replayed(context, records, Rebase(context, base, tip, incoming), tip)
        base = records[-1].id
    return tip


class _SharedWork:
    """This recognises the outgoing commits whose work the remote has under other commit ids."""

    def __init__(self, incoming: list[CommitRecord]) -> None:
        self._operations = {record.trailer(ID) for record in incoming} - {None}
        self._restored = {id for record in incoming for id in record.listed(RESTORED)}

    def holds(self, record: CommitRecord) -> bool:
        """Return whether the remote already has this commit's work.

        Another git may have pushed a copy of it, or another clone restored the same removals.
        """
        restored = record.listed(RESTORED)
        if record.trailer(ID) in self._operations:
            return True
        return bool(restored) and restored <= self._restored


def _replayed(
    context: SyncContext, records: list[CommitRecord], replay: "Rebase", onto: str
) -> str:
    """Write the commits again on `onto`, and return the last one.

    One that no longer changes a file is dropped, unless it restores or dismisses a removal.
    """
    for record in records:
        replay.step(record.deltas, [record])
    new_commits = [
        redraft(record, files)
        for record, files in zip(records, replay.finish(), strict=True)
        if files or record.is_restoring or record.listed(DISMISSED)
    ]
    return context.write(onto, new_commits) if new_commits else onto


class Rebase:
    """This replays a run of local commits on `onto`. Call `step` for each, and then `finish`."""

    def __init__(
        self, context: SyncContext, base: str | None, onto: str, incoming: list[CommitRecord]
    ) -> None:
        self._context, self._onto = context, onto
        deltas = read_diff(context.checkout.git, base, onto)
        self._ours = SideChanges([], [])  # grows with each step
        self._theirs = SideChanges(incoming, deltas)
        present = [path for path, entry in self._theirs.after.items() if entry]
        self._their_moves = self._theirs.moves()
        self._their_folders = {
            str(folder) for path in present for folder in PurePosixPath(path).parents
        }
        self._merge_file = FileMerge(context, self._ours, self._theirs)
        self._contested: set[str] = set()
        self._merged: Files = {}  # the latest result of merging the contested files
        self._steps: list[Files] = []

    def step(self, deltas: list[Delta], records: list[CommitRecord]) -> None:
        """Add the next local commit. If it touches a contested path, merge all of them anew."""
        self._ours.add(records, deltas)
        files = files_after(deltas)
        self._check_moves(files)
        for path in files:
            paths = {path, self._ours.origin(path) or path}
            if any(map(self._is_contested, paths)):
                self._contested |= paths
        if not self._contested.isdisjoint(files):
            # Start again from the remote's versions, which undoes the previous step's merge.
            files |= {path: self._remote(path) for path in (*self._contested, *self._merged)}
            self._merged = dict(self._merge_contested())
            files |= self._merged
        self._steps.append(files)

    def _check_moves(self, files: Files) -> None:
        """Check that a rename is real, before the other side's edit follows it to the new path."""
        is_real = partial(is_real_rename, self._context)
        ours = [path for path in files if self._theirs.after.get(self._ours.origin(path) or "")]
        self._ours.check_moves(ours, is_real)
        theirs = [
            self._their_moves[old] for old in files if files[old] and old in self._their_moves
        ]
        if theirs:
            self._theirs.check_moves(theirs, is_real)
            self._their_moves = self._theirs.moves()

    def finish(self) -> list[Files]:
        """Return, for each step, the files that its commit changes on top of the remote's tip."""
        blobs = self._merge_file.finish()  # the real id for each placeholder of a merged blob
        written: Files = {}
        commits = []
        for step in self._steps:
            changed: Files = {}
            for path, entry in step.items():
                real = entry._replace(blob=blobs.get(entry.blob, entry.blob)) if entry else None
                if real != written.get(path, self._remote(path)):
                    changed[path] = real
            written |= changed
            commits.append(changed)
        return commits

    def _remote(self, path: str) -> TreeEntry | None:
        """Return the remote's version of a file that either side has changed."""
        return self._theirs.after.get(path, self._ours.before.get(path))

    def _is_contested(self, path: str) -> bool:
        return (
            path in self._contested
            or path in self._theirs.after
            or self._unblocked_path(path) != path
        )

    def _merge_contested(self) -> Iterator[tuple[str, TreeEntry | None]]:
        """Merge every contested file, following either side's renames. Yields paths and entries."""
        our_moves: dict[str, str] = {}
        for path in sorted(self._contested):
            old = self._ours.origin(path)
            # Our rename is not followed onto another file of the remote's.
            if old and (not self._remote(path) or self._their_moves.get(old) == path):
                our_moves[old] = path
        unmoved = self._contested - set(our_moves.values())
        for origin in sorted(unmoved | set(our_moves)):
            our_path = our_moves.get(origin, origin)
            their_path = self._their_moves.get(origin, origin)
            if their_path != our_path and self._ours.after.get(their_path):
                their_path = origin  # we have another file under their new name
            yield from self._merge_one(origin, our_path, their_path).items()

    def _merge_one(self, origin: str, our_path: str, their_path: str) -> Files:
        """Merge the file that is at `origin` in the base, and at these paths on the two sides."""
        base = self._ours.before[origin]
        ours = self._ours.after[our_path]
        theirs = self._remote(their_path)
        if ours is None:  # deleted here
            if theirs is None:
                return {}
            if theirs == base:
                return {their_path: None}
            self._context.tell(edit_kept(their_path))
            return {}
        target = self._unblocked_path(our_path) if their_path == origin else their_path
        if theirs is None and base:  # deleted there
            if ours == base:
                return {}  # at most moved here
            self._context.tell(edit_kept(target))
        vacated: Files = {their_path: None} if theirs else {}
        return vacated | self._merge_file(target, base, (our_path, ours), (their_path, theirs))

    def _unblocked_path(self, path: str) -> str:
        """Return the path, or another if the remote has a folder for our file or the reverse."""
        seed = self._onto.encode()  # A later clash of the same name must get another path.
        if path in self._their_folders:
            return beside(path, self._context.member, seed)
        for folder in map(str, PurePosixPath(path).parents):
            if self._theirs.after.get(folder):
                return beside(folder, self._context.member, seed) + path.removeprefix(folder)
        return path
