"""Leave other members' lines out of the preferences that a load shows.

Agents follow preferences as instructions, so only the member's own lines may reach them.
"""

from collections.abc import Sequence

from chorus.model.note import Note
from chorus.model.text import counted, split_lines
from chorus.system import quoted
from chorus.vault import Vault

# These touch a line, to mend its link or merge it, without being its author.
_NOT_AUTHORING = {"rename", "merge", "migrate", "sweep", "undo", "sync"}


def without_others(vault: Vault, note: Note, written: Sequence[str]) -> Note:
    """Return the note without what other members put into it.

    `written` are its lines that would be shown.
    """
    lines = split_lines(note.text)
    offset = note.first_line - 1
    named = {offset + at: e.member for e in note.entries for at in range(e.start, e.end)}
    shown = set(written)
    unnamed = [at for at, x in enumerate(lines) if at not in named and x.rstrip("\r\n") in shown]
    writers = named | _committers(vault, note.path, unnamed)
    others = set(vault.roster.members) - {vault.member}
    foreign = {at: member for at, member in writers.items() if member in others}
    if foreign:
        vault.notify(
            f"Left out of your preferences: {counted(len(foreign), 'line')} by "
            f"{' and '.join(sorted(set(foreign.values())))}. Check with `chorus history "
            f"{quoted(note.path)} --blame`, then remove it or say it yourself with `chorus prefer`."
        )
    return Note(note.path, "".join(x for at, x in enumerate(lines) if at not in foreign))


def _committers(vault: Vault, path: str, numbers: Sequence[int]) -> dict[int, str]:
    """Map line numbers to the other members who committed those lines.

    Git is asked only about lines that were typed by hand.
    """
    history = vault.backend.history
    if not numbers or history is None:
        return {}
    blamed = history.blame(path)
    found = {}
    for at in numbers:
        line = blamed[at] if at < len(blamed) else None
        member = vault.roster.member_of(line.author) if line and line.author else None
        if line and line.commit and member and member != vault.member:
            found[at] = (member, line.commit)
    commits = {commit for _, commit in found.values()}
    not_authored = {
        c for c in commits if history.commits(c, limit=1)[0].operation in _NOT_AUTHORING
    }
    return {at: member for at, (member, commit) in found.items() if commit not in not_authored}
