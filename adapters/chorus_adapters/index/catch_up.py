"""Update the index for the files that were added, changed or deleted since it last saw them.

`sqlite.py` runs this before a question and after a write, while it holds the index's lock.
It covers what the files say, and `authors.py` what the history says. `database.py` defines the
tables: `files` has every file's stamp and version, and `writer.py` fills those for parsed notes.

A file whose stamp has changed is read, and is parsed again only if its version has changed too.
Notes are parsed in batches called *jobs*, which `workers.py` may give to other processes.
"""

import sqlite3
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from chorus.errors import ChorusError, UsageError
from chorus.model.limits import NOTE_BYTES
from chorus.model.paths import file_name, is_note
from chorus.model.text import fold
from chorus.ports.index import Places
from chorus.ports.progress import Progress
from chorus.ports.store import Blob, Store
from chorus_adapters.index import writer
from chorus_adapters.index.database import remember, setting, transaction
from chorus_adapters.index.lookup import ANY, many
from chorus_adapters.index.workers import Extracted, Job, extract_all

# A job ends at this many notes or bytes. A few are in memory at a time.
_JOB_NOTES, _JOB_BYTES = 200, 500_000
# After this many jobs the work is committed, so a first index that is cut short can go on.
_JOBS_PER_COMMIT = 15


class _Known(NamedTuple):
    """A file as the index has it."""

    number: int  # its id
    version: str | None  # None for a file that is no note, or was not read


class _File(NamedTuple):
    """A file that was just looked at, and what has to be stored of it."""

    number: int  # its id
    path: str
    stamp: str  # empty if the file could not be read, so that it is tried again
    version: str | None
    is_replaced: bool  # The index has another version of it.
    is_extracted: bool  # It is a new or changed note, and so is parsed.


