"""Playing a workload: several machines at once, each doing its own steps in order."""

import random
import time
from collections import Counter
from dataclasses import dataclass
from multiprocessing.connection import wait
from pathlib import Path

from eval.durability.checker import Findings, Ledger, is_marked, private_in_history, read_notes
from eval.durability.hands import aimed, type_line
from eval.durability.processes import Running, System
from eval.durability.site import Site, git, open_site
from eval.durability.workload import BY_HAND, PHONES, RETURNING, WRITES, Sizes, Step, machines, plan

_TICK_SECONDS = 0.005
_SAVES_PER_SYNC = 4
_STUCK_SECONDS = 300


@dataclass(frozen=True)
class Report:
    findings: Findings
    counts: Counter[str]  # "writes", "syncs", "kills", "saves", "repair", "markers" and more
    errors: list[str]  # of steps that failed with no fault injected
    apart: list[str]  # machines that end unclean, or with other notes than a fresh clone
    ledger: Ledger
    notes: dict[str, str]
    leaked: list[str]  # private tokens in the remote's history


def run(system: System, folder: Path, seed: int, sizes: Sizes, at_once: int = 4) -> Report:
    names = [*machines(sizes.members), RETURNING]
    with open_site(folder) as site:
        player = _Player(system, site, seed)
        player.play([Step(names[0], "found"), *(Step(name, "join") for name in names[1:])], 1)
        for phone in PHONES:
            git(folder, "clone", site.url, str(site.vault(phone))).check_returncode()
        player.play(plan(seed, sizes), at_once)
        while player.counts["kills"] < sizes.kills and not player.errors:
            player.play([Step(player.dice.choice(names), "sync", kill=True)], 1)
        player.play([Step(phone, "phone") for phone in PHONES], 1)
        player.play([Step(name, "sync") for name in names * 2], 1)
        git(folder, "clone", site.url, "fresh").check_returncode()
    notes = read_notes(folder / "fresh")
    apart = [name for name in names if _differs(site.vault(name), notes)]
    ledger = player.ledger
    leaked = private_in_history(folder / "remote.git")
    return Report(ledger.check(notes), player.counts, player.errors, apart, ledger, notes, leaked)


def _differs(vault: Path, notes: dict[str, str]) -> bool:
    return read_notes(vault) != notes or bool(git(vault, "status", "--porcelain").stdout)


class _Player:
    def __init__(self, system: System, site: Site, seed: int) -> None:
        self._system, self._site = system, site
        self.dice = random.Random(seed)
        self.ledger = Ledger()
        self.counts: Counter[str] = Counter()
        self.errors: list[str] = []
        self._running: dict[str, Running] = {}
        self._saves: dict[str, list[float]] = {}  # when each machine's editor will save
        self._seconds = {"syncs": 0.2, "writes": 0.03}  # how long each has lately taken
        self._kills_owed: Counter[str] = Counter()  # A kill that came too late is tried again.

    def play(self, steps: list[Step], at_once: int) -> None:
        waiting = list(steps)
        try:
            while waiting or self._running:
                free = (step for step in waiting if step.machine not in self._running)
                if len(self._running) < at_once and (step := next(free, None)):
                    waiting.remove(step)
                    self._start(step)
                else:
                    wait([running.pipe for running in self._running.values()], _TICK_SECONDS)
                for running in list(self._running.values()):
                    self._attend(running)
        finally:
            for running in self._running.values():
                running.kill()

    def _start(self, step: Step) -> None:
        step = aimed(self._site.vault(step.machine), step)
        family = _family(step)
        self._kills_owed[family] += step.kill
        may_die = step.kind not in BY_HAND and (step.kill or step.number)
        dies = family in self._seconds and may_die and self._kills_owed[family] > 0
        self._kills_owed[family] -= bool(dies)
        kill_after = self.dice.uniform(0, self._seconds[family]) if dies else None
        running = Running(self._system, self._site, step._replace(kill=bool(dies)), kill_after)
        self._running[step.machine] = running
        saves = _SAVES_PER_SYNC if family == "syncs" and step.number else 0
        span = self._seconds["syncs"]
        self._saves[step.machine] = sorted(
            running.started + self.dice.uniform(0, span) for _ in range(saves)
        )

    def _attend(self, running: Running) -> None:
        step, now = running.step, time.monotonic()
        saves = self._saves[step.machine]
        if running.pipe.poll():
            self._finish(self._running.pop(step.machine))
        elif now > running.started + _STUCK_SECONDS:
            self.errors.append(f"{step}: it hung")
            running.kill()
        elif running.kill_at is not None and now >= running.kill_at:
            running.kill()
        elif saves and now >= saves[0]:
            saves.pop(0)
            self._save(step)

    def _save(self, during: Step) -> None:
        self.counts["saves"] += 1
        save = during._replace(kind="type", number=1_000_000 + self.counts["saves"])
        file = self._site.vault(save.machine) / save.note
        file.parent.mkdir(exist_ok=True)
        type_line(file, save.token)
        self.ledger.record(save, acknowledged=True)

    def _finish(self, running: Running) -> None:
        step, answer, family = running.step, running.answer(), _family(running.step)
        self.counts[family] += 1
        if step.kind in (*WRITES, "phone", "old_copy", "undo") and step.number:
            self.ledger.record(step, acknowledged=answer is not None and not answer.error)
        if answer is None:
            self.counts["kills"] += 1
            return
        self._kills_owed[family] += step.kill
        self.counts.update(answer.events)
        if answer.error:
            self.errors.append(f"{step}: {answer.error}")
        elif family in self._seconds and step.kind not in BY_HAND and not step.offline:
            self._seconds[family] += (
                time.monotonic() - running.started - self._seconds[family]
            ) / 5
        if step.kind == "sync" and not answer.error and "markers" not in answer.events:
            notes = read_notes(self._site.vault(step.machine))
            self.counts["markers"] += any(map(is_marked, notes.values()))


def _family(step: Step) -> str:
    return "writes" if step.kind in WRITES else "syncs" if step.kind == "sync" else step.kind
