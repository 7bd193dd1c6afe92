"""Create, clone and configure a vault's git repository, so that CHORUS and plain git can share it.

This is the `Repository` port, which set-up commands such as `init`, `join` and `doctor` use.
"""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from chorus import system
from chorus.errors import NoGit, UsageError
from chorus.model.paths import PRIVATE
from chorus.ports.repository import RemoteBranch
from chorus.trace import without_logins
from chorus_adapters.disk.files import disk_errors
from chorus_adapters.git.clone.branches import branch_with_vault, continue_on, no_such_branch
from chorus_adapters.git.clone.hold_back import OutgoingCheck
from chorus_adapters.git.clone.problems import problems
from chorus_adapters.git.clone.starter_files import rename_on_remote
from chorus_adapters.git.first_files import check_out
from chorus_adapters.git.gitpython import add_origin, create_repo, git_version
from chorus_adapters.git.plumbing.command import Git, fields
from chorus_adapters.git.plumbing.layout import BRANCHES, Layout, Upstream
from chorus_adapters.git.plumbing.records import read_tree
from chorus_adapters.git.plumbing.remote import Remote, RemoteListing

_OLDEST_GIT = (2, 38)
# These are written into each clone's own configuration, so that plain git follows them too.
_SETTINGS = {
    "merge.conflictStyle": "merge",  # with diff3, a union merge doubles a whole note
    "core.symlinks": "false",  # a link from the remote arrives as a plain file
    **system.GIT_SETTINGS,
}


class GitRepository:
    """This implements the `Repository` port, where its methods are described."""

    def __init__(self, root: Path, timeout: float) -> None:
        self._root = root.absolute()
        self._timeout = timeout
        self._object_format: str | None = None  # the remote's, once it has been asked

    def require_git(self) -> None:
        version = git_version(Path(tempfile.gettempdir()))
        if version < _OLDEST_GIT:
            found = ".".join(map(str, version))
            raise NoGit(
                f"CHORUS needs git 2.38 or newer, and found git version {found}. Upgrade git."
            )

    def is_nested(self) -> bool:
        root = self._root.resolve()
        return not Layout(root).exists() and any(Layout(above).exists() for above in root.parents)

    def remote(self) -> str | None:
        layout = Layout(self._root)
        upstream = layout.upstream()
        if upstream is None:
            return None
        return Git(layout).settings.get(f"remote.{upstream.remote}.url")

    def branch(self) -> str | None:
        upstream = Layout(self._root).upstream()
        return upstream.branch if upstream else None

    def remote_is_empty(self, url: str) -> bool:
        with self._visiting(_absolute_address(url)) as (_, listing):
            return not listing.branches

    def look_at(self, url: str, branch: str | None) -> RemoteBranch:
        url = _absolute_address(url)
        own_branch = self.branch() or Layout(self._root).branch()
        with self._visiting(url) as (git, listing):
            remote = Remote(git, url, self._timeout)
            if git.layout.object_format() != listing.object_format:
                raise remote.refusals.other_hash()
            fallback = own_branch if own_branch in listing.branches else listing.default
            name = branch or fallback
            if name is None or name not in listing.branches:
                return RemoteBranch(name, [])
            remote.download(name)
            commit = listing.branches[name]
            is_related = git.attempt("merge-base", "HEAD", commit).status == 0
            return RemoteBranch(name, list(read_tree(git, commit)), is_related)

    def clone(self, url: str, *, branch: str | None = None, may_create: bool = False) -> None:
        with disk_errors(f"clone into {self._root}"):
            if self._root.exists() and (self._root.is_file() or any(self._root.iterdir())):
                raise UsageError(f"{self._root} is not empty. Give a new or an empty folder.")
            with _removed_on_failure(self._root):
                self._download(_absolute_address(url), branch, may_create)

    def prepare(self, remote: str | None, *, branch: str | None = None) -> list[str]:
        if not Layout(self._root).exists():
            self._create()
        existing = self.remote()
        if remote and not existing:
            add_origin(self._root, _absolute_address(remote))
        if branch:
            continue_on(Git(Layout(self._root)), branch)
        git = Git(Layout(self._root))
        for key, value in _wanted_settings(git).items():
            git.run("config", "--", key, value)
        if remote and existing and existing not in (remote, _absolute_address(remote)):
            return [
                f"The vault keeps its remote {without_logins(existing)}. "
                f"To change it, run `git remote set-url origin {without_logins(remote)}` there."
            ]
        return []

    def make_room(self, paths: list[str], member: str) -> list[str]:
        git = Git(Layout(self._root))
        return rename_on_remote(git, Remote(git, self.remote() or "", self._timeout), paths, member)

    def depends_on_folder(self) -> bool:
        with _scratch_repository() as git:
            return any(key.startswith("includeif.gitdir") for key in git.settings)

    def would_share(self, ignore: list[str]) -> list[str]:
        if not self._root.is_dir():
            return []
        layout = Layout(self._root)
        listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        patterns = [f"--exclude={pattern}" for pattern in (*ignore, f"/{PRIVATE}")]
        if not layout.exists():
            with _scratch_repository() as scratch:
                env = {"GIT_DIR": str(scratch.layout.git_dir), "GIT_WORK_TREE": str(self._root)}
                new = fields(scratch.run("-C", str(self._root), *listing, *patterns, env=env))
                held = OutgoingCheck(scratch).by_name(new, new=new)
        else:
            git = Git(layout)
            shared = read_tree(git, layout.shared_head())
            listed = fields(git.run(*listing, *patterns))
            new = [path for path in listed if path not in shared]
            held = OutgoingCheck(git).by_name(new, new=new)
        return sorted({path for path in new if not path.endswith("/") and path not in held})

    def problems(self) -> list[tuple[str, str]]:
        return list(problems(Git(Layout(self._root))))

    def create_bare(self) -> None:
        with _temporary_folder() as folder, disk_errors(f"create {self._root}"):
            with create_repo(folder, use_template=False) as repo, repo.config_writer() as config:
                config.set_value("core", "bare", "true")
            shutil.copytree(repo.git_dir, self._root)

    def _create(self) -> None:
        with disk_errors(f"create {self._root}"):
            (self._root / ".git").mkdir(parents=True, exist_ok=True)
        create_repo(self._root, object_format=self._object_format).close()

    def _create_for(self, url: str) -> tuple[Git, RemoteListing]:
        """Make a repository in the remote's object format, with that remote as its origin."""
        is_new = not (self._root / ".git").exists()
        self._create()
        add_origin(self._root, url)
        git = Git(Layout(self._root))
        listing = Remote(git, url, self._timeout).listing()
        self._object_format = listing.object_format
        if is_new and git.layout.object_format() != listing.object_format:
            shutil.rmtree(self._root / ".git")
            self._create()
            add_origin(self._root, url)
        return Git(Layout(self._root)), listing

    @contextmanager
    def _visiting(self, url: str) -> Iterator[tuple[Git, RemoteListing]]:
        """List a remote from the vault's own folder, since git's settings may depend on that.

        Where the folder is no repository yet, it is one only for the length of the block.
        """
        if (layout := Layout(self._root)).exists():
            yield Git(layout), Remote(Git(layout), url, self._timeout).listing()
            return
        places = (layout.git_dir, self._root, *self._root.parents)
        absent = [place for place in places if not os.path.lexists(place)]
        try:
            yield self._create_for(url)
        finally:
            if layout.git_dir in absent and layout.git_dir.exists():
                shutil.rmtree(layout.git_dir, onerror=_retry_as_writable)
            for folder in absent[1:]:  # the folders that were made to hold `.git`
                with suppress(OSError):
                    folder.rmdir()

    def _download(self, url: str, wanted: str | None, may_create: bool) -> None:
        """Clone step by step, since `git clone` gives up on a name that this disk cannot hold.

        `wanted` is the branch to end on. With `may_create`, the remote need not have it yet, and it
        then starts from the remote's default branch.
        """
        git, listing = self._create_for(url)
        remote = Remote(git, url, self._timeout)
        start = wanted
        if wanted not in listing.branches:
            if wanted and listing.branches and not may_create:
                raise no_such_branch(url, wanted, listing)
            start = listing.default if may_create else branch_with_vault(git, remote, listing)
        if start:
            head = remote.fetch(Upstream("origin", start)).head
            git.run("symbolic-ref", "HEAD", BRANCHES + start)
            check_out(git, start, head or "HEAD")
        self.prepare(None, branch=wanted)


