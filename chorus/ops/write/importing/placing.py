"""Take each new file of an import through the duplicate gate, and choose its note's path."""

from collections.abc import Hashable, Sequence
from functools import cache

from chorus.errors import Unsupported
from chorus.model.imports.decision_records import SUPERSEDED
from chorus.model.imports.document import Document
from chorus.model.names import slug
from chorus.model.paths import PRIVATE, file_name, folder_of, is_private
from chorus.ops.write.importing.items import CREATE, DUPLICATE, UPDATE, ImportItem
from chorus.ports.index import NoteSummary
from chorus.vault import Vault, gate, privacy
from chorus.vault.draft import Draft


def place(vault: Vault, draft: Draft, items: Sequence[ImportItem], *, force: bool) -> None:
    """Give each new item its path, or mark it as a duplicate or as skipped."""
    for item in items:
        _check_privacy(vault, item)
    new = [item for item in items if item.action == CREATE]
    if not new:
        return
    mode = vault.config.dup_gate
    titles = [item.document.title for item in new]
    imported = {item.path for item in items if item.earlier}
    checked = gate.BatchGate(vault, titles if mode != "off" else [], ignoring=imported)
    for item in items:
        if item.earlier:
            checked.add(_summary(item), _scope(item.document))
    paths = _Paths(vault, draft)
    for done, item in enumerate(new, 1):
        vault.progress("Checking for duplicates", done, len(new))
        document = item.document
        item.reason = document.remark
        if mode != "off" and (same := checked.same(_summary(item), _scope(document))):
            item.reason = f"{gate.describe(same)} has this subject"
            if mode == "block" and not force:
                item.action, item.path = DUPLICATE, same.path
                continue
        item.path = paths.choose(item)
        checked.add(_summary(item), _scope(document))


def _check_privacy(vault: Vault, item: ImportItem) -> None:
    """Skip a private file that would end up where others read it."""
    if not item.document.is_private:
        return
    if item.action == UPDATE and not is_private(item.path):
        item.skip("it is private and its note is shared, so the change was not copied")
    elif item.action == CREATE:
        try:
            privacy.require_private_folder(vault)
        except Unsupported:
            item.skip("it is private, and this backend keeps nothing on this machine alone")


def _summary(item: ImportItem) -> NoteSummary:
    """Return the summary of an item that the gate compares.

    It is marked as agent-written, so that the gate goes by its title and not by its file name.
    """
    document = item.document
    path = item.path or (PRIVATE if document.is_private else "")
    is_superseded = document.status.lower() == SUPERSEDED
    return NoteSummary(path, document.title, document.kind, None, (), None, True, is_superseded)


def _scope(document: Document) -> Hashable:
    """Return what two files of one import must share, besides a title, to be duplicates.

    People repeat a title on purpose in another folder, on another day or under another number.
    """
    if document.kind in gate.NAMED_THINGS:
        return ()
    return folder_of(document.path), document.number, document.created


class _Paths:
    """This chooses paths that no file has, and that no other note of the import has been given."""

    def __init__(self, vault: Vault, draft: Draft) -> None:
        self._vault = vault
        self._draft = draft
        self._folder_slug = cache(slug)

    def choose(self, item: ImportItem) -> str:
        document = item.document
        route = self._vault.routes[document.kind]
        *folders, name = document.name.split("/")
        folders = [self._folder_slug(each) for each in folders if each.lower() != "private"]
        if not route.path.endswith("/<slug>.md"):
            folders = []
        elif folders[:1] == [file_name(route.folder).lower()]:
            del folders[0]  # `people/jane.md` needs no second `people/`.
        name = "/".join([*folders, slug(name)])
        day = document.created or self._vault.today
        suffix = ""
        while True:
            path = route.fill(slug=name + suffix, member=self._vault.member, day=day)
            found = self._vault.routes.match(path)
            is_reserved = found is not None and found.kind != route.kind
            path = PRIVATE + path if document.is_private else path
            if (suffix or not is_reserved) and (free := self._draft.reserve(path)):
                return free
            # No counter, which two clones could both reach for different files.
            suffix += f"-{item.source_id[:6]}"
