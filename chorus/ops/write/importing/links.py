"""Point the links of imported files at their notes, and copy the attachments that they show.

`notes.py` calls this for each note that it writes, and to find the record that another supersedes.
In a note that will be shared, links to private notes are taken out.

The source is the folder that is imported, and an item is one of its files. A record is a decision
record (ADR), which other records may name by its number. `link.close` is set only for a wikilink,
and so tells it from a Markdown link.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote

from chorus import lazy
from chorus.errors import ChorusError
from chorus.model.credentials.detector import mask_credentials
from chorus.model.imports.decision_records import number_of
from chorus.model.markdown.code import without_code
from chorus.model.markdown.links import Link, find_links, retarget
from chorus.model.markdown.resolver import Resolver
from chorus.model.names import slug
from chorus.model.paths import PRIVATE, file_name, folder_of, is_note, is_private
from chorus.model.text import fold
from chorus.ops.write.importing.earlier import EarlierImports
from chorus.ops.write.importing.items import ImportItem
from chorus.ports.source import Source
from chorus.vault import Vault, attachments, guards, inputs, privacy
from chorus.vault.draft import Draft

# A link to anything else, such as source code or a key file, is left as it is.
_ATTACHMENT = lazy.pattern(
    r"\.(?:png|jpe?g|gif|webp|avif|bmp|svg|heic|pdf|mp3|m4a|wav|ogg|flac|mp4|mov|mkv|webm"
    r"|docx?|xlsx?|pptx?|od[tsp]|csv|drawio|excalidraw)\b",
    re.IGNORECASE,
)
# Images that Obsidian does not count as links: in HTML, and in a reference's definition.
_OTHER_IMAGE = lazy.pattern(
    r"""<img\s[^<>]*?src=["']([^"'<>:]+)["']|^\[[^\]^\n]{1,200}\]: +([^\s:<>#]+)(?!\S)""", re.M
)


class Links:
    """This knows where each file of an import goes, and so where each link should lead."""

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
        self._items = [item for item in items if _note_path(item)]
        # Each note's path in the vault, by its file's path in the source.
        self._paths = {fold(item.document.path): _note_path(item) for item in self._items}
        self._has_private_files = any(map(is_private, self._paths.values())) or earlier.has_private
        # Each attachment's copy, by its file and whether a private note shows it. None if refused.
        self._attachments: dict[tuple[str, bool], str | None] = {}
        self.copied: list[str] = []  # the vault's paths of the new attachments
        self.broken: list[str] = []  # the links that were left as typed, each as "TARGET in FILE"

    def rewritten(self, item: ImportItem, text: str) -> str:
        """Return a file's text, with its links leading to what they led to before.

        A link to an imported file or an attachment gets that one's path in the vault. Any other
        wikilink to a note may mean one that the vault has already. The rest are listed in `broken`.
        """
        is_shared = not is_private(item.path)
        if self._has_private_files and is_shared:
            text = self._without_private_links(item, text)
        moves = []
        names_other_notes = False
        for link in _links(text):
            target = self._target(item, link)
            if target and not (is_shared and is_private(target)):
                moves.append(_move(link, target, item.path))
            elif _is_wikilink_to_note(link):
                names_other_notes = True
            else:
                self.broken.append(f"{link.target[:80]} in {item.document.path}")
        text = retarget(text, moves, keep_words=True) if moves else text
        is_frontmatter = text.startswith("---")
        if names_other_notes and not is_frontmatter:
            return inputs.with_working_links(self._vault, text, path=item.path)
        return text

    def _without_private_links(self, item: ImportItem, text: str) -> str:
        links = [link for link in _links(text) if not _is_attachment(link.target)]
        private = [link for link in links if is_private(self._target(item, link) or "")]
        if private:
            self._vault.notify(
                f"In {item.path}, which is shared, each link to a private note now reads "
                f"{privacy.LINK_REPLACEMENT!r}."
            )
        return privacy.without_links(text, private)

    def rewritten_block(self, item: ImportItem, block: str) -> str:
        """Rewrite the links in the lines of a frontmatter, where only quoted links count."""
        if "[[" not in block and "](" not in block:
            return block
        head = self.rewritten(item, f"---\n{block}---\n")
        return head.removeprefix("---\n").removesuffix("---\n")

    def has_new_attachment(self, item: ImportItem) -> bool:
        """Return whether an unchanged file shows an attachment that its note does not."""
        text = item.document.body
        if item.earlier is None or not _ATTACHMENT.search(text):
            return False
        for link in _links(text):
            file = self._attachment_file(item, link)
            name = self._attachment_name(file) if file else None
            if name and name not in unquote(item.earlier.text):
                return True
        return False

    def note_of(self, item: ImportItem, reference: str | int) -> str | None:
        """Return the note that a record names by a link, a title or a number."""
        folder = folder_of(item.document.path)
        if isinstance(reference, int):
            return self._by_number.get((folder, reference))
        # A published record may link to the page of another, and not to its file.
        target = re.sub(r"\.html?$|/$", ".md", reference)
        note = self._note_at(item, target) or self._note_at(item, file_name(target))
        if not note and "/" not in target:
            number = number_of(target)
            if number is not None:
                note = self._by_number.get((folder, number))
        return note or self._note_named(item, reference)

    def _target(self, item: ImportItem, link: Link) -> str | None:
        """Return the path in the vault to which a link should lead. An attachment gets copied."""
        if file := self._attachment_file(item, link):
            return self._copy(file, private=is_private(item.path))
        if link.close:
            return self._note_named(item, link.target) or self._note_at(item, link.target)
        target = link.target.partition("?")[0]
        return self._note_at(item, target) or self._note_by_file_name(item, target)

    def _note_at(self, item: ImportItem, target: str) -> str | None:
        """Find the note of the file at a path that is relative to the item's own."""
        path = self._source_path(item, target)
        path = path if is_note(path) else f"{path}.md"
        return self._paths.get(fold(path)) or self._earlier.path_of(path)

    def _source_path(self, item: ImportItem, target: str) -> str:
        """Turn a link's target into a path from the top of the source."""
        if target.startswith("/"):  # From the top of the repository, as on GitHub.
            return target[1:].removeprefix(self._source.prefix)
        return posixpath.normpath(posixpath.join(folder_of(item.document.path), target))

    def _note_by_file_name(self, item: ImportItem, target: str) -> str | None:
        file = self._notes.resolve(target, item.document.path)
        return self._paths[fold(file)] if file else None

    def _note_named(self, item: ImportItem, name: str) -> str | None:
        """Find a note by file name as Obsidian does, or by title or permalink as agents do."""
        return self._note_by_file_name(item, name) or self._by_name.get(slug(name))

    @cached_property
    def _notes(self) -> Resolver:
        return Resolver(item.document.path for item in self._items)

    @cached_property
    def _by_name(self) -> dict[str, str]:
        """Map the slug of each title, permalink, alias and file name to the first note with it."""
        found: dict[str, str] = {}
        for item in self._items:
            document = item.document
            names = [document.title, document.value("title"), document.value("permalink")]
            for name in {*names, *document.values("aliases"), file_name(document.name)} - {""}:
                found.setdefault(slug(name), _note_path(item))
        return found

    @cached_property
    def _by_number(self) -> dict[tuple[str, int], str | None]:
        """Map each record's folder and number to its note. A number used twice names neither."""
        found: dict[tuple[str, int], str | None] = {}
        for path in filter(is_note, self._source.all_paths()):
            if (number := number_of(path)) is not None:
                key = folder_of(path), number
                note = self._paths.get(fold(path)) or self._earlier.path_of(path)
                found[key] = None if key in found else note
        return found

    def _attachment_file(self, item: ImportItem, link: Link) -> str | None:
        """Return the source's file that a link shows. One outside the folder is never read."""
        target = link.target.partition("?")[0]
        if not _is_attachment(target):
            return None
        path = item.document.path
        relative = self._files.resolve(f"/{self._source_path(item, target)}", path)
        return relative or self._files.resolve(target, path)

    @cached_property
    def _files(self) -> Resolver:
        return Resolver(filter(_is_attachment, self._source.all_paths()))

    def _attachment_name(self, file: str) -> str | None:
        try:
            return attachments.name_for(file, self._source.read(file))
        except ChorusError:
            return None

    def _copy(self, file: str, *, private: bool) -> str | None:
        """Plan the copy of an attachment, and return its path in the vault, or None if refused.

        `private` says whether a private note shows it. A file is refused if it cannot be read, if
        it holds a credential, or if a shared note shows it and it is in a folder named `private`.
        """
        if (file, private) not in self._attachments:
            self._attachments[file, private] = None
            if not private and "private" in file.lower().split("/")[:-1]:
                return None
            try:
                data = self._source.read(file)
                guards.check_credentials("", f"{file}\n{data.decode(errors='replace')}")
            except ChorusError as error:
                cause = "it holds a credential" if error.code == "secret" else error.message
                self._vault.notify(f"{mask_credentials(file)} was not copied: {cause}.")
                return None
            path = self._draft.spelled(attachments.path_for(file, data, private=private))
            if self._draft.data(path) is None:
                self._draft.put(path, data)
                self.copied.append(path)
            self._attachments[file, private] = path
        return self._attachments[file, private]


def _note_path(item: ImportItem) -> str:
    """Return the path of an item's note, or an empty text if it has none.

    A private file that was skipped gets a path under `private/` all the same, so that links to it
    are taken out of shared notes.
    """
    return item.path or (PRIVATE + item.document.path if item.document.is_private else "")


def _is_wikilink_to_note(link: Link) -> bool:
    return bool(link.close) and not _is_attachment(link.target) and not _is_view(link.target)


def _is_view(path: str) -> bool:
    """Return whether this is a base or a canvas. They name files by path, so are not imported."""
    return path.lower().endswith((".base", ".canvas"))


def _is_attachment(path: str) -> bool:
    return bool(_ATTACHMENT.fullmatch(posixpath.splitext(path)[1]))


def _links(text: str) -> list[Link]:
    """Return the links to other files, in order."""
    if "]" not in text and "<img" not in text:
        return []
    links = [link for link in find_links(text) if link.target]
    if "<img" in text or "]: " in text:
        links = sorted({*links, *_other_images(text)}, key=lambda link: link.start)
    return links


def _other_images(text: str) -> Iterator[Link]:
    """Yield a link for each attachment in an `<img src="…">` or a `[label]: …` line."""
    for match in _OTHER_IMAGE.finditer(without_code(text)):
        group = 1 if match[1] else 2
        if _is_attachment(match[group].partition("?")[0]):
            start, end = match.span(group)
            yield Link(unquote(match[group]), start, end, close=0, labelled=True, embed=True)


def _move(link: Link, target: str, source: str) -> tuple[Link, str]:
    """Pair a link with the path that `retarget` is to write into it, for the note at `source`.

    A wikilink gets the full path, and a Markdown link a relative one, which GitHub can follow.
    """
    if link.close:
        return link, target
    relative = posixpath.relpath(f"/{target}", f"/{folder_of(source)}")
    if not relative.startswith("."):
        relative = f"./{relative}"
    # `retarget` writes the extension only where the link had one.
    return link._replace(target=target), relative
