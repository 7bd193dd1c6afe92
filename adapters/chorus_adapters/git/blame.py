"""Find the commit that last changed each line of a live file, for the port in `history.py`.

`git blame` compares every version of a file whole, which is slow for a note that agents often add
to. So for the latest run of *ordinary* commits, which only edited the file in place, only the
changed lines are compared here.

A line that sync brought back after an accidental removal is credited to the commit that had added
it, and not to the *restoring* commit.

The functions here pass around a list with one commit id for each line of the file. An id that is
empty or all zeros stands for a line that is not committed yet.
"""

import re
from collections.abc import Sequence
from contextlib import closing

from chorus.model.merge.diff import diff
from chorus.model.patches import changed_parts
from chorus.model.text import split_lines
from chorus.ports.history import BlamedLine, Commit, History, before_and_after
from chorus_adapters.disk.files import disk_errors, file_at, read_bytes, real_path
from chorus_adapters.git.plumbing.command import Git
from chorus_adapters.git.plumbing.failures import failure
from chorus_adapters.git.plumbing.objects import Objects
from chorus_adapters.git.plumbing.records import CommitRecord, Delta, is_file, read_log

_WORTH_A_SHORTCUT = 20  # With fewer ordinary commits than this, `git blame` does it all.
_BEFORE_RESTORING = 200  # how many commits are searched for the author of a restored line
# These operations change several files without moving text between them.
_ONLY_ADDING = {"log", "save", "reflect", "capture", "triage"}


def blame(git: Git, path: str, history: History) -> list[BlamedLine]:
    """Return each line of the live file, with the commit, author and time of its last change."""
    path = real_path(git.layout.root, path)
    with disk_errors(f"read {path}"):
        live = read_bytes(file_at(git.layout.root, path))
    lines = _lines_of(live)
    latest = _ordinary_commits(git, path) if git.layout.head() else []
    if len(latest) >= _WORTH_A_SHORTCUT:
        commits = _blame_by_changes(git, path, latest, live)
    else:
        commits = _blame_by_git(git, path)
    records = _records(git, set(commits), [record for record, _ in latest])
    commits += [""] * (len(lines) - len(commits))
    restoring = [record.id for record in records.values() if record.is_restoring]
    writers = _writers_before(restoring, path, history)
    shallow = git.layout.shallow_commits()
    blamed = []
    for text, commit in zip(lines, commits, strict=False):
        original_writer = writers.get(commit, {}).get(text)
        record = original_writer or records.get(commit)
        if record is None:
            blamed.append(BlamedLine(text, None, None, None))
        elif record.id in shallow:  # The line is older than the commit with which the history ends.
            blamed.append(BlamedLine(text, record.id, None, None))
        else:
            blamed.append(BlamedLine(text, record.id, record.author, record.time))
    return blamed


def _blame_by_git(git: Git, path: str, *commit: str) -> list[str]:
    """Ask git for the commit of each line, in the file as of `commit` or else in the live file."""
    # -C follows lines that a rename or a merge of notes took from another file.
    result = git.attempt("blame", "--porcelain", "-C10", "--no-textconv", *commit, "--", path)
    if result.status != 0:
        if "no such" not in result.errors:
            raise failure("blame", result.errors)
        return []
    return re.findall(r"^([0-9a-f]{40,64}) \d", result.output.decode("utf-8", "replace"), re.M)


def _ordinary_commits(git: Git, path: str) -> list[tuple[CommitRecord, Delta]]:
    """Return the file's latest commits that only edited it in place, oldest first.

    They begin after the last commit that merged or created the file, or may have moved text into
    it.
    """
    newest_first: list[tuple[CommitRecord, Delta]] = []
    for record in read_log(git, "--full-diff", "--topo-order", "HEAD", "--", path):
        edit = _edit_in_place(record, path)
        if edit is None:
            break
        changes_other_files = any(delta.old and delta != edit for delta in record.deltas)
        if changes_other_files and record.operation not in _ONLY_ADDING:
            break
        newest_first.append((record, edit))
    return newest_first[::-1]


def _edit_in_place(record: CommitRecord, path: str) -> Delta | None:
    """Return the commit's change to `path`, if an ordinary file was there before and after it."""
    for delta in record.deltas:
        if delta.path == path and delta.old_path == path:
            return delta if is_file(delta.old) and is_file(delta.new) else None
    return None


def _blame_by_changes(
    git: Git, path: str, latest: list[tuple[CommitRecord, Delta]], live: bytes
) -> list[str]:
    """Ask git about the file as it was before `latest`, then follow each later change here."""
    first, _ = latest[0]
    commits = _blame_by_git(git, path, first.parents[0])
    with closing(Objects(git)) as objects:
        text = objects.find(f"{first.parents[0]}:{path}") or b""
        for record, delta in latest:
            later = objects.read(delta.new) if delta.new else b""
            _apply(commits, text, later, record.id)
            text = later
    _apply(commits, text.replace(b"\r\n", b"\n"), live.replace(b"\r\n", b"\n"), "")
    return commits


def _apply(commits: list[str], old: bytes, new: bytes, commit: str) -> None:
    """Update `commits` for a change of the file from `old` to `new`. New lines get `commit`."""
    for part in changed_parts(old, new):
        old_lines = split_lines(part.old.decode("latin-1"))
        new_lines = split_lines(part.new.decode("latin-1"))
        for hunk in reversed(diff(old_lines, new_lines)):  # from the end, so that positions hold
            added = [commit] * (hunk.new_end - hunk.new_start)
            commits[part.line + hunk.start : part.line + hunk.end] = added


def _lines_of(data: bytes) -> list[str]:
    return [line.rstrip("\r\n") for line in split_lines(data.decode("utf-8", "replace"))]


def _records(git: Git, commits: set[str], known: list[CommitRecord]) -> dict[str, CommitRecord]:
    """Map these commit ids to their records, asking git only for those that are not `known`."""
    unknown = commits - {record.id for record in known}
    ids = "".join(f"{commit}\n" for commit in unknown if commit.strip("0"))
    more = read_log(git, "--no-walk", "--no-patch", "--stdin", feed=ids.encode()) if ids else []
    return {record.id: record for record in known + more if record.id in commits}


def _writers_before(
    restoring: list[str], path: str, history: History
) -> dict[str, dict[str, Commit]]:
    """Map each restoring commit to the earlier commits that last added each line, by its text."""
    commits = history.commits(path=path) if restoring else []
    writers: dict[str, dict[str, Commit]] = {id: {} for id in restoring}
    for position, commit in enumerate(commits):
        if commit.id in writers:
            earlier = commits[position : position + _BEFORE_RESTORING]
            writers[commit.id] = _last_to_add_each_line(earlier, history)
    return writers


def _last_to_add_each_line(newest_first: Sequence[Commit], history: History) -> dict[str, Commit]:
    """Map a line's text to the newest commit that added it, leaving out restoring commits."""
    commits = [commit for commit in newest_first if commit.files and not commit.is_restoring]
    added_by: dict[str, Commit] = {}
    for commit, (old, new) in zip(commits, before_and_after(history, commits), strict=True):
        for line in set(_lines_of(new)).difference(_lines_of(old)):
            added_by.setdefault(line, commit)
    return added_by
