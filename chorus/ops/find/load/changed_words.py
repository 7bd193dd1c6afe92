"""List what others changed in this member's statements, in the group profile and in skill notes.

`for_you.py` shows these lines in a load. Successive changes to one statement that the member has
not seen are joined into one, so that a load never reports a state that has passed.

The group profile and the skill notes, which hold procedures, are called steering notes, since they
guide every member's agents. A change to one concerns this member whoever wrote the old words.

`changes.py` is for another section, which only names the notes that others changed.
"""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from chorus.model.credentials.detector import mask_credentials
from chorus.model.note import Note
from chorus.model.review.differences import Difference, Verb, signed_differences
from chorus.model.review.wording import in_words
from chorus.model.search.question import Filters
from chorus.model.statements.authorship import credit
from chorus.model.statements.endings import STRIKE, Ending, How, Said
from chorus.model.statements.find import key_of, statements_of
from chorus.model.statements.rewording import without_links
from chorus.model.tasks.assignees import assignees
from chorus.model.tasks.find import is_task, read_task
from chorus.model.tasks.replies import read_reply
from chorus.model.text import shorten
from chorus.ops.find.load.lines import MOST_NEWS, news_line
from chorus.ops.find.load.seen import LOOK_BACK, Seen
from chorus.ports.history import Commit, FileChange
from chorus.vault import Vault
from chorus.vault.gist import gist, standing
from chorus.vault.revisions import Revised, committer, revisions

# These operations add to a log, or move and mend what is there without rewording it.
_NOT_REWORDING = {
    "log",
    "inbox",
    "save",
    "onboard",
    "init",
    "rollup",
    "rename",
    "merge",
    "migrate",
    "sweep",
}
# The kinds of steering notes, each with the words by which a line names it.
_STEERING = {"group-profile": "the group profile", "skill": "the skill"}
_NEW_NOTE, _DELETED_NOTE = "new note", "deleted note"  # the verbs for a whole note
# A note's author is told of a change to these, whoever set them first.
_STATUS_PROPERTIES = ("status", "superseded_by")


class ChangedWords(NamedTuple):
    """One change that is still to be shown. It is stored as JSON between loads."""

    path: str
    by: str  # a member, or after joining "alice and bob"
    day: str
    verb: str  # a `Verb`, or one of the two for a whole note
    old: str | None = None  # of a deleted note, its title
    new: str | None = None
    property: str | None = None
    reason: str | None = None


def changed_words(vault: Vault, seen: Seen, name: str) -> list[str]:
    """Return a line for each change that the member has not been shown, newest first.

    The lines after the first `MOST_NEWS` are empty, since the caller only counts them.

    `seen` is this machine's record of what earlier loads have shown. A change whose line this load
    does not show is kept there for the next, in the list called `name`.
    """
    told: list[tuple[ChangedWords, str]] = []
    for change in reversed(_unseen_changes(vault, seen, name)):
        line = _line(vault, change) if len(told) < MOST_NEWS else ""
        if line is not None:
            told.append((change, line))
    for change, line in reversed(told):
        seen.keep_unless_shown(line or None, name, change)
    return [line for _, line in told]


def _unseen_changes(vault: Vault, seen: Seen, name: str) -> list[ChangedWords]:
    """Return the changes that earlier loads left waiting and the new ones, oldest first."""
    waiting = [ChangedWords(*record) for record in seen.waiting(name)]
    changes = [change._replace(path=seen.current_path(change.path)) for change in waiting]
    new = _from_history(vault, seen) if vault.backend.history else _from_notes(vault, seen)
    paths = {change.path for change in changes}
    for change, is_for_me in new:
        if change.path in paths:
            _join(changes, change, is_for_me)
        elif is_for_me:
            changes.append(change)
            paths.add(change.path)
    return changes