def _wanted_settings(git: Git) -> dict[str, str]:
    """Return the git settings to write. A default yields to a choice that the member has made."""
    layout = git.layout
    defaults = {"pull.rebase": "false"}  # without it, a plain `git pull` asks how to merge
    if branch := layout.branch():
        defaults["chorus.branch"] = branch
    if upstream := layout.upstream():
        defaults[f"branch.{branch}.remote"] = upstream.remote
        defaults[f"branch.{branch}.merge"] = BRANCHES + upstream.branch
    missing = {key: value for key, value in defaults.items() if key not in git.settings}
    return missing | _SETTINGS


def _absolute_address(url: str) -> str:
    """Check a git address, and make it absolute if it is a path.

    Git later runs in the vault, where a relative path would mean another place.
    """
    if url.startswith("-") or "\n" in url:
        raise UsageError(f"{without_logins(url)!r} is not a git address. Give a URL or a folder.")
    return url if re.match(r"[^/\\]{2,}:", url) else os.path.abspath(os.path.expanduser(url))


def _retry_as_writable(remove: Callable[[str], object], path: str, _: object) -> None:
    """Delete one of git's read-only objects, which Windows has refused to delete."""
    os.chmod(path, stat.S_IWRITE)
    remove(path)


@contextmanager
def _temporary_folder() -> Iterator[Path]:
    with disk_errors("make a temporary folder"), tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def _scratch_repository() -> Iterator[Git]:
    """Yield a temporary repository, for git commands that need one before the vault is one."""
    with _temporary_folder() as folder:
        create_repo(folder, use_template=False).close()
        yield Git(Layout(folder))


@contextmanager
def _removed_on_failure(root: Path) -> Iterator[None]:
    """If the block fails, remove the folders that it created or empty the one that it filled."""
    created = [folder for folder in (root, *root.parents) if not folder.exists()]
    try:
        yield
    except BaseException:
        # The last of `created` is the outermost, and holds the others.
        to_remove = [created[-1]] if created else list(root.iterdir())
        for path in to_remove:
            if path.is_file():
                path.unlink()
            shutil.rmtree(path, ignore_errors=True)
        raise
