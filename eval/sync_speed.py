"""A sync beside `git pull --rebase` and `git push`, and the replay of offline work.

    python -m eval.sync_speed [--notes 10000] [--runs 9] [--operations 125 250 500]

Sync is timed through the Python API, so start-up is left out. Both tools get the same changes,
three commits on each side, in the same clone, and take turns. Exits 1 past twice git's time.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from chorus import Chorus
from eval import corpus

TARGET = 2.0


def git(folder, *arguments):
    identity = ["-c", "user.name=plain", "-c", "user.email=plain@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def two_members(folder, notes):
    git(folder, "init", "--bare", "remote.git")
    corpus.write_notes(folder / "alice", notes)
    remote = folder / "remote.git"
    Chorus.init(folder / "alice", group="bench", member="alice", remote=remote, yes=True)
    Chorus.join(remote, folder / "bob", member="bob")
    members = [Chorus.open(folder / name, name) for name in ("alice", "bob")]
    for member in members:
        member.sync()
        member.recall("anything")
    return members


def diverge(alice, bob, run):
    for offset, member in enumerate((alice, bob)):
        member.log(f"run {run}")
        member.append(f"Note {2 * run + offset}", f"run {run}")
        member.capture("working", f"Scratch {run} {offset}", force=True)
    alice.sync()


def compare(folder, alice, bob, runs):
    def plain():
        git(folder / "bob", "pull", "--rebase")
        git(folder / "bob", "push")

    pairs = []
    for run in range(runs):
        diverge(alice, bob, 2 * run)
        ours = timed(bob.sync)
        diverge(alice, bob, 2 * run + 1)
        pairs.append((ours, timed(plain)))
        bob.sync()
    ratio = median(ours / theirs for ours, theirs in pairs)
    ours, theirs = (median(times) * 1000 for times in zip(*pairs, strict=True))
    print(f"sync {ours:.0f} ms, git {theirs:.0f} ms, median ratio {ratio:.2f} (target {TARGET:g})")
    return ratio


def replay(alice, bob, operations):
    """Every other operation is on the daily note, which the remote has changed too."""
    for number in range(operations // 2):
        bob.log(f"offline {number} of {operations}")
        bob.append(f"Note {number % 100}", f"offline {number} of {operations}")
    alice.log(f"meanwhile {operations}")
    alice.sync()
    seconds = timed(bob.sync)
    print(f"replay of {operations}: {seconds:.2f} s, {seconds / operations * 1000:.1f} ms each")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--operations", type=int, nargs="*", default=[125, 250, 500])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        corpus.isolate(folder)
        ratio = compare(folder, *two_members(folder, args.notes), args.runs)
        for operations in args.operations:
            (folder / str(operations)).mkdir()
            replay(*two_members(folder / str(operations), 100), operations)
    return ratio > TARGET


if __name__ == "__main__":
    sys.exit(main())
