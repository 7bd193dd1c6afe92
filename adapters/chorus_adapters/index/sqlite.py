"""Implement the `Index` port on SQLite: bring the index up to date, then answer from it.

The tables are in `database.py`, and the queries in the other modules here. A damaged or outdated
file is replaced by a new one.

The index is up to date if the newest commit and the *digest*, a checksum of all files' stamps, are
those that it recorded. `early_digest` gives the digest that `disk/head_start.py` worked out while
the program was starting, if there is one.
"""

import errno
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from chorus.errors import ChorusError, GitError, NoGit, StorageError
from chorus.model.properties.values import Order, PropertyValue
from chorus.model.search.question import Filters, Question
from chorus.model.text import as_unicode
from chorus.ports.backend import Backend
from chorus.ports.embeddings import Coverage
from chorus.ports.index import (
    Index,
    Listing,
    Match,
    Matches,
    Mention,
    NoteSummary,
    NoteText,
    Places,
    PropertyLink,
    TaskSummary,
)
from chorus.ports.progress import Progress, no_progress
from chorus_adapters.disk.digest import digest_of, with_changes
from chorus_adapters.disk.files import disk_errors
from chorus_adapters.index import database, listing, lookup

if TYPE_CHECKING:
    from chorus_adapters.index.meaning import Meaning

T = TypeVar("T")

# Seconds to wait for the lock. Its holder may be indexing a very large vault for the first time.
LOCK_TIMEOUT = 120.0
# Most writes wait only this long. If one gives up, the next question takes in what it wrote.
_WRITE_TIMEOUT = 0.25
# With more changed notes than this, git is asked which differ from their last commit.
_FEW_NOTES = 200


class _State(NamedTuple):
    """The vault at one moment, in short: its newest commit, and a digest of its files' stamps."""

    head: str | None
    digest: str | None