def _join(changes: list[ChangedWords], later: ChangedWords, is_for_me: bool) -> None:
    """Add a change, or fold it into the unseen one that it continues or takes back.

    A to B and then B to C become A to C. A to B and then B to A leave nothing.
    """
    for at, first in enumerate(changes):
        if first.path != later.path:
            continue
        if first.verb == _NEW_NOTE:
            return  # A new note is shown with its latest text anyway.
        if first.verb == _DELETED_NOTE and later.verb == _NEW_NOTE:
            del changes[at]
            return
        if _follows_on(first, later):
            del changes[at]
            if first.old != later.new:
                changes.append(_combined(first, later))
            return
    if is_for_me:
        changes.append(later)


def _follows_on(first: ChangedWords, later: ChangedWords) -> bool:
    """Whether `later` changes the text that `first` wrote, or puts back what `first` removed."""
    if first.property != later.property:
        return False
    if later.old is not None:
        return first.new == later.old
    return first.new is None and first.old == later.new


def _combined(first: ChangedWords, later: ChangedWords) -> ChangedWords:
    """Make one change from the old text of `first` to the new text of `later`."""
    verb = later.verb
    if not first.old:
        verb = Verb.ADDED
    elif later.new:
        verb = Verb.CHANGED
    by = later.by if later.by in first.by.split(" and ") else f"{first.by} and {later.by}"
    return later._replace(old=first.old, verb=verb, by=by)


def _steering_kind(vault: Vault, path: str) -> str | None:
    route = vault.routes.match(path)
    return route.kind if route and route.kind in _STEERING else None


def _from_history(vault: Vault, seen: Seen) -> Iterator[tuple[ChangedWords, bool]]:
    """Yield each change, oldest first, and whether it concerns this member."""

    def files_of(commit: Commit) -> list[FileChange]:
        if commit.operation in _NOT_REWORDING or committer(vault, commit) == vault.member:
            return []
        files = [file for file in commit.files if _steering_kind(vault, file.path)]
        if commit.operation == "undo":  # It may bring back a note that was deleted.
            files += commit.files
        elif commit.operation not in ("triage", "sync"):  # These only move text.
            files += [file for file in commit.files if file.status != "added"]
        return list(dict.fromkeys(files))

    for revised in revisions(vault, seen.commits[::-1], files_of):
        path = seen.current_path(revised.file.path)
        change = ChangedWords(path, committer(vault, revised.commit), f"{revised.commit.day}", "")
        is_steering = _steering_kind(vault, path) is not None
        if revised.file.status == "added":
            yield change._replace(verb=_NEW_NOTE), is_steering
        elif revised.file.status == "deleted":
            is_mine = _holds_my_words(vault, Note(path, revised.before))
            yield change._replace(verb=_DELETED_NOTE, old=revised.title), is_steering or is_mine
        elif is_steering or _may_hold_my_words(vault, path, revised):
            for difference in _without_answered(revised.differences()):
                is_for_me = is_steering or _is_mine(vault, path, difference)
                yield _with_difference(change, difference), is_for_me


def _from_notes(vault: Vault, seen: Seen) -> Iterator[tuple[ChangedWords, bool]]:
    """Yield the changes as `_from_history` does, for a vault without git history.

    Only changes that the notes themselves record with a member and a day can be found, such as a
    statement that was replaced or retracted.
    """
    since = seen.since or vault.today
    first_day = since - LOOK_BACK  # A queued write arrives later than its day.
    for path in vault.index.select(Filters(since=first_day)):
        for change, is_for_me in _recorded_in(vault, path, since, first_day):
            without_path = change[1:]  # A rename must not make the change new again.
            key = f"{_key(str(without_path)):x}"
            if change.by != vault.member and seen.is_new(path, key):
                seen.pass_over(path, key)  # From here on it waits with the others.
                yield change, is_for_me


