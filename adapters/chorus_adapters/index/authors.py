"""Record in the index who added each note, and who added or reworded each statement, from history.

This happens as commits arrive, so that a recall on an unchanged vault never runs git. The caller,
`sqlite.py`, holds the index's lock. The same pass records where renamed notes went, in `renames`,
and `take_in_unsaved` marks the statements that no commit has yet.

A note's author goes into the table `creators`. A statement's *origin*, which is an author and a
day, goes into `origins` under the statement's *key*, a hash of its words. A statement without a row
there counts as its note's author's, and one that is moved keeps its origin. An author is stored as
a row of `identities`, and a day as its ordinal number.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from datetime import date

from chorus.errors import UsageError
from chorus.model.days import find_day
from chorus.model.limits import NOTE_BYTES
from chorus.model.note import Note
from chorus.model.paths import is_note, is_private
from chorus.model.statements.rewording import AddedStatement, Revision, added_statements
from chorus.model.text import as_unicode
from chorus.ports.history import Commit, FileChange, History, Identity
from chorus.ports.progress import Progress
from chorus_adapters.index.database import remember, setting, transaction
from chorus_adapters.index.lookup import ANY, many, moved_to

# Operations, by what their commits mean for authorship.
# These add only stamped entries or new notes, so their changes need no reading.
_ONLY_STAMPED = {"log", "inbox", "save", "onboard", "init"}
# These bring back what others wrote, which keeps its first author.
_BRINGING_BACK = {"undo", "sync"}
# These change links, which rewords nothing.
_MENDING_LINKS = {"rename", "merge"}

# An identity's id and a day, either of which may be unknown.
_Origin = tuple[int | None, int | None]
# A row of `origins`: the note's path, the statement's key, and its origin.
_OriginRow = tuple[str, int, int | None, int | None]

_PROGRESS_EVERY = 200  # commits; a shorter history shows no progress


def take_in_commits(
    db: sqlite3.Connection, history: History, head: str, progress: Progress
) -> None:
    """Read the commits up to `head` that the index has not seen."""
    since = setting(db, "credited")
    if since == head:
        return
    try:
        commits = history.commits(f"{since}..{head}" if since else head)
    except UsageError:  # The commit that was seen last has been pruned.
        commits, since = history.commits(head), None
    commits = commits[::-1]  # oldest first
    # One lazy stream has the text before and after, for each file that `_take_in` will ask for.
    to_read = ((commit, file) for commit in commits for file in _files_to_read(commit))
    places = (place for commit, file in to_read for place in commit.places_of(file))
    texts = map(_text, history.files_at(places))
    with transaction(db):
        if since is None:
            db.execute("DELETE FROM origins")
            db.execute("DELETE FROM renames")
        for done, commit in enumerate(commits, 1):
            _take_in(db, commit, texts)
            is_last = done == len(commits)
            if done % _PROGRESS_EVERY == 0 or (is_last and done >= _PROGRESS_EVERY):
                progress("Reading history", done, len(commits))
        remember(db, "credited", head)


def _files_to_read(commit: Commit) -> list[FileChange]:
    """Return the notes in which the commit may have added, reworded or moved a statement."""
    if commit.operation in _ONLY_STAMPED | _BRINGING_BACK or not commit.parents:
        return []
    notes = [file for file in commit.files if is_note(file.path)]
    if {file.status for file in notes} in ({"added"}, {"deleted"}):
        return []
    return notes


def _text(data: bytes | None) -> str:
    return "" if data is None or len(data) > NOTE_BYTES else data.decode(errors="replace")


def _take_in(db: sqlite3.Connection, commit: Commit, texts: Iterator[str]) -> None:
    """Record one commit's renames, its new notes, and the origins of its statements.

    It takes two of `texts` for each of `_files_to_read`: the note before the commit, and after.
    """
    files = [_with_unicode_paths(file) for file in commit.files if is_note(file.path)]
    if not files:
        return
    commit_origin = _identity(db, commit.author), commit.day.toordinal()
    to_read = _files_to_read(commit)
    revisions = [Revision(as_unicode(file.path), next(texts), next(texts)) for file in to_read]
    renamed = [file for file in files if file.old_path]
    for file in renamed:
        _take_in_rename(db, file)
    mends_links = bool(renamed) or commit.operation in _MENDING_LINKS
    added = added_statements(revisions, mends_links=mends_links) if revisions else []
    new_notes = {file.path for file in files if file.status == "added"}
    # A new note's own words are its author's, and need no row.
    added = [
        statement for statement in added if statement.source or statement.path not in new_notes
    ]
    rows = _origin_rows(db, commit, commit_origin, revisions, added)

    db.execute(f"DELETE FROM renames WHERE old IN {ANY}", (many(new_notes),))
    # An edit that crossed a rename was made under the old path, and a merge has moved it.
    for path, key, identity, day in rows.copy():
        if new_path := moved_to(db, path):
            rows.append((new_path, key, identity, day))

    if commit.operation in _BRINGING_BACK:
        verb = "INSERT OR IGNORE"
    else:
        verb = "REPLACE"
        db.execute(f"DELETE FROM origins WHERE path IN {ANY}", (many(new_notes),))
    creators = [(path, *commit_origin) for path in new_notes]
    db.executemany(f"{verb} INTO creators VALUES (?, ?, ?)", creators)
    db.executemany("REPLACE INTO origins VALUES (?, ?, coalesce(?, 0), coalesce(?, 0))", rows)


def _with_unicode_paths(file: FileChange) -> FileChange:
    old_path = as_unicode(file.old_path) if file.old_path else file.old_path
    return file._replace(path=as_unicode(file.path), old_path=old_path)


def _origin_rows(
    db: sqlite3.Connection,
    commit: Commit,
    commit_origin: _Origin,
    revisions: Sequence[Revision],
    added: Sequence[AddedStatement],
) -> list[_OriginRow]:
    """Credit each added statement. A moved one keeps its origin, and a new one is the commit's."""
    before = {revision.path: revision.before for revision in revisions}
    imported = _imported_changes(db, commit, revisions) if commit.operation == "import" else {}
    rows: list[_OriginRow] = []
    for statement in added:
        if statement.source:
            origin = _origin_of_source(db, statement, before)
        else:
            origin = imported.get(statement.path, commit_origin)
        if origin:
            rows.append((statement.path, statement.key, *origin))
    return rows


