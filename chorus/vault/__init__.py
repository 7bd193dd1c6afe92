"""One member's view of a vault for the length of one operation, and the only way to write."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from chorus.errors import ConfigError, LimitExceeded, NoMember, NoVault, Unsupported
from chorus.model.limits import NOTE_BYTES
from chorus.model.paths import MARKER
from chorus_routing import GROUP_ROUTING, Routes

if TYPE_CHECKING:
    from chorus.config import Config
    from chorus.model.note import Note
    from chorus.ports.backend import Backend
    from chorus.ports.history import History
    from chorus.ports.index import Index
    from chorus.ports.progress import Progress
    from chorus.vault.draft import Draft
    from chorus.vault.marker import Marker
    from chorus.vault.roster import Roster

T = TypeVar("T")


def no_vault_at(place: object, *, is_clone: bool = False) -> NoVault:
    if is_clone:
        return NoVault(
            f"{place} has lost its marker, {MARKER}. Run `chorus sync --restore` to get it back."
        )
    return NoVault(
        f"{place} is not a CHORUS vault: it has no {MARKER}. "
        "Run `chorus init` to make it one, or `chorus join URL` to get your group's."
    )


def require_member(config: Config) -> str:
    if config.member is None:
        raise NoMember(
            "No member is set, and every memory needs an author. "
            "Pass --member NAME, or run `chorus config set --member NAME`."
        )
    return config.member


class Vault:
    """Parts are imported when first used: recall needs neither YAML nor the write path."""

    def __init__(
        self,
        config: Config,
        backend: Backend,
        open_index: Callable[[Vault], Index],
        progress: Progress,
        moment: datetime | None = None,
    ) -> None:
        self.config = config
        self.backend = backend
        self.store = backend.store
        self.progress = progress
        self.notices: list[str] = []
        self.typed: list[str] = []  # the member's own words, which this operation is to write
        self._open_index = open_index
        self._index: Index | None = None
        self._index_is_fresh = False
        self._moment = moment

    def close(self) -> None:
        if self._index is not None:
            self._index.close()

    def as_of(self, member: str, moment: datetime) -> Vault:
        """The same vault, for an operation that a member asked for earlier."""
        config = self.config._replace(member=member, today=None)
        return Vault(config, self.backend, self._open_index, self.progress, moment)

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
        self._index = self._index or self._open_index(self)
        if not self._index_is_fresh:
            self._index.refresh()
            self._index_is_fresh = True
        return self._index

    def build_index(self) -> None:
        """Before a plan that asks the index, so that no writer waits while it is first built."""
        self._index = self._index or self._open_index(self)
        if not self._index.is_built():
            self._index.refresh()

    def files_changed(self) -> None:
        """Forget what was read, after a write, a sync or a wait for the lock."""
        self._index_is_fresh = False
        for name in ("routes", "usable_routes", "marker", "roster"):
            self.__dict__.pop(name, None)

    @cached_property
    def routes(self) -> Routes:
        additions = self.store.read(GROUP_ROUTING, limit=NOTE_BYTES)
        return Routes(additions.data if additions else b"")

    @cached_property
    def usable_routes(self) -> Routes:
        """The group's routes, or the built-in ones while its routing file is broken."""
        try:
            return self.routes
        except (ConfigError, LimitExceeded):
            return Routes()

    @cached_property
    def marker(self) -> Marker:
        from chorus.vault.marker import read_marker

        return read_marker(self.note(MARKER), self.config)

    @cached_property
    def roster(self) -> Roster:
        from chorus.vault.roster import Roster

        return Roster(self.store, self.usable_routes)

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
        from chorus.vault.reading import read_note

        return read_note(self.store, path, self.notify)

    def write(
        self, name: str, summary: str, plan: Callable[[Draft], T], *, apply: bool = True
    ) -> T:
        """Run `plan` and make its changes as one unit, or with `apply` off only check them.

        The plan may run again if a file changes under it, so it must have no other effect.
        """
        from chorus.vault.writing import write

        return write(self, name, summary, plan, apply=apply)
