"""Record in the state folder what happened in each agent session, but not the conversation.

The hooks write these records, and `load` reads them to report sessions that ended unsaved. They are
written as the session goes, so they do not depend on an orderly exit. Hooks may run at the same
time, so each fact is a small file of its own. On a full disk a fact is lost, with no error.

A session is *unsaved* if it did some work, and the member has not run `save` since. The same folder
keeps the notices of syncs that ended too late to be shown, for the next `load`.

This is in `config` because, like the settings, it belongs to this machine and not to the vault, and
both the hooks and the operations must be able to import it.
"""

import json
import os
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from chorus.config import Config

_KEPT_SECONDS = 30 * 24 * 3600
# A session that is silent for so long is taken to be over, since a killed client cannot say so.
_IDLE_SECONDS = 3600


class Unsaved(NamedTuple):
    """This is what is known of a session that ended without being saved."""

    record: "SessionRecord"
    place: str  # the git folder of its repository, or else the folder in which it ran
    branch: str | None
    files: list[str]
    last_active: float


class SessionRecord:
    """A session's record is a folder of small files, whose times say when things happened.

    - `started`, `worked` and `ended` are empty, and mark those events.
    - `place` holds the session's place and git branch. The *place* is the git folder of the code
      repository in which it runs, or else its working folder.
    - `turns` has a dot for each turn.
    - `file-*` holds the path of a file that the session read or changed.
    - `told-*` marks something that an agent must be told only once.
    - `loaded-*` holds the text that an agent was given at its start.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @classmethod
    def of(cls, config: Config, session: str) -> "SessionRecord":
        return cls(_sessions_folder(config) / _name_for(session))

    def note_start(self) -> None:
        """Record that the session has started or is resumed, and delete month-old records."""
        self._write("started", "", replace=False)
        with suppress(OSError):
            for folder in self._folder.parent.iterdir():
                if _is_expired(folder) and folder.is_dir():
                    for file in folder.iterdir():
                        file.unlink()
                    folder.rmdir()

    def note_place(self, place: str, branch: str | None) -> None:
        """Record that the session is going on, and where."""
        self._write("place", json.dumps([place, branch]))
        self._delete("ended")

    def note_work(self) -> None:
        """Record that the person has asked for something.

        The mark is dated to the session's start, so that any save since then counts as covering it.
        """
        if self._write("worked", "", replace=False):
            self._date_to_start("worked")

    def note_file(self, path: str, *, is_now: bool = True) -> None:
        """Record a file that was read or changed, dated now or else to the session's start."""
        name = f"file-{_name_for(path)}"
        if self._write(name, json.dumps(path), replace=False) and not is_now:
            self._date_to_start(name)

    def note_end(self) -> None:
        self._write("ended", "")

    def count_turn(self) -> int:
        """Count one more turn, and return how many there have been."""
        turns = self._read("turns") + "."
        self._write("turns", turns)
        return len(turns)

    def claim(self, *what: str) -> bool:
        """Mark something as told to the agent. Only the first caller gets True, and may tell it."""
        return self._write(f"told-{_name_for(*what)}", "", replace=False)

    def was_claimed(self, *what: str) -> bool:
        return bool(_time_of(self._folder / f"told-{_name_for(*what)}"))

    def keep_loaded(self, agent: str, text: str) -> None:
        """Keep what the main agent or a subagent was given at its start, so as not to repeat it."""
        self._write(f"loaded-{_name_for(agent)}", text)

    def loaded(self, agent: str) -> str:
        return self._read(f"loaded-{_name_for(agent)}")

    def close(self) -> None:
        """Forget what the session did, once it is saved or has been shown."""
        for name in ["place", "worked", *self._file_names()]:
            self._delete(name)

    def unsaved(self) -> Unsaved | None:
        """Return the session's unsaved work, or None if it has none or is still running.

        Work counts as saved once the member has saved in the same place, or outside any repository.
        """
        last_active = _time_of(self._folder / "place")
        has_ended = bool(_time_of(self._folder / "ended"))
        is_over = has_ended or last_active < time.time() - _IDLE_SECONDS
        if not last_active or not is_over:
            return None
        try:
            place, branch = json.loads(self._read("place"))
            last_save = self.last_save(place)
            files = self._files_since(last_save)
        except (ValueError, TypeError):
            return None
        if files or _time_of(self._folder / "worked") > last_save:
            return Unsaved(self, place, branch, files, last_active)
        self.close()
        return None

    @property
    def started(self) -> float | None:
        return _time_of(self._folder / "started") or None

    def last_save(self, place: str) -> float:
        """Return when the member last saved in this place or outside any repository, or 0."""
        sessions = self._folder.parent
        return max(_time_of(_save_file(sessions, place)), _time_of(_save_file(sessions, "")))

    def _files_since(self, moment: float) -> list[str]:
        """Return the paths of the files that were recorded after a moment, oldest first."""
        recorded = sorted((_time_of(self._folder / name), name) for name in self._file_names())
        return [json.loads(self._read(name)) for when, name in recorded if when > moment]

    def _date_to_start(self, name: str) -> None:
        """Set a file's time to that of the session's start, if that is known."""
        if started := self.started:
            with suppress(OSError):
                os.utime(self._folder / name, (started, started))

    def _file_names(self) -> list[str]:
        return [file.name for file in self._folder.glob("file-*")]

    def _read(self, name: str) -> str:
        try:
            return (self._folder / name).read_text(encoding="utf-8", errors="replace")
        except OSError:
            return ""

    def _write(self, name: str, text: str, *, replace: bool = True) -> bool:
        return _write(self._folder / name, text, "w" if replace else "x")

    def _delete(self, name: str) -> None:
        with suppress(OSError):
            (self._folder / name).unlink()


