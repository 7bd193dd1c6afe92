"""One workload through CHORUS, plain git and `merge=union`, with kills, phones and editors.

    python -m eval.durability [--members 24] [--operations 2000] [--kills 200] [--only chorus]

Needs fork and SIGKILL, so Linux or macOS. Exits with 1 unless CHORUS has a clean sheet.
"""

import argparse
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from eval.durability.checker import catches_planted_loss
from eval.durability.processes import System
from eval.durability.run import Report, run
from eval.durability.with_chorus import WithChorus
from eval.durability.with_git import WithGit
from eval.durability.workload import Sizes

SYSTEMS: dict[str, Callable[[], System]] = {
    "chorus": WithChorus,
    "plain": lambda: WithGit(union=False),
    "union": lambda: WithGit(union=True),
}


def load(report: Report) -> dict[str, int]:
    counts = report.counts
    return {
        "writes": counts["writes"],
        "syncs": counts["syncs"],
        "kills": counts["kills"],
        "editor saves during a sync": counts["saves"],
        "syncs from a phone": counts["phone"],
        "saves of an old copy": counts["old_copy"],
        "removals restored on a notice": counts["restored"],
        "acknowledged lines": len(report.ledger.acknowledged),
    }


def damage(report: Report) -> dict[str, int]:
    findings = report.findings
    return {
        "lines lost": len(findings.lost),
        "lines doubled": len(findings.doubled),
        "triaged lines that came back": len(findings.revived),
        "code blocks torn": len(findings.torn),
        "syncs that left markers": report.counts["markers"],
        "notes with markers at the end": len(findings.marked),
        "manual repairs and failed steps": report.counts["repair"] + len(report.errors),
        "private words in the remote's history": len(report.leaked),
        "clones apart at the end": len(report.apart),
    }


def arguments() -> argparse.Namespace:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    for name, default in Sizes._field_defaults.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=default)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=4, help="machines working at one time")
    parser.add_argument("--only", choices=SYSTEMS, action="append")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the clones")
    args = parser.parse_args()
    if args.kills > min(2 * args.syncs, args.operations) or args.members < 1:
        parser.error(
            "give one member or more, and no more kills than operations or twice the syncs"
        )
    if args.plain_syncs and args.only != ["chorus"]:
        parser.error("--plain-syncs mixes plain git into CHORUS's run, so it needs --only chorus")
    return args


def main() -> int:
    args = arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the server is stopped.
    sizes = Sizes(*(getattr(args, name) for name in Sizes._fields))
    columns: dict[str, dict[str, object]] = {}
    is_sound = True
    for key in args.only or SYSTEMS:
        system, started = SYSTEMS[key](), time.monotonic()
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            folder = (args.keep or Path(scratch)).resolve() / key
            folder.mkdir(parents=True)
            report = run(system, folder, args.seed, sizes, args.at_once)
        caught = catches_planted_loss(report.ledger, report.notes)
        checked = {"planted loss caught": caught, "seconds": round(time.monotonic() - started)}
        columns[system.name] = {**load(report), **damage(report), **checked}
        if key == "chorus" and (any(damage(report).values()) or not caught):
            is_sound = False
            print(
                report.findings,
                report.apart,
                report.leaked,
                *report.errors[:5],
                sep="\n",
                file=sys.stderr,
            )
    print(f"| | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(str(column[row]) for column in columns.values())} |")
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
