"""Combines two versions of any file: it merges notes and settings, and otherwise keeps both.

This is the first step of the merge, and the one that sync and the stores call. It takes and returns
bytes, and the caller writes them.
"""

import re
from typing import NamedTuple

from chorus import lazy
from chorus.model.limits import NOTE_BYTES
from chorus.model.merge.note import merge_note
from chorus.model.merge.settings import merge_settings
from chorus.model.merge.sides import Side, is_disputed
from chorus.model.merge.style import MergeStyle
from chorus.model.paths import beside, is_note, is_private
from chorus.model.properties import frontmatter
from chorus.model.text import decode, encode, is_text

# Plugins keep a drawing in a note as one encoded whole, which any merge would ruin.
_DRAWING_PROPERTY = lazy.pattern(r"^(?:excalidraw-plugin|tldraw-file|tldraw-plugin):", re.MULTILINE)
_DRAWING_DATA = lazy.pattern(r"^```(?:compressed-json|json !!!_START_OF_TLDRAW_DATA)", re.MULTILINE)


class FileVersion(NamedTuple):
    data: bytes
    member: str
    time: int  # seconds since 1970, as in `Side`


def is_mergeable(data: bytes) -> bool:
    return is_text(data) and len(data) <= NOTE_BYTES


def is_drawing(text: str) -> bool:
    """Whether a note is really data: a drawing by Excalidraw or tldraw."""
    if ("```compressed-json" in text or "TLDRAW_DATA" in text) and _DRAWING_DATA.search(text):
        return True
    return "draw-" in text and bool(_DRAWING_PROPERTY.search(frontmatter.split(text).block))


def combine(
    path: str, base: bytes | None, ours: FileVersion, theirs: FileVersion, style: MergeStyle
) -> dict[str, bytes]:
    """The files to write, by path: one merged file, or else theirs at `path` and ours beside it.

    `base` is None if both sides created the file.
    """
    if ours.data in (base, theirs.data):
        return {path: theirs.data}
    if theirs.data == base:
        return {path: ours.data}
    merged = _merged(path, base, ours, theirs, style)
    if merged is None:
        return {path: theirs.data, beside(path, ours.member, ours.data): ours.data}
    return {path: encode(merged)}


def _merged(
    path: str, base: bytes | None, ours: FileVersion, theirs: FileVersion, style: MergeStyle
) -> str | None:
    """The merged text, or None if the two versions have to stay separate files."""
    if not (is_mergeable(ours.data) and is_mergeable(theirs.data)):
        return None
    # A private note must not be merged into a shared one of the same name.
    if base is None and is_private(path):
        return None
    base_text = None if base is None else decode(base)
    our_side = Side(decode(ours.data), ours.member, ours.time)
    their_side = Side(decode(theirs.data), theirs.member, theirs.time)
    if not is_note(path):
        return merge_settings(path, base_text, our_side.text, their_side.text)
    if _both_changed_a_drawing(base_text or "", our_side.text, their_side.text):
        return None
    return merge_note(base_text, our_side, their_side, style)


def _both_changed_a_drawing(base: str, ours: str, theirs: str) -> bool:
    if not (is_drawing(ours) or is_drawing(theirs)):
        return False
    bodies = (frontmatter.split(text).body for text in (base, ours, theirs))
    return is_disputed(*bodies)