def _recorded_in(
    vault: Vault, path: str, since: date, first_day: date
) -> list[tuple[ChangedWords, bool]]:
    """List the changes that one note records from `first_day` on, as `_from_notes` yields them.

    A skill note that dates from `since` or later is also listed as new.
    """
    kind = _steering_kind(vault, path)
    is_steering = kind is not None
    page = vault.index.page(path, Filters(author=None if is_steering else vault.member))
    if page is None or not (is_steering or STRIKE in page.body):
        return []
    note = Note(path, mask_credentials(page.head + page.body))
    changes = []
    for (by, day), difference in signed_differences(note):
        if day and day >= first_day:
            change = _with_difference(ChangedWords(path, by or "", f"{day}", ""), difference)
            changes.append((change, is_steering or _is_mine(vault, path, difference)))
    if kind == "skill" and page.day and page.day >= since:
        changes.insert(0, (ChangedWords(path, note.author or "", f"{page.day}", _NEW_NOTE), True))
    return changes


def _with_difference(change: ChangedWords, difference: Difference) -> ChangedWords:
    reason = difference.ending.reason if difference.ending else None
    return change._replace(
        verb=difference.verb,
        old=difference.old,
        new=difference.new,
        property=difference.property,
        reason=reason,
    )


def _without_answered(differences: list[Difference]) -> list[Difference]:
    """Leave out the reasons for retractions, and ticked tasks if a reply was added.

    The load already shows the reply, as a mention.
    """
    is_answered = any(
        each.verb is Verb.ADDED and read_reply(each.new or "") for each in differences
    )
    told = (each for each in differences if each.property != "retracted_reason")
    return [each for each in told if not (is_answered and each.verb is Verb.TICKED)]


def _holds_my_words(vault: Vault, note: Note) -> bool:
    return vault.member in (note.author, *(entry.member for entry in note.entries))


def _may_hold_my_words(vault: Vault, path: str, revised: Revised) -> bool:
    """A quick test that spares most notes from being compared."""
    mine = Filters(author=vault.member, everything=True)
    return vault.member in revised.before.lower() or vault.index.page(path, mine) is not None


def _is_mine(vault: Vault, path: str, difference: Difference) -> bool:
    """Return whether a difference concerns this member.

    It does if they made the old statement, if that was a task assigned to them, or if it is in the
    `status` or `superseded_by` of a note that they created.
    """
    page, was = vault.index.page(path, Filters(everything=True)), difference.was
    own = Said(page.card.author if page else None)
    if difference.property in _STATUS_PROPERTIES and own.author == vault.member:
        return True
    if was is None:
        return False
    if is_task(was) and vault.member in assignees(read_task(was).namings, vault.roster.members):
        return True
    return credit([was], own, page.reworded if page else {})[0].author == vault.member


def _line(vault: Vault, change: ChangedWords) -> str | None:
    """Return the load's line for a change, or None if the note no longer reflects that change."""
    page = vault.index.page(change.path, Filters(everything=True))
    kind = _steering_kind(vault, change.path)
    title = shorten(page.card.title if page else change.old or "", 100)
    if kind == "group-profile":
        name = _STEERING[kind]
    elif kind:
        name = f"{_STEERING[kind]} {title}"
    else:
        name = title
    where = f"{name.strip()} ({change.path})"
    if change.verb == _DELETED_NOTE:
        return None if page else news_line(change.by, change.day, f"deleted {where}")
    if page is None or (page.card.retracted and change.property != "status"):
        return None
    if change.verb == _NEW_NOTE:
        return news_line(change.by, change.day, f"added {where} {gist(standing(vault, page), 300)}")
    if not _still_holds(change, Note(change.path, mask_credentials(page.head + page.body))):
        return None
    ending = Ending(How.RETRACTED, reason=change.reason)
    verb = Verb(change.verb)
    words = in_words(Difference(verb, change.old, change.new, change.property, ending=ending))
    return news_line(change.by, change.day, f"in {where}: {words}")


def _still_holds(change: ChangedWords, note: Note) -> bool:
    """Return whether the note still says it. If not, this member has changed it since."""
    if change.property:
        values = note.property_texts.get(note.key(change.property), ())
        return ", ".join(values) == (change.new or "")
    texts = [each.text for each in statements_of(note) if not each.ending]
    keys = {_key(text) for text in texts}
    return _key(change.new) in keys if change.new else _key(change.old or "") not in keys


def _key(text: str) -> int:
    """Return a statement's key without its links, which a rename may have changed."""
    return key_of(without_links(text))
