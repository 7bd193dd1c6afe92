"""Read a clone's state straight from `.git`, which is far quicker than starting git.

Git is asked only for its settings, and for references where it keeps them in its binary *reftable*
format instead of in plain files.

`has_removals` and `has_set_aside` look at two of CHORUS's own files in `.git/chorus`, so that sync
can skip work cheaply. `../sync/removals/ledger.py` and `../clone/set_aside.py` write those.
"""

import errno
import re
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from chorus import lazy
from chorus.model.text import decode
from chorus_adapters.disk.files import disk_errors, read_bytes
from chorus_adapters.git.plumbing.failures import failure

COMMIT_ID = lazy.pattern(r"[0-9a-f]{40}|[0-9a-f]{64}")
BRANCHES = "refs/heads/"
# The marks that git leaves in `.git` while a command is unfinished, each with its command.
_UNFINISHED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_MARKS_THAT_ARE_REFS = ("CHERRY_PICK_HEAD", "REVERT_HEAD")  # With reftable, no file holds them.


class Upstream(NamedTuple):
    """An upstream is the remote and the branch there that a clone syncs with."""

    remote: str
    branch: str

    @property
    def tracking_ref(self) -> str:
        return f"refs/remotes/{self.remote}/{self.branch}"


class Layout:
    """A layout knows a clone's folders, branch, references and settings."""

    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        # In a linked work tree or a submodule, `.git` is a file that names the real folder.
        pointer = _read_text(self.root / ".git").removeprefix("gitdir: ")
        self.git_dir = self.root / (pointer or ".git")
        # What all work trees of the clone share, such as objects and branches.
        self.common_dir = self.git_dir / _read_text(self.git_dir / "commondir")
        self.work = self.git_dir / "chorus"  # CHORUS's own files, such as the journal and locks

    def exists(self) -> bool:
        return (self.git_dir / "HEAD").is_file()

    def head(self) -> str | None:
        branch = self.branch()
        return self.resolve(BRANCHES + branch if branch else "HEAD")

    def branch(self) -> str | None:
        """Return the branch that is checked out, which may have no commit yet."""
        if self._has_reftable():
            reference = self._git_output("symbolic-ref", "-q", "HEAD")
            return reference.removeprefix(BRANCHES) if reference else None
        head = _read_text(self.git_dir / "HEAD")
        return head.removeprefix(f"ref: {BRANCHES}") if head.startswith("ref: ") else None

    def resolve(self, ref: str) -> str | None:
        """Return the commit that a reference names, or None if it names none."""
        if self._has_reftable():
            return self._git_output("rev-parse", "-q", "--verify", ref)
        folder = self.common_dir if "/" in ref else self.git_dir
        if loose := _read_text(folder / ref):
            return loose if COMMIT_ID.fullmatch(loose) else None
        packed = _read_text(self.common_dir / "packed-refs")
        found = re.search(rf"^(\w+) {re.escape(ref)}$", packed, re.MULTILINE)
        return found[1] if found else None

    def upstream(self) -> Upstream | None:
        """Return where the current branch is shared, or None without a remote."""
        branch = self.branch()
        if branch is None:
            return None
        remote = self._remote_for(branch)
        if remote is None:
            return None
        remote_branch = self.settings.get(f"branch.{branch}.merge", branch)
        return Upstream(remote, remote_branch.removeprefix(BRANCHES))

    def _remote_for(self, branch: str) -> str | None:
        """Return the remote that the branch is set to use, or else `origin`, or else the first."""
        matches = (re.fullmatch(r"remote\.(.+)\.url", key) for key in self.settings)
        remotes = [match[1] for match in matches if match]
        for preferred in (self.settings.get(f"branch.{branch}.remote"), "origin"):
            if preferred in remotes:
                return preferred
        return remotes[0] if remotes else None

    def shared_head(self) -> str | None:
        """Return the newest commit that is known to be on the remote."""
        upstream = self.upstream()
        return self.resolve(upstream.tracking_ref) if upstream else None

    def unfinished(self) -> str | None:
        """Return the git command that someone has begun here and not completed."""
        return next((name for mark, name in _UNFINISHED.items() if self._is_marked(mark)), None)

    def _is_marked(self, mark: str) -> bool:
        if mark in _MARKS_THAT_ARE_REFS and self._has_reftable():
            return self.resolve(mark) is not None
        return (self.git_dir / mark).exists()

    @cached_property
    def settings(self) -> dict[str, str]:
        """Return git's configuration from every level. Keys are lower case, but for subsections."""
        status, output, errors = self._run("config", "--list", "-z")
        if status != 0:
            raise failure("config", errors)
        settings = {}
        for setting in output.split("\0")[:-1]:
            key, separator, value = setting.partition("\n")
            settings[key] = value if separator else "true"  # To git, a key alone means true.
        return settings

    def is_on(self, key: str, *, default: bool = False) -> bool:
        """Read a setting that is true or false, in any of git's spellings."""
        value = self.settings.get(key)
        return default if value is None else value.lower() not in ("false", "no", "off", "0", "")

    def object_format(self) -> str:
        return self.settings.get("extensions.objectformat", "sha1")

    def has_removals(self) -> bool:
        """Return whether the ledger of removals that may be accidents lists anything."""
        return _read_text(self.work / "removals" / "ledger.json") not in ("", "[]")

    def has_set_aside(self) -> bool:
        return (self.work / "set-aside.json").exists()

    def shallow_commits(self) -> set[str]:
        """Return the commits of a shallow clone whose parents were not fetched."""
        return set(_read_text(self.common_dir / "shallow").split())

    def _has_reftable(self) -> bool:
        return (self.common_dir / "reftable").is_dir()

    def _git_output(self, *arguments: str) -> str | None:
        _, output, _ = self._run(*arguments)
        return output.strip() or None

    def _run(self, *arguments: str) -> tuple[int, str, str]:
        from chorus_adapters.git.plumbing.process import started  # A recall starts no git.

        with started(self, arguments) as process:
            output, errors = process.communicate()
        return process.returncode, decode(output), errors.decode(errors="replace")


def _read_text(file: Path) -> str:
    """Return a file's stripped text, or "" if it cannot be read. A busy file raises `Locked`."""
    try:
        return read_bytes(file).decode(errors="surrogateescape").replace("\r\n", "\n").strip()
    except OSError as error:
        if error.errno == errno.EBUSY:  # To take it for missing would give a wrong commit.
            with disk_errors("read the clone"):
                raise
        return ""
