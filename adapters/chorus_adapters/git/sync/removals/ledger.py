"""Keep this clone's list of removals that may be accidents, with what is needed to restore each.

Every clone finds the same removals in the same commits, and gives them the same ids. A commit
with one of the trailers `Chorus-Restored` and `Chorus-Dismissed` closes them in all clones.
The list is kept in `.git/chorus/removals`. Other files of this folder find the removals, and
`restore.py` restores or dismisses them.

An item is *open* while nobody has dismissed it and its text is still missing. An old copy whose
text came back without a restore is kept, unlisted. Other clones may take it for a deletion, and if
one of their repairs repeats that, the item opens again.

When sync restores text, it leaves out the lines that someone has deleted on purpose. A *suspect* is
the id of a removal that must not count as such a deletion, and `line_changes.is_meant` checks for
that. A restored removal leaves the list but stays a suspect, so suspects have a file of their own.
"""

import json
from collections import Counter
from collections.abc import Callable, Set
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from chorus.model.limits import NOTE_BYTES
from chorus.model.merge.repair.comparing import normalized, units_of
from chorus.model.merge.repair.losses import Loss
from chorus.model.merge.style import MergeStyle
from chorus.model.names import fingerprint
from chorus.model.text import decode, encode
from chorus.ports.removals import Removal
from chorus_adapters.disk.files import file_at, size_of, version_of
from chorus_adapters.disk.staging import replace_durably, write_durably
from chorus_adapters.git.plumbing.records import DISMISSED, RESTORED, CommitRecord, Delta, TreeEntry
from chorus_adapters.git.sync.context import SyncContext
from chorus_adapters.git.sync.removals.line_changes import is_among, line_changes

# The kinds of item.
ENTRIES = "entries"  # An edit removed other members' entries.
OLD_COPY = "old-copy"  # An editor saved an outdated copy of a file.
MERGE = "merge"  # A merge commit dropped work that sync could not restore by itself.
FILES = "files"  # A large part of the vault was deleted or emptied.
SETTINGS = "settings"  # A change broke a settings file in `_agent/`.

_UNLISTED_KEPT = 100  # items that were dismissed, or whose text is back
_SUSPECTS_KEPT = 1000


class LostFile(NamedTuple):
    """A whole file that was deleted, emptied or replaced."""

    path: str
    entry: TreeEntry  # the file as it was
    replaced_by: str | None = None  # the blob that took its place
    moved_to: str | None = None  # where it went, if it is of no use there


class LostText(NamedTuple):
    """Text that is gone from a note. The two versions of its `Loss` are kept as files."""

    path: str
    writer: str  # who wrote the lost text
    had: str  # the name of the file that holds `Loss.had`, the note with that text
    rest: str  # the same for `Loss.rest`, the note without it
    counts: dict[str, int]  # how often each lost unit stood in the note, by its fingerprint


class LedgerItem(NamedTuple):
    """One removal: its kind, the member who made it, a sentence about it, and what it took."""

    id: str
    kind: str
    member: str
    summary: str
    files: list[LostFile]
    texts: list[LostText]
    dismissed_by: str | None = None
    is_back: bool = False  # an old copy's text came back without a restore

    @property
    def is_listed(self) -> bool:
        return not self.dismissed_by and not self.is_back

    def as_removal(self) -> Removal:
        paths = [file.path for file in self.files] + [text.path for text in self.texts]
        return Removal(self.id, self.kind, self.member, tuple(dict.fromkeys(paths)), self.summary)


