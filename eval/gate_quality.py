"""Precision and recall of the duplicate gate on labelled pairs of names, through the public API.

    python -m eval.gate_quality PAIRS.json

The file is a list of {"kind", "a", "b", "same"}. Each pair gets a vault of its own.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from chorus import Chorus
from chorus.errors import Duplicate


def verdict(folder, pair):
    Chorus.init(folder, group="eval", member="tester", backend="folder")
    memory = Chorus.open(folder, member="tester")
    first = memory.capture(pair["kind"], pair["a"])
    try:
        return (
            "warned" if first.path in memory.capture(pair["kind"], pair["b"]).similar else "passed"
        )
    except Duplicate:
        return "blocked"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the pairs judged wrongly")
    args = parser.parse_args()
    pairs = json.loads(args.pairs.read_bytes())
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(CHORUS_CONFIG=f"{scratch}/config.json", CHORUS_STATE_DIR=scratch)
        judged = [(pair, verdict(Path(scratch, str(n)), pair)) for n, pair in enumerate(pairs)]
    for name, verdicts in (("blocking", {"blocked"}), ("with warnings", {"blocked", "warned"})):
        flagged = [pair["same"] for pair, found in judged if found in verdicts]
        precision = sum(flagged) / max(1, len(flagged))
        recall = sum(flagged) / sum(pair["same"] for pair in pairs)
        print(f"{name}: precision {precision:.3f}, recall {recall:.3f}")
    for pair, found in judged if args.misses else ():
        if pair["same"] != (found == "blocked"):
            print(f"{found:8} {pair['kind']}: {pair['a']} | {pair['b']}")


if __name__ == "__main__":
    main()
