"""One step as a forked process, which can be killed with the git commands that it started."""

import multiprocessing
import os
import signal
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple, Protocol

from eval.durability.site import Site
from eval.durability.workload import Step


class System(Protocol):
    name: str

    def perform(self, site: Site, step: Step) -> list[str]:
        """Returns what a person had to deal with: "repair", "markers"."""


class Answer(NamedTuple):
    events: list[str]
    error: str = ""


class Running:
    def __init__(self, system: System, site: Site, step: Step, kill_after: float | None) -> None:
        self.step = step
        self.pipe, theirs = multiprocessing.Pipe(duplex=False)
        self._process = multiprocessing.get_context("fork").Process(
            target=_perform, args=(system, site, step, theirs)
        )
        self._process.start()
        theirs.close()
        self._group = self.pipe.recv()
        self.started = time.monotonic()
        self.kill_at = None if kill_after is None else self.started + kill_after

    def kill(self) -> None:
        self.kill_at = None
        with suppress(ProcessLookupError, PermissionError):  # It has only just ended.
            os.killpg(self._group, signal.SIGKILL)

    def answer(self) -> Answer | None:
        """None if the process was killed before it could acknowledge the step."""
        self._process.join()
        with self.pipe, suppress(EOFError):
            answer: Answer = self.pipe.recv()
            return answer
        status = self._process.exitcode
        return None if status == -signal.SIGKILL else Answer([], f"it died with status {status}")


def _perform(system: System, site: Site, step: Step, pipe: Connection) -> None:
    os.setsid()
    site.enter(step)
    pipe.send(os.getpid())
    try:
        pipe.send(Answer(system.perform(site, step)))
    except Exception:  # noqa: BLE001 - whatever a system raises is a result of the run.
        pipe.send(Answer([], traceback.format_exc(limit=-4)[-2000:]))
