"""Read git's logs, trees and diffs into named tuples, and define CHORUS's commit trailers.

A *trailer* is a `Key: value` line in the last paragraph of a commit's message.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeGuard

from chorus.model.text import decode, same_file_key
from chorus.ports.history import Identity
from chorus_adapters.git.plumbing.command import Git, fields
from chorus_adapters.git.plumbing.ranges import wrongly_listed

# Git's modes for the entries of a tree.
FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
# On every commit by CHORUS: its member, its operation, and a random id that survives a replay.
MEMBER, OPERATION, ID = "Chorus-Member", "Chorus-Operation", "Chorus-Id"
# On a hand edit: the clone that it was typed in, and the newest shared commit that it had seen.
CLONE, SEEN = "Chorus-Clone", "Chorus-Seen"
# On a commit that closes removals: their ids, with commas between them.
RESTORED, DISMISSED = "Chorus-Restored", "Chorus-Dismissed"
# The summary of a commit in which sync has merged the conflict markers that another git left.
COMPLETE_A_MERGE = "complete a merge"

_FOLDER_MODE = "040000"
_COMMAND_LINE_CHARS = 8000  # the most that is spent on paths in one git command
_RAW_DIFF = ("--raw", "-z", "--no-abbrev", "-M", "--no-ext-diff", "--no-textconv", "--no-color")


class TreeEntry(NamedTuple):
    """An entry is one file in a git tree."""

    mode: str
    blob: str


class Delta(NamedTuple):
    """A delta is the change of one file. None stands for no file."""

    path: str
    old_path: str  # the same, unless renamed
    old: TreeEntry | None
    new: TreeEntry | None


class CommitRecord(NamedTuple):
    """A record holds one commit and its changes, as `git log` gives them."""

    id: str
    parents: tuple[str, ...]
    name: str
    email: str
    date: str  # seconds and offset: `1767225600 +0100`
    message: str
    committed: int  # seconds
    deltas: list[Delta]

    @property
    def was_replayed(self) -> bool:
        """Return whether a rebase has rewritten the commit since it was first made."""
        return self.committed > self.time

    @property
    def time(self) -> int:
        return int(self.date.partition(" ")[0] or 0)

    @property
    def author(self) -> Identity:
        return Identity(self.trailer(MEMBER), self.name, self.email)

    @property
    def is_restoring(self) -> bool:
        """Return whether sync made this commit to undo a removal or to repair a merge."""
        return bool(self.listed(RESTORED))

    @property
    def operation(self) -> str | None:
        return self.trailer(OPERATION)

    @property
    def operation_id(self) -> str | None:
        return self.trailer(ID)

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    @property
    def is_sync_merge(self) -> bool:
        """Return whether sync made this merge, and not another git."""
        return self.operation == "sync" and self.message.startswith("sync: merge\n")

    @property
    def is_by_hand(self) -> bool:
        """Return whether it holds what a person typed, committed by sync or by any other git."""
        return self.operation in (None, "hand-edit") and not self.is_merge

    @property
    def is_a_save(self) -> bool:
        """Return whether it holds files as an editor left them, also with conflict markers."""
        had_markers = self.message.startswith(f"sync: {COMPLETE_A_MERGE}\n")
        return self.is_by_hand or (had_markers and not self.is_merge)

    def listed(self, key: str) -> set[str]:
        """Return the values of a trailer that holds several."""
        return set(filter(None, (self.trailer(key) or "").split(",")))

    def trailer(self, key: str) -> str | None:
        """Return the value of a `Key: value` line in the message's last paragraph."""
        _, gap, last_paragraph = self.message.rstrip().rpartition("\n\n")
        found = re.search(rf"^{key}: (\S+)$", last_paragraph, re.MULTILINE) if gap else None
        return found[1] if found else None


def read_log(git: Git, *arguments: str, feed: bytes = b"") -> list[CommitRecord]:
    """Run `git log` with these arguments, and parse each commit with its changes."""
    layout = "--format=%H%x00%P%x00%an%x00%ae%x00%ad%x00%B%x00%ct"
    options = ("--date=raw", "--root", "--encoding=UTF-8", "--no-notes", layout)
    output = git.run("log", *_RAW_DIFF, *options, *arguments, feed=feed)
    # The output is a row of parts that each end in NUL: a commit's id and its six other fields,
    # then for each changed file a header that starts with `:` and one or two paths. The parts are
    # decoded one at a time, since a commit may have changed every note.
    parts = (decode(match[1]) for match in re.finditer(rb"([^\0]*)\0", output))
    records: list[CommitRecord] = []
    for part in parts:
        part = part.lstrip("\n")
        if part.startswith(":"):
            records[-1].deltas.append(_delta(part, parts))
        elif part:
            parents, name, email, date, message, committed = (next(parts) for _ in range(6))
            facts = (name, email, date, message, int(committed or 0))
            records.append(CommitRecord(part, tuple(parents.split()), *facts, []))
    return [_with_its_renames(record) for record in records]