class Ledger:
    """This reads and saves the list. Only a process that holds the sync lock may change it."""

    def __init__(self, context: SyncContext) -> None:
        self._context = context
        self._folder = context.checkout.layout.work / "removals"
        self._file = self._folder / "ledger.json"
        self._items = self._read()
        self._saved = dict(self._items)
        self._unsaved_texts: dict[str, bytes] = {}
        # The ids as they were read, by which `new_items` tells what is new.
        self._listed_at_start = {id for id, item in self._items.items() if item.is_listed}
        self._known_at_start = set(self._items)
        self._suspects_file = self._folder.with_name("suspects.txt")
        self._suspects: dict[str, None] = {}  # oldest first
        with suppress(FileNotFoundError):
            self._suspects = dict.fromkeys(decode(self._suspects_file.read_bytes()).split())
        self._saved_suspects = list(self._suspects)
        context.reported_removals.update(self._suspects)

    def __contains__(self, id: str) -> bool:
        return id in self._items

    def all_items(self) -> list[LedgerItem]:
        return list(self._items.values())

    def find(self, start: str) -> list[LedgerItem]:
        """The items, open or dismissed, whose id starts so."""
        items = self._items.values()
        return [item for item in items if item.id.startswith(start) and not item.is_back]

    def open_items(self) -> list[LedgerItem]:
        """Those that nobody has dismissed, and whose text is still missing from the live files."""
        is_missing = self._missing_test()
        return [item for item in self._items.values() if item.is_listed and is_missing(item)]

    def add(self, item: LedgerItem) -> None:
        self._items[item.id] = item
        # Entries are meant to be taken out of a list, such as an inbox. So a removal from lists
        # alone becomes a suspect only when someone restores it.
        styles = {self._context.merge_style(text.path) for text in item.texts}
        if item.kind == OLD_COPY or (item.kind == ENTRIES and styles != {MergeStyle.LIST}):
            self._suspect(item.id)

    def _suspect(self, id: str) -> None:
        self._suspects[id] = None
        self._context.reported_removals.add(id)

    def close(self, id: str, *, dismissed_by: str | None = None) -> None:
        """Close an item as restored, or with `dismissed_by` as dismissed.

        A dismissed item stays for a while, so that it can still be restored by its id.
        """
        item = self._items.pop(id, None)
        if dismissed_by:
            self._suspects.pop(id, None)
            self._context.reported_removals.discard(id)
        else:
            self._suspect(id)
        if item and dismissed_by:
            self._items[id] = item._replace(dismissed_by=dismissed_by, is_back=False)

    def follow(self, record: CommitRecord, but: Set[str] = frozenset()) -> None:
        """Update the items for a later commit, which may close them, or rename or edit their notes.

        An item whose id is in `but` can be closed, but is not updated for changes to its notes.
        """
        for id in record.listed(RESTORED):
            self.close(id)
        for id in record.listed(DISMISSED):
            self.close(id, dismissed_by=self._context.author(record))
        changed = {delta.old_path: delta for delta in record.deltas}
        for item in list(self._items.values()):
            is_followed = not item.dismissed_by and item.id not in but
            if is_followed and any(text.path in changed for text in item.texts):
                texts = [self._after(record, changed.get(text.path), text) for text in item.texts]
                is_back = item.is_back and not self._is_repeated(item, record)
                self.add(item._replace(texts=texts, is_back=is_back))

    def _is_repeated(self, item: LedgerItem, record: CommitRecord) -> bool:
        """Whether a commit that restores takes some of the item's text out again."""
        if not record.is_restoring:
            return False
        for text in item.texts:
            removed = line_changes(self._context, [record], {text.path}).removed_again
            if any(is_among(unit, removed) for unit in self.loss_of(text).lost_units()):
                return True
        return False

    def _after(self, record: CommitRecord, delta: Delta | None, text: LostText) -> LostText:
        """Update lost text for a later commit, which may rename its note or delete lines.

        If the commit deletes a lost line on purpose, that line had come back and is not wanted. So
        it is no longer part of what this item restores. If the commit restores a line, that line is
        wanted, and this item no longer deletes it again.
        """
        if delta is None:
            return text
        if delta.new is None:
            return text._replace(path=delta.path)
        changes = line_changes(self._context, [record], {delta.path})
        if record.is_restoring and changes.added:
            loss = self.loss_of(text).keeping(lambda unit: is_among(unit, changes.added))
        elif changes.removed:
            loss = self.loss_of(text).without_deleted(lambda unit: is_among(unit, changes.removed))
        else:
            return text._replace(path=delta.path)
        return self.lost_text(delta.path, text.writer, loss)

    def lost_text(self, path: str, writer: str, loss: Loss) -> LostText:
        """Turn a loss into the form that an item holds. `loss_of` turns it back."""
        had = _unit_counts(loss.had)
        counts = {key: had[key] for key in map(_unit_key, loss.lost_units())}
        return LostText(path, writer, self._keep(loss.had), self._keep(loss.rest), counts)

    def loss_of(self, text: LostText) -> Loss:
        def read(name: str) -> str:
            unsaved = self._unsaved_texts.get(name)
            return decode((self._folder / name).read_bytes() if unsaved is None else unsaved)

        return Loss(read(text.had), read(text.rest))

    def save(self, *, prune: bool = True) -> None:
        """Write the list. `prune` closes the items whose text is back in the live files."""
        if prune:
            self._prune()
        if self._items != self._saved:
            self._write()
        suspects = list(self._suspects)[-_SUSPECTS_KEPT:]
        if suspects != self._saved_suspects:
            replace_durably(self._suspects_file, "\n".join(suspects).encode())
            self._saved_suspects = suspects

    def _prune(self) -> None:
        is_missing = self._missing_test()
        items = []
        for item in self._items.values():
            has_lost_text = any(text.counts for text in item.texts)
            if not item.is_back and is_missing(item):
                items.append(item)
            elif item.kind == OLD_COPY and has_lost_text and not item.dismissed_by:
                items.append(item._replace(is_back=True))
        too_old = [item.id for item in items if not item.is_listed][:-_UNLISTED_KEPT]
        self._items = {item.id: item for item in items if item.id not in too_old}

    def new_items(self) -> list[LedgerItem]:
        """The items that have come in, or were opened again, since the list was read."""
        new = []
        for item in self._items.values():
            earlier = self._known_at_start if item.dismissed_by else self._listed_at_start
            if item.id not in earlier and not item.is_back:
                new.append(item)
        return new

    def _keep(self, text: str) -> str:
        """Hold a text until the next save, and return the name of the file that it will get."""
        data = encode(text)
        name = version_of(data)
        self._unsaved_texts[name] = data
        return name

    def _missing_test(self) -> Callable[[LedgerItem], bool]:
        """Return a test for whether the live files still lack some of what an item took."""
        checkout = self._context.checkout

        @cache
        def live(path: str) -> bytes | None:
            """Read a live file, or give None if it is gone. A large one gives only its size."""
            size = size_of(file_at(checkout.layout.root, path))
            try:
                return checkout.live(path) if size <= NOTE_BYTES else b"%d" % size
            except OSError:
                return None

        counts = cache(lambda path: _unit_counts(decode(live(path) or b"")))

        def is_gone(file: LostFile, kind: str) -> bool:
            data = live(file.path)
            if data is None:
                return True
            if kind == SETTINGS:
                return self._context.rules.settings_problem(file.path, data) is not None
            if kind in (MERGE, OLD_COPY) and file.replaced_by:
                # The lost version is missing whatever else has taken its place.
                return checkout.objects.id_of(data) != file.entry.blob
            # Otherwise it is missing only while the file is as the removal left it.
            live_blobs = {checkout.objects.id_of(data), checkout.objects.id_of(_with_lf(data))}
            return file.replaced_by in live_blobs

        def is_missing(item: LedgerItem) -> bool:
            if any(is_gone(file, item.kind) for file in item.files):
                return True
            # Text is missing while one of its units stands in the note less often than it did.
            return any(Counter(text.counts) - counts(text.path) for text in item.texts)

        return is_missing

    def _read(self) -> dict[str, LedgerItem]:
        try:
            saved = json.loads(self._file.read_bytes())
        except (FileNotFoundError, ValueError):
            return {}
        items = {}
        for fields in saved:  # JSON has turned each named tuple into a list.
            item = LedgerItem(*fields)
            files = [LostFile(path, TreeEntry(*entry), *more) for path, entry, *more in item.files]
            texts = [LostText(*text) for text in item.texts]
            items[item.id] = item._replace(files=files, texts=texts)
        return items

    def _write(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        texts = [text for item in self._items.values() for text in item.texts]
        needed = {name for text in texts for name in (text.had, text.rest)}
        for name in needed & self._unsaved_texts.keys():
            write_durably(self._folder / name, self._unsaved_texts.pop(name))
        replace_durably(self._file, json.dumps(list(self._items.values())).encode())
        self._saved = dict(self._items)
        for file in self._folder.iterdir():
            if file != self._file and file.name not in needed:
                file.unlink()


def _with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def _unit_key(unit: str) -> str:
    return fingerprint(normalized(unit))


def _unit_counts(text: str) -> Counter[str]:
    return Counter(map(_unit_key, units_of(text)))
