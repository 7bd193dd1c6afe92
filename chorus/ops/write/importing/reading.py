"""Read the files of an import, and detect their format.

The formats are architecture decision records (ADRs, or just records), Claude Code's instruction and
memory files, the notes of the tool basic-memory, and plain Markdown. Unless a format is given, the
import has that of more than half of its files, or else Markdown.

This is the first step of `chorus import`. The `Source` port gives the bytes, and
`chorus.model.imports` parses each format. This file chooses the parser, and leaves out templates
and files that hold a credential.
"""

import re
from collections import Counter

from chorus import lazy
from chorus.errors import ChorusError, SecretFound
from chorus.model.credentials.detector import OVERRIDE_HINT, find_credentials, mask_credentials
from chorus.model.imports import claude, decision_records, other_files
from chorus.model.imports.document import Document, read_document
from chorus.model.paths import file_name, folder_of
from chorus.ports.source import Source
from chorus.vault import Vault

ADR, CLAUDE, BASIC_MEMORY, MARKDOWN = "adr", "claude", "basic-memory", "markdown"
FORMATS = {  # each with the words for it in the import's commit
    ADR: "decision records",
    CLAUDE: "Claude Code's memory",
    BASIC_MEMORY: "a basic-memory project",
    MARKDOWN: "Markdown files",
}
# A template is no memory, and its empty checkboxes would count as the group's tasks.
_TEMPLATES = lazy.pattern(r"(?:.*?/)??[\d _.-]*templates/", re.IGNORECASE)
# These formats take only their own files. The others take all, and read each as what it is.
_NOT_OF_FORMAT = {
    ADR: "it is not a decision record; `--from markdown` takes every file",
    CLAUDE: "it is not one of Claude Code's files; `--from markdown` takes every file",
}


def read_source(
    vault: Vault, source: Source, given: str | None
) -> tuple[str, list[Document], dict[str, str]]:
    """Return the import's format, the files to import, and why each other path is left out.

    `given` is the format that the member asked for, if any.
    """
    left_out = dict(source.left_out())
    paths = []
    for path in source.paths():
        if folder := _TEMPLATES.match(path):
            left_out[folder[0]] = "it holds templates; if they are notes, import that folder itself"
        else:
            paths.append(path)
    reader = _Reader(vault, source, given)
    formats: dict[Document, str] = {}
    for done, path in enumerate(paths, 1):
        try:
            document = read_document(path, source.read(path))
            _refuse_credentials(document)
            formats[document] = reader.read(document)
        except ChorusError as error:
            left_out[mask_credentials(path)] = error.message
        vault.progress("Reading", done, len(paths))
    import_format = given or _detected(formats)
    documents = []
    for document, file_format in formats.items():
        if reason := _reason_to_leave_out(document.path, file_format, import_format):
            left_out[document.path] = reason
        else:
            documents.append(document)
    return import_format, documents, left_out


def _reason_to_leave_out(path: str, file_format: str, import_format: str) -> str | None:
    if file_format == CLAUDE and file_name(path) == claude.INDEX:
        return "it is the index of the memories"
    if ADR in (file_format, import_format) and decision_records.is_template(path):
        return "it is the template of the records"
    if file_format != import_format:
        return _NOT_OF_FORMAT.get(import_format)
    return None


def _detected(formats: dict[Document, str]) -> str:
    """Return the format of more than half of the files, or else Markdown."""
    for format, count in Counter(formats.values()).items():
        if count * 2 > len(formats):
            return format
    return MARKDOWN


def _refuse_credentials(document: Document) -> None:
    """Refuse one file with a credential now. The guard at the end would refuse the whole import."""
    if found := find_credentials(f"{document.path}\n{document.block}{document.body}"):
        raise SecretFound(f"it holds {found[0].kind}. {OVERRIDE_HINT.rstrip('.')}")


class _Reader:
    """This gives each file to the reader of its format.

    What is personal stays private whichever format was asked for.
    """

    def __init__(self, vault: Vault, source: Source, given: str | None) -> None:
        self._source = source
        self._given = given
        self._kinds = set(vault.routes.capturable())
        self._folder_name = file_name(source.folder)
        indexes = (path for path in source.paths() if file_name(path) == claude.INDEX)
        self._indexed_folders = set(map(folder_of, indexes))

    def read(self, document: Document) -> str:
        """Fill in what the file says of itself, and return its format."""
        folders = f"{self._folder_name}/{document.path}".lower().split("/")[:-1]
        document.is_private = "private" in folders
        decision_records.read_relation_properties(document)
        if self._read_as_claudes(document):
            return CLAUDE
        if self._is_record(document):
            decision_records.read_record(document)
            return ADR
        other_files.read_markdown(document, self._folder_name, self._kinds)
        return BASIC_MEMORY if other_files.is_basic_memory(document) else MARKDOWN

    def _read_as_claudes(self, document: Document) -> bool:
        """Read the file if it is Claude Code's instructions or memory, and return whether it is."""
        full_path = f"{self._source.folder}/{document.path}"
        if claude.is_instructions(full_path):
            is_home_level = self._source.is_home_level(document.path)
            claude.read_instructions(document, full_path, is_home_level=is_home_level)
            return True
        is_beside_index = folder_of(document.path) in self._indexed_folders
        if is_beside_index or claude.in_memory_folder(full_path) or claude.is_memory(document):
            claude.read_memory(document)
            return True
        # Whatever else applies to all of the user's projects in Claude Code is personal.
        document.is_private |= self._source.is_home_level(document.path)
        return False

    def _is_record(self, document: Document) -> bool:
        if self._given == ADR:
            has_status = document.status or "\n## status" in document.body.lower()
            if has_status or decision_records.number_of(document.path) is not None:
                return True
        return decision_records.is_record(document, self._folder_name)