def _with_its_renames(record: CommitRecord) -> CommitRecord:
    """Join a deletion and an addition into one rename, where git missed that they are one.

    Git misses a rename when too much of a short note changed with its name.
    """
    deleted = [delta for delta in record.deltas if delta.new is None]
    added = [delta for delta in record.deltas if delta.old is None]
    if not deleted or not added:
        return record
    is_single_pair = len(deleted) == 1 and len(added) == 1
    if is_single_pair and record.operation in ("rename", "undo"):
        pairs = {added[0]: deleted[0]}
    else:
        pairs = _pair_twins(added, deleted)
    paired = {*pairs, *pairs.values()}
    deltas = [delta for delta in record.deltas if delta not in paired]
    for addition, deletion in pairs.items():
        deltas.append(addition._replace(old_path=deletion.path, old=deletion.old))
    return record._replace(deltas=deltas)


def _pair_twins(added: list[Delta], deleted: list[Delta]) -> dict[Delta, Delta]:
    """Map additions to the deletions whose paths differ only in letter case or Unicode form."""
    unpaired = {same_file_key(deletion.path): deletion for deletion in deleted}
    pairs = {}
    for addition in added:
        if deletion := unpaired.pop(same_file_key(addition.path), None):
            pairs[addition] = deletion
    return pairs


def read_range(git: Git, tip: str | None, without: str | None) -> list[CommitRecord]:
    """Read the commits that only `tip` has, oldest first.

    A merge's deltas are to its first parent.
    """
    if tip is None or tip == without:
        return []
    order = ("--reverse", "--topo-order", "--diff-merges=first-parent")
    if without is None:
        return read_log(git, *order, tip, "--")
    records = read_log(git, *order, f"{without}..{tip}", "--")
    wrong = wrongly_listed(git, without, {record.id: record.parents for record in records})
    return [record for record in records if record.id not in wrong]


def read_diff(git: Git, old: str | None, new: str, *, renames: bool = True) -> list[Delta]:
    """Return what changed between two commits. None is the state before the first commit."""
    if old == new:
        return []
    if old is None:
        return [Delta(path, path, None, entry) for path, entry in read_tree(git, new).items()]
    options = _RAW_DIFF if renames else (*_RAW_DIFF, "--no-renames")
    return parse_deltas(git.run("diff-tree", "-r", *options, old, new))


def parse_deltas(output: bytes) -> list[Delta]:
    """Parse the output of a diff that was run with `--raw -z`."""
    parts = iter(fields(output))
    return [_delta(part, parts) for part in parts]


def read_tree(git: Git, commit: str | None, paths: list[str] | None = None) -> dict[str, TreeEntry]:
    """Read a commit's files: at least those at `paths`, or all."""
    if commit is None or paths == []:
        return {}
    return _parse_tree(git.run("ls-tree", "-r", "-z", commit, "--", *as_pathspec(paths or [])))


def as_pathspec(paths: list[str]) -> list[str]:
    """Return the paths, or an empty list if they are too long for a command line.

    Git takes an empty list for all paths.
    """
    return paths if sum(map(len, paths)) < _COMMAND_LINE_CHARS else []


def read_with_folders(git: Git, commit: str | None, paths: list[str]) -> dict[str, TreeEntry]:
    """Read these files of a commit, and any submodule that stands where one needs a folder."""
    # Each start of a path that ends before a `/` is one of its folders.
    folders = sorted({path[:at] for path in paths for at, char in enumerate(path) if char == "/"})
    if commit is None or sum(map(len, paths + folders)) > _COMMAND_LINE_CHARS:
        return read_tree(git, commit)
    return _parse_tree(git.run("ls-tree", "-z", commit, "--", *paths, *folders))


def _parse_tree(output: bytes) -> dict[str, TreeEntry]:
    tree = {}
    for line in fields(output):
        facts, _, path = line.partition("\t")  # The facts are `MODE TYPE ID`.
        if not facts.startswith(_FOLDER_MODE):
            tree[path] = TreeEntry(facts[:6], facts.rpartition(" ")[2])
    return tree


def is_file(entry: TreeEntry | None) -> TypeGuard[TreeEntry]:
    """Return whether an entry is an ordinary file, and not a link or a submodule."""
    return entry is not None and entry.mode in (FILE, EXECUTABLE)


def files_after(deltas: Iterable[Delta]) -> dict[str, TreeEntry | None]:
    """Return what the deltas leave at each path that they touch."""
    files: dict[str, TreeEntry | None] = {}
    for delta in deltas:
        files.setdefault(delta.old_path, None)
        files[delta.path] = delta.new
    return files


def entry_of(mode: str, blob: str) -> TreeEntry | None:
    """Make an entry from git's mode and id, or return None for the mode of a missing file."""
    return None if mode == "000000" else TreeEntry(mode, blob)


def _delta(header: str, parts: Iterator[str]) -> Delta:
    """Parse one change of a raw diff. Its path, or two for a rename or copy, come from `parts`."""
    old_mode, new_mode, old_blob, new_blob, status = header[1:].split()
    old_path = next(parts)
    path = next(parts) if status[0] in "RC" else old_path
    return Delta(path, old_path, entry_of(old_mode, old_blob), entry_of(new_mode, new_blob))
