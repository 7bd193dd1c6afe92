"""Write the notes of an import, and update those whose files have changed.

This is the last step of `chorus import`, after `placing.py` has chosen the paths.

An imported note is not marked `agent_written`, and names its importer only as `imported_by`. Its
words are someone else's, so its `author` is whoever the file or its history names.

A file may say that it supersedes another, which means that it takes its place. The newer note is
then the successor and gets a `supersedes` link, and the older is the predecessor and gets a
`superseded_by` link. These links are called a note's relations here.

A *stamp* here is the note's `import_id` property, by which a later import recognises the note and
sees whether it or its file has changed. `earlier.py` defines it.
"""

from collections import defaultdict
from collections.abc import Sequence

from chorus import lazy
from chorus.errors import InvalidNote, LimitExceeded, SecretFound
from chorus.model.imports.decision_records import NOT_DECIDED, PARTLY_SUPERSEDED, SUPERSEDED
from chorus.model.imports.document import Document
from chorus.model.markdown.conflicts import find_conflicts
from chorus.model.markdown.entries import as_text
from chorus.model.markdown.links import wikilink
from chorus.model.note import IMPORTED_FROM, Note
from chorus.model.paths import is_private, stem
from chorus.model.properties.editing import Value, render
from chorus.model.properties.keys import split_keys
from chorus.model.properties.values import typed
from chorus.model.text import one_line
from chorus.ops.write.importing.earlier import (
    STAMP,
    EarlierImports,
    Stamp,
    merged,
    short_hash,
    without_stamp,
)
from chorus.ops.write.importing.items import CREATE, DUPLICATE, UNCHANGED, UPDATE, ImportItem
from chorus.ops.write.importing.links import Links
from chorus.ports.history import Identity
from chorus.ports.source import Source
from chorus.vault import Vault, guards
from chorus.vault.draft import Draft

# With one of these properties, a file could pass for a member's note. They are kept renamed.
_RESERVED = {"agent_written", "member", "git_emails", STAMP}
_KEY_START = lazy.pattern(r"""^["']?""")


