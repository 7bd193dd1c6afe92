"""Queue operations on this machine while the REST server is out of reach.

This is the REST backend's outbox. It only stores requests: `chorus.ops.queueing` replays them, and
`store.py` finishes those that were half applied.

A *request* is one call of an operation. Each is kept in a JSON file of the state folder, which is
replaced whole and flushed to the disk.

Just before an operation first writes to the server, its file gains `edits`: the content of each
vault file before and after. From then on it is finished from those and never run again, so a lost
answer cannot apply it twice.
"""

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from chorus.errors import Unreachable
from chorus.model.text import counted, decode, encode
from chorus.ports.outbox import Request
from chorus_adapters.disk.files import disk_errors, replace

FORMAT = 1  # the version of a queue file's layout
_REQUEST_FIELDS = ("member", "operation", "arguments", "time")


class QueuedEdit(NamedTuple):
    """This holds one file's bytes before and after an operation. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None


class Queue:
    """This implements the `Outbox` port, where its methods are described, for one endpoint."""

    def __init__(
        self, state: Path, endpoint: str, outage: Callable[[], Unreachable | None]
    ) -> None:
        self._folder = state / "queue"
        self._endpoint = endpoint
        self.outage = outage
        self.current: Request | None = None  # being performed, and not recorded yet
        self.finished = 0  # how many requests were applied, which `sync` reports as pushed

    def waiting(self) -> list[Request]:
        requests = []
        for file in self._files():
            entry = _load(file)
            if entry is not None:
                requests.append(_request(file.stem, entry))
        return requests

    def new_id(self) -> str:
        """Return an id that sorts after all others, even if the clock was set back."""
        numbers = (file.stem.partition("-")[0] for file in self._files())
        last = max((int(number) for number in numbers if number.isdecimal()), default=0)
        return f"{max(time.time_ns(), last + 1):020}-{os.urandom(4).hex()}"

    @contextmanager
    def performing(self, request: Request) -> Iterator[None]:
        self.current = request
        try:
            yield
            # A request that is still current wrote nothing. In an outage it saw only this
            # machine's copy, so it is kept to be run again on the real vault.
            if self.current and self.outage():
                self.keep(request)
        finally:
            self.current = None

    def keep(self, request: Request, edits: Sequence[QueuedEdit] | None = None) -> None:
        """Save a request, with its `edits` if it is about to be sent."""
        file = self._file(request)
        if self.current and self.current.id == request.id:
            self.current = None
        saved = _load(file)
        if saved == {}:
            return  # It cannot be read, and must stay as it is for a person to look at.
        entry = {"format": FORMAT, "endpoint": self._endpoint, **(saved or {}), **request._asdict()}
        del entry["id"]  # The file's name says it.
        if edits is not None:
            entry["edits"] = [
                {"path": path, "before": _text(before), "after": _text(after)}
                for path, before, after in edits
            ]
        with disk_errors("queue the change"):
            _save(file, json.dumps(entry, indent=1, default=str, ensure_ascii=False))

    def fail(self, request: Request, error: str | None) -> None:
        if self._file(request).exists():
            self.keep(request._replace(error=error))

    def edits(self, request: Request) -> list[QueuedEdit]:
        return _edits(_load(self._file(request)) or {})

    def elsewhere(self) -> Iterator[str]:
        """Yield a notice for each other endpoint that has queued changes.

        A corrected address must not hide what waits for the old one.
        """
        for folder in sorted(self._folder.parents[1].glob("*/queue")):
            files = sorted(folder.glob("*.json")) if folder != self._folder else []
            if files:
                with suppress(OSError):
                    self._folder.mkdir(parents=True, exist_ok=True)
                endpoint = (_load(files[0]) or {}).get("endpoint", "another endpoint")
                yield (
                    f"Queued for {endpoint}: {counted(len(files), 'change')}. If that meant this "
                    f"vault, move the files from {folder} to {self._folder}."
                )

    def finish(self, request: Request) -> None:
        with disk_errors("update the queue"), suppress(FileNotFoundError):
            self._file(request).unlink()
            # "onboard" makes a new member's own files, and is no change that they asked for.
            if request.operation != "onboard":
                self.finished += 1

    def place(self, request: Request) -> str:
        return str(self._file(request))

    def _file(self, request: Request) -> Path:
        return self._folder / f"{request.id}.json"

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("*.json"))


def _save(file: Path, text: str) -> None:
    """Replace a file in one step, and wait until it is on the disk."""
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary = file.with_suffix(".draft")
    # A byte that is not UTF-8 becomes an escape that JSON reads back.
    with open(temporary, "w", encoding="utf-8", errors="backslashreplace") as stream:
        stream.write(text)
        stream.flush()
        os.fsync(stream.fileno())
    replace(temporary, file)
    with suppress(OSError):  # Windows cannot open a folder.
        folder = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _load(file: Path) -> dict[str, Any] | None:
    """Read a queue file. The result is None if it is gone, and empty if it cannot be read."""
    try:
        entry = json.loads(file.read_bytes())
        _edits(entry)  # This raises if they are damaged.
    except FileNotFoundError:
        return None
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
    if entry.get("format") != FORMAT or not all(name in entry for name in _REQUEST_FIELDS):
        return {}
    return dict(entry)


def _edits(entry: dict[str, Any]) -> list[QueuedEdit]:
    return [
        QueuedEdit(str(edit["path"]), _data(edit["before"]), _data(edit["after"]))
        for edit in entry.get("edits", ())
    ]


def _request(id: str, entry: dict[str, Any]) -> Request:
    if not entry:
        return Request(id, "?", "?", {}, "", "Its file is damaged, or from a newer CHORUS.")
    fields = {name: entry[name] for name in _REQUEST_FIELDS}
    return Request(id, error=entry.get("error"), **fields)


def _text(data: bytes | None) -> str | None:
    return None if data is None else decode(data)


def _data(text: str | None) -> bytes | None:
    return None if text is None else encode(text)
