"""Take each new file of an import through the duplicate gate, and choose its note's path.

An item is one imported file, with what has been decided about it. The setting `dup_gate` says what
happens to a duplicate: with `block` it is left out unless forced, with `off` none is looked for,
and otherwise it is imported, and reported as a duplicate.
"""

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
from chorus_routing import Route


def place(vault: Vault, draft: Draft, items: Sequence[ImportItem], *, force: bool) -> None:
    """Give each new item its path, or mark it as a duplicate or as skipped."""
    for item in items:
        _check_privacy(vault, item)
    new = [item for item in items if item.action == CREATE]
    if not new:
        return
    mode = vault.config.dup_gate
    batch_gate = _gate_for(vault, items, new)
    paths = _Paths(vault, draft)
    for done, item in enumerate(new, 1):
        vault.progress("Checking for duplicates", done, len(new))
        document = item.document
        item.reason = document.remark
        duplicate = (
            None if mode == "off" else batch_gate.same(_summary(item), _comparison_group(document))
        )
        if duplicate:
            item.reason = f"{gate.describe(duplicate)} has this subject"
            if mode == "block" and not force:
                item.action, item.path = DUPLICATE, duplicate.path
                continue
        item.path = paths.choose(item)
        # A later file may duplicate this one.
        batch_gate.add(_summary(item), _comparison_group(document))


def _gate_for(vault: Vault, items: Sequence[ImportItem], new: list[ImportItem]) -> gate.BatchGate:
    """Return the gate for the `new` items.

    A note that an earlier import made of one of the `items` counts as a file of this import, and
    not as a note of the vault. So it is compared only with files of its `_comparison_group`.
    """
    titles = [] if vault.config.dup_gate == "off" else [item.document.title for item in new]
    imported_before = [item for item in items if item.earlier]
    batch_gate = gate.BatchGate(vault, titles, ignoring={item.path for item in imported_before})
    for item in imported_before:
        batch_gate.add(_summary(item), _comparison_group(item.document))
    return batch_gate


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


def _comparison_group(document: Document) -> Hashable:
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
        """Reserve a path on the route of the item's kind, with a suffix if the name is taken."""
        document = item.document
        route = self._vault.routes[document.kind]
        name = self._name_on(route, document)
        day = document.created or self._vault.today
        suffix = ""
        while True:
            path = route.fill(slug=name + suffix, member=self._vault.member, day=day)
            route_there = self._vault.routes.match(path)
            is_of_other_kind = route_there is not None and route_there.kind != route.kind
            if document.is_private:
                path = PRIVATE + path
            if suffix or not is_of_other_kind:
                free_path = self._draft.reserve(path)
                if free_path:
                    return free_path
            # No counter, which two clones could both reach for different files.
            suffix += f"-{item.source_id[:6]}"

    def _name_on(self, route: Route, document: Document) -> str:
        """Return what fills the route's `<slug>`, such as `guides/setup` for `Guides/Setup`.

        The file's folders are kept only if the slug is the whole file name in the route.
        """
        *folders, name = document.name.split("/")
        folders = [self._folder_slug(folder) for folder in folders if folder.lower() != "private"]
        if not route.path.endswith("/<slug>.md"):
            folders = []
        elif folders and folders[0] == file_name(route.folder).lower():
            del folders[0]  # `people/jane.md` needs no second `people/`.
        return "/".join([*folders, slug(name)])
