"""Download the files that Git LFS keeps, each of which is only a small pointer until then.

A download may be slow or fail, so it is the last step of a sync, and never holds the write lock.
The step runs only if a flag says that there may be pointers. `update_files.py` leaves the flag when
it writes one, and `git/repository.py` when it checks out a new clone.
"""

import os
import time
from functools import partial
from pathlib import Path

from chorus.model.text import counted
from chorus_adapters.disk.files import file_at, replace, size_of, stamp_of
from chorus_adapters.disk.staging import StreamedEdit
from chorus_adapters.git.plumbing.command import fields
from chorus_adapters.git.plumbing.layout import Layout
from chorus_adapters.git.plumbing.records import TreeEntry, read_tree
from chorus_adapters.git.plumbing.remote import Remote
from chorus_adapters.git.plumbing.remote_errors import gist
from chorus_adapters.git.sync.context import SyncContext

_POINTER_START = b"version https://git-lfs.github.com/spec/"
_POINTER_BYTES = 1024  # Every pointer is smaller.
_MOST_NOTICES = 5
_FEW_FILES = 5  # More than this are fetched in one batch.


def note_if_pointer(layout: Layout, data: bytes | None) -> None:
    """Call `expect_pointers` if a file with these bytes is a pointer."""
    if data and _is_pointer(data):
        expect_pointers(layout)


def expect_pointers(layout: Layout) -> None:
    """Leave a flag that makes sync look for pointers. Without the flag, it skips that search."""
    layout.work.mkdir(exist_ok=True)
    _flag(layout).touch()


def download(context: SyncContext, remote: Remote, deadline: float) -> None:
    """Replace each pointer by its file. One that fails is named, and tried again next time."""
    layout = context.checkout.layout
    if not _flag(layout).exists():
        return
    pointers = _pointers(context)
    program = _filter_program(layout)
    if pointers and not program:
        context.tell(
            f"{counted(len(pointers), 'file')} in Git LFS, such as {min(pointers)}, cannot be "
            "downloaded. Install Git LFS, run `git lfs install`, then `chorus sync`."
        )
        return
    if "--skip" in program or os.environ.get("GIT_LFS_SKIP_SMUDGE"):
        return  # The member wants pointers.
    is_git_lfs = "git-lfs" in program  # and not another program that is set as the filter
    if is_git_lfs and len(pointers) > _FEW_FILES:
        remote.call("lfs", "fetch")  # One batch is much quicker than a request for each file.
    failures = []
    for path, entry in pointers.items():
        if time.monotonic() > deadline:
            return
        if cause := _download_one(context, remote, path, entry, is_git_lfs=is_git_lfs):
            failures.append(
                f"{path} could not be downloaded from Git LFS ({cause}), so it is only a pointer "
                "here. Each sync tries again. If the server lacks it, its author must push it."
            )
    for failure in failures[:_MOST_NOTICES]:
        context.tell(failure)
    if not failures:
        _flag(layout).unlink()


def _filter_program(layout: Layout) -> str:
    """Return the command with which git turns a pointer into its file, or "" if none is set."""
    settings = layout.settings
    return settings.get("filter.lfs.process") or settings.get("filter.lfs.smudge") or ""


def _flag(layout: Layout) -> Path:
    return layout.work / "has-lfs-pointers"


def _is_pointer(data: bytes) -> bool:
    return len(data) < _POINTER_BYTES and data.startswith(_POINTER_START)


def _pointers(context: SyncContext) -> dict[str, TreeEntry]:
    """Return the committed Git LFS files whose live file is still a pointer."""
    checkout = context.checkout
    env = {"GIT_LITERAL_PATHSPECS": "0"}
    in_lfs = fields(checkout.git.run("ls-files", "-z", "--", ":(attr:filter=lfs)", env=env))
    small = [
        path for path in in_lfs if size_of(file_at(checkout.layout.root, path)) < _POINTER_BYTES
    ]
    paths = [path for path in small if _is_pointer(checkout.live(path) or b"")]
    tree = read_tree(checkout.git, checkout.layout.head(), paths)
    return {path: tree[path] for path in paths if path in tree}


def _download_one(
    context: SyncContext, remote: Remote, path: str, entry: TreeEntry, *, is_git_lfs: bool
) -> str | None:
    """Replace one pointer by its file. Returns why that failed, if it did."""
    checkout = context.checkout
    live, download = file_at(checkout.layout.root, path), checkout.layout.work / "lfs-download"
    stamp, pointer = stamp_of(live), checkout.live(path) or b""
    try:
        with download.open("wb") as file:
            if is_git_lfs:  # Git's own filtering would hold the whole file in memory.
                result = remote.call("lfs", "smudge", "--", path, feed=pointer, into=file)
            else:
                result = remote.call(
                    "cat-file", "--filters", f"--path={path}", entry.blob, into=file
                )
        if result.status != 0:
            return "it did not answer in time" if result.status is None else gist(result.errors)
        if size_of(download) < _POINTER_BYTES and _is_pointer(download.read_bytes()):
            return gist(result.errors) or "Git LFS gave back the pointer"
        with checkout.exclusive():
            head = checkout.layout.head()
            # An edit or a commit may have changed the file during the download.
            if stamp_of(live) == stamp and read_tree(checkout.git, head, [path]).get(path) == entry:
                members = (context.member, context.member)
                edit = StreamedEdit(path, partial(replace, download), stamp, members)
                checkout.advance(head, head, {path: entry}, [edit])
    finally:
        download.unlink(missing_ok=True)
    return None