class SqliteIndex:
    """This implements `Index`, which explains the public methods.

    Most hand a query function to `_ask`. `_refresh` brings the index up to date, and `_healing`
    rebuilds a damaged one. `holder` names this process in the index's lock.
    """

    def __init__(
        self,
        backend: Backend,
        state: Path,
        holder: str,
        places: Places,
        *,
        progress: Progress = no_progress,
        early_digest: Callable[[], str | None] = lambda: None,
    ) -> None:
        self._backend = backend
        self._file = state / database.FILE_NAME
        self._holder = holder
        self._places = places
        self._progress = progress
        self._early_digest = early_digest
        self._db: sqlite3.Connection | None = None
        self._is_copy = False  # True for the copy of an earlier day that `as_of` makes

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

    def take_in(self, paths: Collection[str]) -> None:
        self._early_digest()  # Use it up: it is older than the write, and is given only once.
        # The write has succeeded, and whatever goes wrong here the next question meets again.
        with suppress(ChorusError, sqlite3.DatabaseError, OSError):
            if self._backend.worktree and self._file.exists():
                self._take_in(paths, self._backend.worktree.stamps(paths))

    def changed_after(self, day: date) -> list[str]:
        from chorus_adapters.index import past

        return self._ask(past.changed_after, day)

    def as_of(self, day: date, texts: Mapping[str, str | None]) -> Index:
        from chorus_adapters.index import past

        copy = SqliteIndex(self._backend, self._file.parent, self._holder, self._places)
        copy._is_copy = True
        copy._db = self._healing(
            lambda: past.copy_as_of(self._db or self._refresh(), day, texts, self._places)
        )
        return copy

    def files(self, names: Iterable[str]) -> list[str]:
        return self._ask(lookup.files, list(names))

    def cards(self, paths: Iterable[str] | None = None) -> list[NoteSummary]:
        if paths is None:  # all notes: "1" is the SQL condition that always holds
            return self._ask(lookup.cards, "1")
        return self._ask(lookup.cards, f"path IN {lookup.ANY}", (lookup.many(paths),))

    def named(self, name: str) -> list[NoteSummary]:
        return self._ask(lookup.cards_with, ["name", "alias"], [lookup.name_value(name)])

    def lookalikes(self, names: Iterable[str]) -> list[NoteSummary]:
        from chorus.model.entities import probe_keys  # Imported late: recall never needs it.

        keys = {key for name in names for key in probe_keys(name)}
        return self._ask(lookup.cards_with, ["key"], keys)

    def linking_to(self, path: str) -> list[str]:
        cards = self._ask(lookup.cards_with, ["link"], [lookup.link_name(path)])
        return [card.path for card in cards]

    def filed_under(self, key: str, folder: str = "") -> list[tuple[str, str]]:
        return self._ask(lookup.filed_under, key, folder)

    def with_phrase(self, text: str, limit: int) -> list[str]:
        return self._ask(lookup.with_phrase, text, limit)

    def conflicted(self) -> list[str]:
        return [card.path for card in self._ask(lookup.cards, "conflict")]

    def property_links(self, path: str) -> list[PropertyLink]:
        return self._ask(listing.property_links, path)

    def select(
        self, filters: Filters, matches: Sequence[Match] = (), order: Order | None = None
    ) -> list[str]:
        return self._ask(listing.select, filters, matches, order)

    def distinct_values(self, name: str) -> list[PropertyValue]:
        return self._ask(listing.distinct_values, name)

    def values_of(self, name: str, filters: Filters) -> dict[str, list[PropertyValue]]:
        return self._ask(listing.values_of, name, filters)

    def property_names(self) -> list[str]:
        return self._ask(listing.property_names)

    def listings(self, paths: Iterable[str]) -> dict[str, Listing]:
        return self._ask(listing.listings, list(paths))

    def tasks(self, closed: bool | None = None, naming: str | None = None) -> list[TaskSummary]:
        from chorus_adapters.index import tasks

        return self._ask(tasks.tasks, closed, naming)

    def mentions(self, member: str) -> list[Mention]:
        from chorus_adapters.index import tasks

        return self._ask(tasks.mentions, member)

    def given_to(self, member: str) -> list[tuple[str, str]]:
        from chorus_adapters.index import tasks

        return self._ask(tasks.given_to, member)

    def search(self, question: Question, filters: Filters, size: int) -> Matches:
        from chorus_adapters.index.search import Search

        def search(db: sqlite3.Connection) -> Matches:
            return Search(db, question, filters).matches(size, meaning)

        meaning, notices = self._healing(self._meaning) if question.wants_meaning else (None, [])
        matches = self._ask(search)
        return matches._replace(notices=(*notices, *matches.notices))

    def use_model(self, name: str | None) -> None:
        from chorus_adapters.index import meaning_upkeep

        meaning_upkeep.use_model(self._file.parent, name)

    def embed(self, *, wait: bool) -> Coverage:
        from chorus_adapters.index import meaning_upkeep

        return self._healing(
            lambda: meaning_upkeep.embed(
                self._refresh(), self._file.parent, self._progress, wait=wait
            )
        )

    def has_kind(self, kind: str) -> bool:
        return self._ask(lookup.has_kind, kind)

    def moved_to(self, path: str) -> str | None:
        return self._ask(lookup.moved_to, as_unicode(path))

    def successor(self, path: str) -> str | None:
        return self._ask(lookup.successor, path)

    def page(self, path: str, filters: Filters) -> NoteText | None:
        return self._ask(lookup.page, path, filters)

    def _ask(self, query: Callable[..., T], *arguments: object) -> T:
        """Run `query(db, *arguments)` in one transaction. The first use refreshes the index."""

        def ask() -> T:
            db = self._db or self._refresh()
            with database.transaction(db):
                return query(db, *arguments)

        return self._healing(ask)

    def _healing(self, work: Callable[[], T]) -> T:
        """Run `work`. If the index turns out to be damaged, rebuild it and run `work` once more."""
        try:
            try:
                return work()
            except sqlite3.DatabaseError as error:
                may_heal = database.is_damage(error) or database.is_io_error(error)
                # A copy cannot be opened again, and today's index would give other answers.
                if self._is_copy or not may_heal:
                    raise
            self.close()
            with self._lock():
                return self._retry_or_rebuild(work)
        except (sqlite3.DatabaseError, OSError) as error:
            self.close()
            if isinstance(error, OSError) and error.errno == errno.EBUSY:
                with disk_errors("replace the index"):
                    raise
            raise StorageError(
                f"The index in {self._file.parent} cannot be used ({error}). Free some space or "
                "allow writing there, or set CHORUS_STATE_DIR to another folder."
            ) from error

    def _retry_or_rebuild(self, work: Callable[[], T]) -> T:
        """Run `work` again, and rebuild the index if it still fails. The caller holds the lock.

        Readers take no lock, so the first try may have met another process replacing the file.
        """
        try:
            return work()
        except sqlite3.DatabaseError as error:
            if not database.is_damage(error):
                raise
        self.close()
        self._db = database.create(self._file)
        self._catch_up(self._db)
        return work()

    def _refresh(self) -> sqlite3.Connection:
        """Open the index, and update it if the vault has changed. Only an update takes the lock."""
        self._db = self._db or database.open_current(self._file)
        known = _state_of(self._db)
        head = self._head()
        if self._db:
            early = self._early_digest()
            if early and known == (head, early):
                return self._db
        stamps = self._backend.store.scan()
        if self._db and known == (head, digest_of(stamps)):
            return self._db
        self.close()  # Whoever holds the lock may be replacing the file.
        with self._lock():
            self._db = database.open_current(self._file) or database.create(self._file)
            # What another process indexed meanwhile may be newer than what we saw.
            self._catch_up(self._db, stamps if _state_of(self._db) == known else None)
        return self._db

    def _head(self) -> str | None:
        return self._backend.history.head() if self._backend.history else None

    def _catch_up(self, db: sqlite3.Connection, stamps: Mapping[str, str] | None = None) -> None:
        """Update the index for the whole vault. The caller holds the lock.

        The digest is cleared meanwhile, so that an update which is cut short is not taken as done.
        """
        from chorus_adapters.index.catch_up import CatchUp

        head = self._head()
        stamps = self._backend.store.scan() if stamps is None else stamps
        database.tune_for_writing(db)
        database.remember(db, "digest", None)
        files = CatchUp(db, self._backend.store, self._places, self._progress)
        files.with_all(stamps)
        if self._take_in_history(db, head, files.rewritten) and files.is_whole:
            _remember_state(db, _State(head, digest_of(stamps)))

    def _take_in(self, paths: Collection[str], stamps: Mapping[str, str]) -> None:
        """Update the index for a few written files, if it is otherwise complete."""
        from chorus_adapters.index.catch_up import CatchUp

        # A write that has queried the index waits the full time, since the next writer's gate
        # must see what it wrote.
        timeout = LOCK_TIMEOUT if self._db else _WRITE_TIMEOUT
        self.close()
        with self._lock(timeout):
            self._db = db = database.open_current(self._file)
            old, head = _state_of(db), self._head()
            if db is None:
                return
            has_same_places = database.setting(db, "places") == self._places.places_version()
            if old.digest is None or not has_same_places:
                return  # The next question will update all of it.
            rows = db.execute(
                f"SELECT path, stamp FROM files WHERE path IN {lookup.ANY}", (lookup.many(paths),)
            )
            digest = with_changes(old.digest, dict(rows), stamps)
            database.tune_for_writing(db)
            database.remember(db, "digest", None)
            files = CatchUp(db, self._backend.store, self._places, no_progress)
            files.with_some(paths, stamps)
            uncommitted = files.rewritten if head == old.head else []
            if self._take_in_history(db, head, uncommitted) and files.is_whole:
                _remember_state(db, _State(head, digest))

    def _take_in_history(self, db: sqlite3.Connection, head: str | None, notes: list[str]) -> bool:
        """Record the authors of new commits, and the uncommitted statements of `notes`.

        Returns False if git failed.
        """
        history, worktree = self._backend.history, self._backend.worktree
        if history is None or head is None:
            return True
        from chorus_adapters.index import authors

        try:
            if worktree and len(notes) > _FEW_NOTES:
                notes = sorted(set(worktree.uncommitted()).intersection(notes))
            authors.take_in_commits(db, history, head, self._progress)
            authors.take_in_unsaved(db, history, notes)
        except (GitError, NoGit):  # The notes can still be found, and history is asked again.
            return False
        return True

    def _meaning(self) -> "tuple[Meaning | None, list[str]]":
        from chorus_adapters.index import meaning_upkeep

        db = self._db or self._refresh()
        return meaning_upkeep.meaning_for(
            db, self._file.parent, self._progress, is_copy=self._is_copy
        )

    def _lock(self, timeout: float | None = None) -> AbstractContextManager[object]:
        from chorus_adapters.disk.lock import locked  # An unchanged vault needs no lock.

        return locked(self._file.with_suffix(".lock"), self._holder, timeout or LOCK_TIMEOUT)


def _state_of(db: sqlite3.Connection | None) -> _State:
    """The state of the vault that the index has taken in whole, if any."""
    saved = database.setting(db, "digest") if db else None
    head, _, digest = (saved or "").partition(" ")
    return _State(head or None, digest or None)


def _remember_state(db: sqlite3.Connection, state: _State) -> None:
    database.remember(db, "digest", f"{state.head or ''} {state.digest}")
