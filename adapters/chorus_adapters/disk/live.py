"""Read and replace a file that an editor may be saving at the same moment.

The *live* file is the one in the vault, and the *staged* file is a temporary one with its new
content. The old content is always kept, so that `swap.py` can look in it for a last-moment save.
Where the disk cannot exchange two files, it is kept at the spare path `aside`.
"""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from chorus import system
from chorus_adapters.disk.files import open_to_read, remove, replace

_SAVE_SECONDS = 1.0  # the longest wait for an editor to finish a save
_JUST_EMPTIED_SECONDS = 0.2
_SMALL_BYTES = 16 * 1024 * 1024


def read_settled(file: Path) -> bytes | None:
    """Read a file once no save is under way, or return None if there is none.

    A symbolic link reads as its target's name.
    """
    if file.is_symlink():
        return os.fsencode(os.readlink(file))
    deadline = time.monotonic() + _SAVE_SECONDS
    while file.is_file():
        with suppress(FileNotFoundError), open_to_read(file) as stream:
            has_no_writer = system.keep_writers_out(stream.fileno())
            data = stream.read()
            age = time.time() - os.fstat(stream.fileno()).st_mtime
            # An editor empties a file first, and fills it a moment later.
            was_just_emptied = not data and age <= _JUST_EMPTIED_SECONDS
            if (has_no_writer and not was_just_emptied) or time.monotonic() > deadline:
                return data
        time.sleep(0.002)
    return None


def is_being_written(file: Path) -> bool:
    """Return whether a program has the file open for writing. Only Linux can tell."""
    with file.open("rb") as stream:
        return not system.keep_writers_out(stream.fileno())


def put(staged: Path, live: Path, aside: Path) -> None:
    """Move `staged` to `live` in one step. What was there ends up at `staged` or at `aside`."""
    if not os.path.lexists(live) and _create(staged, live):
        return
    if not system.exchange(staged, live):
        _replace_and_keep_old(staged, live, aside)


def _create(staged: Path, live: Path) -> bool:
    """Move `staged` to a path that is free. Return False if a file has appeared there."""
    try:
        os.link(staged, live)
    except FileExistsError:
        return False
    except OSError:  # no hard links here
        if os.path.lexists(live):
            return False
        replace(staged, live)
    remove(staged)
    return True


def _replace_and_keep_old(staged: Path, live: Path, aside: Path) -> None:
    """Replace the live file, and keep the old one at `aside` as a hard link."""
    remove(aside)
    if live.is_symlink():
        aside.write_bytes(os.fsencode(os.readlink(live)))
    else:
        try:
            os.link(live, aside)
        except FileNotFoundError:
            pass
        except OSError:
            _replace_and_copy_old(staged, live, aside)
            return
    replace(staged, live)


def _replace_and_copy_old(staged: Path, live: Path, aside: Path) -> None:
    """Replace the live file, and copy the old one to `aside`, on a disk without hard links."""
    if not system.REPLACES_OPEN_FILES:
        system.when_free(shutil.copy2, live, aside)
        replace(staged, live)
        return
    with live.open("rb") as old:
        before = _copy(old, aside)
        replace(staged, live)
        # An editor may still be saving into the old file. Let it finish, and copy that save too.
        deadline = time.monotonic() + _SAVE_SECONDS
        while not system.keep_writers_out(old.fileno()) and time.monotonic() < deadline:
            time.sleep(0.002)
        after = os.fstat(old.fileno())
        # A small file is copied again in any case, since a coarse clock can hide a save.
        if after.st_size < _SMALL_BYTES or after.st_mtime_ns != before.st_mtime_ns:
            _copy(old, aside)


def _copy(source: BinaryIO, target: Path) -> os.stat_result:
    """Copy an open file with its times, and return its `stat` from just before the copy."""
    status = os.fstat(source.fileno())
    source.seek(0)
    temporary = target.with_suffix(".copying")
    with temporary.open("wb") as stream:
        shutil.copyfileobj(source, stream)
    os.utime(temporary, ns=(status.st_atime_ns, status.st_mtime_ns))
    os.replace(temporary, target)
    return status
