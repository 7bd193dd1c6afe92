"""Read and cache a vault's routes, members and template folders, from its own files.

Operations reach them through `Vault`, and `wiring.py` gives the same object to the adapters.
It implements their `VaultRules` port here, since adapters may not import the routes. Sync also asks
it whether it may rename notes, and whether a routing file or marker is broken.
"""

from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from chorus.errors import ConfigError, LimitExceeded
from chorus.model.limits import NOTE_BYTES
from chorus.model.merge.style import MergeStyle
from chorus.model.paths import MARKER
from chorus.model.templates import Templates
from chorus.ports.history import Identity
from chorus.ports.store import Store
from chorus_routing import GROUP_ROUTING, Routes

if TYPE_CHECKING:
    from chorus.vault.roster import Roster


class GroupRules:
    """Reads each part from the store when it is first needed. Adapters know it as `VaultRules`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.is_adopting = False  # True while `init` turns an existing folder into a vault.

    def forget(self) -> None:
        """Drop what was read, because the files may have changed."""
        for name in ("routes", "usable_routes", "roster", "templates"):
            vars(self).pop(name, None)

    @cached_property
    def routes(self) -> Routes:
        """The group's routes. This raises `ConfigError` while its routing file is broken."""
        additions = self._store.read(GROUP_ROUTING, limit=NOTE_BYTES)
        return Routes(additions.data if additions else b"")

    @cached_property
    def usable_routes(self) -> Routes:
        """The group's routes, or the built-in ones while its routing file is broken."""
        try:
            return self.routes
        except (ConfigError, LimitExceeded):
            return Routes()

    @cached_property
    def roster(self) -> "Roster":
        from chorus.vault.roster import Roster  # A recall needs no roster.

        return Roster(self._store, self.usable_routes)

    @cached_property
    def templates(self) -> Templates:
        """The places that Obsidian's settings or the group's routes name as templates."""
        from chorus.vault import obsidian

        routes = self.usable_routes
        recorded = routes.settings.get("templates")
        folders: list[str] = []
        if isinstance(recorded, list):
            folders += map(obsidian.as_path, recorded)
        folders += obsidian.template_folders(self._store)
        files = (route.template for route in routes if route.template)
        return Templates(tuple(dict.fromkeys(filter(None, folders))), tuple(files))

    def is_template(self, path: str) -> bool:
        return self.templates.holds(path)

    def day_of(self, path: str) -> date | None:
        return self.usable_routes.day_of(path)

    def merge_style(self, path: str) -> MergeStyle:
        return self.usable_routes.merge_style(path)

    def route_of(self, path: str) -> tuple[str, bool] | None:
        route = self.routes.match(path)
        return (route.kind, route.scaffolding) if route else None

    def member_of(self, identity: Identity) -> str | None:
        return self.roster.member_of(identity)

    def is_member(self, name: str) -> bool:
        return self.roster.has(name)

    def may_rename(self) -> bool:
        return not self.is_adopting

    def settings_problem(self, path: str, data: bytes) -> str | None:
        """Say why this content would break the routing file or the marker, if `path` is one."""
        try:
            if path == GROUP_ROUTING:
                Routes(data)
            elif path == MARKER:
                from chorus.model.note import Note  # A recall needs no YAML.
                from chorus.vault.marker import parse_marker

                # Asking for the zone raises if it is unknown.
                parse_marker(Note.decode(path, data), "").zone  # noqa: B018
        except ConfigError as error:
            return f"{error.cause}."
        return None
