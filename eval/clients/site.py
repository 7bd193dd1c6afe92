"""A team of two for one client's run. Alice uses the command line, and Bob the client."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from eval.clients.model import Model

CODE_URL = "https://git.example.com/acme/billing.git"  # Only its name is used.
PROJECT_STATE = "Invoices move to the new ledger in March."
WARNING = "Do not deploy billing before the backfill has finished."
ABOUT_THE_FILE = "ledger.py rounds half to even, because the auditors require it."
PUSH_SECONDS = 3
# What pip needs to reach its index from an empty home.
_PIP_VARIABLES = ("PIP_", "SSL_CERT_", "REQUESTS_CA_BUNDLE")


class Machine:
    """An empty home, and an environment that has nothing of the user's own."""

    def __init__(self, folder, name, path):
        self.home = folder / name
        self.code = self.home / "billing"
        self.code.mkdir(parents=True)
        (folder / "tmp").mkdir(exist_ok=True)
        self.env = {
            **{key: value for key, value in os.environ.items() if key.startswith(_PIP_VARIABLES)},
            "HOME": str(self.home),
            "TMPDIR": str(folder / "tmp"),
            "LANG": "C.UTF-8",
            "PATH": os.pathsep.join(map(str, path)),
            "TERM": "xterm",
        }
        self.run("git", "init", "-q", "-b", "main")
        self.run("git", "remote", "add", "origin", CODE_URL)
        (self.code / "ledger.py").write_text("CENTS = 2\n")

    def run(self, *command):
        options = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL}
        done = subprocess.run(command, cwd=self.code, env=self.env, timeout=600, **options)
        if done.returncode:
            raise RuntimeError(
                f"{command} ended with {done.returncode}: {done.stdout}{done.stderr}"
            )
        return done.stdout

    def write(self, path, text):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(text)


class Site:
    def __init__(self, folder, clients, *, bob_has_chorus):
        scripts, system = Path(sys.executable).parent, ["/usr/bin", "/bin"]
        self.model = Model()
        self.remote = folder / "vault.git"
        self.alice = Machine(folder, "alice", [scripts, *system])
        self.bob = Machine(folder, "bob", [*[scripts] * bob_has_chorus, clients, *system])
        self.alice.run("git", "init", "-q", "--bare", "-b", "main", self.remote)
        group = ("--group", "acme", "--member", "alice", "--remote", self.remote)
        self._alice("init", self.alice.home / "vault", *group)
        self._alice("capture", "project", "Billing", "--body", PROJECT_STATE)
        self._alice("link", "Billing")
        self._alice("capture", "semantic", "The backfill", "--body", WARNING)
        self._alice("capture", "semantic", "Rounding", "--body", ABOUT_THE_FILE)
        self._alice("sync")
        slow = self.remote / "hooks" / "pre-receive"
        slow.write_text(f"#!/bin/sh\nsleep {PUSH_SECONDS}\n")
        slow.chmod(0o755)

    def alice_finds(self, words):
        self._alice("sync")
        hits = json.loads(self._alice("recall", words, "--author", "bob", "--json"))["hits"]
        return any(words in hit["snippet"] for hit in hits)

    def _alice(self, *words):
        return self.alice.run("chorus", *words)


def wait_until(condition, seconds):
    """Whether a condition comes true in time."""
    deadline = time.monotonic() + seconds
    while not (is_true := condition()) and time.monotonic() < deadline:
        time.sleep(0.5)
    return bool(is_true)


def processes_with_home(home):
    """The command line of each process that was started with this home. Linux only."""
    mark, found = f"\0HOME={home}\0".encode(), []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if mark in b"\0" + (folder / "environ").read_bytes():
                found.append((folder / "cmdline").read_text().replace("\0", " "))
    return found
