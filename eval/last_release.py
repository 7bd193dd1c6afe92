"""Whether the first release goes on working in a team whose other member has upgraded.

    python -m eval.last_release

Bob runs release 947f7e8, unpacked from this repository's history, and Alice runs this checkout.
Each step is a real process. It exits 1 at the first one that fails.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from eval import corpus

RELEASE = "947f7e8"
CHECKOUT = Path(__file__).parent.parent


class Member:
    def __init__(self, name, code, scratch):
        self.name, self.code, self.vault = name, code, scratch / name
        self.home = scratch / f"{name}-home"
        self.home.mkdir()

    def __call__(self, *words):
        folders = [self.code / each for each in ("", "adapters", "routing", "scaffold")]
        variables = {"HOME": str(self.home), "PYTHONPATH": os.pathsep.join(map(str, folders))}
        done = subprocess.run(
            [sys.executable, "-m", "chorus", *map(str, words), "--json"],
            env=os.environ | variables | {"CHORUS_SEMANTIC": "off"},
            cwd=self.home,
            capture_output=True,
            text=True,
        )
        expect(f"{self.name}: {' '.join(map(str, words[:2]))}", done.returncode == 0, done)
        return json.loads(done.stdout)

    def notes(self):
        files = self.vault.rglob("*.md")
        return {file.relative_to(self.vault): file.read_bytes() for file in files}


def expect(what, holds, details=""):
    print("ok  " if holds else "FAIL", what, flush=True)
    if not holds:
        sys.exit(str(details))


def unpack_release(folder):
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=CHECKOUT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def play(alice, bob, remote):
    bob("init", bob.vault, "--group", "acme", "--member", "bob", "--remote", remote)
    acme = bob("capture", "company", "Acme", "--body", "Acme pays net 30.\n\nIt is in Oslo.")[
        "path"
    ]
    bob("capture", "concept", "Cold fusion", "--body", "It works.")
    bob("sync")
    expect("Bob runs the release", "confidence" not in bob("recall", "Acme"))

    alice("join", remote, alice.vault, "--member", "alice")
    alice("sweep", "--apply")
    alice("append", "Acme", "Acme pays net 45.", "--replaces", "net 30")
    alice("forget", "Acme", "--text", "Oslo", "--reason", "wrong company")
    alice("forget", "Cold fusion")
    alice("sync")

    bob("append", "Acme", "Their buyer is Dana.")
    bob("sync")
    bob("load")
    found = bob("recall", "net 45")["hits"][0]
    expect("Bob finds the new fact", found["path"] == acme and "net 45" in found["snippet"], found)
    expect("Bob has no conflict", not bob("conflicts")["conflicts"])
    first = subprocess.check_output(["git", "rev-list", "--max-parents=0", "HEAD"], cwd=bob.vault)
    bob("lint", "--commits", f"{first.decode().strip()}..HEAD")
    bob("sweep", "--apply")
    bob("sync")

    alice("sync")
    hit = alice("recall", "when does Acme pay?")["hits"][0]
    said = (hit["snippet"], hit["line_author"], hit["replaced"][0]["author"])
    expect("The change stands", said == ("Acme pays net 45.", "alice", "bob"), hit)
    expect("Alice has Bob's entry", "Dana" in alice("recall", "buyer")["hits"][0]["snippet"])
    expect("The retraction stands", not alice("recall", "fusion")["hits"])
    bob("sync")
    expect("Both have the same notes", alice.notes() == bob.notes())

    bob.code = CHECKOUT
    expect("Bob upgrades", bob("recall", "when does Acme pay?")["confidence"] == "strong")


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        corpus.isolate(scratch)
        remote = scratch / "remote.git"
        subprocess.run(["git", "init", "-q", "--bare", "-b", "main", remote], check=True)
        release = unpack_release(scratch / "release")
        play(Member("alice", CHECKOUT, scratch), Member("bob", release, scratch), remote)


if __name__ == "__main__":
    main()
