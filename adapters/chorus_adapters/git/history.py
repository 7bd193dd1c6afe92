"""Read a vault's commits, authors and earlier file versions from git, for the `History` port.

Git is started only for what cannot be read straight from the files in `.git`.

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
from chorus_adapters.disk.files import file_at, read_bytes
from chorus_adapters.git.plumbing.layout import Layout

if TYPE_CHECKING:
    from chorus_adapters.git.plumbing.command import Git
    from chorus_adapters.git.plumbing.records import CommitRecord, Delta

_ALL_BRANCHES = ("--full-history", "--date-order")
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
        options += ["--invert-grep", f"--grep=^Chorus-Member: {without}$"] if without else []
        try:
            commits = self._read(options, revisions, path)
        except GitError as error:
            if not re.search("bad revision|bad object|Invalid|ambiguous|option", error.message):
                raise
            raise UsageError(
                f"{revisions!r} names no commits in this clone. Give a range such as HEAD~5..HEAD."
            ) from None
        if path is None:
            return commits
        if any(each.is_restoring for each in commits):
            # Git leaves out the commits that a merge dropped, even if their work is back.
            listed = {each.id for each in commits}
            whole = self._read(_ALL_BRANCHES, revisions, path)
            commits = [each for each in whole if each.id in listed or len(each.parents) < 2]
        return self._follow_renames(commits, path, limit)[:limit]

    def _read(self, options: Sequence[str], revisions: str, path: str | None) -> list[Commit]:
        records = self._log(*options, "--end-of-options", revisions, "--", *filter(None, [path]))
        return [_commit(record) for record in self._without_shallow_changes(records)]

    def _without_shallow_changes(self, records: list["CommitRecord"]) -> list["CommitRecord"]:
        """Drop the changes of the oldest commits of a shallow clone.

        Those commits seem to have added every file.
        """
        cut = Layout(self._root).shallow_commits()
        return [each._replace(deltas=[]) if each.id in cut else each for each in records]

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
        joining = next((c for c in later if len(c.parents) > 1 or c.is_restoring), None)
        if joining is None:
            return later
        since = f"{rename.id}..{joining.id}"
        oldest_first = self._read([*_ALL_BRANCHES, "--no-merges"], since, old_path)[::-1]
        edit = FileChange("changed", old_path, None)  # Anything else is about another note.
        edits = list(takewhile(lambda each: edit in each.files, oldest_first))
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
        creators: dict[str, Identity] = {}
        for record in self._without_shallow_changes(records):
            if record.is_restoring and since:
                return self.creators(None)  # brought back, so its creator is further back
            for delta in record.deltas:
                if record.is_restoring and delta.path in creators:
                    continue
                if delta.old and delta.old_path not in creators and since:
                    return self.creators(None)  # renamed, so its creator is further back
                moved = creators.pop(delta.old_path, None) if delta.old else None
                creators[delta.path] = moved or record.author
        return creators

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
        id_of, changed = Objects(git).id_of, []
        for found in re.finditer(_RAW_CHANGE, git.run("diff-index", "-z", "HEAD", "--")):
            blob, path = found[1].decode(), decode(found[2])
            if is_note(path) and not any(id_of(data) == blob for data in self._as_stored(path)):
                changed.append(path)
        return changed

    def _as_stored(self, path: str) -> Iterator[bytes]:
        """Yield what git may store for a live note: its bytes, and the same with LF."""
        file = file_at(self._root, path)
        with suppress(OSError):
            status = file.lstat()
            if stat.S_ISREG(status.st_mode) and status.st_size <= NOTE_BYTES:
                yield (data := read_bytes(file))
                yield data.replace(b"\r\n", b"\n")

    def blame(self, path: str) -> Sequence[BlamedLine]:
        from chorus_adapters.git.blame import blame

        return blame(self._git(), path, self)

    def _additions(self, revisions: str) -> list["CommitRecord"]:
        order = ("--reverse", "--topo-order", "--diff-filter=AR")
        return self._log(*order, "--end-of-options", revisions, "--")

    def _log(self, *arguments: str) -> list["CommitRecord"]:
        from chorus_adapters.git.plumbing.records import read_log

        return read_log(self._git(), *arguments)

    def _git(self) -> "Git":
        from chorus_adapters.git.plumbing.command import Git

        return Git(Layout(self._root))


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
    return (hours * 3600 + minutes * 60) * (-1 if offset.startswith("-") else 1)


def _file_change(delta: "Delta") -> FileChange:
    if delta.path != delta.old_path:
        return FileChange("renamed", delta.path, delta.old_path)
    if not delta.old:
        return FileChange("added", delta.path, None)
    return FileChange("changed" if delta.new else "deleted", delta.path, None)
