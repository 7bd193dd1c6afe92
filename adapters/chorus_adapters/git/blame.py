"""Find the commit that last changed each line of a live file, for `GitHistory.blame`.

`git blame` compares every version of a file whole, which is slow for a note that agents often add
to. So for the latest run of *ordinary* commits, which only edited the file in place, only the
changed lines are compared here.

A line that sync brought back after an accidental removal is credited to the commit that had added
it, and not to the *restoring* commit.
"""

import re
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

_WORTH_A_SHORTCUT = 20  # commits
_BEFORE_RESTORING = 200  # commits
# These change several files without moving text between them.
_ONLY_ADDING = {"log", "save", "reflect", "capture", "triage"}


def blame(git: Git, path: str, history: History) -> list[BlamedLine]:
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
    writers = _writers_before([id for id in records if records[id].is_restoring], path, history)
    cut = git.layout.shallow_commits()
    blamed = []
    for text, commit in zip(lines, commits, strict=False):
        record = writers.get(commit, {}).get(text) or records.get(commit)
        if record is None:
            blamed.append(BlamedLine(text, None, None, None))
        elif record.id in cut:  # The line is older than the commit with which the history ends.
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
    found: list[tuple[CommitRecord, Delta]] = []
    for record in read_log(git, "--full-diff", "--topo-order", "HEAD", "--", path):
        delta = next((each for each in record.deltas if each.path == path == each.old_path), None)
        if delta is None or not (is_file(delta.old) and is_file(delta.new)):
            break
        takes_from_others = any(each.old and each != delta for each in record.deltas)
        if takes_from_others and record.operation not in _ONLY_ADDING:
            break
        found.append((record, delta))
    return found[::-1]


def _blame_by_changes(
    git: Git, path: str, latest: list[tuple[CommitRecord, Delta]], live: bytes
) -> list[str]:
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
    """Change the list of each line's commit, as the file changed from `old` to `new`."""
    for part in changed_parts(old, new):
        was, now = (split_lines(text.decode("latin-1")) for text in (part.old, part.new))
        for hunk in reversed(diff(was, now)):
            added = [commit] * (hunk.new_end - hunk.new_start)
            commits[part.line + hunk.start : part.line + hunk.end] = added


def _lines_of(data: bytes) -> list[str]:
    return [line.rstrip("\r\n") for line in split_lines(data.decode("utf-8", "replace"))]


def _records(git: Git, commits: set[str], known: list[CommitRecord]) -> dict[str, CommitRecord]:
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
    for at, commit in enumerate(commits):
        if commit.id in writers:
            searched = commits[at : at + _BEFORE_RESTORING]
            earlier = [each for each in searched if each.files and not each.is_restoring]
            for each, (old, new) in zip(earlier, before_and_after(history, earlier), strict=True):
                for line in set(_lines_of(new)).difference(_lines_of(old)):
                    writers[commit.id].setdefault(line, each)
    return writers
