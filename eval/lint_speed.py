"""A cold `lint` of a real vault beside its first index, at half its size and at its whole.

python -m eval.lint_speed VAULT [--runs 3]

The vault is copied and adopted, so it is not changed.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from chorus import Chorus
from eval import corpus


def seconds(vault, *words):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "chorus", *words], cwd=vault, capture_output=True)
    if done.stderr.startswith((b"error", b"Traceback")):
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start


def row(scratch, source, step, runs):
    vault = shutil.copytree(source, scratch / f"every {step}")
    notes = sorted(vault.rglob("*.md"))
    for note in set(notes) - set(notes[::step]):
        note.unlink()
    Chorus.init(vault, group="eval", member="alice")
    pairs = []
    for _ in range(runs):
        for file in scratch.rglob("index.sqlite*"):
            file.unlink()
        pairs.append((seconds(vault, "lint"), seconds(vault, "recall", "note")))
    lint, index = (median(times) for times in zip(*pairs, strict=True))
    return f"| {len(notes[::step]):,} | {lint:.1f} | {index:.1f} | {lint / index:.2f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("vault", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    print("| Notes | lint, s | First index, s | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        corpus.isolate(scratch)
        for step in (2, 1):
            print(row(Path(scratch), args.vault, step, args.runs), flush=True)


if __name__ == "__main__":
    main()
