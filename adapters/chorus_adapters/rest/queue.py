"""The offline queue: a JSON file for each operation, replaced whole and flushed to the disk.

Just before an operation's first request, its file gains `edits`, the files before and after. From
then on it is finished from those and never run again, so a lost answer cannot apply it twice.
"""

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from chorus.errors import Unreachable
from chorus.ports.outbox import Request
from chorus_adapters.folder.combine import decode, encode
from chorus_adapters.folder.files import disk_errors

FORMAT = 1


class Edit(NamedTuple):
    path: str
    before: bytes | None
    after: bytes | None


class Queue:
    def __init__(self, folder: Path, outage: Callable[[], Unreachable | None]) -> None:
        self._folder = folder
        self.outage = outage
        self.current: Request | None = None
        self.finished = 0

    def waiting(self) -> list[Request]:
        entries = ((file.stem, self._load(file.stem)) for file in self._files())
        return [_request(id, entry) for id, entry in entries if entry is not None]

    def new_id(self) -> str:
        """Later than the last even if the clock was set back."""
        numbers = (file.stem.partition("-")[0] for file in self._files())
        last = max(map(int, filter(str.isdecimal, numbers)), default=0)
        return f"{max(time.time_ns(), last + 1):020}-{os.urandom(4).hex()}"

    @contextmanager
    def performing(self, request: Request) -> Iterator[None]:
        self.current = request
        try:
            yield
        finally:
            self.current = None

    def keep(self, request: Request, edits: Sequence[Edit] | None = None) -> None:
        entry = self._load(request.id)
        if entry == {}:
            return  # It cannot be read, and must stay as it is for a person to look at.
        entry = {"format": FORMAT, **(entry or {}), **request._asdict()}
        if edits is not None:
            entry["edits"] = [[path, _text(before), _text(after)] for path, before, after in edits]
        draft = self._folder / f"{request.id}.draft"
        with disk_errors("queue the change"):
            self._folder.mkdir(parents=True, exist_ok=True)
            with open(draft, "w", encoding="utf-8") as file:
                json.dump(entry, file, indent=1, default=str)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, self.place(request))

    def edits(self, request: Request) -> list[Edit]:
        listed = (self._load(request.id) or {}).get("edits", ())
        return [Edit(path, _data(before), _data(after)) for path, before, after in listed]

    def finish(self, request: Request) -> None:
        with disk_errors("update the queue"):
            if os.path.exists(self.place(request)):
                os.unlink(self.place(request))
                self.finished += request.operation != "onboard"

    def place(self, request: Request) -> str:
        return str(self._folder / f"{request.id}.json")

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("*.json"))

    def _load(self, id: str) -> dict[str, Any] | None:
        """None if it is gone, and empty if it cannot be read."""
        try:
            entry = json.loads((self._folder / f"{id}.json").read_bytes())
        except FileNotFoundError:
            return None
        except (OSError, ValueError):
            return {}
        is_whole = isinstance(entry, dict) and entry.keys() >= set(Request._fields[:-1])
        return entry if is_whole and entry.get("format") == FORMAT else {}


def _request(id: str, entry: dict[str, Any]) -> Request:
    if not entry:
        return Request(id, "?", "?", {}, "", "Its file is damaged, or from a newer CHORUS.")
    asked = (entry[name] for name in ("member", "operation", "arguments", "time"))
    return Request(id, *asked)._replace(error=entry.get("error"))


def _text(data: bytes | None) -> str | None:
    return None if data is None else decode(data)


def _data(text: str | None) -> bytes | None:
    return None if text is None else encode(text)
