"""Works with paths in a vault, which are relative to its folder and written with `/`.

It splits them, tells which are private or a member's own, refuses unsafe ones, and names the second
copy of a file that cannot be merged. It looks only at the path's text, never at the disk.
`names.py` makes a file name from a title.
"""

import re
import zlib
from pathlib import PurePosixPath

from chorus import lazy
from chorus.errors import UnsafePath
from chorus.model.text import as_unicode, encode, fold

MARKER = "_agent/chorus-vault.md"  # the note that makes a folder a vault
PRIVATE = "private/"

_MEMBER_FOLDER = lazy.pattern(r"_agent/(?:members|sessions)/([^/]+)/")


def is_note(path: str) -> bool:
    return path[-3:].lower() == ".md"


def is_private(path: str) -> bool:
    """Whether a path is in `private/`. Case is ignored, as macOS and Windows ignore it."""
    return path[: len(PRIVATE)].lower() == PRIVATE


def as_shared(path: str) -> str:
    """Return the path without a leading `private/`, whose folders mirror the shared ones."""
    return path[len(PRIVATE) :] if is_private(path) else path


def as_private(path: str, private: bool = True) -> str:
    """The same path under `private/`. With `private` off, the path as it is."""
    return PRIVATE + path if private else path


def owner_of(path: str) -> str | None:
    """Return NAME for a path in `_agent/members/NAME/` or `_agent/sessions/NAME/`, or None."""
    found = _MEMBER_FOLDER.match(fold(path))
    return found[1] if found else None


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def without_extension(path: str) -> str:
    return path[:-3] if is_note(path) else path


def stem(path: str) -> str:
    """The name by which Obsidian shows and links a file."""
    return without_extension(file_name(path))


def is_hidden(path: str) -> bool:
    """Whether Obsidian hides a path, because its name or a folder's starts with a dot."""
    return path.startswith(".") or "/." in path


def check_inside(path: str) -> None:
    """Refuse a path that could, on any system, leave the vault or enter `.git`."""
    parts = path.replace("\\", "/").split("/")
    # Windows drops trailing dots and spaces, and knows `.git` by its short name too.
    trimmed = [part.rstrip(". ").lower() for part in parts]
    # There `.git:x` names a part of `.git`.
    in_git = any(part.partition(":")[0].rstrip(". ") in (".git", "git~1") for part in trimmed)
    on_a_drive = parts[0][1:] == ":"  # such as `C:`
    if "\0" in path or on_a_drive or in_git or "" in trimmed:
        raise UnsafePath(
            f"{path!r} is outside the vault. Give a path relative to the vault's folder, "
            "such as projects/apollo.md."
        )


def check_visible(path: str) -> None:
    """Refuse a path that is outside the vault, hidden from Obsidian or not valid Unicode."""
    check_inside(path)
    if as_unicode(path) != path:
        raise UnsafePath(f"The name {path!r} is not UTF-8, so it names no note. Rename the file.")
    if is_hidden(path.replace("\\", "/")):
        raise UnsafePath(f"{path!r} is hidden from Obsidian, so it holds no memory. Name a note.")


def beside(path: str, label: str, content: bytes) -> str:
    """Return a path for a second version of a file, which is kept next to the first.

    `plan.png` gives `plan (alice 1a2b3c4d).png`, with the label and a checksum of `content`. So the
    same arguments give the same path in every clone.
    """
    file = PurePosixPath(path)
    stem = encode(file.stem)[:150].decode("utf-8", "ignore")
    label = "".join(each if each.isalnum() else "-" for each in label[:20])
    return str(file.with_name(f"{stem} ({label} {zlib.crc32(content):08x}){file.suffix}"))


def original_name(path: str) -> str:
    """Undo `beside`: `plan (alice 1a2b3c4d).png` gives `plan.png`."""
    return re.sub(r" \([\w-]{1,20} [0-9a-f]{8}\)(?=[^/]*$)", "", path)
