"""Whole cold processes, each paired with a run of `git grep -li`. Linux and macOS.

    python -m eval.speed [--notes 10000] [--commits 50000] [--runs 15] [--peers] [--chart FILE.svg]
                         [--model ID]

A ratio is the median over the pairs, which a busy machine disturbs less than it does a time.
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
from eval import chart, corpus, peers
from eval.prompt_quality import serving

PROGRAM = shutil.which("chorus", path=Path(sys.executable).parent) or "chorus"
# Indexing more would take basic-memory most of an hour.
MOST_NOTES_FOR_BASIC_MEMORY = 1000
# A child starts with its parent's peak memory as its own, so a small parent runs each command.
LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Row(NamedTuple):
    name: str
    seconds: float
    ratio: float
    megabytes: float
    target: float | None


def timed(command, vault, stdin=""):
    """Seconds and peak megabytes."""
    launch = [sys.executable, "-S", "-c", LAUNCHER, *command]
    done = subprocess.run(launch, cwd=vault, input=stdin, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def memory_of_all(command, vault):
    """The most megabytes that a command and its children hold at once, in frequent samples."""
    peak = 0
    with subprocess.Popen(
        command, cwd=vault, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as running:
        while running.poll() is None:
            listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
            rows = [[int(cell) for cell in line.split()] for line in listing.splitlines()]
            peak = max(peak, sum(size for *ids, size in rows if running.pid in ids))
            time.sleep(0.05)
    return peak / 1024


def paired(name, command_for, vault, runs, target=None, stdin=""):
    """`command_for(run)` prepares a run, and gives its command."""
    samples = []
    for run in range(runs):
        command = command_for(run)
        grep = median(timed(["git", "grep", "-li", corpus.RARE_WORD], vault)[0] for _ in range(3))
        seconds, megabytes = timed(command, vault, stdin)
        samples.append((grep, seconds, seconds / grep, megabytes))
    greps, times, ratios, peaks = zip(*samples, strict=True)
    row = Row(name, median(times), median(ratios), max(peaks), target)
    cells = [name, f"{row.seconds * 1000:,.0f}", f"{median(greps) * 1000:,.0f}", f"{row.ratio:.1f}"]
    print("|", " | ".join([*cells, f"{target or ''}", f"{row.megabytes:.0f}"]), "|", flush=True)
    return row


def chorus_rows(vault, state, runs):
    recall = [PROGRAM, "recall", corpus.RARE_WORD]
    question = [PROGRAM, "recall", corpus.QUESTION]

    def unindexed(run):
        for file in state.rglob("index.sqlite*"):
            file.unlink()
        return recall

    def edited(run):
        with open(vault / "f1" / "Note 1.md", "a", encoding="utf-8") as note:
            note.write(f"Edit {run}.\n")
        return recall

    def capture(run):
        return [PROGRAM, "capture", "concept", " ".join(corpus.WORDS[-2 * run - 3 :][:2])]

    def after_capture(run):
        timed([*capture(runs + run), "--body", f"Remark {run} on {corpus.WORDS[run]}."], vault)
        return question

    timed([PROGRAM, "load", "--no-sync"], vault)  # Compiles the bytecode, as does the next.
    timed(edited(-1), vault)
    yield paired("first index", unindexed, vault, 3 if runs >= 5 else 1, 50)
    print(
        f"| first index, all processes | | | | 150 MB | {memory_of_all(unindexed(0), vault):.0f} |"
    )
    yield paired("recall, one word", lambda run: recall, vault, runs, 1.8)
    yield paired("recall, a question", lambda run: question, vault, runs, 1.8)
    yield paired("recall after a capture", after_capture, vault, runs, 2)
    for name, hook, event in (
        ("prompt hook", "UserPromptSubmit", {"prompt": corpus.QUESTION}),
        ("file hook", "PostToolUse", {"tool_input": {"file_path": f"../{corpus.RARE_WORD}"}}),
    ):
        command = [PROGRAM, "hook", hook]
        yield paired(
            name, lambda run, command=command: command, vault, runs, None, json.dumps(event)
        )
    yield paired("recall after an edit", edited, vault, runs)
    some_notes = [PROGRAM, "list", "note", "--where", "created>=2025-11-01", "--sort", "created"]
    yield paired("list, 4% of the notes", lambda run: some_notes, vault, runs, 1.8)
    yield paired("task list", lambda run: [PROGRAM, "task", "list"], vault, runs, 1.8)
    yield paired("load --no-sync", lambda run: [PROGRAM, "load", "--no-sync"], vault, runs, 2.5)
    yield paired("capture", capture, vault, runs, 3.5)
    yield paired("log", lambda run: [PROGRAM, "log", f"run {run}"], vault, runs)


def hook_with_model_row(vault, model, runs):
    """The prompt hook while the MCP server lends it a sentence model."""
    hook = [PROGRAM, "hook", "UserPromptSubmit"]
    event = json.dumps({"prompt": corpus.QUESTION})
    with serving(vault, model, member="alice"):
        return paired("prompt hook, with the model", lambda run: hook, vault, runs, None, event)


def qmd_rows(program, vault, runs):
    qmd = peers.Qmd(program, vault)
    yield paired("qmd: first index", lambda run: qmd.index_command, vault, 1)
    yield paired("qmd: search", lambda run: qmd.search_command(corpus.RARE_WORD), vault, runs)


def warm(searches, runs):
    """Searches in a process that stays up, taken in turns."""
    times = {name: [] for name in searches}
    for _ in range(runs + 1):
        for name, search in searches.items():
            start = time.perf_counter()
            if not search(corpus.RARE_WORD, 10):
                sys.exit(f"{name} found nothing.")
            times[name].append(time.perf_counter() - start)
    print("\n| Warm search | ms |\n|---|---|")
    for name, seconds in times.items():
        print(f"| {name} | {median(seconds[1:]) * 1000:.1f} |")


def make_vault(vault, options):
    corpus.write_notes(vault, options.notes)
    corpus.write_tasks(vault, options.notes // 10)
    Chorus.init(vault, group="eval", member="alice", yes=True, timezone="UTC")
    if options.commits:
        corpus.add_history(vault, options.commits)
    # Packing in the background would be timed along with whatever ran next.
    subprocess.run(["git", "-C", str(vault), "-c", "gc.autoDetach=false", "gc", "-q"], check=True)
    return Chorus.open(vault, member="alice")


def read_options():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--commits", type=int, default=0, help="of history to add")
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    parser.add_argument("--model", help="a sentence model's Hugging Face id or folder")
    peers.add_options(parser)
    return parser.parse_args()


def measure(scratch, options):
    vault = scratch / "vault"
    qmd, bm = peers.programs(options)
    memory = make_vault(vault, options)
    print(f"{options.notes:,} notes, {options.commits:,} added commits, {os.cpu_count()} cores\n")
    print(f"| Cold process | ms | git grep, ms | Ratio | Target | Peak MB |\n{'|---' * 6}|")
    rows = list(chorus_rows(vault, scratch / ".chorus-memory", options.runs))
    rows += qmd_rows(qmd, vault, options.runs) if qmd else []
    searches = {"CHORUS": lambda query, limit: memory.recall(query, limit=limit).hits}
    if bm and options.notes <= MOST_NOTES_FOR_BASIC_MEMORY:
        with peers.basic_memory(bm, vault) as search:
            warm({**searches, "basic-memory": search}, options.runs)
    else:
        warm(searches, options.runs)
    if options.model:  # Last, since every recall would use it from here on.
        print()
        rows.append(hook_with_model_row(vault, options.model, options.runs))
    return rows


def main():
    options = read_options()
    with tempfile.TemporaryDirectory() as scratch:
        corpus.isolate(scratch)
        rows = measure(Path(scratch), options)
    if options.chart:
        bars = {row.name: row.ratio for row in rows if "first index" not in row.name}
        title = f"Cold process at {options.notes:,} notes, in multiples of git grep"
        options.chart.write_text(chart.bars(title, {"git grep": 1, **bars}), encoding="utf-8")


if __name__ == "__main__":
    main()
