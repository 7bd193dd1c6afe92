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

_PACKAGE_FOLDERS = {"node_modules", "site-packages", "__pycache__"}
# The rest of Claude Code's folder holds plugins, plans and transcripts, which are not memory.
_CLAUDE_FOLDERS = {"projects", "rules", "agent-memory"}


class FolderSource:
    """This implements `Source`. It follows no symbolic link, so it stays in the named folder.

    `given` is the folder or the single file that the member named. The *Claude home* is Claude
    Code's folder for all of a user's projects, which is usually `~/.claude`.
    """

    def __init__(self, given: str, vault: Path | None) -> None:
        place = _existing(given)
        self._vault = Path(os.path.realpath(vault)) if vault else None
        if self._vault and place.is_relative_to(self._vault):
            raise UsageError(f"{given} is in the vault, so it is recalled already. Name another.")
        self._single_file = None if place.is_dir() else place.name
        self._root = place.parent if self._single_file else place
        self._home = Path(os.path.realpath(Path.home()))
        configured = os.environ.get("CLAUDE_CONFIG_DIR") or self._home / ".claude"
        self._claude_home = Path(os.path.realpath(configured))
        self._is_in_claude_home = cache(self._lies_in_claude_home)
        self._left_out: dict[str, str] = {}
        self.notices: list[str] = []
        self.folder = self._root.as_posix().rstrip("/")
        self._history = self._read_history()
        self.identity = self._history.identity if self._history else ""
        self.prefix = self._history.prefix if self._history else ""

    def paths(self) -> list[str]:
        if self._single_file:
            return [self._single_file]
        return [path for path in self._files if is_note(path)]

    def all_paths(self) -> list[str]:
        return self._files

    def left_out(self) -> dict[str, str]:
        self.paths()  # Listing the folder is what finds them.
        return {} if self._single_file else self._left_out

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
        """Return whether Claude Code applies this file to all of a user's projects.

        That is any file in the Claude home, and a `CLAUDE.md` that the Claude home links to or that
        lies in the user's home folder or above it.
        """
        if file_name(path).lower() == "claude.md":
            file = Path(os.path.realpath(self._root / path))
            is_linked_to = file == Path(os.path.realpath(self._claude_home / "CLAUDE.md"))
            if is_linked_to or self._home.is_relative_to((self._root / path).parent):
                return True
        return self._is_in_claude_home(folder_of(path))

    def _lies_in_claude_home(self, folder: str) -> bool:
        place = self._root / folder
        return any(map(self._is_claude_home, (place, *place.parents)))

    def _is_claude_home(self, folder: Path) -> bool:
        """Return whether this is a user's own Claude Code folder, or a copy of it."""
        is_copy = folder.name == ".claude" and (folder / "projects").is_dir()
        return is_copy or folder == self._claude_home

    def _read_history(self) -> "SourceHistory | None":
        """Read the history of the git repository that holds the folder, if there is one."""
        folders = (self._root, *self._root.parents)
        top = next((folder for folder in folders if (folder / ".git").exists()), None)
        if top is None:
            return None
        try:
            from chorus_adapters.git.source_history import read_history

            return read_history(top, self._root)
        except ChorusError as error:
            self.notices.append(f"Authors and dates were not taken from git. {error.message}")
            return None

    @cached_property
    def _files(self) -> list[str]:
        """Walk the folder, and list its files. What is passed over may be noted in `_left_out`."""
        files: list[str] = []
        folders = [""]
        for folder in folders:  # The list grows as subfolders are found.
            try:
                with os.scandir(f"{self.folder}/{folder}") as listing:
                    entries = list(listing)
            except OSError as error:
                self._left_out[as_unicode(folder) or "."] = f"it cannot be read ({error.strerror})"
                continue
            is_claude_home = self._is_claude_home(self._root / folder)
            in_claude_folder = is_claude_home or folder.endswith(".claude/")
            # A single file may lie in a huge home folder, so the walk goes only one level down.
            may_descend = not self._single_file or folder == ""
            for entry in entries:
                path = folder + entry.name
                if entry.is_dir(follow_symlinks=False):
                    if may_descend and self._should_enter(entry, path, in_claude_folder):
                        folders.append(f"{path}/")
                elif entry.name[0] != "." and self._should_list(entry, path):
                    files.append(path)
        return sorted(files)

    def _should_enter(self, entry: os.DirEntry[str], path: str, in_claude_folder: bool) -> bool:
        """Return whether to walk a subfolder."""
        if entry.name == ".claude":
            return True
        if entry.name[0] == "." or entry.name in _PACKAGE_FOLDERS:
            return False
        if in_claude_folder and entry.name not in _CLAUDE_FOLDERS:
            return False
        if Path(entry.path) == self._vault or os.path.exists(f"{entry.path}/{MARKER}"):
            self._left_out[f"{path}/"] = "it is a vault"
            return False
        return not self._is_ignored(f"{path}/")

    def _is_ignored(self, path: str) -> bool:
        return self._history is not None and path in self._history.ignored

    def _should_list(self, entry: os.DirEntry[str], path: str) -> bool:
        """Return whether to list a file. If not, record why for a note or a link to a folder."""
        if not entry.is_file(follow_symlinks=False):
            reason = "it is a symbolic link" if entry.is_symlink() else "it is not a plain file"
        elif as_unicode(path) != path:
            reason = "its name is not UTF-8"
        elif self._is_ignored(path) and entry.name != "CLAUDE.local.md":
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