def _take_in_rename(db: sqlite3.Connection, file: FileChange) -> None:
    """Move a note's rows to its new path, and record where its earlier paths now lead."""
    paths = file.path, file.old_path
    for table in ("creators", "origins"):
        db.execute(f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?", paths)
    db.execute("UPDATE renames SET new = ? WHERE new = ?", paths)
    db.execute("REPLACE INTO renames (new, old) VALUES (?, ?)", paths)
    db.execute("DELETE FROM renames WHERE old = ?", (file.path,))


def _imported_changes(
    db: sqlite3.Connection, commit: Commit, revisions: Sequence[Revision]
) -> dict[str, _Origin]:
    """Return, by path, who changed each note that is imported again, and when.

    The note's properties name that person, who need not be the member who ran the import.
    """
    origins: dict[str, _Origin] = {}
    for path, before, after in revisions:
        note = Note(path, after)
        if before and note.is_imported:
            name = note.value("updated_by") or note.credited_to
            is_dated = note.updated != Note(path, before).updated
            day = note.updated if note.updated and is_dated else commit.day
            identity = _identity(db, Identity(name, name, "")) if name else None
            origins[path] = identity, day.toordinal()
    return origins


def _origin_of_source(
    db: sqlite3.Connection, moved: AddedStatement, before: dict[str, str]
) -> _Origin | None:
    """Return the origin that a statement had before it was moved.

    None means that it needs no row: it had none, and is still in the same note.
    """
    path, key = moved.source or ("", 0)
    known = db.execute(
        "SELECT identity, day FROM origins WHERE path = ? AND key = ? ORDER BY day DESC",
        (path, key),
    ).fetchone()
    if known:
        return known[0], known[1]
    if path == moved.path:
        return None
    # It had no row, so its author and day are those of the note that it came from.
    creator = db.execute("SELECT identity, day FROM creators WHERE path = ?", (path,)).fetchone()
    identity, day = creator or (None, None)
    note = Note(path, before[path])
    if name := note.credited_to:
        identity = _identity(db, Identity(name, name, ""))
    elif note.is_imported:
        identity = None
    created: date | None = note.created or find_day(path)
    return identity, created.toordinal() if created else day


def _identity(db: sqlite3.Connection, author: Identity) -> int:
    """Return the author's id in `identities`, and add them there if they are new."""
    values = [as_unicode(text or "").lower() for text in author]
    db.execute("INSERT OR IGNORE INTO identities VALUES (NULL, ?, ?, ?)", values)
    found = db.execute("SELECT id FROM identities WHERE (member, name, email) = (?, ?, ?)", values)
    return int(found.fetchone()[0])


def take_in_unsaved(db: sqlite3.Connection, history: History, paths: Sequence[str]) -> None:
    """Mark the statements in these notes that no commit has yet. They were typed in this clone.

    The notes that had such statements before are looked at again, since they may be committed now.
    """
    earlier = [path for (path,) in db.execute("SELECT DISTINCT path FROM unsaved")]
    paths = [path for path in dict.fromkeys([*paths, *earlier]) if not is_private(path)]
    if not paths:
        return
    committed = history.files_at(("HEAD", path) for path in paths)
    with transaction(db):
        for path, data in zip(paths, committed, strict=True):
            keys = _unsaved_keys(db, path, data)
            db.execute(
                f"DELETE FROM unsaved WHERE path = ? AND key NOT IN {ANY}", (path, many(keys))
            )
            rows = [(path, key) for key in keys]
            db.executemany("INSERT OR IGNORE INTO unsaved VALUES (?, ?)", rows)


def _unsaved_keys(db: sqlite3.Connection, path: str, committed: bytes | None) -> list[int]:
    """Return the keys of the statements that the indexed note has, and its commit lacks."""
    if committed is None:
        return []
    row = db.execute(
        "SELECT head || body FROM notes JOIN texts USING (id) WHERE path = ?", (path,)
    ).fetchone()
    if row is None:
        return []
    before, after = _text(committed), row[0]
    if before == after:
        return []
    return [statement.key for statement in added_statements([Revision(path, before, after)])]
