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
    commit: Commit
    file: FileChange

    @property
    def before(self) -> tuple[str, str]:
        return (*self.commit.parents, self.commit.id)[0], self.file.old_path or self.file.path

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
        now = note.text if (note := vault.note(path)) else None
        then = earlier.get(path, now)
        texts[path] = (
            None if then is None else mask_credentials(as_it_stood(then, now or then, day))
        )
    vault.use_past(vault.index.as_of(day, texts), texts)


def _from_history(
    history: History, day: date, changed: Sequence[str]
) -> Iterator[tuple[str, str | None]]:
    """The text on that day of each note that has changed since. None if it was not there."""
    later = _changes_since(history.commits(), day)
    for path in set(later) - set(changed):
        if [change.file.status for change in later[path]] == ["added"]:
            del later[path]  # It is as it was made, and the index knows when that was.
    untouched = [path for path in changed if path not in later]
    # The live file may have edits that are in no commit yet.
    for path, data in zip(untouched, history.files_at(("HEAD", p) for p in untouched), strict=True):
        if data is not None:
            yield path, text_of(data)
    places = (place for changes in later.values() for place in _places(changes, day))
    texts = map(text_of, history.files_at(places))
    for path, (first, *rest) in later.items():
        text = next(texts)
        created = Note(path, text).created
        is_there = first.file.status != "added" or (created is not None and created <= day)
        # A member who was offline brings changes that are older than those before them in history.
        for change in (each for each in rest if each.commit.day <= day):
            text = with_change(text, next(texts), next(texts))
            is_there = change.file.status != "deleted"
        yield path, text if is_there else None


def _changes_since(commits: Sequence[Commit], day: date) -> dict[str, list[_Change]]:
    """For each note, by its newest name, all its changes from the first that came after the day."""
    changes: dict[str, list[_Change]] = {}
    for commit in reversed(commits):
        for file in commit.files:
            if (
                is_note(file.path)
                and not is_hidden(file.path)
                and as_unicode(file.path) == file.path
            ):
                so_far = changes.pop(file.old_path or file.path, [])
                if so_far or commit.day > day:
                    changes[file.path] = [*so_far, _Change(commit, file)]
    return changes


def _places(changes: Sequence[_Change], day: date) -> Iterator[tuple[str, str]]:
    """Yield the commit and path of each version that `_from_history` reads for one note.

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
