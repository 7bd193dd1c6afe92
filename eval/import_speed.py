"""A cold `import --apply` of a folder of Markdown, beside the first index of the same files.

python -m eval.import_speed [--files 5000] [--runs 3] [--source FOLDER]

The files are those of the seeded corpus, or a copy of FOLDER. The run fails if the import takes
more than three times as long as the index.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from chorus import Chorus
from eval import corpus

MOST_RATIO = 3


class Seconds(NamedTuple):
    wall: float
    cpu: float


def now():
    times = os.times()
    return Seconds(time.perf_counter(), times.children_user + times.children_system)


def timed(vault, *words):
    start = now()
    command = [sys.executable, "-m", "chorus", *map(str, words), "--json"]
    done = subprocess.run(command, cwd=vault, capture_output=True, check=True)
    end = now()
    return Seconds(end.wall - start.wall, end.cpu - start.cpu), json.loads(done.stdout)


def first_index(place, source):
    vault = shutil.copytree(source, place / "indexed")
    Chorus.init(vault, group="eval", member="alice")
    for file in place.parent.rglob("index.sqlite*"):
        file.unlink()
    return timed(vault, "recall", "note")[0]


def import_twice(place, source):
    """Return the seconds of an import and of its repeat, and how many notes it made."""
    vault = place / "vault"
    Chorus.init(vault, group="eval", member="alice")
    first, imported = timed(vault, "import", source, "--apply")
    timed(vault, "recall", "note")
    again, repeated = timed(vault, "import", source, "--apply")
    if any(note["action"] in ("create", "update") for note in repeated["notes"]):
        sys.exit("The second import changed notes.")
    return first, again, sum(note["action"] == "create" for note in imported["notes"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--source", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        corpus.isolate(scratch)
        source = scratch / "source"
        if args.source:
            shutil.copytree(args.source, source)
        else:
            corpus.write_notes(source, args.files)
        # This compiles the bytecode, as an installed package has it.
        corpus.write_notes(scratch / "few", 10)
        import_twice(scratch / "warm", scratch / "few")
        places = [scratch / f"run {run}" for run in range(args.runs)]
        runs = [(first_index(place, source), *import_twice(place, source)) for place in places]
    *columns, notes = zip(*runs, strict=True)
    print(f"| {notes[0]:,} notes | First index | Import | Ratio | Import again |")
    print("|---|---:|---:|---:|---:|")
    ratios = []
    for at, name in enumerate(("Wall, s", "CPU, s")):
        index, first, again = (median(each[at] for each in column) for column in columns)
        ratios.append(first / (index or 1))  # Windows gives no CPU time for child processes.
        print(f"| {name} | {index:.1f} | {first:.1f} | {ratios[-1]:.1f} | {again:.1f} |")
    sys.exit(int(max(ratios) > MOST_RATIO))


if __name__ == "__main__":
    main()