def unsaved_sessions(config: Config) -> list[Unsaved]:
    """List the member's sessions that ended unsaved and have not been shown, newest first."""
    sessions = []
    for folder in _sessions_folder(config).glob("*"):
        if unsaved := SessionRecord(folder).unsaved():
            sessions.append(unsaved)
    return sorted(sessions, key=lambda session: session.last_active, reverse=True)


def note_save(config: Config, place: str) -> None:
    """Record that the member ran `save` in a place.

    An empty `place` means outside any repository. Such a save counts for every place.
    """
    _write(_save_file(_sessions_folder(config), place), ".", "w")


def keep_notices(config: Config, notices: Iterable[str]) -> None:
    """Keep notices until `take_notices` is called."""
    if kept := list(notices):
        name = f"notices-{time.time_ns()}-{os.getpid()}"
        _write(_sessions_folder(config) / name, json.dumps(kept), "x")


def take_notices(config: Config) -> list[str]:
    """Return and delete the notices from syncs that finished after their sessions had ended."""
    notices = []
    for file in sorted(_sessions_folder(config).glob("notices-*")):
        with suppress(OSError, ValueError):
            notices += json.loads(file.read_bytes())
            file.unlink()
    return notices


def _name_for(*parts: str) -> str:
    """Return a short name for these texts. Importing a real hash would slow down every prompt."""
    data = "\0".join(parts).encode(errors="replace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def _sessions_folder(config: Config) -> Path:
    return config.state / "sessions" / (config.member or "")


def _save_file(sessions: Path, place: str) -> Path:
    return sessions / f"saved-{_name_for(place)}"


def _write(file: Path, text: str, mode: str) -> bool:
    """Write a file, and return whether that worked. With mode `x`, an existing file gives False."""
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(file, mode, encoding="utf-8", errors="replace") as opened:
            opened.write(text)
    except OSError:
        return False
    return True


def _is_expired(record: Path) -> bool:
    changed = _time_of(record)
    return changed > 0 and changed < time.time() - _KEPT_SECONDS


def _time_of(file: Path) -> float:
    """Return when a file was last written, or 0 if it is not there."""
    try:
        return file.stat().st_mtime
    except OSError:
        return 0
