"""Members append to one note over HTTPS while the server drops connections.

    python -m eval.rest_contention [--members 8] [--appends 400] [--drop 0.05]

Each member is a process with a state folder of its own. Half of the drops come after the work.
"""

import argparse
import os
import random
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from chorus import Chorus
from eval.rest_server import DROP, LOSE_ANSWER, VERSIONS, RestServer

NOTE = "projects/apollo.md"


def machine(folder, member):
    os.environ.update(
        CHORUS_STATE_DIR=f"{folder}/{member}", CHORUS_CONFIG=f"{folder}/{member}.json"
    )


def found(folder, settings):
    machine(folder, "founder")
    Chorus.init(group="acme", member="founder", **settings)
    Chorus.open(**settings).capture("project", "Apollo")


def append_all(folder, settings, member, texts):
    machine(folder, member)
    memory = Chorus.open(member=member, **settings)
    for text in texts:
        memory.append(NOTE, text)
    for _ in range(20):
        if not memory.load().unshared:
            break


def run(folder, members, appends, drop, version=VERSIONS[-1]):
    """How many lines were lost, how many doubled, and how many connections dropped."""
    chance, dropped = random.Random(1), []
    texts = [f"fact-{number}." for number in range(appends)]

    def fault(method, path):
        if chance.random() < drop:
            dropped.append(path)
            return chance.choice((DROP, LOSE_ANSWER))
        return None

    with (
        RestServer(folder / "hosted", version) as server,
        ProcessPoolExecutor(members, get_context("spawn")) as pool,
    ):
        pool.submit(found, folder, server.settings).result()
        server.fault = fault
        jobs = [
            pool.submit(append_all, folder, server.settings, f"m{n}", texts[n::members])
            for n in range(members)
        ]
        for job in jobs:
            job.result()
    stands = Counter(re.findall(r"fact-\d+\.", (server.root / NOTE).read_text(encoding="utf-8")))
    return sum(stands[t] == 0 for t in texts), sum(stands[t] > 1 for t in texts), len(dropped)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=8)
    parser.add_argument("--appends", type=int, default=400)
    parser.add_argument("--drop", type=float, default=0.05, help="the share of requests")
    parser.add_argument("--version", choices=VERSIONS, default=VERSIONS[-1])
    args, started = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        lost, doubled, dropped = run(Path(folder), *vars(args).values())
    print(f"{lost} lost, {doubled} doubled; {dropped} drops, {time.monotonic() - started:.0f} s")
    return bool(lost or doubled)


if __name__ == "__main__":
    sys.exit(main())
