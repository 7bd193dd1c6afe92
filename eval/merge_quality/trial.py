"""One trial: two members edit a note apart, and both CHORUS and git merge it."""

import subprocess
from pathlib import Path
from random import Random
from typing import NamedTuple

from chorus.model.markdown.conflicts import settle
from chorus.model.merge.note import merge_note
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle
from eval.merge_quality.edits import edited_apart
from eval.merge_quality.judge import Judge


class Outcome(NamedTuple):
    text: str
    has_conflict: bool
    faults: list[str]


class Trial:
    def __init__(self, body: str, seed: str) -> None:
        base, alice, bob = edited_apart(body, Random(seed))
        self.edits = alice.done, bob.done
        self.texts = ["".join(lines) for lines in (base, alice.lines, bob.lines)]
        self.judge = Judge(base, alice.lines, bob.lines)

    def by_chorus(self) -> Outcome:
        """A conflict is also judged as settled each way, which must drop nothing else."""
        base, alices, bobs = self.texts
        merged = merge_note(base, Side(alices, "alice", 1), Side(bobs, "bob", 2), MergeStyle.NOTE)
        has_conflict = merged.count("[!conflict]") > base.count("[!conflict]")
        faults = self.judge.faults(merged)
        for member in ("alice", "bob") if has_conflict else ():
            settled = settle(merged, member)
            faults += self.judge.faults(merged, settled)
            faults += ["doubled: a conflict was not settled"] * ("[!conflict]" in settled)
        return Outcome(merged, has_conflict, faults)

    def by_git(self, folder: Path) -> Outcome:
        """A merge with conflicts is not judged."""
        for name, text in zip(("base", "alice", "bob"), self.texts, strict=True):
            (folder / name).write_bytes(text.encode())
        command = ["git", "merge-file", "-p", "alice", "base", "bob"]
        done = subprocess.run(command, cwd=folder, capture_output=True)
        if done.returncode > 127:
            raise RuntimeError(done.stderr.decode())
        merged = done.stdout.decode()
        faults = [] if done.returncode else self.judge.faults(merged)
        return Outcome(merged, done.returncode > 0, faults)
