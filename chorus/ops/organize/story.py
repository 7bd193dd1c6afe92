"""Describe in words what commits changed, for `chorus history --diff`.

This is the part of the operation in `history.py` that words the result, and declares none itself.

A commit's story is a list of lines such as "SSO rollout: active → blocked". Only changes
to memory are described, which means to the notes that CHORUS does not keep for its own use.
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
    """What one commit changed: as lines for a person, and as edits for a program."""

    lines: list[str]
    edits: list[Edit]

    def statements(self, side: str) -> tuple[str, ...]:
        """Return the `old` or the `new` texts, with a property as `key: value`."""
        texts = []
        for edit in self.edits:
            text = edit.old if side == "old" else edit.new
            if text:
                texts.append(f"{edit.property}: {text}" if edit.property else text)
        return tuple(texts)


def stories(vault: Vault, commits: Sequence[Commit]) -> dict[str, Story]:
    """Return the story of each commit, by its id. One that changed no memory has no lines."""
    by_commit: dict[str, Story] = defaultdict(lambda: Story([], []))

    def notes_of(commit: Commit) -> list[FileChange]:
        return [file for file in commit.files if is_memory(vault, file.path)]

    for revised in revisions(vault, commits, lambda commit: notes_of(commit)[:_MOST_NOTES]):
        _add_note(by_commit[revised.commit.id], revised)
    for commit in commits:
        not_compared = len(notes_of(commit)) - _MOST_NOTES
        if not_compared > 0:
            by_commit[commit.id].lines.append(
                f"… and {counted(not_compared, 'more note')}, which are not compared"
            )
        if commit.is_restoring and by_commit[commit.id].lines:
            by_commit[commit.id].lines.insert(0, "brought back what had been written before:")
        if commit.operation == "onboard":
            by_commit[commit.id] = Story(["joined the group, or set up another machine"], [])
        elif commit.operation == "init":
            line = f"set up the vault with {counted(len(commit.files), 'file')}"
            by_commit[commit.id] = Story([line], [])
        elif line := _other_files_line(vault, commit):
            by_commit[commit.id].lines.append(line)
    return by_commit


def _add_note(story: Story, revised: Revised) -> None:
    """Add to a commit's story what it changed in one note."""
    differences = [each for each in revised.differences() if _belongs_in_story(revised, each)]
    path = mask_credentials(revised.file.path)
    for difference in differences:
        edit = Edit(path, difference.verb, difference.property, difference.old, difference.new)
        story.edits.append(edit)
    story.lines += map(one_line, _lines(revised, differences))


def _other_files_line(vault: Vault, commit: Commit) -> str:
    """Return a line that names the changed files which are not memory, or "" if there are none."""
    paths = [file.path for file in commit.files if _is_other_file(vault, file.path)]
    if not paths:
        return ""
    return f"files: {shorten(mask_credentials(', '.join(paths[:20])), 300)}"


def _is_other_file(vault: Vault, path: str) -> bool:
    """Return whether a file is neither memory nor a heartbeat, which changes with each session."""
    route = vault.routes.match(path)
    return not is_memory(vault, path) and not (route and route.kind == "heartbeat")


def _belongs_in_story(revised: Revised, difference: Difference) -> bool:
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


def _first_words(revised: Revised, differences: Sequence[Difference]) -> str | None:
    """Return the statement of a new note that says best what it is about."""
    added = {difference.new for difference in differences}
    statements = statements_of(Note("", mask_credentials(revised.after)))
    credited = [Credited(each, None, None) for each in statements if each.text in added]
    more_than_dates_or_links = [each for each in credited if not is_bare(each)]
    first = leading(more_than_dates_or_links or credited)
    return first.statement.text if first else None


def _lines(revised: Revised, differences: Sequence[Difference]) -> Iterator[str]:
    """Yield the lines that say what a commit did to one note."""
    file, title = revised.file, shorten(revised.title, 100)
    note = Note(file.path, revised.after)
    if file.status == "deleted":
        yield f"{title}: deleted"
    elif revised.commit.operation == "log":
        for difference in differences:
            yield f"logged “{shorten(one_line(difference.new or ''), 300)}”"
    elif file.status == "added" and (note.agent_written or not note.entries):
        yield f"{title}: {_describe_new_note(revised, note, differences)}"
    else:
        for change in _describe_changes(revised, differences):
            yield f"{title}: {change}"


def _describe_new_note(revised: Revised, note: Note, differences: Sequence[Difference]) -> str:
    """Return words such as `new decision, “We need row locks.”`."""
    first_words = _first_words(revised, differences)
    quotation = f", “{shorten(one_line(first_words), 200)}”" if first_words else ""
    kind = shorten(mask_credentials(note.kind).strip("[]"), 40) or "note"
    verb = "imported" if revised.commit.operation == "import" else "new"
    return f"{verb} {kind}{quotation}"


def _describe_changes(revised: Revised, differences: Sequence[Difference]) -> Iterator[str]:
    """Yield a note's move or rename, if it had one, and then its first differences."""
    if old_path := revised.file.old_path:
        old_title = mask_credentials(Note(old_path, revised.before).title)
        if old_title == revised.title and stem(old_path) == stem(revised.file.path):
            yield f"moved from {mask_credentials(old_path)}"
        else:
            yield f"renamed from {shorten(old_title, 100)}"
        differences = [each for each in differences if each.property not in ("title", "aliases")]
    for difference in differences[:_MOST_LINES]:
        yield in_words(difference)
    if len(differences) > _MOST_LINES:
        yield f"… and {counted(len(differences) - _MOST_LINES, 'more change')}"
