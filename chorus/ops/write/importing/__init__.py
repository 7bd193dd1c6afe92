"""Import what a team already has, for `chorus import`: decision records, memories or any Markdown.

The *source* is the folder or file that is imported. An import goes through these modules in turn:

1. `reading` reads the source's files, before the write lock is taken.
2. `earlier` matches them with the notes that earlier imports made, and gives an item for each file.
3. `placing` checks the new items for duplicates, and chooses their paths in the vault.
4. `notes` writes the notes, and `links` points their links at those paths.

The operation is declared here, and `items` holds the record that steps 2 to 4 fill in.
Without `apply`, the same plan is made and reported, but not written.
"""

import os
from dataclasses import KW_ONLY, dataclass

from chorus.errors import NotFound, Unsupported, UsageError
from chorus.model.credentials.detector import mask_credentials
from chorus.model.paths import is_private
from chorus.model.text import counted
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ops.write.importing.earlier import EarlierImports
from chorus.ops.write.importing.items import CREATE, UPDATE, ImportItem
from chorus.ops.write.importing.notes import NotePlanner
from chorus.ops.write.importing.placing import place
from chorus.ops.write.importing.reading import FORMATS, read_source
from chorus.vault import Vault, privacy, require_member
from chorus.vault.draft import Draft
from chorus.vault.writing import write


@dataclass(frozen=True)
class ImportedNote:
    source: str  # relative to the imported folder
    path: str | None  # of its note; for a duplicate, of the note that was there
    action: str  # create, update, unchanged, duplicate or skip
    reason: str | None = None  # why it was left out, or what to check
    private: bool = False


@dataclass(frozen=True)
class Imported(Result):
    notes: tuple[ImportedNote, ...]
    format: str
    applied: bool
    attachments: tuple[str, ...]  # the paths of those that are copied


@dataclass(frozen=True)
class ImportOperation(VaultOperation[Imported]):
    """Preview the import of a folder or a Markdown file, or with `apply` make it.

    `format` is adr, claude, basic-memory or markdown, and is detected unless given. `force` passes
    the duplicate gate. Repeating an import takes only what has changed.
    """

    effect = Effect.CHANGES

    path: str | os.PathLike[str]
    _: KW_ONLY
    format: str | None = None
    apply: bool = False
    force: bool = False

    @property
    def may_wait(self) -> bool:
        return False  # The files may be gone when the queue is replayed.

    def run(self, vault: Vault) -> Imported:
        require_member(vault.config)
        if self.format is not None and self.format not in FORMATS:
            raise UsageError(f"{self.format[:40]!r} is no format. Use {', '.join(FORMATS)}.")
        if vault.open_source is None:
            raise Unsupported("This vault cannot read other folders. Use `Chorus.open`.")
        source = vault.open_source(os.fspath(self.path))
        format, documents, left_out = read_source(vault, source, self.format)
        if not documents and not left_out:
            raise NotFound(f"{self.path} holds no Markdown files. Name a folder that does.")
        vault.notify(*source.notices)
        earlier = EarlierImports(vault, source)
        earlier.catch_up()  # The first call is slow, so other writers should not wait for it.

        def plan(draft: Draft) -> tuple[list[ImportItem], NotePlanner]:
            earlier.catch_up()
            items = earlier.match(documents)
            place(vault, draft, items, force=self.force)
            planner = NotePlanner(vault, draft, source, earlier, items)
            planner.plan()
            return items, planner

        # The commit's subject counts no files, since some of them may be private.
        items, planner = write(vault, "import", FORMATS[format], plan, apply=self.apply)
        written = [item for item in items if item.action in (CREATE, UPDATE)]
        if self.apply:
            earlier.keep_texts(written)
        if any(is_private(item.path) for item in written):
            privacy.warn_if_folder_is_shared(vault)
        _report_broken_links(vault, planner.links.broken)
        notes = _outcomes(items, left_out)
        return Imported(notes, format, self.apply, tuple(planner.links.copied))


def _outcomes(items: list[ImportItem], left_out: dict[str, str]) -> tuple[ImportedNote, ...]:
    """List what became of each file, in the order of their paths in the source."""
    notes = [_outcome(item) for item in items]
    notes += [ImportedNote(path, None, "skip", reason) for path, reason in left_out.items()]
    return tuple(sorted(notes, key=lambda note: note.source))


def _outcome(item: ImportItem) -> ImportedNote:
    reason = item.reason or None
    return ImportedNote(
        item.document.path, item.path or None, item.action, reason, is_private(item.path)
    )


def _report_broken_links(vault: Vault, broken: list[str]) -> None:
    if broken:
        examples = mask_credentials("; ".join(broken[:3]))
        vault.notify(
            f"Left as typed: {counted(len(broken), 'link')} to files that are missing or were not "
            f"imported ({examples}). After the import, `chorus lint` lists them."
        )
