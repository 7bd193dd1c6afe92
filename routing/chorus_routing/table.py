"""The routing table of one vault: the built-in routes with the group's own laid over them."""

import json
import os
import re
from collections.abc import Iterator
from datetime import date
from functools import cache, cached_property
from typing import Any

from chorus.errors import UnknownKind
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
    def __init__(self, additions: bytes = b"") -> None:
        table = _built_in()
        self.schema_version: int = table["schema_version"]
        self.retired: dict[str, str] = table["retired"]
        self.settings = parse_object(additions, GROUP_ROUTING)
        kinds = add_kinds(table["kinds"], self.settings.get("kinds"), GROUP_ROUTING)
        self._routes = {
            kind: _route(kind, {**table["defaults"], **fields}) for kind, fields in kinds.items()
        }

    def __iter__(self) -> Iterator[Route]:
        return iter(self._routes.values())

    def __getitem__(self, kind: str) -> Route:
        return self._routes[kind]

    def capturable(self) -> list[str]:
        return [route.kind for route in self if route.written_by == "capture"]

    def for_capture(self, kind: str) -> Route:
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
        return routes[found.lastindex - 1] if found and found.lastindex else None

    def merge_style(self, path: str) -> MergeStyle:
        route = self.match(path)
        return route.merge if route else MergeStyle.NOTE

    @staticmethod
    def owner(path: str) -> str | None:
        return owner_of(path)

    def successor(self, path: str, member: str) -> str | None:
        """Where a retired path belongs now."""
        for old, new in self.retired.items():
            pattern = re.escape(old).replace("<slug>", f"({SEGMENTS['slug']})")
            if found := re.fullmatch(pattern, path, re.IGNORECASE):
                return new.replace("<member>", member).replace("<slug>", "".join(found.groups()))
        return None

    def overlaps(self) -> list[tuple[Route, Route]]:
        """Each route whose own paths are taken for another's, with that other."""
        segments = {"slug": "sample", "member": "alice", "time": "0930", "period": "2026"}
        taken = ((r, self.match(r.fill(day=date(2026, 1, 2), **segments))) for r in self)
        return [(route, other) for route, other in taken if other and other is not route]

    @cached_property
    def _matcher(self) -> tuple[re.Pattern[str], list[Route]]:
        routes = sorted(self, key=_specificity, reverse=True)
        return re.compile("|".join(f"({r.regex()})" for r in routes), re.IGNORECASE), routes


def _route(kind: str, fields: dict[str, Any]) -> Route:
    typed: dict[str, Any] = {
        "required": tuple(fields["required"]),
        "merge": MergeStyle(fields["merge"]),
    }
    return Route(kind, **(fields | typed))


def _specificity(route: Route) -> tuple[bool, int]:
    return "<slug>" not in route.path, len(PLACEHOLDER.sub("", route.path))
