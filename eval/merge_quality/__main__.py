"""Structural edits on both sides of real notes, merged by CHORUS and by `git merge-file`.

    python -m eval.merge_quality FOLDER [--notes 2000] [--seed 1] [--keep NEW_FOLDER]

Exits with 1 if CHORUS merges a note wrongly, or has more than a quarter of git's conflicts.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

from eval.merge_quality.trial import Outcome, Trial

_FRONTMATTER = re.compile(r"\A---\n.*?^---\n", re.DOTALL | re.MULTILINE)
_FEWEST_LINES = 10
ROWS = ("with a conflict", "silently wrong", "misplaced", "lost", "doubled")


def trials(folder: Path, seed: int) -> Iterator[tuple[str, Trial]]:
    """One for each note that both members could edit, in an order that the seed decides."""
    files = sorted(folder.rglob("*.md"))
    Random(seed).shuffle(files)
    for file in files:
        name = file.relative_to(folder).as_posix()
        body = _FRONTMATTER.sub("", file.read_text("utf-8-sig", "replace")).strip("\n") + "\n"
        if body.count("\n") >= _FEWEST_LINES:
            trial = Trial(body, f"{seed} {name}")
            if all(trial.edits):
                yield name, trial


def counted(outcome: Outcome) -> list[str]:
    kinds = {fault.partition(":")[0] for fault in outcome.faults}
    return [*kinds, *["silently wrong"] * bool(kinds), *["with a conflict"] * outcome.has_conflict]


def keep(folder: Path, trial: Trial, ours: Outcome, gits: Outcome) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    texts = (*trial.texts, ours.text, gits.text)
    for name, text in zip(("base", "alice", "bob", "chorus", "git"), texts, strict=True):
        (folder / name).write_bytes(text.encode())


def arguments() -> argparse.Namespace:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("folder", type=Path, help="holds the notes, at any depth")
    parser.add_argument("--notes", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder for the texts of each bad trial")
    args = parser.parse_args()
    if not any(args.folder.rglob("*.md")):
        parser.error(f"{args.folder} holds no Markdown notes")
    return args


def main() -> int:
    args = arguments()
    chorus, git, totals = Counter(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for name, trial in islice(trials(args.folder, args.seed), args.notes):
            ours, gits = trial.by_chorus(), trial.by_git(Path(scratch))
            chorus.update(counted(ours))
            git.update(counted(gits))
            is_git_right = not gits.has_conflict and not gits.faults
            differs = is_git_right and ours.text != gits.text
            totals.update(notes=1, git_right=is_git_right, same=is_git_right and not differs)
            if ours.faults or differs:
                problem = ours.faults[0] if ours.faults else "not git's result"
                print(f"{totals['notes']} {name} {trial.edits}: {problem}", file=sys.stderr)
                if args.keep:
                    keep(args.keep / str(totals["notes"]), trial, ours, gits)
    print(f"| Of {totals['notes']:,} notes | CHORUS | git merge-file |\n|---|---:|---:|")
    for row in ROWS:
        print(f"| {row} | {chorus[row]:,} | {git[row]:,} |")
    print(f"\nGit merged {totals['git_right']:,} cleanly and rightly.", end=" ")
    print(f"CHORUS gave the same bytes for {totals['same']:,} of them.")
    has_few_conflicts = chorus["with a conflict"] * 4 <= git["with a conflict"]
    return 0 if has_few_conflicts and not chorus["silently wrong"] else 1


if __name__ == "__main__":
    sys.exit(main())
