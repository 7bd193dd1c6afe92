"""Commits and their changes, as git prints them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeGuard

from chorus.ports.history import Identity
from chorus_adapters.git.command import Git, fields

FILE, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"
MEMBER, OPERATION, ID = "Chorus-Member", "Chorus-Operation", "Chorus-Id"

_RAW = ("--raw", "-z", "--no-abbrev", "-M", "--no-ext-diff", "--no-textconv", "--no-color")


class Entry(NamedTuple):
    """A file in a tree."""

    mode: str
    blob: str


class Delta(NamedTuple):
    path: str
    old_path: str  # the same, unless renamed
    old: Entry | None
    new: Entry | None


class Record(NamedTuple):
    id: str
    parents: tuple[str, ...]
    name: str
    email: str
    date: str  # seconds and offset: `1767225600 +0100`
    message: str
    deltas: list[Delta]

    @property
    def time(self) -> int:
        return int(self.date.partition(" ")[0] or 0)

    @property
    def author(self) -> Identity:
        return Identity(self.trailer(MEMBER), self.name, self.email)

    @property
    def operation(self) -> str | None:
        return self.trailer(OPERATION)

    def trailer(self, key: str) -> str | None:
        _, gap, last_paragraph = self.message.rstrip().rpartition("\n\n")
        found = re.search(rf"^{key}: (\S+)$", last_paragraph, re.MULTILINE) if gap else None
        return found[1] if found else None


def read_log(git: Git, *arguments: str, feed: bytes = b"") -> list[Record]:
    layout = "--format=%H%x00%P%x00%an%x00%ae%x00%ad%x00%B"
    options = ("--date=raw", "--root", "--encoding=UTF-8", "--no-notes", layout)
    parts = iter(fields(git.run("log", *_RAW, *options, *arguments, feed=feed)))
    records: list[Record] = []
    for part in parts:
        if (part := part.lstrip("\n")).startswith(":"):
            records[-1].deltas.append(_delta(part, parts))
        elif part:
            parents, name, email, date, message = (next(parts) for _ in range(5))
            records.append(Record(part, tuple(parents.split()), name, email, date, message, []))
    return [_with_its_rename(record) for record in records]


def _with_its_rename(record: Record) -> Record:
    """A new title changes so much of a short note that git sees one file go and another come."""
    gone = [delta for delta in record.deltas if delta.new is None]
    come = [delta for delta in record.deltas if delta.old is None]
    if len(gone) != 1 or len(come) != 1 or record.operation not in ("rename", "undo"):
        return record
    others = [delta for delta in record.deltas if delta.old and delta.new]
    return record._replace(
        deltas=[*others, come[0]._replace(old_path=gone[0].path, old=gone[0].old)]
    )


def read_range(git: Git, tip: str | None, without: str | None) -> list[Record]:
    """The commits that only `tip` has, oldest first. A merge's deltas are to its first parent."""
    if tip is None or tip == without:
        return []
    order = ("--reverse", "--topo-order", "--diff-merges=first-parent")
    return read_log(git, *order, f"{without}..{tip}" if without else tip, "--")


def read_diff(git: Git, old: str | None, new: str) -> list[Delta]:
    """What changed between two commits. None is the state before the first commit."""
    if old == new:
        return []
    if old is None:
        return [Delta(path, path, None, entry) for path, entry in read_tree(git, new).items()]
    return parse_deltas(git.run("diff-tree", "-r", *_RAW, old, new))


def parse_deltas(output: bytes) -> list[Delta]:
    parts = iter(fields(output))
    return [_delta(part, parts) for part in parts]


def read_tree(git: Git, commit: str | None, paths: list[str] | None = None) -> dict[str, Entry]:
    """The commit's files: at least those at `paths`, or all."""
    if commit is None or paths == []:
        return {}
    # A command line holds only so much.
    only = paths if paths and sum(map(len, paths)) < 8000 else []
    tree = {}
    for line in fields(git.run("ls-tree", "-r", "-z", commit, "--", *only)):
        facts, _, path = line.partition("\t")
        tree[path] = Entry(facts[:6], facts.rpartition(" ")[2])
    return tree


def is_file(entry: Entry | None) -> TypeGuard[Entry]:
    return entry is not None and entry.mode in (FILE, EXECUTABLE)


def files_after(deltas: Iterable[Delta]) -> dict[str, Entry | None]:
    """What the deltas leave at each path that they touch."""
    files: dict[str, Entry | None] = {}
    for delta in deltas:
        files.setdefault(delta.old_path, None)
        files[delta.path] = delta.new
    return files


def entry_of(mode: str, blob: str) -> Entry | None:
    return None if mode == "000000" else Entry(mode, blob)


def _delta(header: str, parts: Iterator[str]) -> Delta:
    old_mode, new_mode, old_blob, new_blob, status = header[1:].split()
    old_path = next(parts)
    path = next(parts) if status[0] in "RC" else old_path
    return Delta(path, old_path, entry_of(old_mode, old_blob), entry_of(new_mode, new_blob))
