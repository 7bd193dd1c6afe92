"""Read the kinds that a group adds or changes in `_agent/routing.json`, for `table.py`.

Any member can edit that file, so each kind is checked before it is used.

    {"kinds": {"recipe": {"path": "food/<slug>.md"}, "project": "Projects/<slug>.md"}}

A kind's fields are named as in `Route`, and a bare string is its `path`. A new kind's path needs
`<slug>`. A built-in kind can move if it keeps its placeholders, unless it is under `_agent/` or
written by `init`. A periodic kind, such as `daily`, may list under `earlier` the places that its
notes had before.
"""

import re
import unicodedata
from datetime import date
from typing import Any

from chorus.errors import ConfigError, UnsafePath
from chorus.model.calendar.formats import WEEK_STARTS, DateFormat
from chorus.model.calendar.languages import ENGLISH, known_language, languages
from chorus.model.jsonfile import lower_keys
from chorus.model.names import portability_problem
from chorus.model.paths import check_visible
from chorus.model.text import as_unicode
from chorus_routing.route import PERIODIC_KINDS, PLACEHOLDER

Fields = dict[str, Any]
Kinds = dict[str, Fields]

# The fields that say where a periodic note is, and so are kept of its earlier places.
PLACE_FIELDS = ("path", "date_format", "language", "week_start")
MOST_EARLIER_PLACES = 10

_TEXT_FIELDS = (*PLACE_FIELDS, "about", "status", "merge", "template", "set_in")
# Every path is matched against every route, at a cost that grows with each wildcard.
_LONGEST = {"path": 200, "date_format": 60, "template": 400}
_MOST_PLACEHOLDERS = 4


def add_kinds(built_in: Kinds, additions: object, file: str) -> Kinds:
    """The built-in kinds with the group's laid over them. A bad one raises `ConfigError`."""
    kinds = dict(built_in)
    for kind, given in lower_keys(additions or {}, f'"kinds" in {file}').items():
        where = f'The kind "{kind[:80]}" in {file}'
        defaults = built_in.get(kind, {})
        given = lower_keys({"path": given} if isinstance(given, str) else given, where)
        kinds[kind] = _checked(kind, given, defaults, where)
        earlier = given.get("earlier")
        if kind in PERIODIC_KINDS and isinstance(earlier, list):
            places = (lower_keys(place, where) for place in earlier[-MOST_EARLIER_PLACES:])
            kinds[kind]["earlier"] = [_checked(kind, place, defaults, where) for place in places]
    return kinds


def _checked(kind: str, given: Fields, built_in: Fields, where: str) -> Fields:
    """Return a kind's built-in fields with the given ones laid over them, once those pass."""
    fields = _normalized(kind, given)
    problem = _value_problem(fields) or _route_problem(kind, fields, built_in)
    if problem:
        raise ConfigError(f"{where} {problem}. Correct it and try again.")
    return {**built_in, **fields}


def _normalized(kind: str, given: Fields) -> Fields:
    """Return the given fields that CHORUS knows, each in its standard spelling.

    `{"path": "Food/<Slug>.md", "required": "a, b", "colour": "red"}` becomes
    `{"path": "Food/<slug>.md", "required": ["a", "b"]}`.
    """
    fields: Fields = {key: str(given[key]).strip() for key in _TEXT_FIELDS if given.get(key)}
    # A periodic kind other than `daily` may give its `folder` in place of a `path`.
    if kind in PERIODIC_KINDS and kind != "daily" and isinstance(given.get("folder"), str):
        folder = given["folder"].strip().strip("/")
        fields["path"] = f"{folder}/<period>.md".lstrip("/")
    if "path" in fields:
        path = unicodedata.normalize("NFC", fields["path"].replace("\\", "/"))
        fields["path"] = PLACEHOLDER.sub(lambda found: found[0].lower(), path)
    for key in fields.keys() & {"merge", "week_start"}:
        fields[key] = fields[key].lower()
    if "language" in fields:
        fields["language"] = known_language(fields["language"]) or fields["language"]
    if required := given.get("required"):
        names = required if isinstance(required, list) else str(required).split(",")
        fields["required"] = [str(name).strip() for name in names if name]
    return fields


def _value_problem(fields: Fields) -> str | None:
    """Say what is wrong with a single field's value, in words that follow the kind's name."""
    for key, value in fields.items():
        text = "".join(value)  # It is a string, or the list `required`.
        if as_unicode(text) != text:
            return f'has a "{key}" that is not Unicode text'
        if key in _LONGEST and len(text) > _LONGEST[key]:
            return f'has a "{key}" of more than {_LONGEST[key]} characters'
    if len(PLACEHOLDER.findall(fields.get("path", ""))) > _MOST_PLACEHOLDERS:
        return f'has more than {_MOST_PLACEHOLDERS} placeholders in its "path"'
    if "language" in fields and fields["language"] not in languages():
        return f'has a "language" other than {", ".join(sorted(languages()))}'
    if fields.get("week_start", "monday") not in WEEK_STARTS:
        return 'has a "week_start" that is no weekday, such as monday'
    return None


def _route_problem(kind: str, fields: Fields, built_in: Fields) -> str | None:
    """Say why the fields make no usable route, in words that follow the kind's name."""
    path: str = fields.get("path") or built_in.get("path") or ""
    if not re.fullmatch(r"\w[\w-]{0,60}", kind):
        return "needs a name of letters, digits and hyphens"
    if fields.get("merge", "note") not in {"note", "log", "list"}:
        return 'has a "merge" other than note, log or list'
    return _shape_problem(path, built_in) or _safety_problem(_sample_path(path, fields))


def _shape_problem(path: str, built_in: Fields) -> str | None:
    """Check that the kind may move, and that its path has the right placeholders and `.md`."""
    used = set(PLACEHOLDER.findall(path))
    # Only the kinds that `capture` does not make have a `written_by` in `routing.json`.
    if "written_by" not in built_in:
        if "slug" in used and used <= {"slug", "member", "date"} and path.endswith(".md"):
            return None
        return 'needs a "path" like "recipes/<slug>.md", which may also hold <member> or <date>'
    if path == built_in["path"]:
        return None
    if built_in["path"].startswith("_agent/") or built_in["written_by"] == "init":
        return "has a fixed path, which cannot be moved"
    if used != set(PLACEHOLDER.findall(built_in["path"])) or not path.endswith(".md"):
        return f'needs a "path" of the same shape as "{built_in["path"]}"'
    return None


def _sample_path(path: str, fields: Fields) -> str:
    """Fill in a path's placeholders, to get one such as a real note would have."""
    day = "2026"
    if "date_format" in fields:
        date_format = DateFormat(fields["date_format"], fields.get("language", ENGLISH))
        day = date_format.spell(date(2026, 1, 1))
    return PLACEHOLDER.sub("x", path.replace("<date>", day).replace("<period>", day))


def _safety_problem(sample: str) -> str | None:
    try:
        check_visible(sample)
    except UnsafePath:
        return "has a path that is hidden or outside the vault"
    if problem := portability_problem(sample):
        return f"has a path that not every member could use: {problem}"
    return None
