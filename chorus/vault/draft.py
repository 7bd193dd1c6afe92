"""Hold the file changes that an operation plans, in memory, until `writing.py` applies them.

Reading from a draft gives the planned content if there is any, and otherwise the stored file.
"""

from collections.abc import Iterable

from chorus.errors import InvalidNote, LimitExceeded, NotFound
from chorus.model.limits import NOTE_BYTES
from chorus.model.note import Note
from chorus.model.paths import check_inside
from chorus.model.properties.editing import Value, set_property
from chorus.model.text import fold, saving_problem
from chorus.ports.store import Blob, Change, Store


class _Names:
    """These are the names in one folder, to be found in any letter case. Folders end in `/`."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._exact: set[str] = set()
        self._by_folded: dict[str, str] = {}
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        self._exact.add(name)
        self._by_folded.setdefault(fold(name), name)

    def find(self, name: str) -> str | None:
        return name if name in self._exact else self._by_folded.get(fold(name))


class Draft:
    """A view of the store on which a plan reads and `put`s files. `changes` lists the result."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored: dict[str, Blob | None] = {}  # as first read; None if there was no file
        self._planned: dict[str, bytes | None] = {}  # None for a file that is to be removed
        self._folders: dict[str, _Names] = {}  # those listed so far, with the planned names
        self._planned_names: dict[str, list[str]] = {}  # for the folders that are not listed yet
        # The contents that have passed the guards already, by path.
        self.checked: dict[str, bytes] = {}
        # Paths whose content was there before: only moved, restored or with its links mended.
        self.carried: set[str] = set()

    def data(self, path: str) -> bytes | None:
        return self._planned[path] if path in self._planned else self.original(path)

    def original(self, path: str) -> bytes | None:
        """Return a file's content before the plan, or None if there is no such file."""
        if path not in self._stored:
            check_inside(path)
            self._stored[path] = self._store.read(path, limit=NOTE_BYTES)
        blob = self._stored[path]
        return blob.data if blob else None

    def take_as_absent(self, path: str) -> None:
        """Plan as if no file had this path.

        On a disk that ignores letter case, reading `Acme.md` would otherwise find `acme.md`.
        """
        self._stored[path] = None

    def paths(self) -> list[str]:
        """Every path that the plan has read or written."""
        return list(self._stored)

    def text(self, path: str) -> str | None:
        data = self.data(path)
        if data and (problem := saving_problem(data)):
            how_to_save, _ = problem
            raise InvalidNote(
                f"{path} is not saved {how_to_save}, so a change could damage it. "
                f"Save it {how_to_save} in your editor, then try again."
            )
        return None if data is None else data.decode()

    def note(self, path: str) -> Note:
        text = self.text(path)
        if text is None:
            raise NotFound(f"{path} is gone. Run `chorus recall` to see where it went.")
        return Note(path, text)

    def put(self, path: str, content: str | bytes | None, *, carried: bool = False) -> bool:
        """Plan a file's content, or with None its removal, and return whether that is a change.

        Pass `carried` for content that was in the vault before, and is only moved, restored or has
        its links mended. The guards of owner, route and privacy do not refuse such content.
        """
        data = content.encode() if isinstance(content, str) else content
        changed = data != self.data(path)
        self._planned[path] = data
        if data is not None:
            self._add_names(path)
        if carried:
            self.carried.add(path)
        return changed

    def set(self, path: str, key: str, value: Value) -> bool:
        """Plan to set one property of a note, and return whether that is a change."""
        note = self.note(path)
        check_properties_are_merged(note)
        try:
            return self.put(path, set_property(note.text, note.key(key), value))
        except (InvalidNote, LimitExceeded) as error:
            raise type(error)(
                f"{path} was left as it is: {error.message}. Correct that in an editor first."
            ) from error

    def spelled(self, path: str) -> str:
        """Return the path with each name in the letter case of the file or folder that exists.

        With a folder `People`, `people/ann.md` becomes `People/ann.md`. macOS and Windows take the
        two for one path.
        """
        done = ""
        for part in _parts(path):
            done += self._names(done).find(part) or part
        return done

    def reserve(self, path: str) -> str | None:
        """Claim a path for a new file. Returns it as `spelled` does, or None if it is taken.

        It goes by the folder's listing and reads no file, so it suits a plan of many files.
        """
        check_inside(path)
        path = self.spelled(path)
        folder, slash, name = path.rpartition("/")
        names = self._names(folder + slash)
        if names.find(name) or names.find(f"{name}/"):
            return None
        self._stored.setdefault(path, None)
        self._add_names(path)
        return path

    def _names(self, folder: str) -> _Names:
        if folder not in self._folders:
            listed = self._store.names(folder.rstrip("/"))
            self._folders[folder] = _Names([*listed, *self._planned_names.pop(folder, ())])
        return self._folders[folder]

    def _add_names(self, path: str) -> None:
        folder = ""
        for part in _parts(path):
            if folder in self._folders:
                self._folders[folder].add(part)
            else:
                self._planned_names.setdefault(folder, []).append(part)
            folder += part

    def changes(self) -> list[Change]:
        """List the planned changes, each with the version that its file must still have."""
        changes = []
        for path, data in self._planned.items():
            if data != self.original(path):
                blob = self._stored[path]
                changes.append(Change(path, data, blob.version if blob else None))
        return changes


def _parts(path: str) -> list[str]:
    """Split `a/b/c.md` into `a/`, `b/` and `c.md`."""
    *folders, name = path.split("/")
    return [*(f"{folder}/" for folder in folders), name]


def check_properties_are_merged(note: Note) -> None:
    """Refuse to change a note's properties while git's conflict markers stand in or around them."""
    if "<<<<<<<" not in note.text:
        return
    from chorus.model.merge.repair.markers import has_markers_in_frontmatter  # Few writes need it.

    if has_markers_in_frontmatter(note.text):
        raise InvalidNote(
            f"{note.path} was left as it is: its properties have git's conflict markers. "
            "Run `chorus sync` to merge the two sides, or keep one of them in an editor."
        )
