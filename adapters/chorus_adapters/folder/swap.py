"""Changing many live files as one, under a journal.

New bytes are staged first. Writing the journal decides the swap: a kill before it changes
nothing, and after it the next writer finishes the job. Each file that is replaced is kept
and looked at afterwards, so that a save which raced us is merged back in.
"""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from chorus_adapters.folder.combine import Version, combine
from chorus_adapters.folder.steps import Edit, Stage, Step, write_durably


class Swap:
    """`work` is a folder on the vault's disk that git and Obsidian do not see."""

    def __init__(
        self, root: Path, work: Path, conclude: Callable[[Any], None] = lambda sequel: None
    ) -> None:
        self._folder = work / "swap"
        self._journal = self._folder / "journal.json"
        self._stage = Stage(root, self._folder)
        self._conclude = conclude
        self.live = self._stage.live

    def run(self, edits: Iterable[Edit], sequel: object = None) -> None:
        """Make all the edits or none, then pass `sequel`, which is JSON data, to `conclude`."""
        self._folder.mkdir(parents=True)
        try:
            steps = self._decide(edits, sequel)
        finally:
            if not self._journal.exists():
                self._clear()
        try:
            self._land(steps)
        except OSError:
            with suppress(OSError):  # then the journal stays, for the next writer
                self._finish(self._decide(self._undone(steps), None), None)
            raise
        self._close(steps, sequel)

    def is_interrupted(self) -> bool:
        return self._folder.exists()

    def recover(self) -> None:
        if self._journal.exists():
            journal = json.loads(self._journal.read_bytes())
            self._finish([Step(*step) for step in journal["steps"]], journal["sequel"])
        self._clear()

    def _decide(self, edits: Iterable[Edit], sequel: object) -> list[Step]:
        steps = [self._stage.prepare(edit) for edit in edits]
        # Deletions go first: one may free a name for a folder, or for another letter case.
        steps.sort(key=lambda step: step.version is not None)
        draft = self._journal.with_suffix(".draft")
        write_durably(draft, json.dumps({"steps": steps, "sequel": sequel}).encode())
        os.replace(draft, self._journal)
        return steps

    def _land(self, steps: list[Step]) -> None:
        for step in steps:
            self._stage.land(step)

    def _finish(self, steps: list[Step], sequel: object) -> None:
        self._land(steps)
        self._close(steps, sequel)

    def _close(self, steps: list[Step], sequel: object) -> None:
        steps = self._rescue(steps, sequel)
        if sequel is not None:
            self._conclude(sequel)
            self._rescue(steps, None)  # a slow editor has had a little longer by now
        self._clear()

    def _rescue(self, steps: list[Step], sequel: object) -> list[Step]:
        """Merge back the saves that these steps displaced. Returns the last steps taken."""
        while edits := list(self._late_saves(steps)):
            steps = self._decide(edits, sequel)
            self._land(steps)
        return steps

    def _late_saves(self, steps: list[Step]) -> Iterator[Edit]:
        for step in steps:
            saved, base = self._stage.displaced(step), self._stage.base(step)
            if saved is not None and saved != base:
                path = step.moved_to or step.path
                live = self.live(path)
                edit = Edit(path, live, live, step.members, step.style)
                yield from (each for each in with_save(edit, base, saved) if each.old != each.new)

    def _undone(self, steps: list[Step]) -> Iterator[Edit]:
        for step in filter(self._stage.has_landed, steps):
            yield Edit(step.path, self.live(step.path), self._stage.displaced(step), step.members)

    def _clear(self) -> None:
        self._journal.unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)


def with_save(edit: Edit, base: bytes | None, saved: bytes) -> Iterator[Edit]:
    """The edit, changed to keep what a person made of `base`. Their save beats a deletion."""
    if edit.new is None:
        yield edit._replace(new=saved)
        return
    now = int(time.time())
    ours, theirs = Version(saved, edit.members[0], now), Version(edit.new, edit.members[1], now - 1)
    for path, data in combine(edit.path, base, ours, theirs, edit.style).items():
        yield edit._replace(new=data) if path == edit.path else Edit(path, None, data, edit.members)
