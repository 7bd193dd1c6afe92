"""Keep track of files that came from the remote and could not be written here.

The rest of the vault syncs without them. Such a file on disk is missing or out of date, which must
never be taken for a hand edit.

The list is kept in `set-aside.json` in `.git/chorus`, which maps each path to a `Behind`.
`../sync/update_files.py` keeps it up to date, and `../first_files.py` starts it for a new clone. It
lives here because `commit.py` must refuse a write to such a file.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from chorus.errors import StorageError
from chorus.model.paths import is_private
from chorus_adapters.disk.staging import replace_durably
from chorus_adapters.git.clone.checkout import Checkout
from chorus_adapters.git.plumbing.command import joined
from chorus_adapters.git.plumbing.layout import Layout
from chorus_adapters.git.plumbing.records import TreeEntry

_FILE = "set-aside.json"


class Behind(NamedTuple):
    """This says which version a set-aside file is stuck at, and why."""

    entry: TreeEntry | None  # the version that the file on disk still is, or was made from
    cause: str


class SetAside:
    """This holds a clone's list of set-aside files."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self.files = read_set_aside(checkout.layout)

    def refuse_writes(self, paths: Iterable[str]) -> None:
        """Refuse to write to a set-aside file, since the write would build on an old version."""
        for path in paths:
            if path in self.files and not is_private(path):
                raise StorageError(f"Nothing was written. {notice(path, self.files[path])}")

    def save(self, files: dict[str, Behind]) -> None:
        write_set_aside(self._checkout.layout, files)
        self.files = files

    def hide_from_git(self, paths: Iterable[str]) -> None:
        """Keep another git, such as Obsidian Git, from committing these files as they are."""
        if feed := joined(paths):
            with self._checkout.index_copy() as env:
                options = ("--skip-worktree", "-z", "--stdin")
                self._checkout.git.run("update-index", *options, feed=feed, env=env)


def read_set_aside(layout: Layout) -> dict[str, Behind]:
    try:
        saved = json.loads((layout.work / _FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    files = {}
    for path, (entry, cause) in saved.items():
        files[path] = Behind(TreeEntry(*entry) if entry else None, cause)
    return files


def write_set_aside(layout: Layout, files: dict[str, Behind]) -> None:
    file = layout.work / _FILE
    if files:
        replace_durably(file, json.dumps(files).encode())
    else:
        file.unlink(missing_ok=True)


def notice(path: str, behind: Behind) -> str:
    """Tell the member why a file is set aside, and what to do."""
    return (
        f"{path} could not be brought up to date on this machine ({behind.cause}), so it is set "
        "aside. Correct that, or have a member rename it, then run `chorus sync`."
    )
