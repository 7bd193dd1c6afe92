"""List the notes that other members have changed, for the "Changed by others" section of a load.

`Seen` is this machine's record of what earlier loads have shown, and those changes are left out.
`parts.py` adds the section to the load. It only names the notes: `changed_words.py` tells what
others changed in the member's own statements.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from chorus.errors import ChorusError
from chorus.model.names import fingerprint
from chorus.model.paths import is_hidden, is_note, is_private
from chorus.model.text import counted
from chorus.ops.find.load.lines import news_line
from chorus.ops.find.load.seen import Seen
from chorus.ports.history import Commit, FileChange, History
from chorus.vault import Vault, seeds, sessions

_COMMITS_READ = 300
_NOTES_SHOWN = 20
_IN_BULK = "added or changed"  # the verb for a commit with too many files to list
_WAITING_LIST = "changed-notes"  # under which `Seen` keeps the changes that wait for the next load


class NoteChange(NamedTuple):
    """This records that a member added, changed, renamed or deleted one note."""

    path: str  # with `_IN_BULK`, words such as "25 files at once"
    member: str
    verb: str


def changes_by_others(vault: Vault, seen: Seen) -> list[str]:
    """Return a quoted line for each changed note, newest first.

    The changes also go to `seen`, which keeps them for the next load if this one cuts their line.
    """
    news = _changes_by_note(vault, seen)
    lines = [news_line(None, None, _line(vault, changes)) for changes in news[:_NOTES_SHOWN]]
    if len(news) > _NOTES_SHOWN:
        more = counted(len(news) - _NOTES_SHOWN, "more note")
        lines.append(f"… and {more}: `chorus history --diff`")
    for at, changes in enumerate(news[:_COMMITS_READ]):
        line = lines[min(at, _NOTES_SHOWN)]  # The last line stands for all the further notes.
        for change in changes:
            seen.keep_unless_shown(line, _WAITING_LIST, change)
    return lines


def _changes_by_note(vault: Vault, seen: Seen) -> list[list[NoteChange]]:
    """Group the new changes, and those that earlier loads had no room for, by their note."""
    history = vault.backend.history
    new = list(_from_commits(vault, history, seen) if history else _from_index(vault, seen))
    waiting = [
        NoteChange(seen.current_path(path), *rest) for path, *rest in seen.waiting(_WAITING_LIST)
    ]
    by_path: dict[str, list[NoteChange]] = {}
    for change in dict.fromkeys(new + waiting):
        if change.member == vault.member:
            continue
        if change.verb == _IN_BULK or _is_news(vault, change.path):
            by_path.setdefault(change.path, []).append(change)
    return [changes for changes in by_path.values() if not _came_and_went(vault, changes)]


def _came_and_went(vault: Vault, changes: list[NoteChange]) -> bool:
    """Return whether a note was added and then deleted or retracted, all unseen."""
    newest, oldest = changes[0], changes[-1]
    if oldest.verb != "added":
        return False
    if newest.verb == "deleted":
        return True
    return len(changes) > 1 and _is_retracted(vault, newest.path)


def _is_retracted(vault: Vault, path: str) -> bool:
    return any(card.retracted for card in vault.index.cards([path]))


def _line(vault: Vault, changes: list[NoteChange]) -> str:
    """Describe the changes to one note, which are given newest first."""
    path = changes[0].path
    members = ", ".join(dict.fromkeys(change.member for change in reversed(changes)))
    if changes[0].verb == _IN_BULK:
        return f"[{members}] {_IN_BULK} {path}"
    note = vault.note(path)
    if note and note.retracted:
        return f"[{members}] changed {path}, which is retracted"
    verb = changes[-1].verb
    if note is None:
        verb = "deleted"
    elif verb == "deleted":
        verb = "restored"
    title = f": {note.title}" if note and note.value("title") else ""
    return f"[{members}] {verb} {path}{title}"


def _is_news(vault: Vault, path: str) -> bool:
    """Return whether a change to this file is worth listing."""
    if not is_note(path) or is_hidden(path) or is_private(path):
        return False
    if path == seeds.own_path(vault, "preferences"):
        return True  # Nobody else should have touched it.
    route = vault.routes.match(path)
    shown_anyway = (vault.routes["daily"].fill(day=vault.today), vault.routes["group-inbox"].path)
    is_scaffolding = route is not None and route.scaffolding
    return not (vault.routes.owner(path) or is_scaffolding or path in shown_anyway)


def _from_commits(vault: Vault, history: History, seen: Seen) -> Iterator[NoteChange]:
    """Yield the changes in the unread commits, newest first, each under the note's present path."""
    if seen.is_first_here:
        commits = _since_last_session(vault, history, seen.since)
    else:
        commits = seen.commits
    now_at: dict[str, str] = {}  # the present path for each one that a later commit renamed
    for commit in commits:
        member = vault.roster.member_of(commit.author) or commit.author.name
        if commit.operation == "init" or commit.is_restoring:
            continue
        files = _without_link_updates(commit)
        if len(files) > _NOTES_SHOWN:
            yield NoteChange(f"{len(files):,} files at once", member, _IN_BULK)
        else:
            for file in files:
                path = now_at.get(file.path) or vault.index.moved_to(file.path) or file.path
                yield NoteChange(path, member, file.status)
        now_at |= {f.old_path: now_at.get(f.path, f.path) for f in files if f.old_path}


def _without_link_updates(commit: Commit) -> Sequence[FileChange]:
    """Return a commit's files, without those in which a rename only updated links."""
    is_rename = commit.operation == "rename" or commit.subject.startswith("undo: rename:")
    moved = [file for file in commit.files if file.status != "changed"]
    return moved if is_rename and moved else commit.files


def _since_last_session(vault: Vault, history: History, since: date | None) -> Sequence[Commit]:
    """Return the others' commits since the last saved session, for a machine's first load.

    This goes by commit and not by time, since work done offline last week may have arrived today.
    """
    heartbeat = sessions.heartbeat_of(vault, vault.member)
    # `save` has recorded there the newest shared commit of its time.
    seen_commit = heartbeat.value("seen") if heartbeat else ""
    if history.head() in (None, seen_commit):
        return ()
    if re.fullmatch(r"[0-9a-f]{40,64}", seen_commit):
        try:
            return history.commits(
                f"{seen_commit}..HEAD", limit=_COMMITS_READ, without=vault.member
            )
        except ChorusError:
            pass  # History was rewritten, and that commit is gone.
    commits = history.commits(limit=_COMMITS_READ, without=vault.member)
    return [commit for commit in commits if since is None or commit.day >= since]


def _from_index(vault: Vault, seen: Seen) -> Iterator[NoteChange]:
    """Infer the changes from notes' dates and entries, for a backend without history."""
    since = seen.since or date.min
    for path in _updated_since(vault, since)[:_COMMITS_READ]:
        note = vault.note(path) if _is_news(vault, path) else None
        if note is None:
            continue
        version = fingerprint(note.text)
        if not seen.is_new(note.path, version):
            continue
        seen.pass_over(note.path, version)
        for entry in reversed(note.entries):
            if not entry.day or entry.day >= since.isoformat():
                yield NoteChange(path, entry.member, "changed")
        if note.author and (note.created is None or note.created >= since):
            yield NoteChange(path, note.author, "added")


def _updated_since(vault: Vault, day: date) -> list[str]:
    """List the notes that were updated on that day or later and not retracted, newest first."""
    cards = [card for card in vault.index.cards() if card.updated and card.updated >= day]
    cards.sort(key=lambda card: card.updated or day, reverse=True)
    return [card.path for card in cards if not card.retracted]
