"""Leave other members' lines out of the preferences that a load shows.

Agents follow preferences as instructions, so only the member's own lines may reach them.
`parts.py` calls this as it builds that section.
"""

from collections.abc import Sequence

from chorus.model.note import Note
from chorus.model.text import counted, split_lines
from chorus.system import quoted
from chorus.vault import Vault

# These operations touch a line, to mend its link or merge it, without being its author.
_NOT_AUTHORING = {"rename", "merge", "migrate", "sweep", "undo", "sync"}


def without_others(vault: Vault, note: Note, written: Sequence[str]) -> Note:
    """Return the note without what other members put into it.

    `written` are its lines that would be shown. An entry's stamp says who wrote it, and for the
    other lines git is asked.
    """
    lines = split_lines(note.text)
    stamped = _entry_authors(note)
    shown = set(written)
    shown_numbers = [at for at, line in enumerate(lines) if line.rstrip("\r\n") in shown]
    unstamped = [at for at in shown_numbers if at not in stamped]
    writers = stamped | _committers(vault, note.path, unstamped)
    others = set(vault.roster.members) - {vault.member}
    foreign = {at: member for at, member in writers.items() if member in others}
    if foreign:
        vault.notify(
            f"Left out of your preferences: {counted(len(foreign), 'line')} by "
            f"{' and '.join(sorted(set(foreign.values())))}. Check with `chorus history "
            f"{quoted(note.path)} --blame`, then remove it or say it yourself with `chorus prefer`."
        )
    return Note(note.path, "".join(line for at, line in enumerate(lines) if at not in foreign))


def _entry_authors(note: Note) -> dict[int, str]:
    """Map the number of each line of an entry, from 0 in the whole file, to the entry's member."""
    head_lines = note.first_line - 1
    authors = {}
    for entry in note.entries:
        for at in range(entry.start, entry.end):
            authors[head_lines + at] = entry.member
    return authors


def _committers(vault: Vault, path: str, numbers: Sequence[int]) -> dict[int, str]:
    """Map those of the line numbers that another member wrote, by `git blame`, to that member."""
    history = vault.backend.history
    if not numbers or history is None:
        return {}
    blamed = history.blame(path)
    member_at: dict[int, str] = {}
    commit_at: dict[int, str] = {}
    for at in numbers:
        if at >= len(blamed):
            continue
        author, commit = blamed[at].author, blamed[at].commit
        member = vault.roster.member_of(author) if author else None
        if commit and member and member != vault.member:
            member_at[at], commit_at[at] = member, commit
    not_authored = set()
    for commit_id in set(commit_at.values()):
        if history.commits(commit_id, limit=1)[0].operation in _NOT_AUTHORING:
            not_authored.add(commit_id)
    return {at: member for at, member in member_at.items() if commit_at[at] not in not_authored}
