"""Read Obsidian's settings for periodic notes, templates and tasks, with those of its plugins.

They are in the vault's `.obsidian/` folder. CHORUS follows them, so that it writes notes and tasks
where and how Obsidian expects them. This file only reads them from the store, for the task
operations, `periodic_routes.py`, `rules.py` and `scaffold.py`, and never talks to Obsidian itself.

A periodic note is the note of one day, week, month, quarter or year.
"""

from typing import Any, NamedTuple

from chorus.errors import ChorusError, ConfigError
from chorus.model.calendar.formats import ISO_DAY, WEEK_STARTS
from chorus.model.calendar.languages import known_language
from chorus.model.jsonfile import parse_json, parse_object
from chorus.model.limits import NOTE_BYTES
from chorus.model.text import as_unicode
from chorus.ports.store import Store

DAILY_SETTINGS = ".obsidian/daily-notes.json"
TEMPLATE_SETTINGS = ".obsidian/templates.json"

# The plugins that name periodic notes, by their ids. Only the first is part of Obsidian.
DAILY_NOTES, PERIODIC_NOTES, CALENDAR = "daily-notes", "periodic-notes", "calendar"

# For each kind, its key in Periodic Notes before and since version 1, and its default format.
_PERIODS = {
    "daily": ("daily", "day", ISO_DAY),
    "week": ("weekly", "week", "gggg-[W]ww"),
    "month": ("monthly", "month", "YYYY-MM"),
    "quarter": ("quarterly", "quarter", "YYYY-[Q]Q"),
    "year": ("yearly", "year", "YYYY"),
}

Settings = dict[str, Any]  # with keys in lower case


class PeriodicSettings(NamedTuple):
    """Where Obsidian puts the notes of one period, and what it starts them from."""

    plugin: str
    folder: str  # empty for the vault's root
    pattern: str
    template: str  # as a link would name it, or empty


class TaskSettings(NamedTuple):
    """What the Tasks plugin on this machine needs in order to see a task."""

    required_words: str  # its global filter, such as `#task`
    as_dataview: bool  # It reads `[due:: …]`, and no emoji.


def task_settings(store: Store) -> TaskSettings:
    settings = _read_or_empty(store, _plugin_file("obsidian-tasks-plugin"))
    as_dataview = settings.get("taskformat") == "dataview"
    return TaskSettings(_text(settings.get("globalfilter")), as_dataview)


def periodic_settings(store: Store) -> dict[str, PeriodicSettings]:
    """Return Obsidian's settings for each periodic kind that has some, such as `daily` or `week`.

    The plugin Periodic Notes overrules the plugins Daily notes and Calendar. Raises `ConfigError`
    if a file is broken, since a guess would start a second set of notes.
    """
    found = {}
    if (core := _read(store, DAILY_SETTINGS)) is not None:
        found["daily"] = _settings("daily", DAILY_NOTES, core)
    calendar = _plugin(store, CALENDAR) or {}
    weekly = {key: calendar.get(f"weeklynote{key}") for key in ("folder", "format", "template")}
    if calendar.get("showweeklynote") or any(weekly.values()):
        found["week"] = _settings("week", CALENDAR, weekly)
    periodic = _plugin(store, PERIODIC_NOTES) or {}
    active_set = _active_set(periodic)
    for kind, (old_key, key, _) in _PERIODS.items():
        given = _lowered(active_set.get(key) if active_set else periodic.get(old_key))
        if given.get("enabled"):
            found[kind] = _settings(kind, PERIODIC_NOTES, given)
    return found


def has_plugin(store: Store, plugin: str) -> bool:
    """Return whether this machine has a plugin's settings.

    The answer is always yes, except for Periodic Notes and Calendar. Git does not share theirs.
    """
    return plugin not in (PERIODIC_NOTES, CALENDAR) or bool(store.read(_plugin_file(plugin)))


def chosen_language_and_week(store: Store) -> tuple[str, str]:
    """The language and the first weekday that the plugins are set to. Each may be empty."""
    sources = (_read_or_empty(store, ".obsidian/app.json"), _plugin(store, CALENDAR) or {})
    codes = (known_language(_text(settings.get("localeoverride"))) for settings in sources)
    language = next(filter(None, codes), "")
    days = (_text(settings.get("weekstart")) for settings in sources)
    week_start = next((day for day in days if day in WEEK_STARTS), "")
    return language, week_start


def template_folders(store: Store) -> list[str]:
    """The folders set in the Templates and Templater plugins."""
    core = _read_or_empty(store, TEMPLATE_SETTINGS).get("folder")
    templater = _read_or_empty(store, _plugin_file("templater-obsidian")).get("templates_folder")
    return [folder for folder in map(as_path, (core, templater)) if folder]


def as_path(value: object) -> str:
    """A path from a settings file, without the spaces and slashes that Obsidian ignores."""
    names = _text(value).replace("\\", "/").split("/")
    return "/".join(name for name in names if name not in ("", "."))


def _settings(kind: str, plugin: str, given: Settings) -> PeriodicSettings:
    _, _, default_pattern = _PERIODS[kind]
    pattern = _text(given.get("format")).removesuffix(".md").strip("/") or default_pattern
    template = as_path(given.get("templatepath") or given.get("template"))
    return PeriodicSettings(plugin, as_path(given.get("folder")), pattern, template)


def _active_set(periodic: Settings) -> Settings:
    """Return the set of settings that Periodic Notes uses. Since version 1 it keeps several."""
    listed = periodic.get("calendarsets")
    sets = [_lowered(each) for each in listed] if isinstance(listed, list) else []
    active = (each for each in sets if each.get("id") == periodic.get("activecalendarset"))
    return next(active, sets[0] if sets else {})


def _plugin(store: Store, plugin: str) -> Settings | None:
    """A community plugin's settings, unless it is missing or turned off."""
    if not has_plugin(store, plugin):
        return None
    list_file = ".obsidian/community-plugins.json"
    if blob := store.read(list_file, limit=NOTE_BYTES):
        enabled = parse_json(blob.data, list_file)
        if isinstance(enabled, list) and plugin not in enabled:
            return None
    return _read(store, _plugin_file(plugin))


def _plugin_file(plugin: str) -> str:
    return f".obsidian/plugins/{plugin}/data.json"


def _read(store: Store, path: str) -> Settings | None:
    blob = store.read(path, limit=NOTE_BYTES)
    try:
        return parse_object(blob.data, path) if blob else None
    except ConfigError as error:
        raise ConfigError(f"{error.message} It says where daily notes go.") from error


def _read_or_empty(store: Store, path: str) -> Settings:
    """Settings that CHORUS can do without, and so are empty if they cannot be read."""
    try:
        return _read(store, path) or {}
    except ChorusError:
        return {}


def _lowered(value: object) -> Settings:
    return {key.lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def _text(value: object) -> str:
    return as_unicode(value).strip() if isinstance(value, str) else ""
