"""Members with real clones of a real remote."""

import contextlib
import io
import json
import subprocess
import sys
from typing import NamedTuple

from chorus import Chorus
from chorus.cli import main


def git(folder, *words, check=True):
    done = subprocess.run(
        ["git", "-C", str(folder), "-c", "core.quotepath=off", *words],
        capture_output=True,
        encoding="utf-8",
    )
    assert not check or done.returncode == 0, done.stderr
    return done.stdout.rstrip("\n")


def files_of(folder):
    """The bytes of every file outside `.git`."""
    paths = (path for path in folder.rglob("*") if ".git" not in path.relative_to(folder).parts)
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths if p.is_file()}


def write(folder, path, content):
    file = folder / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def shell_script(file, text):
    """An executable file, such as a git hook. Its line endings are LF on every system."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(f"#!/bin/sh\n{text}\n".encode())
    file.chmod(0o755)
    return file


def cli(*words):
    """Run a command in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
    return Ran(status, out.getvalue(), err.getvalue())


def process(*words, stdin=b"", **options):
    """Run a command as a process of its own."""
    command = [sys.executable, "-m", "chorus", *map(str, words)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=120, **options)
    return Ran(done.returncode, done.stdout.decode(), done.stderr.decode())


class Member(Chorus):
    """The API, plus what a person does to the folder by hand."""

    @classmethod
    def at(cls, root, name, **settings):
        member = cls.open(root, member=name, **settings)
        member.root, member.name = root, name
        return member

    def on(self, day):
        return Member.at(self.root, self.name, today=day)

    def write(self, path, content):
        write(self.root, path, content)

    def text(self, path):
        return (self.root / path).read_bytes().decode()

    def files(self):
        return files_of(self.root)

    def git(self, *words, check=True):
        identity = ("-c", f"user.name={self.name}", "-c", f"user.email={self.name}@example.com")
        return git(self.root, *identity, *words, check=check)

    def replace(self, path, old, new):
        assert old in self.text(path)
        self.write(path, self.text(path).replace(old, new))

    def commit(self, message="vault backup"):
        """As Obsidian Git does."""
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", message)

    def push_by_git(self):
        self.commit()
        self.git("push")

    def merge_like_a_phone(self):
        """After a conflict, Obsidian Git on a phone pushes a merge with only its own files."""
        self.commit()
        self.git("fetch")
        self.git("merge", "-s", "ours", "--no-commit", "origin/main")
        self.push_by_git()

    def cli(self, *words):
        return cli(*words, "--vault", self.root, "--member", self.name)


class Team:
    def __init__(self, folder):
        self.folder = folder
        self.remote = folder / "remote.git"
        git(folder, "init", "-q", "--bare", "-b", "main", str(self.remote))

    def found(self, name, files=None):
        root = self.folder / name
        for path, content in (files or {}).items():
            write(root, path, content)
        Chorus.init(root, group="acme", member=name, remote=self.remote, yes=True, timezone="UTC")
        return Member.at(root, name)

    def join(self, name, machine=None):
        root = self.folder / (machine or name)
        Chorus.join(self.remote, root, member=name)
        return Member.at(root, name)

    def join_shallow(self, name, machine=None):
        root = self.folder / (machine or name)
        git(self.folder, "clone", "-q", "--no-local", "--depth", "1", str(self.remote), str(root))
        Chorus.join(str(self.remote), root, member=name)
        return Member.at(root, name)

    def history(self):
        """All that the remote has ever been sent: names, contents and messages."""
        names = git(self.remote, "rev-list", "--objects", "--all")
        contents = ["git", "-C", self.remote, "cat-file", "--batch", "--batch-all-objects"]
        return names + subprocess.check_output(contents).decode(errors="replace")

    def shared_files(self):
        return git(self.remote, "ls-tree", "-r", "--name-only", "main").split("\n")

    @contextlib.contextmanager
    def outage(self):
        """The clones point at a closed port on this machine."""
        clones = [path.parent for path in self.folder.glob("*/.git")]
        for clone in clones:
            git(clone, "remote", "set-url", "origin", "git://127.0.0.1:1/remote.git")
        yield
        for clone in clones:
            git(clone, "remote", "set-url", "origin", str(self.remote))


def sync_all(*members):
    for member in (*members, *members[:-1]):
        member.sync()
