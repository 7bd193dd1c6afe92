"""Rename a remote's starter files, such as a README, where the vault has others of those names.

`chorus init` does this, through `../repository.py`, before it first shares an existing vault, so
that sync does not merge the host's text into the member's notes. The commit is built in the clone's
object store and pushed at once, so the clone's branch and live files stay as they are.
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
    """Push a commit that renames each of `paths` that the vault has too, with other content.

    The remote's `README.md` becomes `README (remote 1a2b3c4d).md`. Returns a notice for each.
    """
    upstream = git.layout.upstream()
    if upstream is None or not paths:
        return []
    head = remote.fetch(upstream).head
    if head is None:
        return []
    files: Files = {}
    notices = []
    with closing(Objects(git)) as objects:
        for path, entry in read_tree(git, head, paths).items():
            local_file = file_at(git.layout.root, path)
            remote_bytes = objects.read_small(entry)
            if local_file.is_file() and local_file.read_bytes() != remote_bytes:
                target = beside(path, "remote", remote_bytes or b"")
                files |= {path: None, target: entry}
                notices.append(f"Your {path} stays as it is. The remote's is now {target}.")
        if not files:
            return []
        draft = objects.draft(Operation("init", member, "make room for the vault"), files)
        commit = objects.write(head, [draft], member)
    if not remote.push(upstream, signed_if_possible(git, head, commit, member)):
        raise Unreachable("Someone else pushed to the remote just now. Run this again.")
    return notices
