"""Find the notes that earlier imports made, and the text that each had when it was imported.

With these, a repeated import updates a note and does not create it again. A note is recognised by
its `import_id` property, so this follows a rename and works for any member.

The source is the folder or file that is imported. This file also defines the value of `import_id`.
It calls that a `Stamp`, which is unrelated to the stamp of an entry or of a file.

If both a note and its source file have changed, the text of the last import is the base for merging
them. Git's history may lack that text, as it does for a private note, so `keep_texts` saves such
texts in `imports/` in the state folder. That is outside the vault, so the store is not used for it.
"""

import hashlib
import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from chorus import lazy
from chorus.model.imports.document import Document
from chorus.model.limits import NOTE_BYTES
from chorus.model.merge.note import merge_note
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle
from chorus.model.note import IMPORTED_FROM, Note
from chorus.model.paths import file_name, is_private
from chorus.model.text import BOM, encode, fold, with_newline
from chorus.ops.write.importing.items import UNCHANGED, UPDATE, ImportItem
from chorus.ports.history import History
from chorus.ports.source import Source
from chorus.ports.store import Blob
from chorus.vault import Vault

STAMP = "import_id"  # the property that holds a `Stamp`

_STAMP_LINE = lazy.pattern(rf"^{STAMP}:.*\n", re.MULTILINE)


class Stamp(NamedTuple):
    """A stamp is an imported note's `import_id`, which is these three hashes."""

    source_id: str  # of where the file is
    version: str  # of the file's text
    note_version: str  # of the note that was made of it

    @classmethod
    def of(cls, note: Note) -> "Stamp | None":
        hashes = note.value(STAMP).removeprefix("v1-").split("-")
        return cls(*hashes) if len(hashes) == len(cls._fields) else None

    @property
    def line(self) -> str:
        return f"{STAMP}: v1-{'-'.join(self)}\n"


def short_hash(text: str) -> str:
    return hashlib.sha256(encode(text)).hexdigest()[:12]


def without_stamp(text: str) -> str:
    return _STAMP_LINE.sub("", with_newline(text.removeprefix(BOM), "\n"), count=1)


def merged(base: str, live: str, new: str) -> str:
    """Make the change from `base` to `new` in a note that members may have changed too."""
    return merge_note(base, Side(live, "vault", 0), Side(new, "source", 1), MergeStyle.NOTE)


