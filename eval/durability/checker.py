"""Holding a vault against what its members were told. It uses no CHORUS code."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from eval.durability.workload import FIRST_OWNER, PRIVATE_TOKEN, TOKEN, Step

_MARKER = re.compile(r"^(?:> )*(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_WHOLE_BLOCK = re.compile(rf"```sh\n[> ]*echo ({TOKEN.pattern})\n[> ]*```\n")
# Such a conflict quotes a passage that also stays in its place, so as not to cut a list.
_QUOTING_CONFLICT = re.compile(r"^> \[!conflict\] .* a passage above .*\n(?:>.*\n)*", re.MULTILINE)


class Findings(NamedTuple):
    lost: list[str]
    doubled: list[str]
    revived: list[str]  # removed from the inbox, and there again
    torn: list[str]  # a code block without one of its fences
    marked: list[str]  # paths


@dataclass
class Ledger:
    """A step that was killed may have happened or not, but never twice."""

    acknowledged: set[str] = field(default_factory=set)
    blocks: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)
    replaced: set[str] = field(default_factory=set)  # or perhaps replaced, by a step that died

    def record(self, step: Step, *, acknowledged: bool) -> None:
        if step.kind == "undo":
            (self.removed if acknowledged else self.replaced).add(step.token)
        elif step.kind == "triage":
            (self.removed if acknowledged else self.replaced).add(step.target)
        elif acknowledged:
            self.acknowledged.add(step.token)
        if step.kind == "reassign":
            self.replaced.add(step.target)
        if step.kind == "block":
            self.blocks.add(step.token)

    def check(self, notes: dict[str, str]) -> Findings:
        text = "\n".join(notes.values())
        found = Counter(TOKEN.findall(text))
        unquoted = Counter(TOKEN.findall(_QUOTING_CONFLICT.sub("", text)))
        return Findings(
            lost=sorted(self.acknowledged - self.removed - self.replaced - found.keys()),
            doubled=sorted(t for t, times in unquoted.items() if times > 1 and t != FIRST_OWNER),
            revived=sorted(self.removed & found.keys()),
            torn=sorted((self.blocks & found.keys()) - set(_WHOLE_BLOCK.findall(text))),
            marked=[path for path, note in notes.items() if is_marked(note)],
        )


def is_marked(text: str) -> bool:
    return _MARKER.search(text) is not None


def read_notes(vault: Path) -> dict[str, str]:
    folders = (top for top in vault.iterdir() if top.name[0] != "." and top.name != "private")
    files = (file for top in folders for file in top.rglob("*.md"))
    return {file.relative_to(vault).as_posix(): file.read_text(encoding="utf-8") for file in files}


def private_in_history(remote: Path) -> list[str]:
    """The private tokens in any object that the remote holds: a file, a name or a message."""
    command = [
        "git",
        "-C",
        str(remote),
        "cat-file",
        "--batch",
        "--batch-all-objects",
        "--unordered",
    ]
    found: set[str] = set()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            if b"pv" in line:
                found.update(PRIVATE_TOKEN.findall(line.decode("ascii", "replace")))
    return sorted(found)


def catches_planted_loss(ledger: Ledger, notes: dict[str, str]) -> bool:
    """Take one acknowledged line out of a vault's notes, and see whether it is missed."""
    before = set(ledger.check(notes).lost)
    victim = min(ledger.acknowledged - ledger.removed - ledger.replaced - before)
    damaged = {path: re.sub(rf".*{victim}.*\n?", "", text) for path, text in notes.items()}
    return victim in set(ledger.check(damaged).lost) - before
