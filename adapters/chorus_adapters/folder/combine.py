"""Two versions of any one file, made into files that hold both."""

import re
import zlib
from pathlib import PurePosixPath
from typing import NamedTuple

from chorus.model.limits import NOTE_BYTES
from chorus.model.paths import is_note, is_private


class Version(NamedTuple):
    data: bytes
    member: str
    time: int


def decode(data: bytes) -> str:
    """Reversible, so that bytes which are not UTF-8 survive a merge."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def is_text(data: bytes) -> bool:
    """Git's own test."""
    return b"\0" not in data[:8000]


def is_mergeable(data: bytes) -> bool:
    return is_text(data) and len(data) <= NOTE_BYTES


def combine(
    path: str, base: bytes | None, ours: Version, theirs: Version, style: str
) -> dict[str, bytes]:
    """One merged file, or else theirs at `path` and ours beside it."""
    if ours.data in (base, theirs.data):
        return {path: theirs.data}
    if theirs.data == base:
        return {path: ours.data}
    merged = _merged(path, base, ours, theirs, style)
    if merged is None:
        return {path: theirs.data, beside(path, ours.member, ours.data): ours.data}
    return {path: encode(merged)}


def beside(path: str, label: str, content: bytes) -> str:
    """A name for a second version, the same in every clone: `plan (alice 1a2b3c4d).png`."""
    file = PurePosixPath(path)
    stem = encode(file.stem)[:150].decode("utf-8", "ignore")
    label = "".join(each if each.isalnum() else "-" for each in label[:20])
    return str(file.with_name(f"{stem} ({label} {zlib.crc32(content):08x}){file.suffix}"))


def original_name(path: str) -> str:
    """The path of the file that a second version stands beside."""
    return re.sub(r" \([\w-]{1,20} [0-9a-f]{8}\)(?=[^/]*$)", "", path)


def _merged(
    path: str, base: bytes | None, ours: Version, theirs: Version, style: str
) -> str | None:
    from chorus.model.merge import Side, merge_note, merge_settings

    if not (is_mergeable(ours.data) and is_mergeable(theirs.data)):
        return None
    # A private note must not be merged into a shared one of the same name.
    if base is None and is_private(path):
        return None
    before = None if base is None else decode(base)
    mine, other = (Side(decode(each.data), each.member, each.time) for each in (ours, theirs))
    if is_note(path):
        return merge_note(before, mine, other, style)
    return merge_settings(path, before, mine.text, other.text)
