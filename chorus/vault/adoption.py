"""Routes into the folders that a vault already has, so that no parallel tree grows."""

import re

from chorus.errors import ConfigError
from chorus.model.jsonfile import parse_object
from chorus.model.text import fold
from chorus.ports.store import Store
from chorus_routing import Route, Routes
from chorus_routing.route import ISO_DAY

DAILY_SETTINGS = ".obsidian/daily-notes.json"

Kinds = dict[str, dict[str, str]]

_DAILY_FOLDERS = ("daily", "daily notes", "dailies")


def existing_folders(store: Store) -> Kinds:
    kinds: Kinds = {}
    for route in Routes():
        if route.folder and not route.path.startswith("_agent/"):
            folder = _home(store, route)
            if folder != route.folder:
                kinds[route.kind] = {"path": folder + route.path.removeprefix(route.folder)}
    return kinds | _daily_notes(store)


def _home(store: Store, route: Route) -> str:
    first, _, rest = route.folder.partition("/")
    parent = _folder(store, "", first)
    if not rest:
        return parent or first
    inside = _folder(store, parent, rest) if parent else None
    names = _DAILY_FOLDERS if route.kind == "daily" else (rest,) * (first == "resources")
    at_root = next(filter(None, (_folder(store, "", name) for name in names)), None)
    return f"{parent}/{inside}" if inside else at_root or f"{parent or first}/{rest}"


def _folder(store: Store, parent: str, name: str) -> str | None:
    """The folder of that name in any case, also behind a sorting prefix such as `01 - `."""
    folders = [each[:-1] for each in store.names(parent) if each.endswith("/") and "<" not in each]
    alike = [each for each in folders if re.sub(r"^[\W\d_]+", "", fold(each)) == name]
    return name if name in folders else next(iter(alike), None)


def _daily_notes(store: Store) -> Kinds:
    blob = store.read(DAILY_SETTINGS)
    if blob is None:
        return {}
    try:
        settings = parse_object(blob.data, DAILY_SETTINGS)
    except ConfigError as error:
        raise ConfigError(f"{error.message} It says where daily notes go.") from error
    folder = str(settings.get("folder") or "").strip().strip("/")
    daily = {"path": f"{folder}/<date>.md".lstrip("/")}
    if (pattern := str(settings.get("format") or ISO_DAY).strip()) != ISO_DAY:
        daily["date_format"] = pattern
    return {"daily": daily}
