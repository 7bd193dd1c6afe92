"""Compare the routes of daily notes and rollups with Obsidian's settings, and work out new ones.

`init` and `sweep` make the update, and `doctor` reports a mismatch. The settings of community
plugins stay on one machine, so the group's routing file has to record them. `periodic_notes.py`
finds the notes themselves by these routes.

A rollup is the note that sums up a week, month, quarter or year. The recorded route is the one in
force for the group, and the wanted route is the one that Obsidian's settings describe. A route's
place is its folder together with the format, language and first weekday of its file names.
"""

import json
from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from chorus.errors import ConfigError
from chorus.model.calendar.formats import DateFormat
from chorus.model.calendar.languages import ENGLISH, languages
from chorus.model.jsonfile import parse_json
from chorus.model.markdown.resolver import Resolver
from chorus.model.paths import is_note, is_private, owner_of, without_extension
from chorus.model.text import fold
from chorus.ports.store import Store
from chorus.vault import obsidian
from chorus_routing import GROUP_ROUTING, PERIODIC_KINDS, Route, Routes
from chorus_routing.additions import MOST_EARLIER_PLACES, PLACE_FIELDS, Fields

_ADJECTIVES = dict(
    zip(PERIODIC_KINDS, ("daily", "weekly", "monthly", "quarterly", "yearly"), strict=True)
)
# The fields of a route that are taken from Obsidian's settings into the routing file.
_RECORDED = (*PLACE_FIELDS, "template", "set_in")
# Enough names to tell their language, and few enough to try every language on.
_SAMPLE_SIZE = 60
_SAMPLE_DAY = date(2026, 1, 2)


class RouteMismatch(NamedTuple):
    """A kind for which Obsidian's settings say something other than the group's route."""

    recorded: Route
    wanted: Route
    problem: str | None  # why CHORUS cannot follow the settings, if it cannot

    @property
    def message(self) -> str:
        notes = f"{_ADJECTIVES[self.wanted.kind]} notes"
        if self.problem:
            return f"Obsidian's {notes} {self.problem}, so CHORUS uses {_place(self.recorded)}."
        if _place(self.recorded) != _place(self.wanted):
            return (
                f"Obsidian keeps {notes} in {_place(self.wanted)}, "
                f"but CHORUS writes them to {_place(self.recorded)}."
            )
        return (
            f"Obsidian starts {notes} from {self.wanted.template or 'no template'}, "
            f"but CHORUS uses {self.recorded.template or 'none'}."
        )


def differences(store: Store, routes: Routes) -> list[RouteMismatch]:
    """Compare the routes with Obsidian's settings on this machine."""
    mismatches = []
    daily_language = routes["daily"].language
    for kind, settings in obsidian.periodic_settings(store).items():
        recorded = routes[kind]
        # `set_in` names the plugin from whose settings the route was taken. A machine without that
        # plugin skips the kind, or it would undo what a member who has the plugin recorded.
        if not obsidian.has_plugin(store, recorded.set_in):
            continue
        wanted = _wanted_route(store, recorded, settings, daily_language)
        if kind == "daily":
            daily_language = wanted.language
        problem = _problem(wanted)
        if problem or _place(wanted) != _place(recorded) or wanted.template != recorded.template:
            mismatches.append(RouteMismatch(recorded, wanted, problem))
    return mismatches


def with_routes(routing: bytes, adopted: list[RouteMismatch], *, keep_earlier: bool) -> bytes:
    """Return the group's routing file with the wanted routes in it, and all else as it was.

    With `keep_earlier`, a kind's former place is added to its list `earlier` in that file, so that
    the notes there go on counting as that kind.
    """
    settings = parse_json(routing, GROUP_ROUTING) if routing.strip() else {}
    kinds = _part(settings, "kinds")
    for recorded, wanted, _ in adopted:
        fields = _part(kinds, wanted.kind)
        current, *earlier = Routes(routing).places(wanted.kind)  # newest first
        if keep_earlier and _place(recorded) != _place(wanted):
            earlier.insert(0, current)
        _record(fields, wanted, earlier[:MOST_EARLIER_PLACES])
        if _shares_its_path(fields, kinds):
            # CHORUS 1.0 takes two rollups with one `path` for an error, and ignores `folder`.
            del fields["path"]
            fields["folder"] = wanted.folder
        routing = as_json(settings).encode()
    return routing


def _record(fields: Fields, route: Route, earlier: list[Route]) -> None:
    """Replace what a kind's fields say of its place and template, and leave the others.

    `earlier` has the newest place first, and the routing file the oldest.
    """
    for key in list(fields):
        if key.lower() in (*_RECORDED, "folder", "earlier"):
            del fields[key]
    fields.update(_as_fields(route, _RECORDED))
    if earlier:
        fields["earlier"] = [_as_fields(place, PLACE_FIELDS) for place in reversed(earlier)]


def as_json(settings: object) -> str:
    """The text of a settings file."""
    return json.dumps(settings, indent=2, ensure_ascii=False) + "\n"


