"""Show who changed what and when, for `chorus history`: by commit, or with `--blame` by line.

With `--diff` each commit gets a story from `story.py`, which says in words what it did.
It only reads, but is here beside `undo`, which describes the commit that it reverts by `change_of`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from datetime import date, datetime

from chorus.errors import NotFound, UsageError
from chorus.model.credentials.detector import mask_credentials
from chorus.model.days import day_near
from chorus.model.markdown.entries import find_entries
from chorus.model.paths import check_visible, is_note
from chorus.model.search.periods import find_period
from chorus.model.text import counted
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.organize.story import Edit, stories
from chorus.ops.result import Result
from chorus.ports.history import Commit, Identity
from chorus.vault import Vault
from chorus.vault.key_history import verified_members
from chorus.vault.lookup import find_note
from chorus.vault.member_lookup import named_member
from chorus.vault.others_preferences import notify_of_others_preferences


@dataclass(frozen=True)
class Change:
    """A change is a commit, or with `blame` one line.

    An uncommitted line has no commit, member or time.
    """

    commit: str | None
    member: str | None
    author: str | None  # the name in git, which is all there is for a stranger
    time: str | None  # ISO 8601, in the group's time zone
    operation: str | None = None
    summary: str = ""
    paths: tuple[str, ...] = ()
    line: int | None = None
    text: str | None = None
    verified: bool = False  # whether one of the member's own keys signed the commit
    # These four are filled with `diff`. The first two hold statements, and `key: value`.
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()
    story: tuple[str, ...] = ()  # such as "SSO rollout: active → blocked"


@dataclass(frozen=True)
class Changes(Result):
    path: str | None
    changes: tuple[Change, ...]


@dataclass(frozen=True)
class HistoryOperation(VaultOperation[Changes]):
    """List the newest changes of the vault or a note, or with `blame` who wrote each line.

    `since` is a day, or words such as "last week". `diff` adds what each change did, in words.
    """

    effect = Effect.READS

    note: str | None = None
    _: KW_ONLY
    blame: bool = False
    limit: int = 50
    since: str | date | None = None
    by: str | None = None
    diff: bool = False

    def run(self, vault: Vault) -> Changes:
        self._check_arguments()
        history = vault.history
        since = _first_day(vault, self.since)
        member = None if self.by is None else named_member(vault, self.by)
        if self.blame and self.note is not None:
            return _blame(vault, self.note)
        path = None if self.note is None else _present_or_deleted(vault, self.note)
        is_filtered = since is not None or member is not None
        commits = history.commits(path=path, limit=None if is_filtered else self.limit)
        commits = [commit for commit in commits if _is_wanted(vault, commit, since, member)]
        if len(commits) > self.limit:
            more = counted(len(commits) - self.limit, "earlier change")
            vault.notify(f"Left out: {more}. Raise --limit to see them.")
        return Changes(path, _described(vault, commits[: self.limit], diff=self.diff))

    def _check_arguments(self) -> None:
        if self.limit < 1:
            raise UsageError("Give a --limit of 1 or more.")
        if self.blame and self.note is None:
            raise UsageError("Say which note to explain: `chorus history NOTE --blame`.")
        if self.blame and (self.since or self.by or self.diff):
            raise UsageError("--blame shows every line, so it takes no --since, --by or --diff.")


def _blame(vault: Vault, note: str) -> Changes:
    path = find_note(vault, note)
    notify_of_others_preferences(vault, [path])
    return Changes(path, _mark_verified(vault, list(_lines(vault, path))))


def _is_wanted(vault: Vault, commit: Commit, since: date | None, member: str | None) -> bool:
    if since is not None and _day(vault, commit) < since:
        return False
    return member is None or vault.roster.member_of(commit.author) == member


def _described(vault: Vault, commits: Sequence[Commit], *, diff: bool) -> tuple[Change, ...]:
    """Turn commits into changes, and with `diff` add what each did."""
    if not diff:
        return _mark_verified(vault, [change_of(vault, commit) for commit in commits])
    changes = _mark_verified(vault, list(_with_stories(vault, commits)))
    notify_of_others_preferences(vault, (edit.path for change in changes for edit in change.edits))
    return changes


def _mark_verified(vault: Vault, changes: list[Change]) -> tuple[Change, ...]:
    """Mark the changes that their member's own key signed."""
    signers = verified_members(vault, {change.commit for change in changes if change.commit})
    return tuple(
        replace(change, verified=(change.commit, change.member) in signers.items())
        for change in changes
    )


def _first_day(vault: Vault, since: str | date | None) -> date | None:
    """Read `since` as a day. Of a period such as "last week", that is the first day."""
    if isinstance(since, str):
        period, rest = find_period(since[:100], lambda: vault.today)
        if period and not rest.strip():
            return period.first
    return day_near(since, vault.today, ahead=False)


def _day(vault: Vault, commit: Commit) -> date:
    return datetime.fromtimestamp(commit.time, vault.marker.zone).date()


def _with_stories(vault: Vault, commits: Sequence[Commit]) -> Iterator[Change]:
    told = stories(vault, commits)
    for commit in commits:
        story = told[commit.id]
        yield replace(
            change_of(vault, commit),
            added=story.statements("new"),
            removed=story.statements("old"),
            edits=tuple(story.edits),
            story=tuple(story.lines),
        )


def _present_or_deleted(vault: Vault, note: str) -> str:
    """Find a note, or accept the path of one that exists only in history."""
    try:
        return find_note(vault, note)
    except NotFound:
        if not is_note(note):
            raise
        check_visible(note)
        if not vault.history.commits(path=note, limit=1):
            raise
        return note


def change_of(vault: Vault, commit: Commit) -> Change:
    """Describe a commit for the member, with its time in the group's time zone."""
    paths = tuple(mask_credentials(file.path) for file in commit.files)
    who = _who(vault, commit.author, commit.time)
    return Change(commit.id, *who, commit.operation, mask_credentials(commit.subject), paths)


def _lines(vault: Vault, path: str) -> Iterator[Change]:
    """Yield who wrote each line.

    An entry names its own member, who is not always the one whose commit last moved it.
    """
    blamed = vault.history.blame(path)
    entries = find_entries([f"{line.text}\n" for line in blamed])
    named = {at: entry.member for entry in entries for at in range(entry.start, entry.end)}
    texts = _masked_lines([line.text for line in blamed])
    for at, line in enumerate(blamed):
        member, author, time = _who(vault, line.author, line.time)
        member = named.get(at, member)
        yield Change(line.commit, member, author, time, paths=(path,), line=at + 1, text=texts[at])


def _masked_lines(lines: list[str]) -> list[str]:
    """Mask the lines together, since a credential's label may stand on the line above it."""
    return mask_credentials("\n".join(lines), keep_lines=True).split("\n")


def _who(
    vault: Vault, identity: Identity | None, seconds: int | None
) -> tuple[str | None, str | None, str | None]:
    """Return a commit's member, its author's name and its time."""
    if identity is None or seconds is None:
        return None, None, None
    time = datetime.fromtimestamp(seconds, vault.marker.zone).isoformat()
    return vault.roster.member_of(identity), identity.name, time
