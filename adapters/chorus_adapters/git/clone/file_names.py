"""Find and replace file names that git allows and some disks do not.

`hold_back.py` uses it to keep such a name from leaving the clone, and `../sync` to repair one that
arrives. The names of the notes that CHORUS itself makes are chosen in `chorus.model.names`.

A *safe* name can be written on this disk. A *portable* one can on every system. *Twins* are paths
that differ only in letter case or Unicode form, such as `Plan.md` and `plan.md`.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate
from pathlib import PurePosixPath

from chorus import lazy, system
from chorus.errors import UnsafePath
from chorus.model.paths import beside, check_inside, file_name, is_private
from chorus.model.text import as_unicode, encode, same_file_key

# macOS ignores these inside a name, so they could disguise `.git`.
_INVISIBLE = lazy.pattern("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
# Windows keeps these names for devices, with any extension.
_DEVICE = r"(?:con|prn|aux|nul|com\d|lpt\d)(?= *(?:\.|$))"
_NOT_ON_WINDOWS = lazy.pattern(rf'[<>:"|?*\\\x00-\x1f]|[. ]$|^(?={_DEVICE})', re.I)


def safe_name(path: str) -> str:
    """Return a form of the path that this disk can hold, inside the vault and outside `.git`.

    A path that is safe already comes back unchanged.
    """
    on_windows = system.REFUSES_SOME_NAMES
    return "/".join(_safe_part(part, on_windows=on_windows) for part in path.split("/"))


def is_safe(path: str) -> bool:
    """Return whether this disk can hold the path, inside the vault and outside `.git`."""
    return safe_name(path) == path


def is_safe_outside_windows(path: str) -> bool:
    """Return whether a path is safe, apart from the characters and names that Windows refuses."""
    return all(_safe_part(part, on_windows=False) == part for part in path.split("/"))


def portable_name(path: str) -> str:
    """Return the nearest path that Windows can hold too. It is the same on every system."""
    return "/".join(map(_portable_part, path.split("/")))


def _portable_part(part: str) -> str:
    """Rewrite one name of a path so that it still reads well: `Q: why?.md` gives `Q - why.md`."""
    if not _NOT_ON_WINDOWS.search(part):
        return part
    name = re.sub(r"[?*<>\x00-\x1f]", "", part).replace('"', "'")
    name = re.sub(r" ?: ", " - ", name)
    name = re.sub(r"[:|\\]", "-", name)
    name = " ".join(name.split())
    name = re.sub(r" +(?=\.\w+$)", "", name)  # spaces before the extension
    name = name.rstrip(". ")
    # Dropping characters must not hide a file, or make it private.
    if not name or name.startswith(".") or is_private(f"{name}/"):
        name = re.sub(r'[<>:"|?*\\\x00-\x1f]|[. ]$', "_", part)
    name = re.sub(rf"^({_DEVICE})", r"\1_", name, flags=re.I)  # `con.md` gives `con_.md`.
    return _shortened(name)


def _safe_part(part: str, *, on_windows: bool) -> str:
    """Make one name of a path safe, with `_` for what cannot stay: `.git` gives `__git`."""
    part = _shortened(as_unicode(part))
    if on_windows:
        part = _NOT_ON_WINDOWS.sub("_", part)
    try:
        check_inside("a/" + _INVISIBLE.sub("", part))
    except UnsafePath:
        return "_" + re.sub(r"[\W]", "_", part)
    return part


def _shortened(name: str) -> str:
    """Shorten a name of more than 255 bytes, which no common disk can hold."""
    if len(name) < 64 or len(encode(name)) <= 255:
        return name
    start = encode(name)[:200].decode(errors="ignore")
    return start + PurePosixPath(name).suffix[:10]


class FreeNames:
    """This gives out new paths that no file or folder has, in any letter case."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._taken = {same_file_key(name) for path in paths for name in (path, *folders_of(path))}

    def take(self, path: str) -> bool:
        """Reserve this path. Return False if it is in use."""
        is_free = same_file_key(path) not in self._taken
        self._taken.add(same_file_key(path))
        return is_free

    def take_beside(self, path: str, label: str, old_path: str) -> str:
        """Reserve a path next to `path` for the file at `old_path`. Every clone finds the same.

        The first choice is in use if a file came under that old name before.
        """
        seed = encode(old_path)
        while not self.take(new_path := beside(path, label, seed)):
            seed += b"+"
        return new_path


def twins(paths: Iterable[str]) -> list[list[str]]:
    """Return the sorted groups of paths that are one file on macOS and Windows."""
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(same_file_key(path), []).append(path)
    return [sorted(group) for group in groups.values() if len(group) > 1]


def paths_with_twins(paths: Iterable[str]) -> set[str]:
    return {path for group in twins(paths) for path in group}


def folder_twins(paths: Iterable[str]) -> list[list[str]]:
    """Return the groups of folders that are one folder on macOS and Windows."""
    return twins(_file_counts(paths))


def named_like_folders(paths: Collection[str]) -> dict[str, str]:
    """Map each file that clashes with a folder on macOS and Windows to that folder."""
    folders = {same_file_key(folder): folder for folder in _file_counts(paths)}
    return {path: folders[same_file_key(path)] for path in paths if same_file_key(path) in folders}


def respelled(
    paths: Iterable[str], groups: list[list[str]], shared: Iterable[str]
) -> dict[str, str]:
    """Map old paths to new ones, so that each group of twin folders has one spelling.

    The spelling that holds the most files of `shared` stays.
    """
    file_counts = _file_counts(shared)
    new_names: dict[str, str] = {}  # by the folder's path
    for group in groups:
        kept = max(group, key=lambda folder: (file_counts[folder], folder))
        new_names |= dict.fromkeys(group, file_name(kept))
    moves = {}
    for path in paths:
        prefixes = (*folders_of(path), path)  # `a`, `a/b`, `a/b/c.md`
        target = "/".join(new_names.get(prefix) or file_name(prefix) for prefix in prefixes)
        if target != path:
            moves[path] = target
    return moves


def _file_counts(paths: Iterable[str]) -> Counter[str]:
    """Count the files below each folder."""
    return Counter(folder for path in paths for folder in folders_of(path))


def folders_of(path: str) -> Iterator[str]:
    """Return the folders that lead to a path, outermost first: `a/b/c.md` gives `a` and `a/b`."""
    return accumulate(path.split("/")[:-1], "{}/{}".format)
