"""A group's own kinds. They come from other people, so each is checked before it is used."""

import re
import unicodedata
from datetime import date
from typing import Any

from chorus.errors import ConfigError, UnsafePath
from chorus.model.days import format_moment
from chorus.model.jsonfile import lower_keys
from chorus.model.names import portability_problem
from chorus.model.paths import check_visible
from chorus.model.text import as_unicode
from chorus_routing.route import PLACEHOLDER

Kinds = dict[str, dict[str, Any]]

_TEXT_FIELDS = ("path", "about", "status", "date_format", "merge")
# Every path is matched against every route, at a cost that grows with each wildcard.
_LONGEST = {"path": 200, "date_format": 60}
_MOST_PLACEHOLDERS = 4


def add_kinds(built_in: Kinds, additions: object, file: str) -> Kinds:
    kinds = dict(built_in)
    for kind, given in lower_keys(additions or {}, f'"kinds" in {file}').items():
        where = f'The kind "{kind[:80]}" in {file}'
        fields = _fields(lower_keys({"path": given} if isinstance(given, str) else given, where))
        problem = _unreadable(fields) or _problem(kind, fields, built_in.get(kind, {}))
        if problem:
            raise ConfigError(f"{where} {problem}. Correct it and try again.")
        kinds[kind] = {**built_in.get(kind, {}), **fields}
    return kinds


def _fields(given: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {
        key: str(given[key]).strip() for key in _TEXT_FIELDS if given.get(key)
    }
    if "path" in fields:
        path = unicodedata.normalize("NFC", fields["path"].replace("\\", "/"))
        fields["path"] = PLACEHOLDER.sub(lambda found: found[0].lower(), path)
    if "merge" in fields:
        fields["merge"] = fields["merge"].lower()
    if required := given.get("required"):
        names = required if isinstance(required, list) else str(required).split(",")
        fields["required"] = [str(name).strip() for name in names if name]
    return fields


def _unreadable(fields: dict[str, Any]) -> str | None:
    for key, value in fields.items():
        text = "".join(value)
        if as_unicode(text) != text:
            return f'has a "{key}" that is not Unicode text'
        if key in _LONGEST and len(text) > _LONGEST[key]:
            return f'has a "{key}" of more than {_LONGEST[key]} characters'
    if len(PLACEHOLDER.findall(fields.get("path", ""))) > _MOST_PLACEHOLDERS:
        return f'has more than {_MOST_PLACEHOLDERS} placeholders in its "path"'
    return None


def _problem(kind: str, fields: dict[str, Any], built_in: dict[str, Any]) -> str | None:
    path = fields.get("path", built_in.get("path", ""))
    used = set(PLACEHOLDER.findall(path))
    if not re.fullmatch(r"\w[\w-]{0,60}", kind):
        return "needs a name of letters, digits and hyphens"
    if fields.get("merge", "note") not in {"note", "log", "list"}:
        return 'has a "merge" other than note, log or list'
    if "written_by" not in built_in:
        if "slug" not in used or not used <= {"slug", "member", "date"} or path[-3:] != ".md":
            return 'needs a "path" like "recipes/<slug>.md", which may also hold <member> or <date>'
    elif path != built_in["path"]:
        if built_in["path"].startswith("_agent/") or built_in["written_by"] == "init":
            return "has a fixed path, which cannot be moved"
        if used != set(PLACEHOLDER.findall(built_in["path"])) or path[-3:] != ".md":
            return f'needs a "path" of the same shape as "{built_in["path"]}"'
    day = format_moment(date(2026, 1, 1), fields.get("date_format", "YYYY"))
    return _unsafe(PLACEHOLDER.sub("x", path.replace("<date>", day)))


def _unsafe(sample: str) -> str | None:
    try:
        check_visible(sample)
    except UnsafePath:
        return "has a path that is hidden or outside the vault"
    problem = portability_problem(sample)
    return problem and f"has a path that not every member could use: {problem}"
