"""Walk the vault, and make a stamp of size and times for every file that Obsidian shows.

The index finds changed files by these stamps. Nearly every command does this walk, so it has to be
fast.

A file that changes twice within one *tick* of the disk's clock could keep its stamp. So the walk
also collects the files that have only just changed, as `recent`, and `_settle` deals with those.
"""

import os
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from chorus.model.paths import is_hidden
from chorus.model.text import as_unicode
from chorus_adapters.disk.files import reachable

_SECOND = 1_000_000_000
# Two writes within one tick of the file system's clock get the same time.
_TICK = _SECOND // 50
_COARSE_TICK = 2 * _SECOND + _TICK  # FAT counts in twos; HFS+ and some shares in whole seconds.
# Asked here and not in `chorus.system`, which a recall does not load.
_WINDOWS = os.name == "nt"


def scan(root: Path) -> Mapping[str, str]:
    """Map each file's path to its stamp.

    Symlinks, names that are not Unicode and folders that cannot be listed are left out. A file read
    after this returns cannot change again and keep its stamp.
    """
    stamps: dict[str, str] = {}
    recent: dict[str, int] = {}
    started = time.time_ns()
    folders = [""]
    while folders:
        folder = folders.pop()
        with suppress(OSError), _listing(_joined(root, folder)) as entries:
            folders += _stamp_files(folder, entries, stamps, recent, started - _COARSE_TICK)
    _settle(stamps, recent)
    return stamps


def stamps_of(root: Path, paths: Iterable[str]) -> Mapping[str, str]:
    """As `scan`, for a few paths alone."""
    stamps: dict[str, str] = {}
    changed_at: dict[str, int] = {}
    for path in paths:
        with suppress(OSError):
            status = os.lstat(_joined(root, path))
            if stat.S_ISREG(status.st_mode) and not is_hidden(path):
                changed_at[path] = status.st_mtime_ns if _WINDOWS else status.st_ctime_ns
                stamps[path] = f"{status.st_size} {status.st_mtime_ns} {changed_at[path]}"
    recent = {path: at for path, at in changed_at.items() if at > time.time_ns() - _COARSE_TICK}
    _settle(stamps, recent)
    return stamps


def _joined(root: Path, path: str) -> str:
    return os.path.join(reachable(str(root), path), path.replace("/", os.sep))


@contextmanager
def _listing(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    if _WINDOWS:
        with os.scandir(folder) as entries:
            yield entries
        return
    # Given a descriptor, the kernel does not walk the folder's path again for each file.
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with os.scandir(descriptor) as entries:
            yield entries
    finally:
        os.close(descriptor)


def _stamp_files(
    folder: str,
    entries: Iterator[os.DirEntry[str]],
    stamps: dict[str, str],
    recent: dict[str, int],
    recent_since: int,
) -> list[str]:
    """Add the stamps of one folder's files to `stamps`, and return its subfolders.

    A file that changed after the time `recent_since` also goes into `recent`, with the time of its
    change.
    """
    subfolders = []
    for entry in entries:
        name = entry.name
        if name[0] == ".":
            continue
        if not name.isascii() and as_unicode(name) != name:
            continue
        try:
            if entry.is_file(follow_symlinks=False):
                status = entry.stat(follow_symlinks=False)
                # No program can set ctime back. On Windows it is the time of creation.
                changed = status.st_mtime_ns if _WINDOWS else status.st_ctime_ns
                stamps[folder + name] = f"{status.st_size} {status.st_mtime_ns} {changed}"
                if changed > recent_since:
                    recent[folder + name] = changed
            elif entry.is_dir(follow_symlinks=False) and not (_WINDOWS and _is_junction(entry)):
                subfolders.append(f"{folder}{name}/")
        except OSError:  # Deleted since the listing.
            continue
    return subfolders


def _is_junction(entry: os.DirEntry[str]) -> bool:
    """Return whether a folder is a junction, which is a kind of link on Windows."""
    mount_point = 0xA0000003
    return getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == mount_point


def _settle(stamps: dict[str, str], recent: dict[str, int]) -> None:
    """Make sure that a file which has only just changed gets another stamp if it changes again.

    Where the disk's clock is precise, this waits for its next tick. Where it counts seconds, the
    file gets a stamp that will never match again.
    """
    now = time.time_ns()
    wait = 0
    for path, changed in recent.items():
        is_whole_second = changed % _SECOND == 0
        if is_whole_second and changed < now + _COARSE_TICK:
            stamps[path] += f" {now}"
        elif changed <= now:
            wait = max(wait, changed + _TICK - now)
    if wait:
        time.sleep(wait / _SECOND)
