"""Bringing the live files from one commit to another, keeping every uncommitted edit."""

from collections.abc import Iterator

from chorus.model.text import fold
from chorus_adapters.folder.steps import Edit
from chorus_adapters.folder.swap import with_save
from chorus_adapters.git.changes import Changes
from chorus_adapters.git.context import UNKNOWN, Context
from chorus_adapters.git.conversion import Conversion
from chorus_adapters.git.markers import without_live_markers
from chorus_adapters.git.names import safe_name
from chorus_adapters.git.records import EXECUTABLE, SUBMODULE, Delta, Entry


class Arrival:
    def __init__(self, context: Context, changes: Changes) -> None:
        self._context = context
        self._checkout = context.checkout
        self._changes = changes
        self.files = changes.after
        self._leaving = {fold(path): path for path, entry in self.files.items() if not entry}
        safe = (path for path in self.files if safe_name(path) == path)
        self._conversion = Conversion(self._checkout.git, self._checkout.objects, safe)

    def edits(self) -> Iterator[Edit]:
        for delta in self._changes.deltas():
            old, new = _on_disk(delta.old_path, delta.old), _on_disk(delta.path, delta.new)
            for edit in self._edits(delta._replace(old=old, new=new)) if old or new else ():
                if edit.old != edit.new or edit.executable is not None:
                    yield edit

    def _edits(self, delta: Delta) -> Iterator[Edit]:
        path, old_path, old, _ = delta
        previous = self._checkout.live(old_path) if old else None
        moves = path != old_path
        in_the_way = self._untracked(path) if moves or not old else None
        edit = self._edit(delta, previous or in_the_way)
        edits = [edit._replace(old=in_the_way if moves or not old else previous)]
        if old and previous is not None:
            if moves:
                yield Edit(old_path, previous, None, edit.members, edit.style, moved_to=path)
            base = self._conversion.live(old_path, old, previous)
            if previous != base and self._conversion.stored(old_path, previous) != old.blob:
                clean = without_live_markers(self._context, old_path, previous)
                saved = clean[old_path] if len(clean) == 1 else previous
                edits = list(with_save(edits[0], base, saved))
        if in_the_way is not None:
            edits[:1] = with_save(edits[0], None, in_the_way)
        yield from edits

    def _edit(self, delta: Delta, like: bytes | None) -> Edit:
        path, _, old, new = delta
        was, now = (bool(entry and entry.mode == EXECUTABLE) for entry in (old, new))
        record = self._changes.authors.get(path)
        return Edit(
            path,
            None,
            self._conversion.live(path, new, like) if new else None,
            (self._context.member, self._context.author(record) if record else UNKNOWN),
            self._context.merge_style(path),
            executable=now if now or was else None,
        )

    def _untracked(self, path: str) -> bytes | None:
        """Where case is ignored, a file that is leaving answers to its new name as well."""
        root, leaving = self._checkout.layout.root, self._leaving.get(fold(path))
        data = self._checkout.live(path)
        if data is not None and leaving and (root / leaving).exists():
            return None if (root / leaving).samefile(root / path) else data
        return data


def _on_disk(path: str, entry: Entry | None) -> Entry | None:
    return entry if entry and entry.mode != SUBMODULE and safe_name(path) == path else None
