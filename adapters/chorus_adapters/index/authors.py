"""Record in the index who added each note, and who added or reworded each statement, from history.

This happens as commits arrive, so that a recall on an unchanged vault never runs git. The caller
holds the index's lock.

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

# These add only stamped entries or new notes, so their changes need no reading.
_ONLY_STAMPED = {"log", "inbox", "save", "onboard", "init"}
# These bring back what others wrote, which keeps its first author.
_BRINGING_BACK = {"undo", "sync"}
_MENDING_LINKS = {"rename", "merge"}

# An identity's id and a day, either of which may be unknown.
_Origin = tuple[int | None, int | None]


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
    commits = commits[::-1]
    to_read = ((commit, file) for commit in commits for file in _files_to_read(commit))
    places = (place for commit, file in to_read for place in commit.places_of(file))
    texts = map(_text, history.files_at(places))
    with transaction(db):
        if since is None:
            db.execute("DELETE FROM origins")
            db.execute("DELETE FROM renames")
        for done, commit in enumerate(commits, 1):
            _take_in(db, commit, texts)
            if done % 200 == 0 or done == len(commits) >= 200:
                progress("Reading history", done, len(commits))
        remember(db, "credited", head)


def _files_to_read(commit: Commit) -> list[FileChange]:
    """Return the notes in which the commit may have added, reworded or moved a statement."""
    if commit.operation in _ONLY_STAMPED | _BRINGING_BACK or not commit.parents:
        return []
    notes = [file for file in commit.files if is_note(file.path)]
    if all(file.status == "added" for file in notes) or all(f.status == "deleted" for f in notes):
        return []
    return notes


def _text(data: bytes | None) -> str:
    return "" if data is None or len(data) > NOTE_BYTES else data.decode(errors="replace")


def _take_in(db: sqlite3.Connection, commit: Commit, texts: Iterator[str]) -> None:
    files = [
        file._replace(
            path=as_unicode(file.path), old_path=file.old_path and as_unicode(file.old_path)
        )
        for file in commit.files
        if is_note(file.path)
    ]
    if not files:
        return
    own = _identity(db, commit.author), commit.day.toordinal()
    to_read = _files_to_read(commit)
    revisions = [Revision(as_unicode(file.path), next(texts), next(texts)) for file in to_read]
    renamed = [file for file in files if file.old_path]
    for file in renamed:
        _take_in_rename(db, file)
    mends_links = bool(renamed) or commit.operation in _MENDING_LINKS
    added = added_statements(revisions, mends_links=mends_links) if revisions else []
    new_notes = {file.path for file in files if file.status == "added"}
    before = {revision.path: revision.before for revision in revisions}
    imported = _imported_changes(db, commit, revisions) if commit.operation == "import" else {}
    # A new note's own words are its author's, and need no row.
    rows = [
        (each.path, each.key, *origin)
        for each in added
        if each.source or each.path not in new_notes
        if (
            origin := _origin_of_source(db, each, before)
            if each.source
            else imported.get(each.path, own)
        )
    ]
    db.execute(f"DELETE FROM renames WHERE old IN {ANY}", (many(new_notes),))
    # An edit that crossed a rename was made under the old path, and a merge has moved it.
    rows += [(moved, *row[1:]) for row in rows if (moved := moved_to(db, row[0]))]
    if commit.operation in _BRINGING_BACK:
        verb = "INSERT OR IGNORE"
    else:
        verb = "REPLACE"
        db.execute(f"DELETE FROM origins WHERE path IN {ANY}", (many(new_notes),))
    db.executemany(f"{verb} INTO creators VALUES (?, ?, ?)", [(path, *own) for path in new_notes])
    db.executemany("REPLACE INTO origins VALUES (?, ?, coalesce(?, 0), coalesce(?, 0))", rows)


def _take_in_rename(db: sqlite3.Connection, file: FileChange) -> None:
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
    found: dict[str, _Origin] = {}
    for path, before, after in revisions:
        note = Note(path, after)
        if before and note.is_imported:
            name = note.value("updated_by") or note.credited_to
            is_dated = note.updated != Note(path, before).updated
            day = note.updated if note.updated and is_dated else commit.day
            found[path] = _identity(db, Identity(name, name, "")) if name else None, day.toordinal()
    return found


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
    if known or path == moved.path:
        return (known[0], known[1]) if known else None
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
            live = db.execute(
                "SELECT head || body FROM notes JOIN texts USING (id) WHERE path = ?", (path,)
            ).fetchone()
            is_changed = live and data is not None and live[0] != _text(data)
            revisions = [Revision(path, _text(data), live[0])] if is_changed else []
            keys = [each.key for each in added_statements(revisions)]
            db.execute(
                f"DELETE FROM unsaved WHERE path = ? AND key NOT IN {ANY}", (path, many(keys))
            )
            db.executemany("INSERT OR IGNORE INTO unsaved VALUES (?, ?)", [(path, k) for k in keys])
