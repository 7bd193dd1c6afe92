"""Run `extract.py` on many notes in parallel processes. Run as a program, this is one worker.

`catch_up.py` hands every job to `extract_all`, which for a few notes starts no worker.

A worker is a new interpreter and not a fork. So it inherits no lock, is safe to start beside
threads, and ends by itself when its input closes, even if CHORUS was killed.
"""

import gc
import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import NamedTuple

from chorus.ports.index import Place
from chorus_adapters.index.extract import extract
from chorus_adapters.index.rows import Rows, rows_of

# Starting the workers takes as long as extracting this many notes.
WORTH_WORKERS = 1000
# Each takes up to 30 MB, and one writer cannot keep up with more.
_MOST_WORKERS = 2

Job = list[tuple[int, str, bytes, Place]]  # each note's id, path, bytes and place


class Extracted(NamedTuple):
    rows: Rows
    # The notes' distinct words, perhaps without those of an earlier job, with spaces between them.
    # As a set they would take twenty times the memory.
    spellings: str


class Extractor:
    """This extracts one job after another, and leaves out spellings that it has reported."""

    _MOST_REMEMBERED = 30_000

    def __init__(self) -> None:
        self._reported: set[str] = set()

    def run(self, job: Job) -> Extracted:
        spellings: set[str] = set()
        rows = rows_of(
            (number, record)
            for number, path, data, place in job
            if (record := extract(path, data, place, spellings))
        )
        spellings -= self._reported
        if len(self._reported) + len(spellings) < self._MOST_REMEMBERED:
            self._reported |= spellings
        return Extracted(rows, " ".join(spellings))


def extract_all(jobs: Iterable[Job], notes: int) -> Iterator[Extracted]:
    """The results of the jobs, in order. `notes` is how many they hold together."""
    cores = min(os.cpu_count() or 1, _MOST_WORKERS)
    if notes < WORTH_WORKERS or cores == 1:
        return map(Extractor().run, jobs)
    return _in_parallel(jobs, cores)


def _in_parallel(jobs: Iterable[Job], count: int) -> Iterator[Extracted]:
    """Give the jobs to `count` workers in turn, a few ahead, and yield the results in order."""
    from concurrent.futures import Future, ThreadPoolExecutor  # Few calls have enough to index.

    with ExitStack() as stack:
        # One thread talks to each worker, so that none waits while the caller writes.
        workers = [stack.enter_context(_Worker()) for _ in range(count)]
        threads = [stack.enter_context(ThreadPoolExecutor(1)) for _ in range(count)]
        waiting: deque[Future[Extracted]] = deque()
        for number, job in enumerate(jobs):
            thread, worker = threads[number % count], workers[number % count]
            waiting.append(thread.submit(worker.run, job))
            if len(waiting) > 2 * count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


class _Worker:
    """Another process that extracts. If it cannot start or dies, this process does its jobs."""

    def __enter__(self) -> "_Worker":
        import subprocess

        from chorus_adapters.index.programs import command_for, environment

        self._stand_in = Extractor()
        try:
            self._process: subprocess.Popen[bytes] | None = subprocess.Popen(
                command_for(__name__),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment(),
            )
        except OSError:
            self._process = None
        return self

    def __exit__(self, *error: object) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def run(self, job: Job) -> Extracted:
        import pickle

        if self._process and self._process.stdin and self._process.stdout:
            try:
                self._process.stdin.write(pickle.dumps(job))
                self._process.stdin.flush()
                return Extracted(*pickle.load(self._process.stdout))
            except (OSError, EOFError, pickle.UnpicklingError):
                self.__exit__()
        return self._stand_in.run(job)


def _serve() -> None:
    """Be a worker: read pickled jobs from stdin, and write their results to stdout."""
    import pickle

    gc.disable()  # Extraction makes no cycles.
    extractor = Extractor()
    while True:
        try:
            result = extractor.run(pickle.load(sys.stdin.buffer))
        except EOFError:
            return
        sys.stdout.buffer.write(pickle.dumps(tuple(result)))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
