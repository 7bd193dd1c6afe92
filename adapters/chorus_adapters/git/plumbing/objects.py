"""Read blobs and write commits in git's object store. No branch or live file changes here.

A *draft* here is a `NewCommit`: a commit that is planned, and that `Objects.write` then writes.
`Objects.draft` gives it CHORUS's subject line and trailers. Existing commits and trees are read by
`records.py`.
"""

import hashlib
import os
import re
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import date, datetime
from operator import itemgetter
from pathlib import Path
from typing import IO, NamedTuple

from chorus.model.limits import NOTE_BYTES
from chorus.model.text import encode, one_line, shorten
from chorus.ports.store import Operation
from chorus_adapters.git.plumbing.command import Git
from chorus_adapters.git.plumbing.failures import failure
from chorus_adapters.git.plumbing.records import (
    ID,
    MEMBER,
    OPERATION,
    SUBMODULE,
    CommitRecord,
    TreeEntry,
)

Files = dict[str, TreeEntry | None]  # what a commit puts at each path; None deletes the file

_SCRATCH = "refs/chorus/scratch"  # `git fast-import` needs a branch to commit on.
_HELD_IN_MEMORY = 64 * 1024 * 1024  # bytes of new blobs, before they are written ahead of a commit
_CHUNK_BYTES = 4 * 1024 * 1024


class NewCommit(NamedTuple):
    """This describes a commit to be written.

    A parent is an id, or the position of an earlier draft.
    """

    author: str
    message: str
    files: Mapping[str, TreeEntry | None]
    parents: tuple[str | int, ...] | None = None  # None: the commit before
    made_at: int = 0  # when it was first committed, if it is being replayed


class _ObjectInfo(NamedTuple):
    id: str
    kind: str
    size: int


