"""Restore what a removal in the ledger took out, or dismiss the removal as intended.

`git_sync.py` calls these for `chorus sync --restore` and `chorus sync --dismiss`. They are no step
of `run.py`: what a sync brings back unasked is in `merge_repair.py`.
"""

from chorus.errors import NotFound
from chorus.model.limits import NOTE_BYTES
from chorus.model.merge.repair.losses import Loss
from chorus.model.merge.repair.restoring import bring_back
from chorus.model.merge.sides import Side
from chorus.model.paths import beside
from chorus.model.text import counted, decode, encode
from chorus_adapters.disk.files import file_at, size_of
from chorus_adapters.git.plumbing.objects import Files
from chorus_adapters.git.plumbing.records import (
    DISMISSED,
    FILE,
    RESTORED,
    Delta,
    TreeEntry,
    read_diff,
    read_tree,
)
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.removals.large_deletions import is_blank
from chorus_adapters.git.sync.removals.ledger import (
    MERGE,
    OLD_COPY,
    SETTINGS,
    Ledger,
    LedgerItem,
    LostFile,
    LostText,
)
from chorus_adapters.git.sync.update_files import update_files

_SHORTEST_ID = 4  # characters of an id that a member must give


def restore(context: SyncContext, id: str | None) -> None:
    """Restore one removal, or all that are open. Each is a commit. Needs the sync lock."""
    ledger = Ledger(context)
    items = [_named(ledger, id)] if id is not None else ledger.open_items()
    if not items:
        context.tell("There is nothing to restore: no removal is open.")
    for item in reversed(items):  # The latest first, as one would undo them.
        with context.checkout.exclusive():
            _Restoring(context, ledger, item).run()
        ledger.close(item.id)
        ledger.save(prune=False)
    ledger.save()


def dismiss(context: SyncContext, ids: list[str]) -> None:
    """Close removals for every member, by a commit that changes no file. Needs the sync lock."""
    checkout, ledger = context.checkout, Ledger(context)
    items = [item for item in (_named(ledger, id) for id in ids) if not item.dismissed_by]
    if not items:
        context.tell("There is nothing to dismiss: no such removal is open.")
        return
    what = counted(len(items), "removal")
    with checkout.exclusive():
        head = checkout.layout.head()
        trailers = {DISMISSED: ",".join(item.id for item in items)}
        draft = context.draft(f"dismiss {what}", {}, trailers)
        checkout.advance(head, context.write(head, [draft]), {}, [])
    for item in items:
        ledger.close(item.id, dismissed_by=context.member)
    ledger.save()
    context.tell(f"Dismissed {what}, for every member. The text stays in the history.")


def _named(ledger: Ledger, id: str) -> LedgerItem:
    """Find the one item whose id starts with `id`, or raise `NotFound`."""
    start = id.strip().lower()
    matching = ledger.find(start) if len(start) >= _SHORTEST_ID else []
    if len(matching) != 1:
        ids = ", ".join(item.id for item in ledger.open_items()[:20])
        raise NotFound(
            f"No removal has the id {id[:40]!r}; it may be restored already. "
            + (f"The open ones are: {ids}." if ids else "None is open.")
        )
    return matching[0]


def _outcome(item: LedgerItem, paths: list[str]) -> str:
    if not paths:
        return f"Nothing of {item.id} came back."
    where = paths[0] if len(paths) == 1 else counted(len(paths), "file")
    return f"Restored {item.id} in {where}."


