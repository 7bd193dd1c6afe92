"""Reading blobs and writing commits in the object store. No branch or live file changes here."""

import hashlib
import os
import re
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from chorus.model.text import one_line, shorten
from chorus.ports.store import Operation
from chorus_adapters.folder.combine import encode
from chorus_adapters.git.command import Git, failure
from chorus_adapters.git.records import ID, MEMBER, OPERATION, SUBMODULE, Entry, Record

Files = dict[str, Entry | None]  # None deletes

_SCRATCH = "refs/chorus/scratch"


class Draft(NamedTuple):
    """A commit to be written. A parent is an id, or the position of an earlier draft."""

    author: str
    message: str
    files: Mapping[str, Entry | None]
    parents: tuple[str | int, ...] | None = None  # None: the commit before


class Objects:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._unwritten: dict[str, bytes] = {}
        self._running = ExitStack()
        self._reader: subprocess.Popen[bytes] | None = None

    def close(self) -> None:
        self._reader = None
        self._running.close()

    def find(self, name: str) -> bytes | None:
        """A blob by its id, or by `commit:path`."""
        if name in self._unwritten or "\n" in name:
            return self._unwritten.get(name)
        if self._reader is None:
            self._reader = self._running.enter_context(self._git.started("cat-file", "--batch"))
        questions, answers = self._reader.stdin, self._reader.stdout
        assert questions is not None
        assert answers is not None
        questions.write(encode(name) + b"\n")
        questions.flush()
        found = re.fullmatch(rb"\w+ (\w+) (\d+)\n", answers.readline())
        data = answers.read(int(found[2]) + 1)[:-1] if found else None
        return data if found and found[1] == b"blob" else None

    def read(self, entry: Entry) -> bytes:
        data = self.find(entry.blob)
        if data is None:
            raise failure("cat-file", f"object {entry.blob} cannot be read")
        return data

    def read_or_none(self, entry: Entry | None) -> bytes | None:
        return self.read(entry) if entry and entry.mode != SUBMODULE else None

    def add(self, data: bytes) -> str:
        """The id of a blob that is written along with the first commit to hold it."""
        algorithm = self._git.settings.get("extensions.objectformat", "sha1")
        blob = hashlib.new(algorithm, b"blob %d\0" % len(data) + data).hexdigest()
        self._unwritten[blob] = data
        return blob

    def draft(self, operation: Operation, files: Files) -> Draft:
        subject = shorten(one_line(f"{operation.name}: {operation.summary}").removesuffix(":"), 100)
        trailers = {MEMBER: operation.member, OPERATION: operation.name, ID: os.urandom(12).hex()}
        lines = "".join(f"{key}: {value}\n" for key, value in trailers.items())
        return Draft(self._signature(operation.member), f"{subject}\n\n{lines}", files)

    def write(self, onto: str | None, drafts: Sequence[Draft], member: str) -> str:
        """Write the commits, with one process for any number of them. Returns the last id."""
        stream = b"".join(self._stream(onto, drafts, self._signature(member)))
        # Case matters: one of two names that differ only in case must not replace the other.
        command = ("-c", "core.ignoreCase=false", "fast-import", "--quiet", "--done")
        result = self._git.attempt(*command, "--date-format=raw-permissive", feed=stream)
        if result.status != 0:
            raise failure("fast-import", result.errors)
        return result.output.decode().strip()

    def email(self, member: str) -> str:
        configured = re.sub(r"[<>\s]", "", self._git.settings.get("user.email", ""))
        return configured or f"{member}@chorus.invalid"

    def _signature(self, member: str) -> str:
        return f"{member} <{self.email(member)}> {int(time.time())} {time.strftime('%z')}"

    def _stream(self, onto: str | None, drafts: Sequence[Draft], committer: str) -> Iterator[bytes]:
        for at, draft in enumerate(drafts):
            before = (at - 1,) if at else (onto,) if onto else ()
            parents = before if draft.parents is None else draft.parents
            yield from self._blobs(draft)
            if not parents:
                yield encode(f"reset {_SCRATCH}\n")
            yield encode(f"commit {_SCRATCH}\nmark :{at + 1}\n")
            yield encode(f"author {draft.author}\ncommitter {committer}\n")
            yield _data(encode(draft.message))
            for position, parent in enumerate(parents):
                name = parent if isinstance(parent, str) else f":{parent + 1}"
                yield encode(f"{'merge' if position else 'from'} {name}\n")
            yield from map(encode, _file_commands(draft.files))
        # Emptied again, the scratch branch is never written.
        yield encode(f"\nget-mark :{len(drafts)}\nreset {_SCRATCH}\n\ndone\n")

    def _blobs(self, draft: Draft) -> Iterator[bytes]:
        for entry in draft.files.values():
            if entry and entry.blob in self._unwritten:
                yield b"blob\n" + _data(self._unwritten[entry.blob])


def redraft(record: Record, files: Files) -> Draft:
    """The same commit, by the same author at the same time, with other contents."""
    return Draft(f"{record.name} <{record.email}> {record.date}".lstrip(), record.message, files)


def quoted(path: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):03o}", path) + '"'


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)


def _file_commands(files: Mapping[str, Entry | None]) -> Iterator[str]:
    yield from (f"D {quoted(path)}\n" for path, entry in files.items() if not entry)
    yield from (f"M {e.mode} {e.blob} {quoted(path)}\n" for path, e in files.items() if e)