class CatchUp:
    """This runs one update: `with_all` for the whole vault, or `with_some` after a write."""

    def __init__(
        self, db: sqlite3.Connection, store: Store, places: Places, progress: Progress
    ) -> None:
        self._db = db
        self._store = store
        self._places = places
        self._progress = progress
        self.is_whole = True  # Every note could be read.
        self.rewritten: list[str] = []  # the notes whose text has changed

    def with_all(self, stamps: Mapping[str, str]) -> None:
        """Take in the vault, given the stamp of every file in it."""
        self._forget_misplaced()
        self._update(stamps, self._db.execute("SELECT id, path, stamp FROM files"))

    def with_some(self, paths: Collection[str], stamps: Mapping[str, str]) -> None:
        """Take in a few files. A path that has no stamp is gone."""
        rows = self._db.execute(
            f"SELECT id, path, stamp FROM files WHERE path IN {ANY}", (many(paths),)
        )
        self._update(stamps, rows)

    def _forget_misplaced(self) -> None:
        """Mark for reading again each note whose `Place` is no longer the one that was indexed.

        A place is what a note's path says about it, such as its kind. It can change although the
        file has not, when the group edits its routes or its settings for templates.
        """
        version = self._places.places_version()
        if version == setting(self._db, "places"):
            return
        rows = self._db.execute("SELECT id, path, place FROM notes").fetchall()
        moved = [number for number, path, old in rows if self._places.place_of(path).key != old]
        with transaction(self._db):
            self._db.execute(
                f"UPDATE files SET stamp = '', version = '' WHERE id IN {ANY}", (many(moved),)
            )
            remember(self._db, "places", version)

    def _update(self, stamps: Mapping[str, str], known: sqlite3.Cursor) -> None:
        """Compare `stamps` with the `known` rows of `files`, and store the differences."""
        changed, gone = _differences(stamps, known)
        if not changed and not gone:
            return
        with transaction(self._db):
            writer.remove_notes(self._db, gone)
            self._db.execute(f"DELETE FROM files WHERE id IN {ANY}", (many(gone),))
            self._index_files(changed, stamps)
            writer.count_notes(self._db)

    def _index_files(self, paths: Sequence[str], stamps: Mapping[str, str]) -> None:
        """Read, parse and store these files, one job after another."""
        # `_jobs` may run ahead of the results, which come back in the same order.
        files_of_jobs: deque[list[_File]] = deque()
        results = extract_all(self._jobs(paths, stamps, files_of_jobs), len(paths))
        done = 0
        spellings: set[str] = set()  # the notes' distinct words, until they are stored
        for count, extracted in enumerate(results, 1):
            files = files_of_jobs.popleft()
            self._store_files(files, extracted)
            spellings.update(extracted.spellings.split())
            done += len(files)
            if count % _JOBS_PER_COMMIT == 0 or done == len(paths):
                writer.add_spellings(self._db, spellings)
                spellings.clear()
            if count % _JOBS_PER_COMMIT == 0:
                self._db.execute("COMMIT")
                self._db.execute("BEGIN")
            self._progress("Indexing", done, len(paths))

    def _jobs(
        self, paths: Sequence[str], stamps: Mapping[str, str], files_of_jobs: deque[list[_File]]
    ) -> Iterator[Job]:
        """Read the files. For each job that is handed out, its files go to `files_of_jobs`."""
        blobs = self._store.read_many(list(filter(is_note, paths)), limit=NOTE_BYTES)
        last_id = self._db.execute("SELECT coalesce(max(id), 0) FROM files").fetchone()[0]
        files: list[_File] = []
        job: Job = []
        size = 0
        for count, (path, known) in enumerate(self._with_known(paths), 1):
            blob = next(blobs) if is_note(path) else None
            file = self._describe(path, stamps[path], blob, known, new_id=last_id + count)
            files.append(file)
            if isinstance(blob, Blob) and file.is_extracted:
                job.append((file.number, path, blob.data, self._places.place_of(path)))
                size += len(blob.data)
            if len(files) == _JOB_NOTES or size > _JOB_BYTES or count == len(paths):
                files_of_jobs.append(files)
                yield job
                files, job, size = [], [], 0

    def _with_known(self, paths: Sequence[str]) -> Iterator[tuple[str, _Known | None]]:
        """Yield each path with what the index has for it, looking up a batch at a time."""
        for start in range(0, len(paths), _JOB_NOTES):
            some = paths[start : start + _JOB_NOTES]
            rows = self._db.execute(
                f"SELECT path, id, version FROM files WHERE path IN {ANY}", (many(some),)
            )
            known = {path: _Known(number, version) for path, number, version in rows}
            yield from ((path, known.get(path)) for path in some)

    def _describe(
        self,
        path: str,
        stamp: str,
        blob: Blob | ChorusError | None,
        known: _Known | None,
        new_id: int,
    ) -> _File:
        """Compare a file with what the index has. `blob` is None for a file that is no note."""
        # A note that is too large (a `UsageError`) is left out for good. Any other failure may be
        # temporary, so that note is tried again.
        if isinstance(blob, ChorusError) and not isinstance(blob, UsageError):
            self.is_whole = False
            stamp = ""
        version = blob.version if isinstance(blob, Blob) else None
        if known is None:
            return _File(
                new_id, path, stamp, version, is_replaced=False, is_extracted=version is not None
            )
        is_replaced = known.version != version
        is_extracted = is_replaced and version is not None
        return _File(known.number, path, stamp, version, is_replaced, is_extracted)

    def _store_files(self, files: Sequence[_File], extracted: Extracted) -> None:
        if replaced := [file.number for file in files if file.is_replaced]:
            writer.remove_notes(self._db, replaced)
        self._db.executemany(
            "REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
            [
                (file.number, file.path, fold(file_name(file.path)), file.stamp, file.version)
                for file in files
            ],
        )
        writer.add_rows(self._db, extracted.rows)
        self.rewritten += [file.path for file in files if file.is_extracted]


def _differences(stamps: Mapping[str, str], known: sqlite3.Cursor) -> tuple[list[str], list[int]]:
    """The paths of the new and changed files, in order, and the ids of those that are gone."""
    changed, gone = dict(stamps), []
    for number, path, stamp in known:
        if path not in changed:
            gone.append(number)
        elif changed[path] == stamp:
            del changed[path]
    return sorted(changed), gone
