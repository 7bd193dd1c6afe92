"""Handle single files for the adapters: find, read, replace and delete them, with clear errors.

The helpers here cope with long paths, symbolic links and files that another program holds open, and
give a file's version and stamp. `disk_errors` turns the disk's failures into a `ChorusError`.
`reader.py` builds a store's reading methods on them.
"""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from chorus.errors import ChorusError, Locked, ReadOnly, StorageError, UnsafePath
from chorus.model.paths import check_inside, is_hidden

DISK_FULL = "The disk is full. Free some space, then run the command again. No note was damaged."
# Windows may refuse a plain path of 248 characters, and a name may still get a suffix.
_SHORT_PATH = 220


def file_at(root: Path, path: str) -> Path:
    """Return a file of the vault, in a form that the system accepts however long it is."""
    return Path(reachable(str(root), path), path)


def reachable(root: str, path: str) -> str:
    """Return the folder `root`, in Windows's form for long paths if adding `path` may need that."""
    if len(root) + len(path) < _SHORT_PATH:
        return root
    from chorus import system

    return system.long_path(root)


def read_bytes(file: str | Path) -> bytes:
    """Read a file. Where another program can keep readers out, this waits a little for it."""
    try:
        return _read_all(file)
    except PermissionError:
        if os.path.isdir(file):
            raise
        from chorus import system

        return system.when_free(_read_all, file)


def _read_all(file: str | Path) -> bytes:
    with open(file, "rb", buffering=0) as opened:
        return opened.read()


def open_to_read(file: Path) -> BinaryIO:
    """Open a file, and wait a little for a program that keeps readers out."""
    from chorus import system

    return system.when_free(lambda path: open(path, "rb"), file)


def replace(source: Path, target: Path) -> None:
    """As `os.replace`, but it waits a little for a program that has either file open."""
    from chorus import system

    system.when_free(os.replace, source, target)


def remove(file: Path) -> None:
    """Delete a file if it is there, and wait a little for a program that has it open."""
    from chorus import system

    with suppress(FileNotFoundError):
        system.when_free(os.unlink, file)


def version_of(data: bytes) -> str:
    """Return a file's version, which is the hash of its bytes."""
    import hashlib  # A recall on an unchanged vault reads no file.

    return hashlib.sha256(data).hexdigest()


def stamp_of(file: Path) -> str | None:
    """Return a text that changes when the file does, or None if there is no file.

    It is made of size and time, so it survives a rename and reads no content. The stamps that
    `scan.py` makes for the index also hold ctime, and cannot be compared with it.
    """
    try:
        status = file.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return f"{status.st_size} {status.st_mtime_ns}"


def size_of(file: Path) -> int:
    """Return the size in bytes, or 0 if there is no such file."""
    try:
        return file.lstat().st_size
    except OSError:
        return 0


class FileFailed(OSError):
    """The vault's file at `path` could not be written, though other files may still be writable."""

    path = ""


@contextmanager
def naming_failures(path: str) -> Iterator[None]:
    """Turn an `OSError` into a `FileFailed` for `path`, unless the whole disk has failed."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO):
            raise
        failure = FileFailed(error.errno, error.strerror or str(error), error.filename)
        failure.path = path
        raise failure from error


def real_path(root: Path, path: str) -> str:
    """Follow symbolic links, and return the vault path that they lead to.

    A link that leaves the vault's notes raises `UnsafePath`.
    """
    check_inside(path)
    top = Path(reachable(os.path.realpath(root), path))
    target = Path(os.path.realpath(top / path))
    if target == top / path:
        return path
    if target.is_relative_to(top):
        real = target.relative_to(top).as_posix()
        if not is_hidden(real):
            return real
    raise UnsafePath(
        f"{path} is a symbolic link to a place outside the vault's notes, which CHORUS does not "
        "follow. Move the file into the vault, or name another note."
    )


@contextmanager
def disk_errors(action: str) -> Iterator[None]:
    """Turn an `OSError` into a `ChorusError`.

    `action` follows "Could not" in the message, as in `write a.md`.
    """
    try:
        yield
    except OSError as error:
        raise _as_chorus_error(error, action) from error


def _as_chorus_error(error: OSError, action: str) -> ChorusError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return StorageError(f"Could not {action}. {DISK_FULL}")
    cause = f"Could not {action}: {error.strerror or error}"
    cause += f" ({error.filename})." if error.filename else "."
    if error.errno == errno.EBUSY:
        return Locked(f"{cause} Close it there, then try again.", holder="another program")
    is_denied = error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
    if is_denied or isinstance(error, PermissionError):
        return ReadOnly(f"{cause} It is read-only or closed to you. Check its permissions.")
    return StorageError(f"{cause} Check that file and its disk, then run the command again.")
