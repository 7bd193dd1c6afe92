"""Bringing the index up to the files and the history. The caller holds the lock."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence

from chorus.errors import ChorusError, GitError, LimitExceeded, NoGit, UsageError
from chorus.model.limits import NOTE_BYTES
from chorus.model.paths import file_name, is_note
from chorus.model.text import as_unicode, fold
from chorus.ports.history import History
from chorus.ports.progress import Progress
from chorus.ports.store import Blob, Store
from chorus_adapters.index.database import remember, setting, transaction, tune_for_writing
from chorus_adapters.index.templates import chosen_folder, is_template

RouteOf = Callable[[str], tuple[str, bool] | None]

_GROUP_ROUTES = "_agent/routing.json"
# Each batch is committed, so a first index that is cut short goes on where it stopped.
_BATCH = 2000


class CatchUp:
    def __init__(
        self, db: sqlite3.Connection, store: Store, route_of: RouteOf, progress: Progress
    ) -> None:
        self.db = db
        self.store = store
        self.route_of = route_of
        self.progress = progress
        self.templates = chosen_folder(store)

    def with_files(self, stamps: Mapping[str, str]) -> bool:
        """Whether every note could be read. One that could not is tried again next time."""
        tune_for_writing(self.db)
        routes = f"{stamps.get(_GROUP_ROUTES)} {self.templates}"
        changed, gone = self._differences(stamps)
        with transaction(self.db):
            remember(self.db, "digest", None)
            for number, path in gone.items():
                self._remove(number)
                self.db.execute("UPDATE creators SET deleted = 1 WHERE path = ?", (path,))
            if routes != setting(self.db, "routes"):
                self._route([path for (path,) in self.db.execute("SELECT path FROM notes")])
                remember(self.db, "routes", routes)
        batches = range(0, len(changed), _BATCH)
        failures = sum(self._take(changed, start, stamps) for start in batches)
        return failures == 0

    def _differences(self, stamps: Mapping[str, str]) -> tuple[list[str], dict[int, str]]:
        changed = dict(stamps)
        gone = {}
        for number, path, stamp in self.db.execute("SELECT id, path, stamp FROM files"):
            if path not in changed:
                gone[number] = path
            elif changed[path] == stamp:
                del changed[path]
        return sorted(changed), gone

    def _take(self, changed: Sequence[str], start: int, stamps: Mapping[str, str]) -> int:
        """Index one batch, and count the notes that could not be read."""
        batch = changed[start : start + _BATCH]
        blobs = self.store.read_many(list(filter(is_note, batch)), limit=NOTE_BYTES)
        failures = 0
        with transaction(self.db):
            for done, path in enumerate(batch, start + 1):
                blob = next(blobs) if is_note(path) else None
                failed = isinstance(blob, ChorusError) and not isinstance(blob, UsageError)
                self._put(
                    path, "" if failed else stamps[path], blob if isinstance(blob, Blob) else None
                )
                failures += failed
                if done % 50 == 0 or done == len(changed):
                    self.progress("Indexing", done, len(changed))
        return failures

    def _put(self, path: str, stamp: str, blob: Blob | None) -> None:
        version = blob.version if blob else None
        known = self.db.execute("SELECT id, version FROM files WHERE path = ?", (path,)).fetchone()
        if known and known[1] == version:
            self.db.execute("UPDATE files SET stamp = ? WHERE id = ?", (stamp, known[0]))
            return
        if known:
            self._remove(known[0])
        row = (path, fold(file_name(path)), stamp, version)
        number = self.db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        if blob and number:
            self._add(number, path, blob)

    def _add(self, number: int, path: str, blob: Blob) -> None:
        # Reading notes needs YAML, which a mere commit or a touched file should not pay for.
        from chorus.model.note import Note
        from chorus_adapters.index.rows import add_note

        note = Note.decode(path, blob.data)
        if not isinstance(note.problem, LimitExceeded):
            add_note(self.db, number, note)
            self._route([path])

    def _remove(self, number: int) -> None:
        from chorus_adapters.index.rows import remove_note

        remove_note(self.db, number)
        self.db.execute("DELETE FROM files WHERE id = ?", (number,))

    def _route(self, paths: Sequence[str]) -> None:
        for path in paths:
            kind, scaffolding = self.route_of(path) or ("", False)
            self.db.execute(
                "UPDATE notes SET route = ?, scaffolding = ? WHERE path = ?",
                (kind, scaffolding or is_template(path, self.templates), path),
            )

    def with_history(self, history: History, head: str) -> bool:
        """Git is run only while a note of people's own lacks the commit that added it."""
        since = setting(self.db, "credited")
        if since == head or not self.db.execute("SELECT 1 FROM notes WHERE uncredited").fetchone():
            return True
        try:
            creators = history.creators(since)
        except (GitError, NoGit):  # The notes can still be found, and history is asked again.
            return False
        found = ((path, c.member, c.name.lower(), c.email.lower()) for path, c in creators.items())
        rows = ([text and as_unicode(text) for text in row] for row in found)
        with transaction(self.db):
            self.db.executemany("REPLACE INTO creators VALUES (?, ?, ?, ?, 0)", rows)
            self.db.execute(
                "UPDATE notes SET uncredited = 0"
                " WHERE uncredited AND path IN (SELECT path FROM creators WHERE NOT deleted)"
            )
            remember(self.db, "credited", head)
        return True

    def finish(self, digest: str | None) -> None:
        notes, length = self.db.execute("SELECT count(*), avg(length) FROM notes").fetchone()
        with transaction(self.db):
            for key, value in (("notes", notes), ("length", length), ("digest", digest)):
                remember(self.db, key, value)
