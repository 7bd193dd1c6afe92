"""Whether a member on Linux and one on Windows can share a vault.

    python -m eval.mixed_systems LAUNCHER [ARGUMENT...]

The launcher runs a Windows program, as `wine` does, and its `python` has this checkout installed.
Wine shows Linux's files on the drive Z:. Alice works on Linux, and Bob on Windows with
`core.autocrlf` on. Each step is a real process. It exits 1 at the first one that fails.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from eval import corpus
from eval.last_release import expect

PLAN = "# Plan\n\nWe ship in May.\n\nThe budget is small.\n\nNobody is on call.\n"


class Member:
    def __init__(self, name, scratch, launcher=()):
        self.name, self.vault, self.launcher = name, scratch / name, launcher
        self.home = scratch / f"{name}-home"
        self.home.mkdir()
        (self.home / "gitconfig").write_text(f"[core]\nautocrlf = {bool(launcher)}\n")

    def spelled(self, word):
        is_windows_path = self.launcher and isinstance(word, Path)
        return "Z:" + str(word).replace("/", "\\") if is_windows_path else str(word)

    def run(self, program, *words):
        places = {"CHORUS_CONFIG": "config.json", "CHORUS_STATE_DIR": "state"}
        places["GIT_CONFIG_GLOBAL"] = "gitconfig"
        env = os.environ | {name: self.spelled(self.home / each) for name, each in places.items()}
        if self.launcher:
            env = {name: value for name, value in env.items() if not name.startswith("PYTHON")}
        elif program == "python":
            program = sys.executable
        done = subprocess.run(
            [*self.launcher, program, *map(self.spelled, words)],
            env=env | {"CHORUS_SEMANTIC": "off"},
            cwd=self.home,
            input=b"",
            capture_output=True,
        )
        if done.returncode:
            expect(f"{self.name}: {' '.join(map(str, words))}", False, done)
        return done.stdout

    def __call__(self, *words):
        return json.loads(self.run("python", "-m", "chorus", *words, "--json"))

    def git(self, *words):
        return self.run("git", "-C", self.vault, *words).decode()

    def read(self, path):
        return (self.vault / path).read_bytes().decode()

    def type(self, path, text):
        """Save a note by hand, with the line endings of the member's system."""
        ending = "\r\n" if self.launcher else "\n"
        (self.vault / path).write_bytes(text.replace("\r\n", "\n").replace("\n", ending).encode())

    def retype(self, path, old, new):
        self.type(path, self.read(path).replace(old, new))

    def notes(self):
        paths = (file.relative_to(self.vault) for file in self.vault.rglob("*.md"))
        return {path: self.read(path).replace("\r\n", "\n") for path in paths}


def converge(alice, bob):
    for member in (alice, bob, alice):
        member("sync")
    expect("Both have the same notes", alice.notes() == bob.notes())
    heads = {member.git("rev-parse", "HEAD") for member in (alice, bob)}
    expect("Both are at one commit", len(heads) == 1, heads)
    changed = alice.git("status", "--porcelain") + bob.git("status", "--porcelain")
    expect("Both clones are clean", not changed, changed)
    expect("Nothing is in conflict", not bob("conflicts")["conflicts"])


def found(alice, bob, remote):
    system = bob.run("python", "-c", "import sys; print(sys.platform)").strip()
    expect("Bob is on Windows", system == b"win32", system)
    alice("init", alice.vault, "--group", "acme", "--member", "alice", "--remote", remote)
    alice.type("plan.md", PLAN)
    alice.type("Why Postgres?.md", "It has row locks.\n")
    alice.type("index.md", "See [[Why Postgres?]].\n")
    alice("capture", "company", "Acme", "--body", "Acme pays net 30.")
    alice("sync")
    bob("join", remote, bob.vault, "--member", "bob")
    expect(
        "Bob follows a link to a renamed note",
        bob("read", "index.md")["links"] == ["Why Postgres.md"],
    )


def edit_by_hand(alice, bob):
    alice.retype("plan.md", "in May", "in June")
    bob.retype("plan.md", "Nobody is", "Zoë is")
    bob.type("Café 日本.md", "Typed in Notepad.\n\nA second paragraph.\n")
    converge(alice, bob)
    merged = PLAN.replace("in May", "in June").replace("Nobody is", "Zoë is")
    expect("Alice has both edits, with LF", alice.read("plan.md") == merged)
    expect("Bob has them with CRLF", bob.read("plan.md") == merged.replace("\n", "\r\n"))
    expect("History has no CRLF", "i/crlf" not in alice.git("ls-files", "--eol"))
    piped = bob.run("python", "-m", "chorus", "read", "plan.md")
    expect("Bob's pipe has the note's bytes", b"June.\r\n\r\nThe budget" in piped, piped)


def write_at_once(alice, bob):
    def work(member):
        for number in range(3):
            member("log", f"entry {number} of {member.name}")
            member("append", "Café 日本", f"Line {number} of {member.name}.")
            member("sync")

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, (alice, bob)))
    converge(alice, bob)
    text = "".join(alice.notes().values())
    wanted = [
        f"{start} {number} of {name}"
        for start in ("entry", "Line")
        for number in range(3)
        for name in ("alice", "bob")
    ]
    expect("Each write is there once", all(text.count(each) == 1 for each in wanted), text)
    own = bob.read("Café 日本.md")
    expect("Bob's note is still all CRLF", own.count("\n") == own.count("\r\n"), own)


def rename_and_change_a_fact(alice, bob):
    (bob.vault / "plan.md").rename(bob.vault / "Plan.md")
    alice.retype("plan.md", "small", "large")
    bob("append", "Acme", "Acme pays net 45.", "--replaces", "net 30")
    converge(alice, bob)
    expect("Alice's edit follows Bob's change of case", "large" in alice.read("Plan.md"))
    hit = alice("recall", "when does Acme pay?")["hits"][0]
    said = (hit["snippet"], hit["line_author"], hit["replaced"][0]["author"])
    expect("Alice recalls Bob's fact", said == ("Acme pays net 45.", "bob", "alice"), hit)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("launcher", nargs="+", help="the command that runs a Windows program")
    launcher = parser.parse_args().launcher
    with tempfile.TemporaryDirectory() as folder:
        scratch, home = Path(folder), os.environ["HOME"]
        corpus.isolate(scratch)
        os.environ.setdefault("WINEPREFIX", os.path.join(home, ".wine"))
        remote = scratch / "remote.git"
        subprocess.run(["git", "init", "-q", "--bare", "-b", "main", remote], check=True)
        alice, bob = Member("alice", scratch), Member("bob", scratch, launcher)
        found(alice, bob, remote)
        for scene in (edit_by_hand, write_at_once, rename_and_change_a_fact):
            scene(alice, bob)


if __name__ == "__main__":
    main()
