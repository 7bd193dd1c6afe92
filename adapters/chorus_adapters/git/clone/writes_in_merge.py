"""Keep the commits of writes that are made during another git's merge, until that is complete.

A commit on the branch would cut into the merge. Without commits of their own, the writes would be
shared as one hand edit. Together with a real hand edit that deletes a line, they could then look
like the save of an old copy.

So their commits wait on no branch, on top of a *base*: a commit of what git has merged so far. When
sync completes the merge, it repeats them on top of that. The live files have the writes all along.
If the commits cannot be used, as when git has completed the merge itself, no text is lost.
"""

from typing import NamedTuple

from chorus.model.names import fingerprint
from chorus.ports.store import Operation
from chorus_adapters.disk.files import stamp_of
from chorus_adapters.disk.staging import replace_durably
from chorus_adapters.git.clone.checkout import Checkout
from chorus_adapters.git.plumbing.objects import NewCommit, redraft
from chorus_adapters.git.plumbing.records import files_after, parse_deltas, read_diff, read_range


class _Waiting(NamedTuple):
    """The commits after `base`, up to `tip`, are those of the writes."""

    base: str
    tip: str


class WritesInMerge:
    """This holds the waiting commits of the merge that is unfinished now. Needs the write lock."""

    def __init__(self, checkout: Checkout) -> None:
        self._git, self._objects, layout = checkout.git, checkout.objects, checkout.layout
        self._head = layout.head()
        self._file = layout.work / "writes-in-merge"
        # The stamp tells this merge from an earlier one of the same commits, which was given up.
        self._merge = fingerprint(self._head or "", stamp_of(layout.git_dir / "MERGE_HEAD") or "")
        self._waiting = self._read()

    def _read(self) -> _Waiting | None:
        """Return this merge's waiting commits, unless git has pruned them."""
        if not self._file.exists():
            return None
        merge, *commits = self._file.read_text(encoding="utf-8", errors="replace").split(" ")
        if merge != self._merge or self._git.attempt("cat-file", "-e", commits[-1]).status != 0:
            return None
        return _Waiting(*commits)

    def tip(self, member: str) -> str:
        """Return the commit on which the next write builds. For the first, this writes the base."""
        if self._waiting is None:
            options = ("--cached", "--raw", "-z", "--diff-filter=u")  # `u`: none that is unmerged
            staged = parse_deltas(self._git.run("diff-index", *options, "HEAD", "--"))
            draft = self._objects.draft(Operation("sync", member, "merge"), files_after(staged))
            base = self._objects.write(self._head, [draft], member)
            self._waiting = _Waiting(base, base)
        return self._waiting.tip

    def add(self, tip: str) -> None:
        """Keep the commits up to `tip`, which were written on top of `self.tip()`."""
        if self._waiting:
            self._waiting = self._waiting._replace(tip=tip)
            replace_durably(self._file, " ".join([self._merge, *self._waiting]).encode())

    def drafts(self, merge: str) -> list[NewCommit]:
        """Plan the waiting commits anew, to follow the commit `merge`.

        Returns none if `merge` already changes one of their files, as after a `git add`.
        """
        if self._waiting is None:
            return []
        base, tip = self._waiting
        records = read_range(self._git, tip, base)
        drafts = [redraft(record, files_after(record.deltas)) for record in records]
        changed = files_after(read_diff(self._git, base, merge, renames=False))
        return [] if any(changed.keys() & draft.files.keys() for draft in drafts) else drafts
