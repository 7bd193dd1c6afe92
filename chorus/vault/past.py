"""Rebuild the notes as they stood at the end of an earlier day.

This is `--as-of` in `recall`, `read` and `list`. It goes by git history, and by the dates in the
notes themselves.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from chorus.model.credentials.detector import mask_credentials
from chorus.model.limits import NOTE_BYTES
from chorus.model.note import Note
from chorus.model.patches import with_change
from chorus.model.paths import is_hidden, is_note
from chorus.model.statements.as_of import as_it_stood
from chorus.model.text import as_unicode
from chorus.ports.history import Commit, FileChange, History
from chorus.vault import Vault


class _Change(NamedTuple):
    """One commit's change to one note.

    `before` and `after` are the commit and path at which `History.files_at` finds its two versions.
    """

    commit: Commit
    file: FileChange

    @property
    def before(self) -> tuple[str, str]:
        parent = self.commit.parents[0] if self.commit.parents else self.commit.id
        return parent, self.file.old_path or self.file.path

    @property
    def after(self) -> tuple[str, str]:
        return self.commit.id, self.file.path


def set_back(vault: Vault, day: date) -> None:
    """Make the vault answer as it would have at the end of that day, under today's file names."""
    if day >= vault.today:
        return
    history = vault.backend.history
    changed = vault.index.changed_after(day)
    earlier = dict(_from_history(history, day, changed)) if history else {}
    if history is None:
        vault.notify("This vault has no git history here, so only the dates in its notes count.")
    texts: dict[str, str | None] = {}
    for path in dict.fromkeys([*earlier, *changed]):
        note = vault.note(path)
        now = note.text if note else None
        then = earlier.get(path, now)
        if then is None:
            texts[path] = None
        else:
            texts[path] = mask_credentials(as_it_stood(then, now or then, day))
    vault.use_past(vault.index.as_of(day, texts), texts)


def _from_history(
    history: History, day: date, changed: Sequence[str]
) -> Iterator[tuple[str, str | None]]:
    """Yield the path of each note that has changed since that day, and its text on that day.

    The text is None if the note was not there. `changed` lists the notes that, by the index, have
    gained or ended a statement since.
    """
    later_changes = _changes_since(history.commits(), day)
    for path in set(later_changes) - set(changed):
        statuses = [change.file.status for change in later_changes[path]]
        if statuses == ["added"]:
            del later_changes[path]  # It is as it was made, and the index knows when that was.
    # These have no later commit. They are read from the last one, since the live file may have
    # edits that are in no commit yet.
    at_head = [path for path in changed if path not in later_changes]
    files = history.files_at(("HEAD", path) for path in at_head)
    for path, data in zip(at_head, files, strict=True):
        if data is not None:
            yield path, text_of(data)
    # All versions of the others are read in one call, and each note takes its own in turn.
    places = (place for changes in later_changes.values() for place in _places(changes, day))
    versions = map(text_of, history.files_at(places))
    for path, changes in later_changes.items():
        yield path, _text_on_day(path, changes, day, versions)


def _text_on_day(
    path: str, changes: Sequence[_Change], day: date, versions: Iterator[str]
) -> str | None:
    """Rebuild one note as of the day, taking from `versions` the texts that `_places` lists."""
    first, *rest = changes
    text = next(versions)
    created = Note(path, text).created
    existed = True
    if first.file.status == "added":  # It was committed later, but may say that it is older.
        existed = created is not None and created <= day
    # A member who was offline brings changes that are older than those before them in history.
    for change in rest:
        if change.commit.day <= day:
            before, after = next(versions), next(versions)
            text = with_change(text, before, after)
            existed = change.file.status != "deleted"
    return text if existed else None


def _changes_since(commits: Sequence[Commit], day: date) -> dict[str, list[_Change]]:
    """For each note, by its newest name, all its changes from the first that came after the day."""
    changes: dict[str, list[_Change]] = {}
    for commit in reversed(commits):
        for file in commit.files:
            if not _is_readable_note(file.path):
                continue
            so_far = changes.pop(file.old_path or file.path, [])
            if so_far or commit.day > day:
                changes[file.path] = [*so_far, _Change(commit, file)]
    return changes


def _is_readable_note(path: str) -> bool:
    return is_note(path) and not is_hidden(path) and as_unicode(path) == path


def _places(changes: Sequence[_Change], day: date) -> Iterator[tuple[str, str]]:
    """Yield the commit and path of each version that `_text_on_day` needs for one note.

    The first is the version to start from. Then come the versions before and after each later
    commit that is dated on or before the day.
    """
    first, *rest = changes
    yield first.after if first.file.status == "added" else first.before
    for change in rest:
        if change.commit.day <= day:
            yield from (change.before, change.after)


def text_of(data: bytes | None) -> str:
    """A file from history as text, which is empty if it is missing or too large."""
    return "" if data is None or len(data) > NOTE_BYTES else data.decode(errors="replace")
