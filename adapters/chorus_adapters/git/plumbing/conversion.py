"""Convert between a file's bytes on disk and in git: line endings, and filters such as Git LFS.

Writes and sync build their commits and replace live files themselves, so they do here what
`git add` and `git checkout` would do.
"""

from collections.abc import Iterable

from chorus.model.text import is_text
from chorus_adapters.disk.files import file_at, open_to_read
from chorus_adapters.git.plumbing.command import Git, fields, joined
from chorus_adapters.git.plumbing.objects import Objects
from chorus_adapters.git.plumbing.records import SYMLINK, TreeEntry

# The attributes whose conversion is left to git itself.
_FILTERS = {"filter", "ident", "working-tree-encoding"}
_KEPT_IN_MEMORY = 256 * 1024  # bytes; a larger file goes to git at once


class Conversion:
    """This converts the given paths by their git attributes.

    The common cases are done here, since asking git takes a process for each file.
    """

    def __init__(self, git: Git, objects: Objects, paths: Iterable[str]) -> None:
        self._git = git
        self._objects = objects
        self._attributes: dict[str, dict[str, str]] = {}
        names = joined(paths)
        parts = fields(git.run("check-attr", "-z", "--stdin", "--all", feed=names)) if names else []
        # Git prints three fields for each attribute of each path.
        for path, name, value in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            self._attributes.setdefault(path, {})[name] = value

    def stored(self, path: str, data: bytes) -> str:
        """Store the bytes as `git add` would, and return the blob's id."""
        if len(data) < _KEPT_IN_MEMORY and not self._is_filtered(path):
            if b"\r\n" not in data:
                return self._objects.add(data)
            if self._attribute(path, "text") == "auto" and _is_plain_text(data):
                return self._objects.add(data.replace(b"\r\n", b"\n"))
        command = ("-c", "core.safecrlf=false", "hash-object", "-w", "--stdin", f"--path={path}")
        return self._git.run(*command, feed=data).decode().strip()

    def stored_file(self, path: str) -> str:
        """Store a live file of any size, which git reads by itself, and return the blob's id."""
        with open_to_read(file_at(self._git.layout.root, path)) as file:
            needs_no_conversion = not is_text(file.read(8000)) and not self._is_filtered(path)
        # To look for line endings, git would take all of the file into memory.
        options = ["--no-filters"] if needs_no_conversion else []
        command = ("-c", "core.safecrlf=false", "hash-object", "-w", *options, "--", path)
        return self._git.run(*command).decode().strip()

    def is_in_lfs(self, path: str) -> bool:
        return self._attribute(path, "filter") == "lfs"

    def live(self, path: str, entry: TreeEntry, like: bytes | None) -> bytes:
        """Return an entry's bytes for the disk, with the line endings of the file `like`."""
        # An LFS file stays a pointer here. It is downloaded later, when no write has to wait.
        if self._is_filtered(path) and entry.mode != SYMLINK and not self.is_in_lfs(path):
            return self._git.run("cat-file", "--filters", f"--path={path}", entry.blob)
        data = self._objects.read(entry)
        if b"\r" not in data and is_text(data) and self._wants_crlf(path, like):
            return data.replace(b"\n", b"\r\n")
        return data

    def _wants_crlf(self, path: str, like: bytes | None) -> bool:
        """Return whether to write CRLF: as most lines of `like` end, or else as `eol` says."""
        text = self._attribute(path, "text")
        is_autocrlf = self._git.layout.is_on("core.autocrlf")
        is_converted = bool(text or is_autocrlf or self._attribute(path, "eol"))
        if text == "unset" or not is_converted:
            return False  # git would see other line endings as a change
        if like and b"\n" in like:
            return like.count(b"\r\n") * 2 > like.count(b"\n")
        return self._attribute(path, "eol") == "crlf"

    def _attribute(self, path: str, name: str) -> str | None:
        return self._attributes.get(path, {}).get(name)

    def _is_filtered(self, path: str) -> bool:
        return any(self._attribute(path, name) not in (None, "unset") for name in _FILTERS)


def _is_plain_text(data: bytes) -> bool:
    """Return whether the bytes have no NUL, and no CR outside a CRLF."""
    return b"\0" not in data and data.count(b"\r") == data.count(b"\r\n")
