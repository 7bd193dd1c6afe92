"""Change many files of the vault all at once or not at all. One such change is a *swap*.

New bytes are staged in temporary files first. Then the *journal* is written, a JSON file that lists
the steps (`StagedEdit`) and the caller's *follow-up*, which is data for the work that comes after
them, such as moving a git branch. If the process is killed before the journal exists, nothing
changes. If it is killed later, the next writer finishes the job.

A *late save* is one that an editor made after we read a file and before we replaced it. Each
replaced file is kept and looked at afterwards, so that such a save is merged back in.
"""

import json
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from chorus.errors import UnsafePath
from chorus.model.paths import beside, check_inside, is_note
from chorus_adapters.disk.files import remove, replace, version_of
from chorus_adapters.disk.staging import (
    FileEdit,
    Stage,
    StagedEdit,
    StreamedEdit,
    Write,
    write_durably,
)

RESCUE_SECONDS = 5.0  # how long to go on merging late saves while an editor keeps saving
# Waiting for the disk on each file of a large pull would keep other writers out for too long.
_FLUSHED_FILES = 200  # how many files of a swap are waited for

_FOLLOW_UP = "sequel"  # The key under which every release has kept it in the journal.


class Swap:
    """A swap replaces files under a journal in `work`.

    That is a folder on the vault's disk which git and Obsidian do not see.
    """

    def __init__(
        self, root: Path, work: Path, after_swap: Callable[[Any], None] = lambda follow_up: None
    ) -> None:
        self._folder = work / "swap"
        self._journal = self._folder / "journal.json"
        self._stage = Stage(root, self._folder)
        self._after_swap = after_swap
        self.live = self._stage.live
        self.require_room = self._stage.require_room

    def run(self, edits: Iterable[FileEdit | StreamedEdit], follow_up: object = None) -> None:
        """Make all the edits or none, then pass the JSON data `follow_up` to `after_swap`."""
        # Windows may have kept the folder, for a file in it that another program has open.
        self._folder.mkdir(parents=True, exist_ok=not self._journal.exists())
        try:
            steps = self._write_journal(edits, follow_up)
        finally:
            if not self._journal.exists():
                self._clear()
        try:
            self._apply(steps)
        except OSError:
            # Take back the steps so far. If that fails too, the journal stays for the next writer.
            with suppress(OSError):
                undo_steps = self._write_journal(self._undo_edits(steps), follow_up=None)
                self._finish(undo_steps, follow_up=None)
            raise
        self._clean_up(steps, follow_up)

    def is_interrupted(self) -> bool:
        """Return whether an earlier swap left its folder behind, and so needs `recover`."""
        return self._folder.exists()

    def recover(self) -> None:
        """Finish a swap whose journal was written before a kill, and discard any other."""
        if self._folder.is_symlink():
            self._folder.unlink()
        if journal := self._read_journal():
            steps, follow_up = journal
            self._finish(steps, follow_up)
        self._clear()

    def _read_journal(self) -> tuple[list[StagedEdit], object] | None:
        """Return the journal's steps and follow-up, or None unless it is whole and harmless.

        It is checked because it may have come with a copied folder.
        """
        try:
            journal = json.loads(self._journal.read_bytes())
            steps = [StagedEdit(*step) for step in journal["steps"]]
            for step in steps:
                for path in (step.path, step.slot, step.moved_to or step.path):
                    check_inside(path)
        except (FileNotFoundError, ValueError, TypeError, KeyError, UnsafePath):
            return None
        return steps, journal.get(_FOLLOW_UP)

    def _write_journal(
        self,
        edits: Iterable[FileEdit | StreamedEdit],
        follow_up: object,
        write: Write = write_durably,
    ) -> list[StagedEdit]:
        """Stage the edits and write the journal. From then on, a kill does not cancel the swap."""
        steps = []
        for count, edit in enumerate(edits):
            write_slot = write if count < _FLUSHED_FILES else Path.write_bytes
            steps.append(self._stage.prepare(edit, write_slot))
        # Deletions go first: one may free a name for a folder, or for another letter case.
        steps.sort(key=lambda step: step.version is not None)
        temporary = self._journal.with_suffix(".draft")
        write(temporary, json.dumps({"steps": steps, _FOLLOW_UP: follow_up}).encode())
        replace(temporary, self._journal)
        return steps

    def _apply(self, steps: list[StagedEdit]) -> None:
        for step in steps:
            self._stage.apply(step)

    def _finish(self, steps: list[StagedEdit], follow_up: object) -> None:
        self._apply(steps)
        self._clean_up(steps, follow_up)

    def _clean_up(self, steps: list[StagedEdit], follow_up: object) -> None:
        """Merge back any saves that raced the swap, run the follow-up, and remove the journal."""
        steps = self._merge_late_saves(steps, follow_up)
        if follow_up is not None:
            self._after_swap(follow_up)
            self._merge_late_saves(steps, None)  # a slow editor has had a little longer by now
        self._clear()

    def _merge_late_saves(self, steps: list[StagedEdit], follow_up: object) -> list[StagedEdit]:
        """Merge back the late saves that these steps replaced. Returns the last steps taken.

        Writing a merged file can replace yet another save, so this repeats until none is found,
        or until the time for it is up.
        """
        deadline = time.monotonic() + RESCUE_SECONDS
        while True:
            edits: list[FileEdit] = []
            for step in steps:
                is_last = time.monotonic() > deadline
                restoring = self._edits_for_late_save(step, is_last=is_last)
                edits += [edit for edit in restoring if edit.old != edit.new]
            if not edits:
                return steps
            # Without waiting for the disk, so as to be done before the editor's next save.
            steps = self._write_journal(edits, follow_up, Path.write_bytes)
            self._apply(steps)

    def _edits_for_late_save(self, step: StagedEdit, *, is_last: bool) -> Iterable[FileEdit]:
        """Return the edits that restore a save which this step replaced, if there was one.

        With `is_last`, the time for merging is up, and the save is kept as a second file instead.
        """
        if step.is_streamed:
            self._stage.keep_displaced(step)
            return []
        saved, base = self._stage.displaced(step), self._stage.base(step)
        if saved is None or saved == base:
            return []
        path = step.moved_to or step.path
        if is_last:
            second_path = beside(path, step.members[0], saved)
            return [FileEdit(second_path, None, saved, step.members)]
        live = self.live(path)
        unchanged = FileEdit(path, live, live, step.members, step.style)
        if appended := _join_appended_lines(step, base, saved, live):
            return [unchanged._replace(new=appended)]
        return with_save(unchanged, base, saved)

    def _undo_edits(self, steps: list[StagedEdit]) -> Iterator[FileEdit | StreamedEdit]:
        return map(self._stage.undo_edit, filter(self._stage.is_applied, steps))

    def _clear(self) -> None:
        remove(self._journal)
        shutil.rmtree(self._folder, ignore_errors=True)


