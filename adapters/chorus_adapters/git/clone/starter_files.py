"""Rename a remote's starter files, such as a README, where the vault has others of those names.

`chorus init` does this before it first shares an existing vault, so that sync does not merge the
host's text into the member's notes.
"""

from contextlib import closing

from chorus.errors import Unreachable
from chorus.model.paths import beside
from chorus.ports.store import Operation
from chorus_adapters.disk.files import file_at
from chorus_adapters.git.plumbing.command import Git
from chorus_adapters.git.plumbing.objects import Files, Objects
from chorus_adapters.git.plumbing.records import read_tree
from chorus_adapters.git.plumbing.remote import Remote
from chorus_adapters.git.plumbing.signing import signed_if_possible


def rename_on_remote(git: Git, remote: Remote, paths: list[str], member: str) -> list[str]:
    """Push a commit that renames those of these files which the vault has with other content.

    Sync would merge the two into one, and adopting a vault must change none of its notes.
    """
    upstream = git.layout.upstream()
    head = remote.fetch(upstream).head if upstream and paths else None
    if upstream is None or head is None:
        return []
    files: Files = {}
    notices = []
    with closing(Objects(git)) as objects:
        for path, entry in read_tree(git, head, paths).items():
            own, theirs = file_at(git.layout.root, path), objects.read_small(entry)
            if own.is_file() and own.read_bytes() != theirs:
                target = beside(path, "remote", theirs or b"")
                files |= {path: None, target: entry}
                notices.append(f"Your {path} stays as it is. The remote's is now {target}.")
        if not files:
            return []
        draft = objects.draft(Operation("init", member, "make room for the vault"), files)
        commit = objects.write(head, [draft], member)
    if not remote.push(upstream, signed_if_possible(git, head, commit, member)):
        raise Unreachable("Someone else pushed to the remote just now. Run this again.")
    return notices
