"""Define `Vault`, through which one operation reads a vault on behalf of one member.

The modules beside this one hold what several operations need: the write path (`writing`), and the
helpers with which operations find notes and plan changes.
"""

from __future__ import annotations

from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from chorus.errors import NoMember, Unsupported
from chorus.model.paths import MARKER

if TYPE_CHECKING:
    from collections.abc import Mapping

    from chorus.config import Config
    from chorus.model.note import Note
    from chorus.ports.backend import Backend
    from chorus.ports.code import CodeRepositories
    from chorus.ports.history import History
    from chorus.ports.index import Index
    from chorus.ports.progress import Progress
    from chorus.ports.source import OpenSource
    from chorus.vault.marker import Marker
    from chorus.vault.roster import Roster
    from chorus.vault.rules import GroupRules
    from chorus_routing import Routes


def require_member(config: Config) -> str:
    if config.member is None:
        raise NoMember(
            "No member is set, and every memory needs an author. "
            "Pass --member NAME, or run `chorus config set --member NAME`."
        )
    return config.member


class Vault:
    """This gives an operation the store, index, routes, members and time, and collects notices.

    Its parts are imported when first used, since recall needs neither YAML nor the write path.
    """

    def __init__(
        self,
        config: Config,
        backend: Backend,
        rules: GroupRules,
        index: Index,
        progress: Progress,
        moment: datetime | None = None,
        open_source: OpenSource | None = None,
        code: CodeRepositories | None = None,
    ) -> None:
        self.config = config
        self.code = code  # finds the code repository in which the member works
        # For a write that has waited in the outbox, the project in which it was asked for.
        self.queued_project: str | None = None
        self.backend = backend
        self.store = backend.store
        self.rules = rules
        self.progress = progress
        self.open_source = open_source  # for `import`, which reads outside the vault
        self.notices: list[str] = []
        self.typed: list[str] = []  # the member's own words, which `privacy.py` lets through
        self._index = index
        self._index_is_fresh = False
        self._moment = moment  # when a replayed write was asked for; None if it is no replay
        self._past_texts: Mapping[str, str | None] = {}  # see `use_past`

    def close(self) -> None:
        self._index.close()

    def for_replay(self, member: str, moment: datetime) -> Vault:
        """Return the same vault for a replay: running a write that has waited in the queue.

        The write runs as the `member` who asked for it, and at the `moment` when they did.
        """
        config = self.config._replace(member=member, today=None)
        return Vault(config, self.backend, self.rules, self._index, self.progress, moment)

    def notify(self, *notices: str) -> None:
        self.notices += [notice for notice in notices if notice not in self.notices]

    @property
    def is_replay(self) -> bool:
        """Whether the operation was asked for earlier, and has waited in a queue."""
        return self._moment is not None

    @property
    def member(self) -> str:
        return require_member(self.config)

    @property
    def history(self) -> History:
        if self.backend.history is None:
            raise Unsupported(
                "This needs git history, and this vault is not used through a git clone here. "
                "Run it in a clone of the vault."
            )
        return self.backend.history

    @property
    def index(self) -> Index:
        """The index, caught up with the files."""
        if not self._index_is_fresh:
            self._index.refresh()
            self._index_is_fresh = True
        return self._index

    @property
    def index_after_write(self) -> Index:
        """The index as this operation's write left it, with no second look at the other files."""
        return self._index if self.backend.worktree else self.index

    def use_past(self, index: Index, texts: Mapping[str, str | None]) -> None:
        """Make later reads answer as of an earlier day.

        `index` is that day's index. `texts` maps the path of each note that has changed since to
        its text on that day, or to None if it was not there.
        """
        self._index.close()
        self._index, self._past_texts = index, texts

    def build_index(self) -> None:
        """Build the index if there is none.

        Call it before taking the write lock, so that other writers do not wait.
        """
        if not self._index.is_built():
            self._index.refresh()

    def index_written(self, paths: list[str]) -> None:
        """Have the index take in a write at once, so that the next recall has nothing to do."""
        self.rules.forget()
        self._index.take_in(paths)

    def files_changed(self) -> None:
        """Forget what was read, after a write, a sync or a wait for the lock."""
        self._index_is_fresh = False
        self.rules.forget()
        vars(self).pop("marker", None)

    @property
    def routes(self) -> Routes:
        return self.rules.routes

    @property
    def roster(self) -> Roster:
        return self.rules.roster

    @cached_property
    def marker(self) -> Marker:
        from chorus.vault.marker import read_marker

        return read_marker(self.note(MARKER), self.config)

    @cached_property
    def now(self) -> datetime:
        """When this operation happens, in the group's time zone."""
        if self._moment is not None:
            return self._moment
        now = datetime.now(self.marker.zone).replace(microsecond=0)
        return datetime.combine(self.config.today, now.timetz()) if self.config.today else now

    @property
    def today(self) -> date:
        return self.config.today or self.now.date()

    def note(self, path: str) -> Note | None:
        from chorus.model.note import Note
        from chorus.vault.reading import read_note

        if path in self._past_texts:
            text = self._past_texts[path]
            return None if text is None else Note(path, text)
        return read_note(self.store, path, self.notify)
