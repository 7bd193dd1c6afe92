"""Recognise the files that other programs leave in a vault, which are not the group's to share.

Many hold copies or names of private notes: a sync tool's old versions, an editor's swap file, a
plugin's search index, Obsidian's list of open files.

This goes by paths alone. The git adapter uses it to hold such files back, and `vault/scaffold.py`
to write the `.gitignore`.
"""

import re
from fnmatch import translate

from chorus import lazy

# Patterns as in a `.gitignore`: each matches a name at any depth, and a final `/` means a folder.
_ANYWHERE = (
    # Operating systems
    *(".DS_Store", "._*", ".*.icloud", ".AppleDouble/", "__MACOSX/", ".Spotlight-V100/"),
    *(".fseventsd/", ".TemporaryItems/", "Thumbs.db", "desktop.ini", "$RECYCLE.BIN/"),
    *(".trash/", ".Trash-*/", ".Trashes/", ".fuse_hidden*", ".nfs*"),
    # Programs that sync folders
    *(".stversions/", ".stfolder/", ".stignore", ".syncthing.*", "~syncthing~*", ".sync/"),
    *(".dropbox", ".dropbox.*", ".tmp.drive*/", "@eaDir/", ".sync_*.db*", "._sync_*"),
    # Editors
    *(".*.sw?", "*~", "~$*", ".~lock.*", ".#*", ".history/", ".env", ".env.*"),
    # Obsidian's plugins, and CHORUS's own archives, which may hold a key
    *(".smart-env/", ".smart-connections/", ".makemd/", ".copilot-index/"),
    *("conflict-files-obsidian-git.md", "*.plugin", "*.mcpb"),
)
# In Obsidian's settings folder, of which a phone often has its own: `.obsidian-mobile`.
_IN_SETTINGS = ("plugins/", "workspace*", "bookmarks.json", "starred.json", "cache*", "*index*")

# Hidden folders that a team keeps in a repository on purpose.
_SHARED_HIDDEN = lazy.pattern(
    r"\.(?:obsidian.*|github|gitea|gitlab|forgejo|circleci|woodpecker|devcontainer|githooks"
    r"|vscode|claude|claude-plugin|codex|cursor|gemini|agents|foam|attachments|assets)",
    re.IGNORECASE,
)


def _matcher(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)), re.IGNORECASE)


_FOLDER = _matcher(tuple(pattern.rstrip("/") for pattern in _ANYWHERE if pattern[0] != "*"))
_FILE = _matcher(tuple(pattern for pattern in _ANYWHERE if not pattern.endswith("/")))
_SETTING = _matcher(tuple(pattern.rstrip("/") for pattern in _IN_SETTINGS))


def ignore_rules() -> list[str]:
    """Return the lines of a `.gitignore` that keep plain git from sharing these files too."""
    return [*_ANYWHERE, *(f".obsidian*/{pattern}" for pattern in _IN_SETTINGS)]


def tool_part(path: str) -> str | None:
    """Return the start of the path that is another program's, such as `.stversions`, if any."""
    names = path.split("/")
    for depth, name in enumerate(names):
        pattern = _FILE if depth == len(names) - 1 else _FOLDER
        in_settings = depth > 0 and names[depth - 1].lower().startswith(".obsidian")
        if pattern.match(name) or (in_settings and _SETTING.match(name)):
            return "/".join(names[: depth + 1])
    return None


def unknown_hidden_folder(path: str) -> str | None:
    """Return the first hidden folder of the path that no team is known to share, if any."""
    folders = path.split("/")[:-1]
    for depth, name in enumerate(folders):
        if _SHARED_HIDDEN.fullmatch(name):
            return None
        if name.startswith("."):
            return "/".join(folders[: depth + 1])
    return None


def is_copy_of_private(path: str) -> bool:
    """Return whether a program has copied the file from `private/` to a hidden folder."""
    folders = path.lower().split("/")[:-1]
    return "private" in folders[1:] and folders[0].startswith(".")
