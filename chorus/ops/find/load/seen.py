"""Record what a member's loads have shown, so that the next load shows only what is new.

The record is a file in this machine's state folder. Something counts as seen once a load has shown
its whole line, so what the budget cut comes next time.

Only a load uses the record, which is why it is kept here. It is no part of the vault, so it is read
and written directly, and not through a port.

The file holds a JSON object with these keys, beside its `format`:

    head        the commit at which the vault stood at the last load
    day         the day of that load
    operations  the operation ids of others' commits that were read, which a rebase keeps
    keys        for each path, the keys of the items that were seen, such as the ids of tasks
    waiting     `[name, record]` for each piece of news that no load has had room for yet,
                where `name` says which list of news it belongs to
"""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from chorus.errors import UsageError
from chorus.ports.history import Commit, FileChange, History
from chorus.vault import Vault, seeds, sessions

_FORMAT = 1
# How far before the last load or session to look for news, where no commit marks what has been
# read. Loads on another machine may not have shown all of that.
LOOK_BACK = timedelta(14)
_COMMITS_READ = 300  # where this machine does not know how far it has read


class Seen:
    """This reads what earlier loads have shown, and collects what this one shows for `mark`.

    Items that can be found again, such as tasks, go by key: ask `is_new`, then `offer` the line.
    News from commits is read only once, so it is stored whole, by `keep_unless_shown`.
    """

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._file = vault.config.state / f"seen-{vault.member}.json"
        self._last = self._read()  # what the last load stored
        history = vault.backend.history
        self._head = history.head() if history else None
        self._keys: dict[str, set[str]] = {}  # by path, those that count as seen
        self._offered: list[tuple[str, str, str]] = []  # line, path, key
        self._waiting: list[tuple[str | None, str, Sequence[Any]]] = []  # line, name, record

    @property
    def is_first_here(self) -> bool:
        """Whether this machine has no record of an earlier load by the member."""
        return not self._last

    @cached_property
    def since(self) -> date | None:
        """The day of the last load here, or else of the last session. A newcomer has neither."""
        if self._last:
            return date.fromisoformat(self._last["day"])
        last = sessions.last_session(self._vault, self._vault.member)
        return last.updated if last else None

    def is_old(self, path: str, day: date | None) -> bool:
        """Return whether something is too old to show in a member's first load on a new machine.

        It is if it dates from more than `LOOK_BACK` before their last session, and no unread commit
        has changed its note. Its day alone cannot tell, since an old note may have arrived today.
        """
        if not (self.is_first_here and self._head and day and self.since):
            return False
        return day < self.since - LOOK_BACK and path not in self._changed_paths

    @cached_property
    def _changed_paths(self) -> set[str]:
        return {file.path for commit in self.commits for file in commit.files}

    @cached_property
    def commits(self) -> Sequence[Commit]:
        """The others' commits that no load here has read, newest first."""
        history, me = self._vault.backend.history, self._vault.member
        last_head = self._last.get("head")
        if history is None or self._head in (None, last_head):
            return ()
        known = set(self._last.get("operations", ()))  # A rebase gives their commits new ids.
        if last_head:
            with suppress(UsageError):  # History was rewritten, and that commit is gone.
                commits = history.commits(f"{last_head}..{self._head}", without=me)
                return [commit for commit in commits if commit.operation_id not in known]
        by_others = (commit for commit in self._recent(history) if commit.author.member != me)
        return [commit for commit in by_others if commit.operation_id not in known]

    def _recent(self, history: History) -> Iterator[Commit]:
        """Yield the commits since the member joined, as far back as `LOOK_BACK` before `since`."""
        # The commit with which a member joins adds their preferences.
        joining = FileChange("added", seeds.own_path(self._vault, "preferences"), None)
        newest = history.commits(limit=_COMMITS_READ)
        first_day = self.since - LOOK_BACK if self.since else date.min
        for commit in newest:
            if joining in commit.files:
                return
            if commit.day >= first_day:
                yield commit

    def is_new(self, path: str, key: str) -> bool:
        """Return whether the item `key` of a note has not been shown yet.

        A key that this load never asks about is dropped from the record.
        """
        if key in self._last_keys.get(path, ()):
            self.pass_over(path, key)
            return False
        return True

    def pass_over(self, path: str, key: str) -> None:
        """Count something as seen without showing it."""
        self._keys.setdefault(path, set()).add(key)

    def offer(self, line: str, path: str, key: str) -> str:
        """Count something as seen if this load shows the line, and return the line."""
        self._offered.append((line, path, key))
        return line

    def waiting(self, name: str) -> list[list[Any]]:
        """Return the records that earlier loads had no room for."""
        return [record for list_name, record in self._last.get("waiting", ()) if list_name == name]

    def keep_unless_shown(self, line: str | None, name: str, record: Sequence[Any]) -> None:
        """Keep a record for the next load, unless this one shows the line."""
        self._waiting.append((line, name, record))

    def mark(self, texts: Iterable[str]) -> None:
        """Store what has been seen, now that these texts are shown."""
        shown = {line for text in texts for line in text.split("\n")}
        for line, path, key in self._offered:
            if line in shown:
                self.pass_over(path, key)
        operations = [commit.operation_id for commit in self.commits if commit.operation_id]
        operations += self._last.get("operations", ())
        still_waiting = [
            [name, list(record)] for line, name, record in self._waiting if line not in shown
        ]
        state = {
            "format": _FORMAT,
            "head": self._head,
            "day": self._vault.today.isoformat(),
            "operations": operations[:_COMMITS_READ],
            "keys": {path: sorted(keys) for path, keys in self._keys.items()},
            "waiting": still_waiting,
        }
        if state != self._last:
            self._write(state)

    def current_path(self, path: str) -> str:
        """Follow a path through the renames that have arrived since the last load.

        An edit from another clone may arrive later than the rename, still under the old path.
        """
        for old, new in self._renames:
            path = new if path == old else path
        return self._vault.index.moved_to(path) or path

    @cached_property
    def _renames(self) -> list[tuple[str, str]]:
        files = (file for commit in reversed(self.commits) for file in commit.files)
        return [(file.old_path, file.path) for file in files if file.old_path]

    @cached_property
    def _last_keys(self) -> dict[str, set[str]]:
        keys = self._last.get("keys", {})
        return {self.current_path(path): set(each) for path, each in keys.items()}

    def _read(self) -> dict[str, Any]:
        """Read the record. If it is missing or damaged, some things are merely shown again."""
        with suppress(OSError, ValueError):
            state = json.loads(self._file.read_bytes())
            if isinstance(state, dict) and state.get("format") == _FORMAT:
                return state
        return {}

    def _write(self, state: dict[str, Any]) -> None:
        temporary = self._file.with_suffix(f".{os.urandom(4).hex()}")
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            temporary.touch(mode=0o600)
            temporary.write_text(json.dumps(state), encoding="utf-8")
            temporary.replace(self._file)
        except OSError as error:
            self._vault.notify(
                f"What this load showed will be shown again, since {self._file} cannot be written "
                f"({error.strerror}). Free some space, or allow writing there."
            )
