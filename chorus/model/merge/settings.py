"""Merges settings files: `.gitignore` and `.gitattributes` by line, and JSON by key.

`files.py` calls it for any text file that is not a note.
"""

import json
import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from chorus.model.merge.line_endings import ends_its_line, with_endings_of, with_plain_endings
from chorus.model.merge.sides import is_disputed, merge_set, numbered, weave
from chorus.model.text import split_lines

_UNSET = object()  # the value of a key that a version does not have


class _Disagreement(Exception):
    """Both sides changed one JSON value, in ways that cannot be combined."""


def merge_settings(path: str, base: str | None, ours: str, theirs: str) -> str | None:
    """The merged text, or None if no rule can merge the file and both versions must be kept."""
    name = PurePosixPath(path).name.lower()
    texts = with_plain_endings(base or ""), with_plain_endings(ours), with_plain_endings(theirs)
    if name in (".gitignore", ".gitattributes"):
        merged: str | None = "".join(_merge_items(*map(split_lines, texts)))
    elif name.endswith(".json"):
        merged = _merge_json(*texts)
    else:
        return None
    if merged is None:
        return None
    return with_endings_of(merged, ours, final_newline=ends_its_line(ours))


def _merge_items(base: Iterable[str], ours: Iterable[str], theirs: Iterable[str]) -> list[str]:
    """Keep what either side has, less what either removed. An item may stand more than once."""
    return [item for item, _ in merge_set(numbered(base), numbered(ours), numbered(theirs))]


def _merge_json(base: str, ours: str, theirs: str) -> str | None:
    try:
        our_value, their_value = json.loads(ours), json.loads(theirs)
        merged = _merge(json.loads(base) if base.strip() else _UNSET, our_value, their_value)
    except (ValueError, RecursionError, _Disagreement):
        return None
    if _spelled(merged) == _spelled(our_value):
        return ours
    if _spelled(merged) == _spelled(their_value):
        return theirs
    indent = re.search(r"\n([ \t]+)", ours + theirs)
    return json.dumps(merged, indent=indent[1] if indent else None, ensure_ascii=False) + "\n"


def _merge(base: object, ours: object, theirs: object) -> object:
    """Merge one JSON value: an object by key, and a list by item. Else raise `_Disagreement`."""
    base_text, our_text, their_text = map(_spelled, (base, ours, theirs))
    if not is_disputed(base_text, our_text, their_text):
        return theirs if our_text == base_text else ours
    if isinstance(ours, dict) and isinstance(theirs, dict):
        old = base if isinstance(base, dict) else {}
        merged = {}
        for key in weave(list(ours), list(theirs)):
            value = _merge(old.get(key, _UNSET), ours.get(key, _UNSET), theirs.get(key, _UNSET))
            if value is not _UNSET:
                merged[key] = value
        return merged
    if isinstance(ours, list) and isinstance(theirs, list):
        old_items = base if isinstance(base, list) else []
        as_texts = [map(json.dumps, items) for items in (old_items, ours, theirs)]
        return [json.loads(item) for item in _merge_items(*as_texts)]
    raise _Disagreement


def _spelled(value: object) -> str:
    """The value as text. Values are compared so, since to Python `true` equals `1`."""
    return "" if value is _UNSET else json.dumps(value, sort_keys=True)
