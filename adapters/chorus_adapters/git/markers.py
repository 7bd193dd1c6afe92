"""Conflict markers that another tool left in a file."""

import re

from chorus.model.merge import has_markers, resolve_markers
from chorus.model.paths import is_note
from chorus_adapters.folder.combine import Version, combine, decode, encode, is_mergeable

_OBSIDIAN_AND_GIT_FILES = (".json", ".canvas", ".base", ".gitignore", ".gitattributes")
_HUNK = re.compile(
    rb"^<{7} [^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\r?\n(.*?)^>{7}[^\n]*\n?", re.M | re.S
)


def keeps_hunks(marked: bytes, edited: bytes) -> bool:
    """Whether there were conflicts, and an edit has left each of them as it was."""
    hunks = [hunk[0] for hunk in _HUNK.finditer(marked)]
    return bool(hunks) and all(hunk in edited for hunk in hunks)


def without_markers(
    path: str, data: bytes, style: str, members: tuple[str, str]
) -> dict[str, bytes]:
    """The files that replace this one, or none if it has no markers."""
    if b"<<<<<<<" not in data or b">>>>>>>" not in data or not is_mergeable(data):
        return {}
    if is_note(path):
        text = decode(data)
        return {path: encode(resolve_markers(text, style, *members))} if has_markers(text) else {}
    if not path.endswith(_OBSIDIAN_AND_GIT_FILES) or not _HUNK.search(data):
        return {}
    ours = Version(_HUNK.sub(rb"\1", data), members[0], 0)
    return combine(path, None, ours, Version(_HUNK.sub(rb"\2", data), members[1], 0), style)