class EarlierImports:
    """This knows the vault's imported notes, for the import of one source."""

    def __init__(self, vault: Vault, source: Source) -> None:
        self._vault = vault
        self._source = source
        self._seen: set[str] = set()  # the paths that `catch_up` has read
        self._notes: dict[str, tuple[Note, Stamp]] = {}  # the imported ones among those, by path
        self._by_id: dict[str, str] = {}  # their paths, by `Stamp.source_id`
        self._texts_folder = vault.config.state / "imports"

    def catch_up(self) -> None:
        """Find the imported notes among those that are new since the last call.

        The first call reads every note that is not agent-written, so make it before taking the
        write lock.
        """
        paths = {card.path for card in self._vault.index.cards() if not card.agent_written}
        unseen = sorted(paths - self._seen)
        self._seen = paths
        self._notes = {path: each for path, each in self._notes.items() if path in paths}
        blobs = self._vault.store.read_many(unseen, limit=NOTE_BYTES)
        for path, blob in zip(unseen, blobs, strict=True):
            if isinstance(blob, Blob) and STAMP.encode() in blob.data:
                note = Note.decode(path, blob.data)
                if stamp := Stamp.of(note):
                    self._notes[path] = note, stamp
        self._by_id = {stamp.source_id: path for path, (_, stamp) in self._notes.items()}

    @property
    def has_private(self) -> bool:
        return any(map(is_private, self._notes))

    def source_id(self, path: str) -> str:
        """Return a file's id, which is the same whichever of the folders above it is imported."""
        source = self._source
        place = f"{source.identity}/{source.prefix}" if source.identity else f"{source.folder}/"
        return short_hash(posixpath.normpath(place + path))

    def path_of(self, path: str) -> str | None:
        """Given a file's path in the source, return that of the note which an import made of it.

        The file itself need not be part of this import.
        """
        return self._by_id.get(self.source_id(path)) if self._by_id else None

    def match(self, documents: Sequence[Document]) -> list[ImportItem]:
        """Return an item for each file, with its earlier note if it has one."""
        items = [ImportItem(document, self.source_id(document.path)) for document in documents]
        paths = {
            item: self._by_id[item.source_id] for item in items if item.source_id in self._by_id
        }
        unmatched = [item for item in items if item not in paths]
        paths |= self._from_a_copy(unmatched, taken=set(paths.values()))
        for item, path in paths.items():
            item.earlier, stamp = self._notes[path]
            item.path, item.source_id = path, stamp.source_id
            item.action = UNCHANGED if stamp.version == item.document.version else UPDATE
        return items

    def _from_a_copy(self, items: list[ImportItem], taken: set[str]) -> dict[ImportItem, str]:
        """Match files with the notes that were imported from another copy of their folder.

        A path alone proves nothing, since any two folders may have a README. So a file must also
        have the text that was imported, or else its note's title. Matches by title count only if
        there are more matches by text. `taken` holds the paths of the notes that have a file.
        """
        # The notes' paths, each under `VERSION/FILE NAME` and under `TITLE/FILE NAME`.
        candidates: dict[str, list[str]] = defaultdict(list)
        for path, (note, stamp) in self._notes.items():
            if path not in taken:
                name = fold(file_name(note.value(IMPORTED_FROM)))
                candidates[f"{stamp.version}/{name}"].append(path)
                candidates[f"{note.title}/{name}"].append(path)

        def take_note(document: Document, version_or_title: str) -> str | None:
            name = fold(file_name(document.path))
            for path in candidates.get(f"{version_or_title}/{name}", ()):
                if path not in taken and self._may_be_from(path, document):
                    taken.add(path)
                    return path
            return None

        by_text: dict[ImportItem, str] = {}
        for item in items:
            if note_path := take_note(item.document, item.document.version):
                by_text[item] = note_path
        by_title: dict[ImportItem, str] = {}
        for item in items:
            if item not in by_text and (note_path := take_note(item.document, item.document.title)):
                by_title[item] = note_path
        return by_text | by_title if len(by_text) > len(by_title) else by_text

    def _may_be_from(self, path: str, document: Document) -> bool:
        """Return whether the note's `imported_from` ends with the file's path, or the reverse."""
        note, _ = self._notes[path]
        earlier = fold(f"/{note.value(IMPORTED_FROM)}")
        now = fold(f"/{self._source.prefix}{document.path}")
        return earlier.endswith(now) or now.endswith(earlier)

    def imported_text(self, live: Note) -> str | None:
        """Return the note as its last import gave it, from which to tell what members changed."""
        stamp = Stamp.of(live)
        if stamp is None:
            return None
        for text in self._versions(live, stamp):
            if short_hash(without_stamp(text)) == stamp.note_version:
                return text
        return None

    def _versions(self, live: Note, stamp: Stamp) -> Iterator[str]:
        """Yield the texts that may be the imported one, the cheapest to get first."""
        yield live.text
        if kept := self._kept_texts.get(stamp.note_version):
            yield kept
        history = self._vault.backend.history
        if history is not None:
            yield from _imported_texts_in(history, live.path)

    def keep_texts(self, items: Sequence[ImportItem]) -> None:
        """Keep on this machine the imported texts that git's history will not have."""
        has_history = self._vault.backend.history is not None
        texts = {
            short_hash(without_stamp(item.text)): item.text
            for item in items
            if item.action == UPDATE or not has_history or is_private(item.path)
        }
        if texts:
            file = self._texts_folder / f"{short_hash(''.join(texts))}.json"
            # Without the file, a later import leaves a changed note alone and says so.
            with suppress(OSError):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.touch(mode=0o600)
                file.write_text(json.dumps(texts), encoding="utf-8")

    @cached_property
    def _kept_texts(self) -> dict[str, str]:
        texts: dict[str, str] = {}
        for file in self._texts_folder.glob("*.json"):
            with suppress(OSError, ValueError, TypeError):
                texts.update(json.loads(file.read_bytes()))
        return texts


def _imported_texts_in(history: History, path: str) -> Iterator[str]:
    """Yield the text that each import gave a note, oldest first, as rebuilt from its commits."""
    imported = ""
    for commit in reversed(history.commits(path=path)):
        if commit.operation != "import":
            continue
        for file in commit.files:
            versions = history.files_at([(f"{commit.id}^", file.path), (commit.id, file.path)])
            before, after = ((data or b"").decode(errors="replace") for data in versions)
            if not before or not imported:
                imported = after
            elif Stamp.of(Note("", before)) != Stamp.of(Note("", after)):
                # `after` also holds what members had added, so take only this import's change.
                imported = merged(before, imported, after)
            yield imported
