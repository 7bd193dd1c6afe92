"""Read commits byte for byte as git stores them, in order to sign them or check a signature.

Signing and `../signatures.py` need the exact bytes. For a commit's facts and changes there is
`records.py`, which parses `git log`.
"""

import io
import re
from collections.abc import Iterable
from typing import NamedTuple

from chorus import lazy
from chorus.model.text import decode
from chorus_adapters.git.plumbing.command import Git
from chorus_adapters.git.plumbing.records import CommitRecord

# A header goes on over the lines that start with a space.
_SIGNATURE = lazy.pattern(rb"^gpgsig(-sha256)? (.*\n(?: .*\n)*)", re.MULTILINE)
_PERSON = lazy.pattern(r"(.*?) ?<(.*)> (.*)")


class Person(NamedTuple):
    """A person is a commit's author or its committer."""

    name: str
    email: str
    date: str  # seconds and offset: `1767225600 +0100`


class RawCommit(NamedTuple):
    """This holds a commit object's bytes: header lines such as `parent ID`, and the message."""

    id: str
    headers: bytes
    message: bytes

    def values(self, header: str) -> list[str]:
        return re.findall(rf"^{header} (.*)", decode(self.headers), re.MULTILINE)

    def person(self, role: str) -> Person:
        """Return the `author` or the `committer`."""
        found = _PERSON.fullmatch(next(iter(self.values(role)), ""))
        return Person(*found.groups()) if found else Person("", "", "0 +0000")

    @property
    def record(self) -> CommitRecord:
        """Return who made the commit and why, without its changes."""
        parents = tuple(self.values("parent"))
        return CommitRecord(self.id, parents, *self.person("author"), decode(self.message), 0, [])

    @property
    def signature(self) -> bytes | None:
        """Return the signature that was made in this repository's object format."""
        is_sha256 = len(self.id) == 64
        for header in _SIGNATURE.finditer(self.headers):
            is_for_sha256 = bool(header[1])
            if is_for_sha256 == is_sha256:
                return header[2].replace(b"\n ", b"\n")
        return None

    @property
    def signed_bytes(self) -> bytes:
        """Return what a signature covers, which is the commit without its signatures."""
        return _SIGNATURE.sub(b"", self.headers) + b"\n" + self.message


def read_raw(git: Git, commits: Iterable[str]) -> list[RawCommit]:
    """Read the commits with these ids, through one process."""
    if not (feed := "".join(f"{commit}\n" for commit in commits)):
        return []
    answers = io.BytesIO(git.run("cat-file", "--batch", feed=feed.encode()))
    raw_commits = []
    # Each answer is a line `ID commit SIZE`, the content and a newline; or a line `ID missing`.
    while words := answers.readline().split():
        commit_id, size = words[0], words[-1]
        if size.isdigit():
            content = answers.read(int(size) + 1)[:-1]
            headers, _, message = content.partition(b"\n\n")
            raw_commits.append(RawCommit(commit_id.decode(), headers + b"\n", message))
    return raw_commits


def read_raw_range(git: Git, *revisions: str, feed: bytes = b"") -> list[RawCommit]:
    """Read the commits that `git rev-list` gives for these arguments, parents first."""
    listed = git.run("rev-list", "--reverse", "--topo-order", *revisions, "--", feed=feed)
    return read_raw(git, listed.decode().split())
