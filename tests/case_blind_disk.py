"""A FUSE disk that takes names for the same if they differ only in case or Unicode form.

    python -m tests.case_blind_disk BACKING MOUNT

As on macOS, it keeps each name as it was given.
"""

import os
import sys
import unicodedata
from pathlib import Path

from fuse import FUSE, Operations

_STATUS = ("st_mode", "st_ino", "st_nlink", "st_uid", "st_gid", "st_size")


def _key(name):
    return unicodedata.normalize("NFC", name.casefold())


class CaseBlind(Operations):
    use_ns = True

    def __init__(self, backing):
        self._backing = Path(backing)

    def __call__(self, operation, path, *arguments):
        """Each operation gets the file in the backing folder in place of its first path."""
        if operation in ("init", "destroy"):
            return None
        return super().__call__(operation, self._stored(path or "/"), *arguments)

    def _stored(self, path):
        place = self._backing
        for name in Path(path).parts[1:]:
            others = os.listdir(place) if place.is_dir() and not (place / name).exists() else []
            place /= {_key(other): other for other in others}.get(_key(name), name)
        return place

    def getattr(self, file, descriptor=None):
        status = os.fstat(descriptor) if descriptor else file.lstat()
        times = {
            name: getattr(status, f"{name}_ns") for name in ("st_atime", "st_mtime", "st_ctime")
        }
        return {name: getattr(status, name) for name in _STATUS} | times

    def readdir(self, folder, descriptor):
        return [".", "..", *os.listdir(folder)]

    def rename(self, file, new_path):
        target = self._stored(new_path)
        file.rename(target)
        target.rename(target.with_name(Path(new_path).name))

    def link(self, file, existing):
        file.hardlink_to(self._stored(existing))

    def create(self, file, mode):
        return os.open(file, os.O_CREAT | os.O_RDWR, mode)

    def read(self, file, size, offset, descriptor):
        return os.pread(descriptor, size, offset)

    def write(self, file, data, offset, descriptor):
        return os.pwrite(descriptor, data, offset)

    def truncate(self, file, size, descriptor=None):
        os.truncate(file, size)

    def utimens(self, file, times):
        os.utime(file, ns=times)

    def release(self, file, descriptor):
        os.close(descriptor)

    open, chmod, mkdir, rmdir, unlink = map(
        staticmethod, (os.open, os.chmod, os.mkdir, os.rmdir, os.unlink)
    )


if __name__ == "__main__":
    no_caching = dict.fromkeys(("entry_timeout", "attr_timeout", "negative_timeout"), 0)
    disk = CaseBlind(sys.argv[1])
    FUSE(disk, sys.argv[2], foreground=True, nothreads=True, use_ino=True, **no_caching)
