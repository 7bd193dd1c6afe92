"""Remember which uncommitted edits had incoming changes merged into them, as `load` does.

Such a *draft* is later committed on top of changes that its editor never saw. If it was saved from
an old copy, history alone no longer shows that. So this keeps the last shared commit that the clone
had before the merge, whichever program commits the draft.

A draft is known by its path, and by the committed version that it differs from. Once it is
committed that version changes, so its record applies to that one commit. Elsewhere in this folder,
a draft is a commit that is planned and not yet written.
"""

import json
from collections.abc import Container, Iterable

from chorus_adapters.disk.staging import replace_durably
from chorus_adapters.git.clone.checkout import Checkout
from chorus_adapters.git.plumbing.records import Delta

_COMMITS_KEPT = 100


class MergedDrafts:
    """This reads the clone's record of such drafts, and adds to it."""

    def __init__(self, checkout: Checkout) -> None:
        self._objects = checkout.objects
        self._file = checkout.layout.work / "merged-drafts.json"
        # For each shared commit, oldest first, the drafts that began on it: the blobs by path.
        self._drafts: dict[str, dict[str, list[str]]]
        try:
            self._drafts = json.loads(self._file.read_bytes())
        except (FileNotFoundError, ValueError):
            self._drafts = {}

    def add(self, deltas: list[Delta], shared: str) -> None:
        """Record that these changes were merged into drafts, in a clone that had `shared`."""
        for path, old_path, old, new in deltas:
            if old and new:
                start = self._start_of(old_path, old.blob) or shared
                self._drafts.setdefault(start, {}).setdefault(path, []).append(new.blob)
        self._save()

    def forget_discarded(self, head: str, edited: Container[str]) -> None:
        """Forget the drafts that were never committed, and whose files are no longer `edited`."""
        discarded = [
            (start, path)
            for start, blobs in self._drafts.items()
            for path in blobs
            if path not in edited and self._objects.id_at(head, path) in blobs[path]
        ]
        for start, path in discarded:
            del self._drafts[start][path]
        if discarded:
            self._save()

    def _save(self) -> None:
        newest = dict(list(self._drafts.items())[-_COMMITS_KEPT:])
        replace_durably(self._file, json.dumps(newest).encode())

    def _start_of(self, path: str, blob: str) -> str | None:
        """Return the commit on which a draft began, if changes were merged into it before."""
        starts = (start for start, blobs in self._drafts.items() if blob in blobs.get(path, ()))
        return next(starts, None)

    def last_seen(self, commit: str, paths: Iterable[str]) -> str | None:
        """Return the last shared commit that the editor of these files can have seen.

        Their edits are on top of `commit`. Returns None if nothing was merged into any of them.
        """
        edited = set(paths)
        for start, blobs in self._drafts.items():
            for path in edited & blobs.keys():
                if self._objects.id_at(commit, path) in blobs[path]:
                    return start
        return None
