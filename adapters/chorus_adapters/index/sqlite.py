"""The Index port on SQLite. A damaged or outdated file is replaced by a new one."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import NamedTuple, TypeVar

from chorus.errors import StorageError
from chorus.model.search.question import Filters, Question
from chorus.ports.history import History
from chorus.ports.index import Matches, NoteSummary, NoteText
from chorus.ports.progress import Progress, no_progress
from chorus.ports.store import Store
from chorus_adapters.disk.digest import digest_of
from chorus_adapters.index import database, lookup

T = TypeVar("T")

# Seconds to wait for the lock. Its holder may be indexing a very large vault for the first time.
LOCK_TIMEOUT = 120.0


class _Snapshot(NamedTuple):
    """The vault at one moment."""

    stamps: Mapping[str, str]
    head: str | None
    digest: str


class SqliteIndex:
    def __init__(
        self,
        store: Store,
        history: History | None,
        state: Path,
        holder: str,
        *,
        route_of: Callable[[str], tuple[str, bool] | None],
        progress: Progress = no_progress,
        early_digest: Callable[[], str | None] = lambda: None,
    ) -> None:
        self._store = store
        self._history = history
        self._file = state / "index.sqlite"
        self._holder = holder
        self._route_of = route_of
        self._progress = progress
        self._early_digest = early_digest
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def refresh(self) -> None:
        self._healing(self._refresh)

    def is_built(self) -> bool:
        def is_whole() -> bool:
            self._db = self._db or database.open_current(self._file)
            return bool(self._db and database.setting(self._db, "digest"))

        return self._healing(is_whole)

    def files(self, names: Iterable[str]) -> list[str]:
        return self._ask(lookup.files, list(names))

    def cards(self, paths: Iterable[str] | None = None) -> list[NoteSummary]:
        if paths is None:
            return self._ask(lookup.cards, "1")
        return self._ask(lookup.cards, f"path IN {lookup.ANY}", (lookup.many(paths),))

    def named(self, name: str) -> list[NoteSummary]:
        return self._ask(lookup.cards_with, ["name", "alias"], [lookup.name_value(name)])

    def lookalikes(self, names: Iterable[str]) -> list[NoteSummary]:
        from chorus.model.entities import probe_keys  # Recall has no use for the gate.

        keys = {key for name in names for key in probe_keys(name)}
        return self._ask(lookup.cards_with, ["key"], keys)

    def linking_to(self, path: str) -> list[str]:
        cards = self._ask(lookup.cards_with, ["link"], [lookup.link_name(path)])
        return [card.path for card in cards]

    def conflicted(self) -> list[str]:
        return [card.path for card in self._ask(lookup.cards, "conflict")]

    def search(self, question: Question, filters: Filters, size: int) -> Matches:
        from chorus_adapters.index import extra
        from chorus_adapters.index.scratch import Scratch
        from chorus_adapters.index.search import Search

        def search(db: sqlite3.Connection) -> Matches:
            with closing(Scratch()) as scratch:
                return Search(db, scratch, question, filters).matches(size, by_meaning=by_meaning)

        is_wanted = extra.is_wanted()
        problem = extra.problem() if is_wanted else None
        if by_meaning := is_wanted and not problem:
            self._healing(self._embed)
        matches = self._ask(search)
        return matches._replace(notices=(problem, *matches.notices)) if problem else matches

    def has_kind(self, kind: str) -> bool:
        return self._ask(lookup.has_kind, kind)

    def successor(self, path: str) -> str | None:
        return self._ask(lookup.successor, path)

    def page(self, path: str, filters: Filters) -> NoteText | None:
        return self._ask(lookup.page, path, filters)

    def _ask(self, question: Callable[..., T], *arguments: object) -> T:
        def ask() -> T:
            db = self._db or self._refresh()
            with database.transaction(db):
                return question(db, *arguments)

        return self._healing(ask)

    def _healing(self, work: Callable[[], T]) -> T:
        try:
            try:
                return work()
            except sqlite3.DatabaseError as error:
                if not database.is_damage(error):
                    raise
            self.close()
            with self._lock():
                self._db = database.create(self._file)
                self._catch_up(self._db, self._look())
            return work()
        except (sqlite3.DatabaseError, OSError) as error:
            self.close()
            raise StorageError(
                f"The index in {self._file.parent} cannot be used ({error}). Free some space or "
                "allow writing there, or set CHORUS_STATE_DIR to another folder."
            ) from error

    def _refresh(self) -> sqlite3.Connection:
        self._db = self._db or database.open_current(self._file)
        known = self._db and database.setting(self._db, "digest")
        if self._db and (early := self._early_digest()) and known == f"{self._head()} {early}":
            return self._db
        snapshot = self._look()
        if self._db and known == snapshot.digest:
            return self._db
        self.close()  # Whoever holds the lock may be replacing the file.
        with self._lock():
            self._db = database.open_current(self._file) or database.create(self._file)
            latest = database.setting(self._db, "digest")
            if latest != snapshot.digest:
                # What another process indexed meanwhile may be newer than what we saw.
                self._catch_up(self._db, snapshot if latest == known else self._look())
        return self._db

    def _look(self) -> _Snapshot:
        head, stamps = self._head(), self._store.scan()
        return _Snapshot(stamps, head, f"{head} {digest_of(stamps)}")

    def _head(self) -> str | None:
        return self._history.head() if self._history else None

    def _catch_up(self, db: sqlite3.Connection, snapshot: _Snapshot) -> None:
        from chorus_adapters.index.catch_up import CatchUp

        catch_up = CatchUp(db, self._store, self._route_of, self._progress)
        is_whole = catch_up.with_files(snapshot.stamps)
        if self._history and snapshot.head:
            is_whole &= catch_up.with_history(self._history, snapshot.head)
        catch_up.finish(snapshot.digest if is_whole else None)

    def _embed(self) -> None:
        from chorus_adapters.index import meaning

        db = self._db or self._refresh()
        if meaning.is_behind(db):
            with self._lock():
                meaning.catch_up(db, self._progress)

    def _lock(self) -> AbstractContextManager[object]:
        from chorus_adapters.disk.lock import locked  # An unchanged vault needs no lock.

        return locked(self._file.with_suffix(".lock"), self._holder, LOCK_TIMEOUT)
