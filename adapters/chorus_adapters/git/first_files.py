"""Write the files of a new clone. One that this disk cannot hold is left for the first sync."""

import os

from chorus.model.paths import MARKER
from chorus_adapters.disk.files import file_at
from chorus_adapters.git.clone.file_names import is_safe
from chorus_adapters.git.clone.set_aside import Behind, write_set_aside
from chorus_adapters.git.plumbing.command import Git, joined
from chorus_adapters.git.plumbing.failures import failure, is_disk_full
from chorus_adapters.git.plumbing.index_file import fill_index
from chorus_adapters.git.plumbing.layout import BRANCHES
from chorus_adapters.git.plumbing.records import read_tree
from chorus_adapters.git.sync.lfs import expect_pointers

# Git LFS files arrive as pointers, so that one which is missing stops nothing.
_NO_LFS = ("filter.lfs.process=", "filter.lfs.smudge=", "filter.lfs.required=false")
# Sync writes a new file with the line endings that it has in git, and Obsidian saves LF too.
_AS_STORED = ("core.symlinks=false", "core.autocrlf=false", "core.eol=lf")
_SETTINGS = [word for setting in (*_AS_STORED, *_NO_LFS) for word in ("-c", setting)]


def check_out(git: Git, branch: str, commit: str) -> None:
    """Put the branch, the index and the files of an empty clone at this commit."""
    expect_pointers(git.layout)
    tree = read_tree(git, commit)
    paths = [path for path in tree if is_safe(path)]
    # `reset` would write an unsafe name too, or stop at it and write no file at all.
    all_are_safe = len(paths) == len(tree)
    if all_are_safe and git.attempt(*_SETTINGS, "reset", "-q", "--hard", commit).status == 0:
        return
    git.run("update-ref", BRANCHES + branch, commit)
    fill_index(git, commit)
    _write_whole_or_not_at_all(git, paths)
    missing = [path for path in paths if not os.path.lexists(file_at(git.layout.root, path))]
    write_set_aside(git.layout, dict.fromkeys(missing, Behind(None, "git could not write it")))


def _write_whole_or_not_at_all(git: Git, paths: list[str]) -> None:
    """Write these files from the index, and remove what is there of each one that fails.

    A git that fails may have stopped early, or left a part of a file, which would pass for a hand
    edit. So the list is halved until the files that fail stand alone.
    """
    writing = ("checkout-index", "--force", "--index", "-z", "--stdin")
    result = git.attempt(*_SETTINGS, *writing, feed=joined(paths))
    if result.status == 0:
        return
    # Without its marker the clone is no vault, so no sync could bring that file later.
    if is_disk_full(result.errors) or paths == [MARKER] or not paths:
        raise failure("checkout-index", result.errors)
    if len(paths) > 1:
        middle = len(paths) // 2
        _write_whole_or_not_at_all(git, paths[:middle])
        _write_whole_or_not_at_all(git, paths[middle:])
    elif os.path.isfile(file := file_at(git.layout.root, paths[0])):
        os.unlink(file)
