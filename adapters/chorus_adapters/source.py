"""List and read the files of a folder that `chorus import` is given. This is the `Source` port.

It passes over hidden files and folders, installed packages, vaults and what git ignores. The
exceptions are Claude Code's memory files: `CLAUDE.local.md`, and those in a `.claude` folder.
"""

import os
import stat
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from chorus.errors import ChorusError, LimitExceeded, StorageError, UsageError
from chorus.model.limits import NOTE_BYTES
from chorus.model.paths import MARKER, file_name, folder_of, is_note
from chorus.model.text import as_unicode
from chorus.ports.source import Origin

if TYPE_CHECKING:
    from chorus_adapters.git.source_history import SourceHistory

_OTHERS_FILES = {"node_modules", "site-packages", "__pycache__"}
# The rest of Claude Code's folder holds plugins, plans and transcripts, which are not memory.
_CLAUDE_FOLDERS = {"projects", "rules", "agent-memory"}


class FolderSource:
    """This implements `Source`. It follows no symbolic link, so it stays in the named folder."""

    def __init__(self, given: str, vault: Path | None) -> None:
        place = _existing(given)
        self._vault = Path(os.path.realpath(vault)) if vault else None
        if self._vault and place.is_relative_to(self._vault):
            raise UsageError(f"{given} is in the vault, so it is recalled already. Name another.")
        self._only = None if place.is_dir() else place.name
        self._root = place.parent if self._only else place
        self._home = Path(os.path.realpath(Path.home()))
        configured = os.environ.get("CLAUDE_CONFIG_DIR") or self._home / ".claude"
        self._claude_home = Path(os.path.realpath(configured))
        self._is_in_claude_home = cache(self._find_claude_home)
        self._left_out: dict[str, str] = {}
        self.notices: list[str] = []
        self.folder = self._root.as_posix().rstrip("/")
        self._history = self._read_history()
        self.identity = self._history.identity if self._history else ""
        self.prefix = self._history.prefix if self._history else ""

    def paths(self) -> list[str]:
        return [self._only] if self._only else list(filter(is_note, self._files))

    def all_paths(self) -> list[str]:
        return self._files

    def left_out(self) -> dict[str, str]:
        self.paths()  # Listing the folder is what finds them.
        return {} if self._only else self._left_out

    def read(self, path: str) -> bytes:
        try:
            with open(f"{self.folder}/{path}", "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size > NOTE_BYTES:
                    raise LimitExceeded("it is larger than the limit of 10 MB")
                return file.read()
        except OSError as error:
            raise StorageError(f"it cannot be read ({error.strerror or error})") from error

    def origin(self, path: str) -> Origin:
        if self._history and (known := self._history.origins.get(path)):
            return known
        try:
            return Origin(None, date.fromtimestamp(os.path.getmtime(f"{self.folder}/{path}")))
        except (OSError, ValueError, OverflowError):
            return Origin(None, None)

    def is_home_level(self, path: str) -> bool:
        if file_name(path).lower() == "claude.md":
            file = Path(os.path.realpath(self._root / path))
            is_linked_to = file == Path(os.path.realpath(self._claude_home / "CLAUDE.md"))
            if is_linked_to or self._home.is_relative_to((self._root / path).parent):
                return True
        return self._is_in_claude_home(folder_of(path))

    def _find_claude_home(self, folder: str) -> bool:
        place = self._root / folder
        return any(map(self._is_claude_home, (place, *place.parents)))

    def _is_claude_home(self, folder: Path) -> bool:
        """Return whether this is a user's own Claude Code folder, or a copy of it."""
        is_copy = folder.name == ".claude" and (folder / "projects").is_dir()
        return is_copy or folder == self._claude_home

    def _read_history(self) -> "SourceHistory | None":
        tops = (each for each in (self._root, *self._root.parents) if (each / ".git").exists())
        if (top := next(tops, None)) is None:
            return None
        try:
            from chorus_adapters.git.source_history import read_history

            return read_history(top, self._root)
        except ChorusError as error:
            self.notices.append(f"Authors and dates were not taken from git. {error.message}")
            return None

    @cached_property
    def _files(self) -> list[str]:
        files: list[str] = []
        folders = [""]
        for folder in folders:
            try:
                with os.scandir(f"{self.folder}/{folder}") as listing:
                    entries = list(listing)
            except OSError as error:
                self._left_out[as_unicode(folder) or "."] = f"it cannot be read ({error.strerror})"
                continue
            is_claudes = self._is_claude_home(self._root / folder) or folder.endswith(".claude/")
            for entry in entries:
                path = folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    # For one file, whose folder may be a home, only what is near it is listed.
                    is_too_far = self._only and folder
                    if not is_too_far and self._is_entered(entry, path, is_claudes=is_claudes):
                        folders.append(f"{path}/")
                elif entry.name[0] != "." and self._is_taken(entry, path):
                    files.append(path)
        return sorted(files)

    def _is_entered(self, entry: os.DirEntry[str], path: str, *, is_claudes: bool) -> bool:
        if entry.name == ".claude":
            return True
        if entry.name[0] == "." or entry.name in _OTHERS_FILES:
            return False
        if is_claudes and entry.name not in _CLAUDE_FOLDERS:
            return False
        if Path(entry.path) == self._vault or os.path.exists(f"{entry.path}/{MARKER}"):
            self._left_out[f"{path}/"] = "it is a vault"
            return False
        return not (self._history and f"{path}/" in self._history.ignored)

    def _is_taken(self, entry: os.DirEntry[str], path: str) -> bool:
        if not entry.is_file(follow_symlinks=False):
            reason = "it is a symbolic link" if entry.is_symlink() else "it is not a plain file"
        elif as_unicode(path) != path:
            reason = "its name is not UTF-8"
        elif self._history and path in self._history.ignored and entry.name != "CLAUDE.local.md":
            reason = "git ignores it"
        else:
            return True
        if is_note(path) or entry.is_dir():
            self._left_out[as_unicode(path)] = reason
        return False


def _existing(given: str) -> Path:
    """Return the real path of the folder or the Markdown file that a member named."""
    try:
        named = Path(os.path.expanduser(given))
        mode = named.stat().st_mode if given.strip() else 0
    except (OSError, ValueError):
        raise UsageError(f"There is no folder or file {given[:200]!r}. Check the path.") from None
    if stat.S_ISDIR(mode):
        return Path(os.path.realpath(named))
    if stat.S_ISREG(mode) and is_note(named.name):
        # A file keeps its name, since `~/.claude/CLAUDE.md` is often a link into dotfiles.
        return Path(os.path.realpath(named.parent), named.name)
    raise UsageError(f"{given[:200]!r} is neither a folder nor a Markdown file. Name one of those.")