def with_save(edit: FileEdit, base: bytes | None, saved: bytes) -> Iterator[FileEdit]:
    """Yield the edit, changed to keep what a person saved on top of `base`.

    Their save wins over a deletion. If the two cannot be merged, another edit adds a second file.
    """
    if edit.new is None:
        yield edit._replace(new=saved)
        return
    from chorus.model.merge.files import FileVersion, combine  # Most writes need no merge.

    now = int(time.time())
    saver, writer = edit.members
    ours = FileVersion(saved, saver, now)
    theirs = FileVersion(edit.new, writer, now - 1)
    for path, data in combine(edit.path, base, ours, theirs, edit.style).items():
        if path == edit.path:
            yield edit._replace(new=data)
        else:
            yield FileEdit(path, None, data, edit.members)


def _join_appended_lines(
    step: StagedEdit, base: bytes | None, saved: bytes, live: bytes | None
) -> bytes | None:
    """Join lines that a program appended before and after the swap, which needs no merge.

    Returns None if the file was changed in any other way.
    """
    if not base or not live:
        return None
    if not base.endswith(b"\n") or not saved.startswith(base):
        return None
    written = live[: step.size]  # what the step wrote, unless that has been edited since
    missed = saved[len(base) :]  # appended to the old file, just before the swap
    since = live[step.size :]  # appended to the new file
    if not is_note(step.path) or version_of(written) != step.version:
        return None
    are_whole_lines = written.endswith(b"\n") and missed.endswith(b"\n")
    if not are_whole_lines or missed in live:
        return None
    return written + missed + since
