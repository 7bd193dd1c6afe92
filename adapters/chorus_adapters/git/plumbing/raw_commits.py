"""Read commits byte for byte as git stores them, in order to sign them or check a signature."""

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
        for found in _SIGNATURE.finditer(self.headers):
            if bool(found[1]) == (len(self.id) == 64):
                return found[2].replace(b"\n ", b"\n")
        return None

    @property
    def signed_bytes(self) -> bytes:
        return _SIGNATURE.sub(b"", self.headers) + b"\n" + self.message


def read_raw(git: Git, commits: Iterable[str]) -> list[RawCommit]:
    """Read the commits with these ids, through one process."""
    if not (feed := "".join(f"{commit}\n" for commit in commits)):
        return []
    answers = io.BytesIO(git.run("cat-file", "--batch", feed=feed.encode()))
    found = []
    while facts := answers.readline().split():
        if facts[-1].isdigit():  # If not, the commit is missing.
            headers, _, message = answers.read(int(facts[-1]) + 1)[:-1].partition(b"\n\n")
            found.append(RawCommit(facts[0].decode(), headers + b"\n", message))
    return found


def read_raw_range(git: Git, *revisions: str, feed: bytes = b"") -> list[RawCommit]:
    """Read the commits that `git rev-list` gives for these arguments, parents first."""
    listed = git.run("rev-list", "--reverse", "--topo-order", *revisions, "--", feed=feed)
    return read_raw(git, listed.decode().split())
