"""Describe in words what commits changed, for `chorus history --diff`.

A commit's story is a list of lines such as "SSO rollout: active → blocked".
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chorus.model.credentials.detector import mask_credentials
from chorus.model.note import Note
from chorus.model.paths import stem
from chorus.model.review.differences import Difference
from chorus.model.review.wording import in_words
from chorus.model.search.answer import is_bare
from chorus.model.statements.authorship import Credited
from chorus.model.statements.find import BOOKKEEPING, Statement, statements_of
from chorus.model.text import counted, one_line, shorten
from chorus.ports.history import Commit, FileChange
from chorus.vault import Vault
from chorus.vault.gist import leading
from chorus.vault.revisions import Revised, is_memory, revisions

_MOST_NOTES = 50  # of one commit
_MOST_LINES = 12  # of the story of one note in one commit


@dataclass(frozen=True)
class Edit:
    """One statement or property that a commit added, removed or changed."""

    path: str
    verb: str  # added, removed, changed, replaced, retracted or ticked
    property: str | None  # If it is set, `old` and `new` are its values.
    old: str | None
    new: str | None


@dataclass
class Story:
    lines: list[str]
    edits: list[Edit]

    def statements(self, side: str) -> tuple[str, ...]:
        """Return the `old` or the `new` texts, with a property as `key: value`."""
        texts = ((each.property, each.old if side == "old" else each.new) for each in self.edits)
        return tuple(f"{name}: {text}" if name else text for name, text in texts if text)


def stories(vault: Vault, commits: Sequence[Commit]) -> dict[str, Story]:
    """Return the story of each commit, by its id. One that changed no memory has no lines."""
    told: dict[str, Story] = defaultdict(lambda: Story([], []))

    def notes_of(commit: Commit) -> list[FileChange]:
        return [file for file in commit.files if is_memory(vault, file.path)]

    for revised in revisions(vault, commits, lambda commit: notes_of(commit)[:_MOST_NOTES]):
        found = [each for each in revised.differences() if _is_told(revised, each)]
        story, path = told[revised.commit.id], mask_credentials(revised.file.path)
        story.edits += [Edit(path, each.verb, each.property, each.old, each.new) for each in found]
        story.lines += map(one_line, _lines(revised, found))
    for commit in commits:
        if (more := len(notes_of(commit)) - _MOST_NOTES) > 0:
            told[commit.id].lines.append(
                f"… and {counted(more, 'more note')}, which are not compared"
            )
        if commit.is_restoring and told[commit.id].lines:
            told[commit.id].lines.insert(0, "brought back what had been written before:")
        if commit.operation == "onboard":
            told[commit.id] = Story(["joined the group, or set up another machine"], [])
        elif commit.operation == "init":
            told[commit.id] = Story(
                [f"set up the vault with {counted(len(commit.files), 'file')}"], []
            )
        elif others := [f.path for f in commit.files if _is_other_file(vault, f.path)]:
            told[commit.id].lines.append(
                f"files: {shorten(mask_credentials(', '.join(others[:20])), 300)}"
            )
    return told


def _is_other_file(vault: Vault, path: str) -> bool:
    route = vault.routes.match(path)
    return not is_memory(vault, path) and not (route and route.kind == "heartbeat")


def _is_told(revised: Revised, difference: Difference) -> bool:
    """Return whether a difference belongs in the story.

    For a note that was added or deleted whole, routine properties such as its author do not.
    """
    is_whole = revised.file.status in ("added", "deleted")
    if is_whole and revised.commit.operation == "log":  # The rest is the daily note's template.
        return difference.new in {each.text for each in _entries(revised)}
    return not (is_whole and difference.property in {*BOOKKEEPING, "author"})


def _entries(revised: Revised) -> list[Statement]:
    note = Note(revised.file.path, mask_credentials(revised.after))
    return [each for each in statements_of(note) if each.stamp]


def _first_words(revised: Revised, found: Sequence[Difference]) -> str | None:
    """Return the statement of a new note that says best what it is about."""
    added = {each.new for each in found}
    statements = statements_of(Note("", mask_credentials(revised.after)))
    credited = [Credited(each, None, None) for each in statements if each.text in added]
    first = leading([each for each in credited if not is_bare(each)] or credited)
    return first.statement.text if first else None


def _lines(revised: Revised, found: Sequence[Difference]) -> Iterator[str]:
    file, title = revised.file, shorten(revised.title, 100)
    note = Note(file.path, revised.after)
    if file.status == "deleted":
        yield f"{title}: deleted"
    elif revised.commit.operation == "log":
        yield from (f"logged “{shorten(one_line(each.new or ''), 300)}”" for each in found)
    elif file.status == "added" and (note.agent_written or not note.entries):
        first = _first_words(revised, found)
        start = f", “{shorten(one_line(first), 200)}”" if first else ""
        kind = shorten(mask_credentials(note.kind).strip("[]"), 40) or "note"
        verb = "imported" if revised.commit.operation == "import" else "new"
        yield f"{title}: {verb} {kind}{start}"
    else:
        if file.old_path:
            was = mask_credentials(Note(file.old_path, revised.before).title)
            moved = f"moved from {mask_credentials(file.old_path)}"
            is_moved = was == revised.title and stem(file.old_path) == stem(file.path)
            yield f"{title}: {moved if is_moved else f'renamed from {shorten(was, 100)}'}"
            found = [each for each in found if each.property not in ("title", "aliases")]
        yield from (f"{title}: {in_words(each)}" for each in found[:_MOST_LINES])
        if len(found) > _MOST_LINES:
            yield f"{title}: … and {counted(len(found) - _MOST_LINES, 'more change')}"