def _wanted_route(
    store: Store, recorded: Route, settings: obsidian.PeriodicSettings, daily_language: str
) -> Route:
    """The route that the settings describe. What they leave open stays as it is recorded."""
    chosen_language, week_start = obsidian.chosen_language_and_week(store)
    known_language = daily_language if recorded.language == ENGLISH else recorded.language
    date_format = DateFormat(settings.pattern, chosen_language or known_language)
    if date_format.has_words:
        date_format = _in_language_of_notes(store, settings.folder, date_format)
    # The first weekday and the language are recorded only if the file names depend on them.
    if not date_format.has_local_week:
        week_start = ""
        if not date_format.has_words:
            date_format = date_format._replace(language=ENGLISH)
    elif not obsidian.has_plugin(store, obsidian.CALENDAR):
        week_start = week_start or recorded.week_start
    placeholder = "<date>" if recorded.kind == "daily" else "<period>"
    return recorded._replace(
        path=f"{settings.folder}/{placeholder}.md".lstrip("/"),
        # Shorthands such as `LL` are written out, since CHORUS 1.0 does not know them.
        date_format=date_format.expanded(),
        language=date_format.language,
        week_start=week_start,
        template=_template_path(store, settings.template) or Routes()[recorded.kind].template,
        set_in="" if settings.plugin == obsidian.DAILY_NOTES else settings.plugin,
    )


def _in_language_of_notes(store: Store, folder: str, assumed: DateFormat) -> DateFormat:
    """Return the date format in the language that fits the most file names in the folder.

    Obsidian keeps its language outside the vault, so it has to be inferred from those names.
    """
    depth = assumed.spell(_SAMPLE_DAY).count("/")
    dated = [name for name in _names_below(store, folder, depth) if any(map(str.isdigit, name))]
    step = len(dated) // _SAMPLE_SIZE + 1
    sample = dated[::-step]

    def names_that_fit(date_format: DateFormat) -> int:
        return sum(date_format.first_day(name) is not None for name in sample)

    if names_that_fit(assumed) == len(sample):
        return assumed
    alternatives = [assumed._replace(language=code) for code in languages()]
    return max([assumed, *alternatives], key=names_that_fit)


def _names_below(store: Store, folder: str, depth: int) -> Iterator[str]:
    """The notes that lie `depth` folders below a folder, each by its path from there."""
    if _is_usable_folder(folder):
        for name in store.names(folder):
            if depth == 0 and is_note(name):
                yield without_extension(name)
            elif depth and name.endswith("/"):
                inside = f"{folder}/{name[:-1]}".lstrip("/")
                yield from (name + rest for rest in _names_below(store, inside, depth - 1))


def _is_usable_folder(folder: str) -> bool:
    return not any(name.startswith(".") for name in folder.split("/")) and ":" not in folder


def _template_path(store: Store, link: str) -> str | None:
    """The shared note that a setting means. Obsidian finds it as it would follow a link."""
    if not link or not _is_usable_folder(link):
        return None
    path = link if is_note(link) else f"{link}.md"
    folder, _, name = path.rpartition("/")
    if name not in store.names(folder):
        path = Resolver(store.paths()).resolve(link) or path
    return None if is_private(path) else path


def _problem(route: Route) -> str | None:
    """Say why CHORUS cannot use a route, in words that follow "Obsidian's daily notes"."""
    if is_private(route.path) or owner_of(route.path):
        return "are in a folder that is not the whole group's"
    if route.names.has_time:
        return f"have a time of day in their format, {route.date_format}"
    try:
        Routes(as_json({"kinds": {route.kind: _as_fields(route, _RECORDED)}}).encode())
    except ConfigError:
        return f"have a path that is hidden, too long or not safe on every system, {route.path}"
    return None


def _place(route: Route) -> str:
    """Where a route's notes are, in words. Two routes with the same words name the same files."""
    names = route.names
    details = [names.expanded()]
    if names.language != ENGLISH:
        details.append(f"language {names.language}")
    if names.week_start:
        details.append(f"weeks from {names.week_start.title()}")
    name = route.path.removeprefix(route.folder).lstrip("/")
    if name not in ("<date>.md", "<period>.md"):
        details.append(name)
    folder = f"{route.folder}/" if route.folder else "the vault's root"
    return f"{folder} ({', '.join(details)})"


def _as_fields(route: Route, keys: tuple[str, ...]) -> Fields:
    """Those of a route's fields that differ from the built-in ones."""
    built_in = Routes()[route.kind]
    return {
        key: getattr(route, key) for key in keys if getattr(route, key) != getattr(built_in, key)
    }


def _shares_its_path(fields: Fields, kinds: dict[str, Any]) -> bool:
    """Whether another kind in the routing file has the same `path` as these fields."""
    if "path" not in fields:
        return False
    others = (given for given in kinds.values() if given is not fields)
    # A kind may be given as a bare string, which is its path.
    paths = (given.get("path") if isinstance(given, dict) else given for given in others)
    return any(fold(str(path)) == fold(fields["path"]) for path in paths)


def _part(settings: dict[str, Any], name: str) -> dict[str, Any]:
    """The object under a key in any letter case. It is added if it is missing."""
    key = next((key for key in settings if key.strip().lower() == name), name)
    if not isinstance(settings.get(key), dict):
        settings[key] = {}
    part: dict[str, Any] = settings[key]
    return part
