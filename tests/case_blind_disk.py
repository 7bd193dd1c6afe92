"""A FUSE disk that takes names for the same if they differ only in case or Unicode form.

    python -m tests.case_blind_disk BACKING MOUNT

As on macOS, it keeps each name as it was given.
"""

import os
import sys
import unicodedata
from functools import cache

from fuse import FUSE, Operations

_STATUS = ("st_mode", "st_ino", "st_nlink", "st_uid", "st_gid", "st_size")


@cache
def _key(name):
    return unicodedata.normalize("NFC", name.casefold())


class CaseBlind(Operations):
    use_ns = True

    def __init__(self, backing):
        self._backing = os.path.abspath(backing)

    def __call__(self, operation, path, *arguments):
        """Each operation gets the file in the backing folder in place of its first path."""
        if operation in ("init", "destroy"):
            return None
        return super().__call__(operation, self._stored(path or "/"), *arguments)

    def _stored(self, path):
        """The file in the backing folder. It is a string, since a `Path` is far too slow here."""
        if os.path.lexists(exact := self._backing + path):
            return exact
        folder, _, name = path.rpartition("/")
        place, key = self._stored(folder), _key(name)
        others = os.listdir(place) if os.path.isdir(place) else []
        return f"{place}/{next((other for other in others if _key(other) == key), name)}"

    def getattr(self, file, descriptor=None):
        status = os.fstat(descriptor) if descriptor else os.lstat(file)
        times = {
            "st_atime": status.st_atime_ns,
            "st_mtime": status.st_mtime_ns,
            "st_ctime": status.st_ctime_ns,
        }
        return {name: getattr(status, name) for name in _STATUS} | times

    def readdir(self, folder, descriptor):
        return [".", "..", *os.listdir(folder)]

    def rename(self, file, new_path):
        target = self._stored(new_path)
        os.rename(file, target)
        os.rename(target, os.path.join(os.path.dirname(target), os.path.basename(new_path)))

    def link(self, file, existing):
        os.link(self._stored(existing), file)

    def symlink(self, file, target):
        os.symlink(target, file)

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

    open, chmod, mkdir, readlink, rmdir, unlink = map(
        staticmethod, (os.open, os.chmod, os.mkdir, os.readlink, os.rmdir, os.unlink)
    )


if __name__ == "__main__":
    no_caching = dict.fromkeys(("entry_timeout", "attr_timeout", "negative_timeout"), 0)
    disk = CaseBlind(sys.argv[1])
    FUSE(disk, sys.argv[2], foreground=True, nothreads=True, use_ino=True, **no_caching)
