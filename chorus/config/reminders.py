"""Remember when sessions started and were saved, so that the Stop hook reminds only once."""

import time
from contextlib import suppress
from pathlib import Path

from chorus.config import Config
from chorus.model.names import fingerprint

_KEPT_SECONDS = 30 * 24 * 3600


class Reminders:
    """Each event is recorded as the time of an empty file.

    Losing them costs at most one reminder.
    """

    def __init__(self, config: Config) -> None:
        self._folder = config.state / "reminders"
        self._member = config.member

    def note_start(self, session: str) -> None:
        """Record that a session has started, and delete the records that are a month old."""
        self._create(self._file("started", session))
        with suppress(OSError):
            for file in self._folder.iterdir():
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()

    def started(self, session: str) -> float | None:
        return _time_of(self._file("started", session))

    def note_save(self) -> None:
        with suppress(OSError):
            self._file("saved", self._member or "").unlink(missing_ok=True)
        self._create(self._file("saved", self._member or ""))

    def saved_since(self, moment: float) -> bool:
        return (_time_of(self._file("saved", self._member or "")) or 0) >= moment

    def was_given(self, session: str) -> bool:
        return _time_of(self._file("reminded", session)) is not None

    def claim(self, session: str) -> bool:
        """Record that a session is being reminded.

        This returns True for one caller only, and for none if it cannot be recorded.
        """
        return self._create(self._file("reminded", session))

    def _file(self, event: str, name: str) -> Path:
        return self._folder / f"{event}-{fingerprint(name)}"

    def _create(self, file: Path) -> bool:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            file.touch(exist_ok=False)
        except OSError:
            return False
        return True


def _time_of(file: Path) -> float | None:
    try:
        return file.stat().st_mtime
    except OSError:
        return None
