"""Real clones of a real remote, and faults to put them through."""

import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from chorus.ports.store import Change, Operation
from chorus_adapters.git.history import GitHistory
from chorus_adapters.git.repository import GitRepository
from chorus_adapters.git.store import GitStore
from chorus_adapters.git.sync.git_sync import GitSync

DAILY = "daily/2026-01-02.md"
HEADER = "---\ntype: daily\n---\n## Agent Log\n"
NOTE = "".join(f"Paragraph {number} of the plan.\n\n" for number in range(8))
SEED = {
    ".gitattributes": "* text=auto\ndaily/*.md merge=union\n",
    ".gitignore": "private/\n*.tmp\n",
    "plan.md": NOTE,
    "other.md": "Other.\n",
}
TOKEN = "gh" + "p_" + "a1B2c3D4e5" * 4

not_root = pytest.mark.skipif(
    sys.platform == "win32" or os.geteuid() == 0, reason="needs permissions that bind"
)


def git(folder, *arguments, check=True, feed=None):
    identity = ("-c", "user.name=Plain Git", "-c", "user.email=plain@example.org")
    command = ["git", "-C", folder, *identity, "-c", "core.quotePath=false", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", input=feed)
    assert done.returncode == 0 or not check, done.stderr
    return done.stdout.strip()


def write(store, files, member="alice", operation="edit"):
    """Text or bytes by path; None deletes."""
    with store.lock():
        changes = [
            Change(path, _bytes(data), blob.version if (blob := store.read(path)) else None)
            for path, data in files.items()
        ]
        store.apply(changes, Operation(operation, member, "a test"))


def _bytes(data):
    return data.encode() if isinstance(data, str) else data


class Clone:
    def __init__(self, folder, member):
        self.member, self.root, self.state = member, folder / member, folder / f"{member}-state"
        self.store = GitStore(self.root, self.state, f"{member}-test-1")
        self.history = GitHistory(self.root)
        self.repository = GitRepository(self.root, timeout=10)
        self.port = GitSync(
            self.root,
            self.state,
            f"{member}-test-1",
            SimpleNamespace(
                merge_style=lambda path: "log" if path.startswith("daily/") else "note",
                member_of=lambda identity: identity.member,
                is_member=lambda name: True,
                may_rename=lambda: True,
                settings_problem=lambda path, data: None,
            ),
            timeout=10,
        )

    def sync(self, **options):
        return self.port.run(self.member, **options)

    def write(self, files, operation="edit"):
        write(self.store, files, self.member, operation)

    def log(self, time, text):
        with self.store.lock():
            before = self.text(DAILY) if (self.root / DAILY).exists() else HEADER
            self.write({DAILY: f"{before}- {time} [{self.member}] {text}\n"}, "log")

    def save(self, path, data):
        """As an editor does."""
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(_bytes(data))

    def replace(self, path, old, new):
        assert old in self.text(path)
        self.save(path, self.text(path).replace(old, new))

    def text(self, path):
        return (self.root / path).read_bytes().decode()

    def files(self):
        found = (each for each in self.root.rglob("*") if each.is_file())
        paths = {each.relative_to(self.root).as_posix(): each for each in found}
        return {p: each.read_bytes() for p, each in paths.items() if not p.startswith(".git/")}

    def git(self, *arguments, **options):
        return git(self.root, *arguments, **options)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-m", "vault backup")


def converge(first, second):
    """Sync until both agree, and check that both are clean. Returns every notice."""
    notices = [notice for clone in (first, second, first) for notice in clone.sync().notices]
    assert first.history.head() == second.history.head() == first.history.shared_head()
    assert first.git("status", "--porcelain") == second.git("status", "--porcelain") == ""
    return "\n".join(notices)


def killed_at(point, action):
    """Run the action in a process that is killed before its `point`th step. False if it ended."""
    steps = {"os.rename", "os.link", "os.remove", "ctypes.dlopen", "subprocess.Popen"}
    if child := os.fork():
        _, status = os.waitpid(child, 0)
        assert status == 0 or os.WIFSIGNALED(status)
        return status != 0
    taken = []

    def count(event, _):
        if event in steps:
            taken.append(event)
            if len(taken) > point:
                os.kill(os.getpid(), signal.SIGKILL)

    status = 1
    try:
        sys.addaudithook(count)
        action()
        status = 0
    finally:
        os._exit(status)