class _Restoring:
    """This restores one item: it commits what comes back, and then updates the live files.

    A file may also have been lost on disk alone, by a deletion that sync refused to commit.
    """

    def __init__(self, context: SyncContext, ledger: Ledger, item: LedgerItem) -> None:
        self._context, self._ledger, self._item = context, ledger, item
        self._checkout, self._objects = context.checkout, context.checkout.objects
        self._head = context.checkout.layout.head()
        self._paths = list(item.as_removal().paths)
        places = [*self._paths, *(file.moved_to for file in item.files if file.moved_to)]
        self._tree = read_tree(context.checkout.git, self._head, places)
        self._files: Files = {}  # to commit
        self._on_disk: dict[str, Delta] = {}  # for files that are missing there, whatever git has

    def run(self) -> None:
        context, item = self._context, self._item
        held = context.check.by_name(self._paths, new=())
        for file in item.files:
            if file.path not in held:
                self._restore_file(file)
        for text in item.texts:
            if text.path not in held:
                self._restore_text(text)
        tip = self._head
        # A deletion that was never committed is nobody else's concern.
        if self._files or not self._on_disk:
            draft = context.draft(f"restore {item.id}", self._files, {RESTORED: item.id})
            tip = context.write(self._head, [draft])
        deltas = read_diff(self._checkout.git, self._head, tip, renames=False) if tip else []
        by_path = {delta.path: delta for delta in deltas} | self._on_disk
        update_files(context, self._head, tip, list(by_path.values()), [])
        context.tell(_outcome(item, sorted(by_path)))

    def _restore_file(self, file: LostFile) -> None:
        """Plan the return of a whole file.

        If its path is in use, broken settings are replaced, a version that a merge or an old copy
        lost is put beside today's, and a deleted file stays away.
        """
        path, committed = file.path, self._tree.get(file.path)
        if file.moved_to and not committed and file.moved_to in self._tree:
            self._files |= {file.moved_to: None, path: self._tree[file.moved_to]}  # Move it back.
            return
        live = file_at(self._checkout.layout.root, path)
        # Of a large file it only matters that it is there, and not blank.
        data = self._checkout.live(path) if size_of(live) <= NOTE_BYTES else b"large"
        is_gone = data is None or is_blank(path, data)
        if not is_gone:
            if self._item.kind in (MERGE, OLD_COPY):
                path = beside(path, "restored", file.entry.blob.encode())
            elif self._item.kind != SETTINGS:
                return  # Someone has made it anew.
        if committed != file.entry and self._holds_credential(file):
            return
        if self._tree.get(path) != file.entry:
            self._files[path] = file.entry
        if is_gone or self._item.kind == SETTINGS:
            live_entry = None if data is None else TreeEntry(FILE, self._objects.add(data))
            self._on_disk[path] = Delta(path, path, live_entry, file.entry)
        if is_gone and file.moved_to:  # The move was never committed.
            self._on_disk[file.moved_to] = Delta(file.moved_to, file.moved_to, file.entry, None)

    def _holds_credential(self, file: LostFile) -> bool:
        check, data = self._context.check, self._objects.read_small(file.entry)
        if data is None:
            hold = check.by_chunks(file.path, self._objects.chunks(file.entry))
        else:
            hold = check.by_content(file.path, None, data)
        if hold:
            self._context.tell(f"{hold.cause}, so it was not restored. It is in `chorus history`.")
        return hold is not None

    def _restore_text(self, text: LostText) -> None:
        """Plan the return of lost text, by merging it into the note as it is committed now."""
        committed = self._tree.get(text.path)
        now = decode(self._objects.read_small(committed) or b"")
        whole = self._ledger.loss_of(text)
        if not now.strip():  # The note is gone or empty, so all of it comes back.
            whole = Loss(whole.had, "")
        loss = whole.without_credentials()
        if loss != whole:
            self._context.tell(f"A credential that was removed from {text.path} stays out.")
        side = Side(now, self._context.author_at(self._head, text.path), 1)
        style = self._context.merge_style(text.path)
        restored = bring_back(loss, side, text.writer, style) if now.strip() else loss.had
        if restored.strip() and restored != now and not self._objects.is_large(committed):
            mode = committed.mode if committed else FILE
            self._files[text.path] = TreeEntry(mode, self._objects.add(encode(restored)))
