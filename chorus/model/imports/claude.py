"""Read Claude Code's instruction files and its memory folders, for `import`.

A memory folder is `~/.claude/projects/<project>/memory/`. It has the index `MEMORY.md` and a file
for each memory, whose `type` is a property of its own or, in later versions, under `metadata`.

Here a memory is such a file. `ops/write/importing/reading.py` reads it into a `Document`, and the
`read_` functions fill in its title and kind, and whether it stays private.
"""

import re
from pathlib import PurePosixPath

from chorus import lazy
from chorus.model.days import find_day
from chorus.model.imports.document import Document
from chorus.model.limits import TITLE_CHARS
from chorus.model.paths import file_name, stem
from chorus.model.text import shorten

INDEX = "MEMORY.md"

_PERSONAL_TYPES = {"user", "feedback"}
_TYPES = {*_PERSONAL_TYPES, "project", "reference"}
_PERSONAL_NAME = lazy.pattern(r"(?:user|feedback|preferences)(?:[-_ ]|$)", re.IGNORECASE)
_MEMORY_FOLDER = lazy.pattern(r"/projects/[^/]+/memory/|/\.claude/agent-memory(?:-local)?/")


def is_instructions(full_path: str) -> bool:
    """Return whether this is a `CLAUDE.md`, or one of the rules that Claude loads with it."""
    name = file_name(full_path).lower()
    return name in ("claude.md", "claude.local.md") or "/.claude/rules/" in full_path


def in_memory_folder(full_path: str) -> bool:
    return bool(_MEMORY_FOLDER.search(full_path))


def is_memory(document: Document) -> bool:
    """Return whether a file has the properties of a memory, wherever it has been copied to."""
    return _type_of(document) in _TYPES and {"name", "description"} <= document.properties.keys()


def read_instructions(document: Document, full_path: str, *, is_home_level: bool) -> None:
    """Name an instruction file after its project, since every project has one of that name."""
    file = PurePosixPath(full_path)
    folders = file.parent.parts
    if ".claude" in folders:
        folders = folders[: folders.index(".claude")]
    label = file.name if file.name.lower().startswith("claude.") else f"Claude rule {file.stem}"
    project = folders[-1] if folders else "the project"
    owner = "my home folder" if is_home_level else project
    document.title = document.name = shorten(f"{label} of {owner}", TITLE_CHARS)
    document.kind = "reference"
    if is_home_level or file.name.lower() == "claude.local.md":
        document.is_private = True


def read_memory(document: Document) -> None:
    """Fill in a memory's title and kind. One about the user, or their corrections, is private."""
    memory_type = _type_of(document)
    document.title = shorten(document.value("name") or document.title, TITLE_CHARS)
    document.name = stem(document.path)
    document.kind = "reference" if memory_type == "reference" else "semantic"
    is_named_personal = memory_type not in _TYPES and _PERSONAL_NAME.match(document.name)
    if memory_type in _PERSONAL_TYPES or is_named_personal:
        document.is_private = True
    modified = _metadata(document, "modified") or document.value("modified")
    document.created = find_day(modified) or document.created


def _type_of(document: Document) -> str:
    return (_metadata(document, "type") or document.value("type")).lower()


def _metadata(document: Document, key: str) -> str:
    metadata = document.properties.get("metadata")
    value = metadata.get(key) if isinstance(metadata, dict) else None
    return value.strip() if isinstance(value, str) else ""
