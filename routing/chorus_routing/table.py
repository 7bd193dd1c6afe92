"""`Routes` is a vault's routing table, which finds the route for a kind or for a path.

It holds the built-in routes of `routing.json`, with the group's additions and changes applied.

`routing.json` has the `schema_version` of the vault's layout, the `kinds` with their `Route`
fields, the `defaults` for fields that a kind leaves out, and `retired`, which maps each path of an
older layout to its replacement.
"""

import json
import os
import re
from collections.abc import Iterator
from datetime import date
from functools import cache, cached_property
from typing import Any

from chorus.errors import UnknownKind
from chorus.model.calendar.formats import DateFormat
from chorus.model.days import day_of_path
from chorus.model.jsonfile import parse_object
from chorus.model.merge.style import MergeStyle
from chorus.model.paths import owner_of
from chorus_routing.additions import add_kinds
from chorus_routing.route import PLACEHOLDER, SEGMENTS, Route

GROUP_ROUTING = "_agent/routing.json"


@cache
def _built_in() -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), "routing.json"), "rb") as file:
        table: dict[str, Any] = json.load(file)
    return table


class Routes:
    """All routes by their kind. `additions` is the content of the group's routing file."""

    def __init__(self, additions: bytes = b"") -> None:
        table = _built_in()
        self.schema_version: int = table["schema_version"]
        self.retired: dict[str, str] = table["retired"]
        self.settings = parse_object(additions, GROUP_ROUTING)
        kinds = add_kinds(table["kinds"], self.settings.get("kinds"), GROUP_ROUTING)
        self._routes = {kind: _route(kind, fields) for kind, fields in kinds.items()}
        self._earlier = [
            _route(kind, place)
            for kind, fields in kinds.items()
            for place in reversed(fields.get("earlier", []))
        ]

    def __iter__(self) -> Iterator[Route]:
        return iter(self._routes.values())

    def __getitem__(self, kind: str) -> Route:
        return self._routes[kind]

    def places(self, kind: str) -> list[Route]:
        """A kind's route, followed by those that it had before its notes went elsewhere."""
        return [self[kind], *(route for route in self._earlier if route.kind == kind)]

    def day_of(self, path: str) -> date | None:
        """The day whose daily note this path is, if it is one."""
        for folder, names in self._daily_places:
            if day := day_of_path(path, folder, names):
                return day
        return None

    @cached_property
    def _daily_places(self) -> list[tuple[str, DateFormat]]:
        return [(route.folder, route.file_names) for route in self.places("daily")]

    def capturable(self) -> list[str]:
        """The kinds that `capture` can make."""
        return [route.kind for route in self if route.written_by == "capture"]

    def for_capture(self, kind: str) -> Route:
        """The route of a kind that a member named. Raises `UnknownKind` if it has none."""
        route = self._routes.get(kind.strip().lower())
        if route is None or route.written_by != "capture":
            raise UnknownKind(
                f"{kind[:80]!r} is not a kind of note. Use one of: {', '.join(self.capturable())}. "
                f"A group adds its own in {GROUP_ROUTING}."
            )
        return route

    def match(self, path: str) -> Route | None:
        """The most specific route of a path, whatever its letter case."""
        pattern, routes = self._matcher
        found = pattern.fullmatch(path)
        if found is None or not found.lastindex:
            return None
        return routes[found.lastindex - 1]  # Groups are numbered from 1.

    def merge_style(self, path: str) -> MergeStyle:
        route = self.match(path)
        return route.merge if route else MergeStyle.NOTE

    @staticmethod
    def owner(path: str) -> str | None:
        """The member who alone may write this path, if there is one."""
        return owner_of(path)

    def successor(self, path: str, member: str) -> str | None:
        """The path to use in place of one from an older layout of the vault. None for any other."""
        for old, new in self.retired.items():
            pattern = re.escape(old).replace("<slug>", f"({SEGMENTS['slug']})")
            if found := re.fullmatch(pattern, path, re.IGNORECASE):
                return new.replace("<member>", member).replace("<slug>", "".join(found.groups()))
        return None

    def overlaps(self) -> list[tuple[Route, Route]]:
        """The pairs of routes in which a path of the first would be matched by the second."""
        segments = {"slug": "sample", "member": "alice", "time": "0930"}
        pairs = []
        for route in self:
            matched = self.match(route.fill(day=date(2026, 1, 2), **segments))
            if matched and matched.kind != route.kind:
                pairs.append((route, matched))
        return pairs

    @cached_property
    def _matcher(self) -> tuple[re.Pattern[str], list[Route]]:
        """One pattern with a group for each route, most specific first, and those routes."""
        routes = sorted([*self, *self._earlier], key=_specificity, reverse=True)
        return re.compile("|".join(f"({r.regex()})" for r in routes), re.IGNORECASE), routes


def _route(kind: str, fields: dict[str, Any]) -> Route:
    fields = _built_in()["defaults"] | fields
    fields.pop("earlier", None)
    fields |= {"required": tuple(fields["required"]), "merge": MergeStyle(fields["merge"])}
    return Route(kind, **fields)


def _specificity(route: Route) -> tuple[bool, int]:
    """Rank a route for matching: one without `<slug>` wins, then the one with more fixed text."""
    return "<slug>" not in route.path, len(PLACEHOLDER.sub("", route.path))
