"""The changes that an operation plans. It reads its own writes, and touches nothing."""

from collections.abc import Iterator

from chorus.errors import InvalidNote, LimitExceeded, NotFound
from chorus.model.limits import NOTE_BYTES
from chorus.model.note import Note
from chorus.model.paths import check_inside
from chorus.model.properties.editing import Value, set_property
from chorus.model.text import fold, saving_problem
from chorus.ports.store import Blob, Change, Store


class Draft:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._found: dict[str, Blob | None] = {}
        self._planned: dict[str, bytes | None] = {}
        # Paths whose content was there before: only moved, restored or with its links mended.
        self.carried: set[str] = set()

    def data(self, path: str) -> bytes | None:
        return self._planned[path] if path in self._planned else self.original(path)

    def original(self, path: str) -> bytes | None:
        if path not in self._found:
            check_inside(path)
            self._found[path] = self._store.read(path, limit=NOTE_BYTES)
        blob = self._found[path]
        return blob.data if blob else None

    def take_as_absent(self, path: str) -> None:
        """Plan as if no file had this path, which on some disks is another file's in other case."""
        self._found[path] = None

    def paths(self) -> list[str]:
        """Every path that the plan has read or written."""
        return list(self._found)

    def text(self, path: str) -> str | None:
        data = self.data(path)
        if data and (problem := saving_problem(data)):
            raise InvalidNote(
                f"{path} is not saved {problem[0]}, so a change could damage it. "
                f"Save it {problem[0]} in your editor, then try again."
            )
        return None if data is None else data.decode()

    def note(self, path: str) -> Note:
        text = self.text(path)
        if text is None:
            raise NotFound(f"{path} is gone. Run `chorus recall` to see where it went.")
        return Note(path, text)

    def put(self, path: str, content: str | bytes | None, *, carried: bool = False) -> bool:
        """Plan a file's content, or with None its removal. Says whether that is a change."""
        data = content.encode() if isinstance(content, str) else content
        changed = data != self.data(path)
        self._planned[path] = data
        if carried:
            self.carried.add(path)
        return changed

    def set(self, path: str, key: str, value: Value) -> bool:
        note = self.note(path)
        try:
            return self.put(path, set_property(note.text, note.key(key), value))
        except (InvalidNote, LimitExceeded) as error:
            raise type(error)(
                f"{path} was left as it is: {error.message}. Correct that in an editor first."
            ) from error

    def spelled(self, path: str) -> str:
        """The path as it exists in any letter case, since macOS and Windows see no difference."""
        done = ""
        *folders, name = path.split("/")
        for part in [*(f"{folder}/" for folder in folders), name]:
            names = [*self._store.names(done.rstrip("/")), *self._planned_names(done)]
            alike = (other for other in names if fold(other) == fold(part))
            done += part if part in names else next(alike, part)
        return done

    def _planned_names(self, folder: str) -> Iterator[str]:
        for path, data in self._planned.items():
            if data is not None and path.startswith(folder):
                yield "".join(path.removeprefix(folder).partition("/")[:2])

    def changes(self) -> list[Change]:
        return [
            Change(path, data, blob.version if (blob := self._found[path]) else None)
            for path, data in self._planned.items()
            if data != self.original(path)
        ]