class NotePlanner:
    """This plans the text of every note that an import creates or updates."""

    def __init__(
        self,
        vault: Vault,
        draft: Draft,
        source: Source,
        earlier: EarlierImports,
        items: Sequence[ImportItem],
    ) -> None:
        self._vault = vault
        self._draft = draft
        self._source = source
        self._earlier = earlier
        self._items = [item for item in items if item.action in (CREATE, UPDATE, UNCHANGED)]
        self._by_path = {item.path: item for item in self._items}
        self._not_imported = {item.path for item in items if item.action == DUPLICATE}
        self._successors: dict[str, list[str]] = defaultdict(list)
        self._predecessors: dict[str, list[str]] = defaultdict(list)
        self.links = Links(vault, draft, source, earlier, items)

    def plan(self) -> None:
        """Find the relations, write the new and changed notes, then update the related notes."""
        for item in self._items:
            self._find_relations(item)
            if item.action == UNCHANGED and self._may_be_copied(item):
                item.action = UPDATE if self.links.has_new_attachment(item) else UNCHANGED
        changed = [item for item in self._items if item.action != UNCHANGED]
        for done, item in enumerate(changed, 1):
            self._vault.progress("Writing notes", done, len(changed))
            self._plan_note(item)
        written = {item.path for item in changed if item.action in (CREATE, UPDATE)}
        self._plan_related_notes(written)

    def _may_be_copied(self, item: ImportItem) -> bool:
        """Return False for a private file whose note is shared."""
        return is_private(item.path) or not item.document.is_private

    def _find_relations(self, item: ImportItem) -> None:
        """Record who supersedes whom. It is enough that one of the two files says so."""
        document = item.document
        for reference in document.superseded_by:
            self._relate(item.path, self.links.note_of(item, reference))
        if document.status.lower() not in NOT_DECIDED:
            for reference in document.supersedes:
                old = self.links.note_of(item, reference)
                old_item = self._by_path.get(old or "")
                if not old_item or old_item.document.status != PARTLY_SUPERSEDED:
                    self._relate(old, item.path)

    def _relate(self, old: str | None, new: str | None) -> None:
        """Record that the note at `new` supersedes the one at `old`."""
        if not old or not new or old == new or new in self._successors[old]:
            return
        # A shared note neither names a private one, nor is ended by it.
        if is_private(old) or not is_private(new):
            self._successors[old].append(new)
        if is_private(new) or not is_private(old):
            self._predecessors[new].append(old)

    def _relations(self, path: str) -> dict[str, Value]:
        """Return the properties that `capture --supersedes` would have given a note."""
        properties: dict[str, Value] = {}
        if predecessors := self._predecessors.get(path):
            properties["supersedes"] = self._links_to(predecessors)
        if successors := self._successors.get(path):
            properties["superseded_by"] = self._links_to(successors)
            return {"status": SUPERSEDED, **properties}
        return properties

    def _links_to(self, paths: list[str]) -> Value:
        """Return a wikilink for one path, or a list of them for several."""
        links = [wikilink(path, self._title(path)) for path in paths]
        return links[0] if len(links) == 1 else list(dict.fromkeys(links))

    def _title(self, path: str) -> str:
        if item := self._by_path.get(path):
            return item.document.title
        note = self._vault.note(path)
        return note.title if note else stem(path)

    def _plan_note(self, item: ImportItem) -> None:
        """Create or update an item's note. If a guard refuses it, skip only this item."""
        try:
            item.text = self._text(item)
            if item.action == UPDATE:
                self._plan_update(item)
            else:
                self._put(item.path, item.text)
        except SecretFound:
            item.skip("its note would hold a credential")
        except (InvalidNote, LimitExceeded) as error:
            item.skip(error.message)
        if not item.earlier and item.action != CREATE:
            item.path = ""

    def _put(self, path: str, text: str) -> None:
        data = text.encode()
        guards.check_file(self._draft, path, data)
        self._draft.put(path, data)

    def _plan_update(self, item: ImportItem) -> None:
        """Make the file's change in its note, keeping what members have changed there since."""
        live = self._draft.note(item.path)
        base = self._earlier.imported_text(live)
        if base is None:
            item.skip(
                "both the file and its note have changed, and this machine does not have the text "
                "that was imported. Make the change by hand, or import where it was imported before"
            )
            return
        text = merged(base, live.text, item.text)
        if without_stamp(text) == without_stamp(live.text):
            item.action = UNCHANGED
            return
        self._put(item.path, text)
        if len(find_conflicts(text)) > len(find_conflicts(live.text)):
            item.reason = "a member changed the same passage; see `chorus conflicts`"

    def _plan_related_notes(self, written: set[str]) -> None:
        """Mark the notes of unchanged files that a written note supersedes, or is superseded by."""
        others = {*self._successors, *self._predecessors} - written - self._not_imported
        for path in sorted(others):
            related = {*self._successors.get(path, ()), *self._predecessors.get(path, ())}
            if related & written and self._draft.data(path) is not None:
                self._plan_relations(path)

    def _plan_relations(self, path: str) -> None:
        """Set the relations of an existing note, and report it as updated if that changes it."""
        try:
            relations = self._relations(path)
            changed = [self._draft.set(path, key, value) for key, value in relations.items()]
        except InvalidNote as error:
            self._vault.notify(error.message)
            return
        item = self._by_path.get(path)
        if item and item.action == UNCHANGED and any(changed):
            item.action = UPDATE
            item.reason = "another file says that one supersedes the other"

    def _text(self, item: ImportItem) -> str:
        """Return the note that a file gives, with the import's properties above the file's own."""
        document = item.document
        ours = self._properties(item)
        own_lines = self.links.rewritten_block(item, _own_properties(document, ours))
        body = self.links.rewritten(item, f"\n{as_text(document.body)}\n")
        head = render(ours).removesuffix("---\n") + own_lines
        # The last property is `import_id`, which holds a hash of all the rest of the note.
        stamp = Stamp(item.source_id, document.version, short_hash(f"{head}---\n{body}"))
        text = f"{head}{stamp.line}---\n{body}"
        # Only YAML with an alias, in flow style or indented can break below our keys.
        may_break = "*" in own_lines or own_lines.startswith(("{", " ", "\t"))
        if may_break and Note("", text).problem:
            raise InvalidNote(
                "its frontmatter cannot take more properties; write it as `key: value`"
            )
        return text

    def _properties(self, item: ImportItem) -> dict[str, Value]:
        """Return the properties that the import sets, without the empty ones.

        The author and the day of creation come from the file itself, or else from its earlier note,
        or else from `origin`, which is what the file's git history or its disk can tell.
        """
        document, earlier = item.document, item.earlier
        origin = self._source.origin(document.path)

        def kept(key: str) -> str:
            """Return the earlier note's value, since this copy of the file may have no history."""
            return earlier.value(key) if earlier else ""

        properties: dict[str, Value | None] = {
            "type": document.kind,
            "title": document.title,
            "author": self._author(document) or kept("author") or self._name(origin.author),
            "created": document.created or typed(kept("created")) or origin.created,
            "status": document.status,
            "aliases": _aliases(document),
        }
        needs_updated = earlier or not document.created
        if needs_updated and not document.value("updated", "modified"):
            properties["updated"] = origin.updated
        if earlier:
            properties["updated_by"] = self._name(origin.updated_by)
        properties |= self._relations(item.path)
        source_path = self._source.prefix + document.path
        properties[IMPORTED_FROM] = kept(IMPORTED_FROM) or one_line(source_path)
        properties["imported_by"] = kept("imported_by") or self._vault.member
        return {key: value for key, value in properties.items() if value}

    def _author(self, document: Document) -> str:
        """Return whom the file names. What is in the member's own Claude folder is theirs."""
        if document.author:
            return self._name(Identity(None, document.author, ""))
        return self._vault.member if self._source.is_home_level(document.path) else ""

    def _name(self, writer: Identity | None) -> str:
        """Return a writer's name as a member, if they are one."""
        if writer is None:
            return ""
        return self._vault.roster.member_of(writer) or one_line(writer.name)


def _aliases(document: Document) -> list[str]:
    """Return the file's own aliases and those that reading it added, or none if none were added."""
    if not document.aliases:
        return []
    own = [alias for alias in document.values("aliases") if alias not in document.aliases]
    return [*own, *document.aliases]


def _own_properties(document: Document, ours: dict[str, Value]) -> str:
    """Return the file's frontmatter as typed, without the keys in `ours`, which the import sets.

    If the file's value says more than the import's, it is kept under a name such as
    `original_status`. So are the reserved keys.
    """
    lines = []
    for key, text in split_keys(document.block):
        name = (key or "").lower()
        if name in _RESERVED or (name in ours and _says_more(document, name, ours[name])):
            lines.append(_KEY_START.sub(r"\g<0>original_", text, count=1))
        elif name not in ours:
            lines.append(text)
    return "".join(lines)


def _says_more(document: Document, key: str, ours: Value) -> bool:
    """Return whether the file's value is a mapping, or has a text that the import's value lacks."""
    if isinstance(document.properties.get(key), dict):
        return True
    return any(value.lower() not in str(ours).lower() for value in document.values(key))
