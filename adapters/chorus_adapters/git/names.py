"""Names that a tree can hold and a disk cannot."""

import re
import sys
from collections.abc import Iterable

from chorus.errors import UnsafePath
from chorus.model.paths import check_inside
from chorus.model.text import fold

# macOS ignores these inside a name, so they could disguise `.git`.
_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*\\\x00-\x1f]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I
)


def safe_name(path: str) -> str:
    """The path itself, if writing to it stays in the vault and out of `.git`."""
    return "/".join(map(_safe_part, path.split("/")))


def _safe_part(part: str) -> str:
    if sys.platform == "win32":
        part = _NOT_ON_WINDOWS.sub("_", part)
    try:
        check_inside("a/" + _INVISIBLE.sub("", part))
    except UnsafePath:
        return "_" + re.sub(r"[\W]", "_", part)
    return part


def twins(paths: Iterable[str]) -> list[list[str]]:
    """The sorted groups of paths that are one file on macOS and Windows."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(fold(path), []).append(path)
    return [sorted(group) for group in groups.values() if len(group) > 1]
