"""What other members changed since my last session."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from chorus.errors import ChorusError
from chorus.model.note import Note
from chorus.model.paths import is_hidden, is_note, is_private
from chorus.model.text import counted
from chorus.ports.history import Commit, FileChange, History
from chorus.vault import Vault, seeds, sessions

_COMMITS_READ = 300
_NOTES_SHOWN = 20
_IN_BULK = "added or changed"


class Touch(NamedTuple):
    path: str
    member: str
    verb: str


def changes_by_others(vault: Vault, last: Note | None) -> list[str]:
    history = vault.backend.history
    since = last.updated if last else None
    touches = _from_commits(vault, history, since) if history else _from_index(vault, since)
    by_path: dict[str, list[Touch]] = {}
    for touch in touches:
        if touch.member != vault.member and (touch.verb == _IN_BULK or _is_news(vault, touch.path)):
            by_path.setdefault(touch.path, []).append(touch)
    news = [found for found in by_path.values() if not _came_and_went(found)]
    lines = [_line(vault, found) for found in news[:_NOTES_SHOWN]]
    if len(news) > _NOTES_SHOWN:
        lines.append(f"… and {counted(len(news) - _NOTES_SHOWN, 'more note')}")
    return lines


def _came_and_went(touches: list[Touch]) -> bool:
    return (touches[-1].verb, touches[0].verb) == ("added", "deleted")


def _line(vault: Vault, touches: list[Touch]) -> str:
    """`touches` are of one note, newest first."""
    path = touches[0].path
    members = ", ".join(dict.fromkeys(touch.member for touch in reversed(touches)))
    if touches[0].verb == _IN_BULK:
        return f"[{members}] {_IN_BULK} {path}"
    note = vault.note(path)
    verb = "deleted" if note is None else touches[-1].verb
    return f"[{members}] {verb} {path}" + (
        f": {note.title}" if note and note.value("title") else ""
    )


def _is_news(vault: Vault, path: str) -> bool:
    if not is_note(path) or is_hidden(path) or is_private(path):
        return False
    if path == seeds.own_path(vault, "preferences"):
        return True  # Nobody else should have touched it.
    route = vault.routes.match(path)
    shown_anyway = (vault.routes["daily"].fill(day=vault.today), vault.routes["group-inbox"].path)
    return not (vault.routes.owner(path) or (route and route.scaffolding) or path in shown_anyway)


def _from_commits(vault: Vault, history: History, since: date | None) -> Iterator[Touch]:
    now_at: dict[str, str] = {}
    for commit in _unseen(vault, history, since):
        member = vault.roster.member_of(commit.author) or commit.author.name
        if commit.operation == "init":
            continue
        files = _without_mended(commit)
        if len(files) > _NOTES_SHOWN:
            yield Touch(f"{len(files):,} files at once", member, _IN_BULK)
        else:
            yield from (Touch(now_at.get(f.path, f.path), member, f.status) for f in files)
        now_at |= {f.old_path: now_at.get(f.path, f.path) for f in files if f.old_path}


def _without_mended(commit: Commit) -> Sequence[FileChange]:
    """The notes whose links followed a rename say nothing new."""
    is_rename = commit.operation == "rename" or commit.subject.startswith("undo: rename:")
    moved = [file for file in commit.files if file.status != "changed"]
    return moved if is_rename and moved else commit.files


def _unseen(vault: Vault, history: History, since: date | None) -> Sequence[Commit]:
    """By commit and not by time: work done offline last week may have arrived today."""
    heartbeat = sessions.heartbeat_of(vault, vault.member)
    seen = heartbeat.value("seen") if heartbeat else ""
    if history.head() in (None, seen):
        return ()
    if re.fullmatch(r"[0-9a-f]{40,64}", seen):
        try:
            return history.commits(f"{seen}..HEAD", limit=_COMMITS_READ, without=vault.member)
        except ChorusError:
            pass  # History was rewritten, and that commit is gone.
    commits = history.commits(limit=_COMMITS_READ, without=vault.member)
    return [c for c in commits if since is None or date.fromtimestamp(c.time) >= since]


def _from_index(vault: Vault, since: date | None) -> Iterator[Touch]:
    """Without history, a note's date and its entries tell who was there."""
    first = since or date.min
    recent = [card for card in vault.index.cards() if card.updated and card.updated >= first]
    for card in sorted(recent, key=lambda card: card.updated or first, reverse=True)[
        :_COMMITS_READ
    ]:
        note = vault.note(card.path) if _is_news(vault, card.path) else None
        if note is None:
            continue
        for entry in reversed(note.entries):
            if not entry.day or entry.day >= first.isoformat():
                yield Touch(card.path, entry.member, "changed")
        if note.author and (note.created or first) >= first:
            yield Touch(card.path, note.author, "added")
