"""Choose the kind and name of an imported file that is no decision record or Claude Code file.

This is the fallback among the formats of `import`. Markdown itself is parsed in `model/markdown`.

The kind is the file's `type`, if that is a known kind. Otherwise it is `meeting` for what looks
like minutes, and `reference` for the rest.

The notes of basic-memory, another memory tool for agents, are read here too, since they are plain
Markdown. `is_basic_memory` recognises them only so that `import` can name their format.
"""

from collections.abc import Container

from chorus import lazy
from chorus.model.days import find_day
from chorus.model.imports.document import Document
from chorus.model.paths import folder_of, stem

_MEETING = lazy.pattern(
    r"(?<![a-z])(?:minutes|meetings?|stand-?ups?|retro(?:spective)?s?|1-?on-?1s?)(?![a-z])"
)
# Every folder may have a file of these names, and agents take some of them for instructions.
_COMMON_NAMES = {"readme", "index", "_index", "agents", "gemini", "claude"}
_KIND_SYNONYMS = {"organization": "company", "organisation": "company", "minutes": "meeting"}


def is_basic_memory(document: Document) -> bool:
    return {"permalink", "title", "type"} <= document.properties.keys()


def read_markdown(document: Document, folder_name: str, kinds: Container[str]) -> None:
    """Set the document's kind and name, and extend its title where other files may share it.

    `folder_name` is that of the imported folder, and `kinds` are the known kinds.
    """
    name, folder = stem(document.path), folder_of(document.path)
    document.kind = _kind_of(document, folder_name, kinds)
    if name.lower() in _COMMON_NAMES:  # `docs/README.md` is named `docs README`.
        parent = folder.rpartition("/")[2] or folder_name
        if document.title == name:
            document.title = f"{parent} {name}"
        name = f"{parent} {name}"
    document.name = f"{folder}/{name}" if folder else name
    if document.created is None:
        return
    # The minutes of a series share a heading, and only their dates tell them apart.
    is_of_a_series = document.kind == "meeting" or find_day(name) is not None
    if is_of_a_series and not find_day(document.title):
        document.title = f"{document.title} {document.created}"


def _kind_of(document: Document, folder_name: str, kinds: Container[str]) -> str:
    stated = document.value("type").lower()
    stated = _KIND_SYNONYMS.get(stated, stated)
    if stated in kinds:
        return stated
    return "meeting" if _is_meeting(document, folder_name) else "reference"


def _is_meeting(document: Document, folder_name: str) -> bool:
    if "attendees" in document.properties:
        return True
    if document.created is None:
        return bool(_MEETING.search(f"{folder_name}/{folder_of(document.path)}".lower()))
    names = f"{folder_name}/{document.path} {document.title}".lower()
    return bool(_MEETING.search(names)) or "attendees" in document.head_fields()
