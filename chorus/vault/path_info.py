"""Tell the index what a path says about its note: its kind, its day, and whether it is a template.

It also gives a pattern for the standard lines that CHORUS itself writes in such a note, so that
search and `revisions.py` can leave those out.

`VaultPlaces` implements the `Places` port. It is here and not in an adapter, since the answers come
from the routes and seeds, which adapters may not import. `wiring.py` hands it to the index.
"""

import re
from functools import cache

from chorus.model.paths import as_shared, file_name
from chorus.ports.index import Place
from chorus.vault.rules import GroupRules
from chorus_routing import Route

# The files under the scaffold's `vault` folder from which a note of each kind starts.
_SEEDS = {
    "guide": ("shared/guide.md", "earlier/guide.md"),
    "fallback-guide": ("shared/guide.md", "earlier/guide.md"),
    "group-profile": ("shared/group-profile.md",),
    "group-inbox": ("shared/group-inbox.md",),
    "group-tasks": ("shared/group-tasks.md",),
    "person": ("member/person.md",),
    "preferences": ("member/preferences.md",),
    "scope": ("member/scope.md",),
    "inbox": ("member/inbox.md",),
    **dict.fromkeys(("week", "month", "quarter", "year"), ("shared/rollup.md",)),
}
# The kinds in which CHORUS writes every line.
_ALL_OURS = {"marker", "heartbeat", "health"}
# A row of the guide's table of kinds, and the line that `save` adds to a daily note.
_ROW_OF_KINDS = r"\| \S+ \| `[^`\n]+` \|.*"
_SAVED_A_SESSION = r"- \d\d:\d\d \[[a-z0-9-]+\] saved a session: \[\[.*\]\]"


class VaultPlaces:
    """Implements the index's `Places` port from the vault's routes and settings."""

    def __init__(self, rules: GroupRules) -> None:
        self._rules = rules

    def place_of(self, path: str) -> Place:
        route = self._rules.routes.match(as_shared(path))
        is_template, day = self._rules.is_template(path), self._rules.day_of(path)
        if route is None:
            return Place(is_template=is_template, day=day)
        return Place(route.kind, route.scaffolding, is_template, day, _boilerplate(route, path))

    def places_version(self) -> str:
        return repr((self._rules.routes.settings.get("kinds"), self._rules.templates))


def _boilerplate(route: Route, path: str) -> str:
    """A pattern for the lines that CHORUS writes in such a note, which are nobody's memory."""
    if route.kind in _ALL_OURS:
        return r"(?m)^.+$"
    if route.kind == "daily":
        return rf"(?m)^{_SAVED_A_SESSION}"
    names = _SEEDS.get(route.kind, ())
    if route.kind == "template":
        names = (f"templates/{file_name(path)}", "shared/daily.md")
    # The pattern matches a seed's headings only in scaffolding. In other notes they must stay,
    # since they say what the statements under them are about.
    lines = [line for name in names for line in _lines_of(name, with_headings=route.scaffolding)]
    if "guide" in route.kind:
        lines.append(_ROW_OF_KINDS)
    if not lines:
        return ""
    any_line = "|".join(dict.fromkeys(lines))
    return rf"(?m)^(?:{any_line})(?=[ \t\r]*$)"


@cache
def _lines_of(name: str, *, with_headings: bool) -> list[str]:
    """Return a pattern for each line of a seed, in which a `{{PLACEHOLDER}}` matches any text."""
    from chorus_scaffold import ROOT  # A recall on an unchanged vault needs no seed.

    file = ROOT / "vault" / name
    lines = file.read_text(encoding="utf-8").split("\n") if file.is_file() else []
    patterns = []
    for line in lines:
        if not line.strip() or line == "{{KINDS}}":  # Those rows have `_ROW_OF_KINDS`.
            continue
        if line.startswith("#") and not with_headings:
            continue
        fixed_parts = re.split(r"\{\{[A-Z]+\}\}", line)
        patterns.append(".{1,200}".join(map(re.escape, fixed_parts)))
    return patterns