class Objects:
    """This reads through one `git cat-file` process, and writes through `git fast-import`."""

    def __init__(self, git: Git, today: date | None = None) -> None:
        self._git = git
        self._today = today  # the day that new commits get, in place of the real one
        self._unwritten: dict[str, bytes] = {}  # the blobs that `add` keeps in memory, by id
        self._unwritten_bytes = 0
        self._running = ExitStack()
        self._reader: subprocess.Popen[bytes] | None = None

    def close(self) -> None:
        self._reader = None
        self._running.close()

    def find(self, name: str) -> bytes | None:
        """Read a blob by its id, or by `commit:path`."""
        if name in self._unwritten:
            return self._unwritten[name]
        answers, info = self._ask("contents", name)
        if info is None:
            return None
        # Content of any kind must be read off the pipe, with the newline that follows it.
        data = answers.read(info.size + 1)[:-1]
        return data if info.kind == "blob" else None

    def id_at(self, commit: str, path: str) -> str | None:
        """Return the id of a file's blob in a commit."""
        _, info = self._ask("info", f"{commit}:{path}")
        return info.id if info and info.kind == "blob" else None

    def size(self, entry: TreeEntry | None) -> int:
        """Return the size of a file in bytes without reading it, or 0 if there is none."""
        if entry is None or entry.mode == SUBMODULE:
            return 0
        if entry.blob in self._unwritten:
            return len(self._unwritten[entry.blob])
        _, info = self._ask("info", entry.blob)
        return info.size if info else 0

    def is_large(self, entry: TreeEntry | None) -> bool:
        """Return whether the file is too large for a note, and so is streamed and never merged."""
        return self.size(entry) > NOTE_BYTES

    def _ask(self, command: str, name: str) -> tuple[IO[bytes], _ObjectInfo | None]:
        """Ask the one `cat-file` process. Returns its output, and the object if there is one."""
        if self._reader is None:
            started = self._git.started("cat-file", "--batch-command")
            self._reader = self._running.enter_context(started)
        questions, answers = self._reader.stdin, self._reader.stdout
        assert questions is not None
        assert answers is not None
        if "\n" in name:
            return answers, None
        questions.write(encode(f"{command} {name}\n"))
        questions.flush()
        if not (answer := answers.readline()):
            errors = self._reader.communicate()[1].decode("utf-8", "replace")
            self.close()
            raise failure("cat-file", errors)
        match = re.fullmatch(r"(\w+) (\w+) (\d+)\n", answer.decode("ascii", "replace"))
        if match is None:
            return answers, None
        return answers, _ObjectInfo(id=match[1], kind=match[2], size=int(match[3]))

    def chunks(self, entry: TreeEntry) -> Iterator[bytes]:
        """Read a file of any size piece by piece."""
        with self._git.started("cat-file", "blob", entry.blob) as process:
            assert process.stdout is not None
            while chunk := process.stdout.read(_CHUNK_BYTES):
                yield chunk

    def copy_to(self, entry: TreeEntry, file: Path) -> None:
        """Stream a file of any size from the object store to the disk."""
        with file.open("wb") as stream:
            result = self._git.attempt("cat-file", "blob", entry.blob, into=stream)
        if result.status != 0:
            raise failure("cat-file", result.errors)

    def read(self, entry: TreeEntry) -> bytes:
        data = self.find(entry.blob)
        if data is None:
            raise failure("cat-file", f"object {entry.blob} cannot be read")
        return data

    def read_small(self, entry: TreeEntry | None) -> bytes | None:
        """Read a file, or return None if there is none or it is too large to be a note."""
        if entry is None or entry.mode == SUBMODULE or self.is_large(entry):
            return None
        return self.read(entry)

    def id_of(self, data: bytes) -> str:
        """Return the id that git would give to a blob of these bytes."""
        algorithm = self._git.layout.object_format()
        return hashlib.new(algorithm, b"blob %d\0" % len(data) + data).hexdigest()

    def add(self, data: bytes) -> str:
        """Return the id of a blob, which is written with the first commit that holds it."""
        if self._unwritten_bytes > _HELD_IN_MEMORY:
            self._fast_import([*map(_blob, self._unwritten.values()), b"done\n"])
            self._unwritten, self._unwritten_bytes = {}, 0
        blob = self.id_of(data)
        self._unwritten[blob] = data
        self._unwritten_bytes += len(data)
        return blob

    def draft(self, operation: Operation, files: Files, more: Mapping[str, str] = {}) -> NewCommit:
        """Plan the commit of an operation. `more` holds further trailers."""
        subject = shorten(one_line(f"{operation.name}: {operation.summary}").removesuffix(":"), 100)
        trailers = {MEMBER: operation.member, OPERATION: operation.name, ID: os.urandom(12).hex()}
        lines = "".join(f"{key}: {value}\n" for key, value in {**trailers, **more}.items())
        moment = operation.moment or datetime.now().astimezone()
        if self._today:
            moment = datetime.combine(self._today, moment.timetz())
        author = self._signature(operation.member, int(moment.timestamp()), f"{moment:%z}"[:5])
        return NewCommit(author, f"{subject}\n\n{lines}", files)

    def write(self, onto: str | None, drafts: Sequence[NewCommit], member: str) -> str:
        """Write the commits, with one process for any number of them. Returns the last id."""
        commits = self._commits(onto, drafts, member)
        return self._fast_import([*self._blobs(drafts), *commits])

    def _fast_import(self, stream: list[bytes]) -> str:
        """Feed a stream to `git fast-import`, and return what it prints."""
        # Case matters: one of two names that differ only in case must not replace the other.
        command = ("-c", "core.ignoreCase=false", "fast-import", "--quiet", "--done")
        # Otherwise glibc gives zlib's memory back after each blob, which takes a third of the time.
        env = {"MALLOC_TRIM_THRESHOLD_": "8000000"}
        feed = b"".join(stream)
        result = self._git.attempt(*command, "--date-format=raw-permissive", feed=feed, env=env)
        if result.status != 0:
            raise failure("fast-import", result.errors)
        return result.output.decode().strip()

    def email(self, member: str) -> str:
        configured = re.sub(r"[<>\s]", "", self._git.settings.get("user.email", ""))
        return configured or f"{member}@chorus.invalid"

    def _signature(self, member: str, seconds: int, offset: str = "") -> str:
        """Return an author or committer as git stores it: `alice <a@b.org> 1767225600 +0100`."""
        return f"{member} <{self.email(member)}> {max(seconds, 0)} {offset or time.strftime('%z')}"

    def _commits(
        self, onto: str | None, drafts: Sequence[NewCommit], member: str
    ) -> Iterator[bytes]:
        """Yield the `fast-import` commands that write the commits, and print the last one's id."""
        now = int(time.time())
        for position, draft in enumerate(drafts):
            parents = _parents_of(draft, position, onto)
            if not parents:
                yield encode(f"reset {_SCRATCH}\n")
            yield encode(f"commit {_SCRATCH}\nmark {_mark(position)}\n")
            # A later time of committing than of writing is what shows that a commit was replayed.
            replayer = self._signature(member, max(now, draft.made_at + 1))
            committer = replayer if draft.made_at else draft.author
            yield encode(f"author {draft.author}\ncommitter {committer}\n")
            yield _data(encode(draft.message))
            for number, parent in enumerate(parents):
                keyword = "from" if number == 0 else "merge"
                name = parent if isinstance(parent, str) else _mark(parent)
                yield encode(f"{keyword} {name}\n")
            yield from map(encode, _file_commands(draft.files))
        # The last `reset` empties the scratch branch, so that git never writes it to disk.
        yield encode(f"\nget-mark {_mark(len(drafts) - 1)}\nreset {_SCRATCH}\n\ndone\n")

    def _blobs(self, drafts: Sequence[NewCommit]) -> Iterator[bytes]:
        """Yield the new blobs, with each file's versions together.

        Git stores each blob as a change to the one before.
        """
        files = [file for draft in drafts for file in draft.files.items()]
        files.sort(key=itemgetter(0))  # by path
        for blob in dict.fromkeys(entry.blob for _, entry in files if entry):
            if blob in self._unwritten:
                yield _blob(self._unwritten[blob])


def redraft(record: CommitRecord, files: Files) -> NewCommit:
    """Plan the same commit, by the same author at the same time, with other contents."""
    author = f"{record.name} <{record.email}> {record.date}".lstrip()
    return NewCommit(author, record.message, files, made_at=max(1, record.time))


def quoted(path: str) -> str:
    """Quote a path for `git fast-import`."""
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):03o}", path) + '"'


def _parents_of(draft: NewCommit, position: int, onto: str | None) -> tuple[str | int, ...]:
    """Return a draft's parents: those that it names, or else the draft before, or else `onto`."""
    if draft.parents is not None:
        return draft.parents
    if position > 0:
        return (position - 1,)
    return (onto,) if onto else ()


def _mark(position: int) -> str:
    """Return the name by which `fast-import` knows the draft at this position. They start at 1."""
    return f":{position + 1}"


def _blob(data: bytes) -> bytes:
    return b"blob\n" + _data(data)


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)


def _file_commands(files: Mapping[str, TreeEntry | None]) -> Iterator[str]:
    """Yield the `fast-import` commands for one commit's files, with the deletions first."""
    for path, entry in files.items():
        if not entry:
            yield f"D {quoted(path)}\n"
    for path, entry in files.items():
        if entry:
            yield f"M {entry.mode} {entry.blob} {quoted(path)}\n"
