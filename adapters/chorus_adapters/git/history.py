"""Read a vault's commits, authors and earlier file versions from git, for the `History` port.

Git is started only for what cannot be read straight from the files in `.git`.
`GitHistory.uncommitted` also serves the `Worktree` port.

A *restoring* commit is one in which sync brought back what an earlier commit had removed. It does
not count as the creation or the rename of a file that history already knows.
"""

import heapq
import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from chorus.errors import GitError, UsageError
from chorus.model.limits import NOTE_BYTES
from chorus.model.paths import is_note
from chorus.model.text import as_unicode, decode
from chorus.ports.history import BlamedLine, Commit, FileChange, Identity
from chorus_adapters.disk.files import reachable, read_bytes
from chorus_adapters.git.plumbing.layout import Layout

if TYPE_CHECKING:
    from chorus_adapters.git.plumbing.command import Git
    from chorus_adapters.git.plumbing.records import CommitRecord, Delta

_FULL_HISTORY = ("--full-history", "--date-order")  # It follows every parent of a merge.
_RAW_CHANGE = rb":\d+ \d+ (\w+) \w+ \w\0([^\0]*)\0"  # with the old blob and the path


class GitHistory:
    """This implements the `History` port, where its methods are described."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def head(self) -> str | None:
        return Layout(self._root).head()

    def shared_head(self) -> str | None:
        return Layout(self._root).shared_head()

    def email(self) -> str | None:
        return os.environ.get("GIT_AUTHOR_EMAIL") or self._git().settings.get("user.email") or None

    def commits(
        self,
        revisions: str = "HEAD",
        *,
        path: str | None = None,
        limit: int | None = None,
        without: str | None = None,
    ) -> Sequence[Commit]:
        head = self.head()
        if head is None or revisions in (f"{head}..HEAD", f"{head}..{head}"):
            return []
        # NUL and lone surrogates cannot be passed to a process, and no revision has a `?`.
        revisions = as_unicode(revisions).replace("\0", "?")
        options = [] if limit is None else [f"--max-count={limit}"]
        if without:
            options += ["--invert-grep", f"--grep=^Chorus-Member: {without}$"]
        try:
            commits = self._read(options, revisions, path)
            if path is None and without is None:
                commits = self._in_range(commits, revisions)
        except GitError as error:
            if not re.search("bad revision|bad object|Invalid|ambiguous|option", error.message):
                raise
            raise UsageError(
                f"{revisions!r} names no commits in this clone. Give a range such as HEAD~5..HEAD."
            ) from None
        if path is None:
            return commits
        if any(commit.is_restoring for commit in commits):
            commits = self._with_dropped_commits(commits, revisions, path)
        return self._follow_renames(commits, path, limit)[:limit]

    def _in_range(self, commits: list[Commit], revisions: str) -> list[Commit]:
        """Take out of the log of a range `base..tip` the commits that git listed wrongly."""
        from chorus_adapters.git.plumbing.ranges import wrongly_listed

        base, dots, tip = revisions.partition("..")
        if not base or not dots or tip.startswith("."):
            return commits
        listed = {commit.id: commit.parents for commit in commits}
        wrong = wrongly_listed(self._git(), base, listed)
        return [commit for commit in commits if commit.id not in wrong]

    def _with_dropped_commits(
        self, commits: list[Commit], revisions: str, path: str
    ) -> list[Commit]:
        """Add the commits to `path` whose work a merge dropped.

        Git leaves those out of a file's log, even if a restoring commit has brought the work back.
        """
        listed = {commit.id for commit in commits}
        full_log = self._read(_FULL_HISTORY, revisions, path)
        return [commit for commit in full_log if commit.id in listed or len(commit.parents) < 2]

    def _read(self, options: Sequence[str], revisions: str, path: str | None) -> list[Commit]:
        paths = [path] if path else []
        records = self._log(*options, "--end-of-options", revisions, "--", *paths)
        return [_commit(record) for record in self._without_shallow_changes(records)]

    def _without_shallow_changes(self, records: list["CommitRecord"]) -> list["CommitRecord"]:
        """Drop the changes of the oldest commits of a shallow clone.

        Those commits seem to have added every file.
        """
        oldest = Layout(self._root).shallow_commits()
        return [record._replace(deltas=[]) if record.id in oldest else record for record in records]

    def _follow_renames(self, commits: list[Commit], path: str, limit: int | None) -> list[Commit]:
        """Continue a file's history under its earlier names.

        Git's `--follow` is not used, since it mistakes a new note for a copy of a similar one.
        """
        later: list[Commit] = []
        for commit in commits:
            rename = self._rename_to(path, commit)
            if rename and rename.old_path and not commit.is_restoring:
                earlier = self.commits(commit.parents[0], path=rename.old_path, limit=limit)
                later = self._with_edits_under_old_name(later, commit, rename.old_path)
                return [*later, commit._replace(files=(rename,)), *earlier]
            later.append(commit._replace(files=(rename,)) if rename else commit)
        return later

    def _rename_to(self, path: str, commit: Commit) -> FileChange | None:
        """Return the rename by which this commit brought a file to `path`, if it did.

        The log of one path shows a rename as an addition, so the whole commit is read.
        """
        if not commit.parents or FileChange("added", path, None) not in commit.files:
            return None
        [whole] = self.commits(commit.id, limit=1)
        return next((file for file in whole.files if file.path == path and file.old_path), None)

    def _with_edits_under_old_name(
        self, later: list[Commit], rename: Commit, old_path: str
    ) -> list[Commit]:
        """Add the edits that were made under the old name, and merged after the rename."""
        merges = (commit for commit in later if len(commit.parents) > 1 or commit.is_restoring)
        last_merge = next(merges, None)
        if last_merge is None:
            return later
        revisions = f"{rename.id}..{last_merge.id}"
        oldest_first = self._read([*_FULL_HISTORY, "--no-merges"], revisions, old_path)[::-1]
        # From the first commit that is no plain edit, the old name belongs to another note.
        plain_edit = FileChange("changed", old_path, None)
        edits = list(takewhile(lambda commit: plain_edit in commit.files, oldest_first))
        return list(heapq.merge(later, edits[::-1], key=lambda commit: -commit.time))

    def creators(self, since: str | None) -> dict[str, Identity]:
        """Map each path added after `since` to its first author.

        The whole history is read if a rename or a restore hides who that was.
        """
        if self.head() in (None, since):
            return {}
        try:
            records = self._additions(f"{since}..HEAD" if since else "HEAD")
        except GitError:
            if since is None:
                raise
            return self.creators(None)  # a rebase has replaced that commit
        records = self._without_shallow_changes(records)
        creators = _first_authors(records, is_whole_history=not since)
        return self.creators(None) if creators is None else creators

    def files_at(self, places: Iterable[tuple[str, str]]) -> Iterator[bytes | None]:
        from chorus_adapters.git.plumbing.objects import Objects

        with closing(Objects(self._git())) as objects:
            yield from (objects.find(f"{commit}:{path}") for commit, path in places)

    def uncommitted(self) -> list[str]:
        """The notes that may differ from the newest commit.

        Git has no sizes and times for the files that CHORUS has just committed, and lists them
        all. Hashing those here takes a fraction of the time and memory that `git status` would.
        """
        from chorus_adapters.git.plumbing.objects import Objects

        git = self._git()
        id_of = Objects(git).id_of
        changed = []
        for match in re.finditer(_RAW_CHANGE, git.run("diff-index", "-z", "HEAD", "--")):
            committed_blob, path = match[1].decode(), decode(match[2])
            if not is_note(path):
                continue
            if not any(id_of(data) == committed_blob for data in self._as_stored(path)):
                changed.append(path)
        return changed

    def _as_stored(self, path: str) -> Iterator[bytes]:
        """Yield what git may store for a live note: its bytes, and the same with LF."""
        # A `Path` would take longer to make than the file to read.
        file = os.path.join(reachable(str(self._root), path), *path.split("/"))
        with suppress(OSError):
            status = os.lstat(file)
            if stat.S_ISREG(status.st_mode) and status.st_size <= NOTE_BYTES:
                data = read_bytes(file)
                yield data
                yield data.replace(b"\r\n", b"\n")

    def blame(self, path: str) -> Sequence[BlamedLine]:
        from chorus_adapters.git.blame import blame

        return blame(self._git(), path, self)

    def _additions(self, revisions: str) -> list["CommitRecord"]:
        """Read the commits that added or renamed a file, oldest first."""
        order = ("--reverse", "--topo-order", "--diff-filter=AR")
        return self._log(*order, "--end-of-options", revisions, "--")

    def _log(self, *arguments: str) -> list["CommitRecord"]:
        from chorus_adapters.git.plumbing.records import read_log

        return read_log(self._git(), *arguments)

    def _git(self) -> "Git":
        from chorus_adapters.git.plumbing.command import Git

        return Git(Layout(self._root))


def _first_authors(
    records: list["CommitRecord"], *, is_whole_history: bool
) -> dict[str, Identity] | None:
    """Map each path to who first added the file, given additions and renames, oldest first.

    Returns None if an answer may lie further back than these commits go.
    """
    creators: dict[str, Identity] = {}
    for record in records:
        if record.is_restoring and not is_whole_history:
            return None
        for delta in record.deltas:
            if record.is_restoring and delta.path in creators:
                continue
            if delta.old is None:
                creators[delta.path] = record.author
            elif delta.old_path in creators or is_whole_history:  # A rename keeps the creator.
                creators[delta.path] = creators.pop(delta.old_path, record.author)
            else:
                return None
    return creators


def _commit(record: "CommitRecord") -> Commit:
    return Commit(
        record.id,
        record.parents,
        record.author,
        record.time,
        record.operation,
        subject=record.message.partition("\n")[0],
        files=tuple(map(_file_change, record.deltas)),
        operation_id=record.operation_id,
        utc_offset=_seconds_of(record.date.partition(" ")[2]),
        is_restoring=record.is_restoring,
    )


def _seconds_of(offset: str) -> int:
    """Read an offset such as `-0530`."""
    hours, minutes = divmod(int(offset[1:] or 0), 100)
    seconds = hours * 3600 + minutes * 60
    return -seconds if offset.startswith("-") else seconds


def _file_change(delta: "Delta") -> FileChange:
    if delta.path != delta.old_path:
        return FileChange("renamed", delta.path, delta.old_path)
    if not delta.old:
        return FileChange("added", delta.path, None)
    return FileChange("changed" if delta.new else "deleted", delta.path, None)
