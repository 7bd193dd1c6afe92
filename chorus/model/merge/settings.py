"""Merges settings files: `.gitignore` and `.gitattributes` by line, and JSON by key.

`files.py` calls it for any text file that is not a note.
"""

import json
import re
from pathlib import PurePosixPath

from chorus.model.merge.line_endings import ends_its_line, with_endings_of, with_plain_endings
from chorus.model.merge.sides import is_disputed, merge_set, numbered, weave
from chorus.model.text import split_lines

_UNSET = object()


class _Disagreement(Exception):
    pass


def merge_settings(path: str, base: str | None, ours: str, theirs: str) -> str | None:
    """The merged text, or None if no rule can merge the file and both versions must be kept."""
    name = PurePosixPath(path).name.lower()
    texts = with_plain_endings(base or ""), with_plain_endings(ours), with_plain_endings(theirs)
    if name in (".gitignore", ".gitattributes"):
        was, one, other = (numbered(split_lines(text)) for text in texts)
        merged: str | None = "".join(line for line, _ in merge_set(was, one, other))
    else:
        merged = _merge_json(*texts) if name.endswith(".json") else None
    return (
        None if merged is None else with_endings_of(merged, ours, final_newline=ends_its_line(ours))
    )


def _merge_json(base: str, ours: str, theirs: str) -> str | None:
    try:
        one, other = json.loads(ours), json.loads(theirs)
        merged = _merge(json.loads(base) if base.strip() else _UNSET, one, other)
    except (ValueError, RecursionError, _Disagreement):
        return None
    if _spelled(merged) == _spelled(one):
        return ours
    if _spelled(merged) == _spelled(other):
        return theirs
    indent = re.search(r"\n([ \t]+)", ours + theirs)
    return json.dumps(merged, indent=indent[1] if indent else None, ensure_ascii=False) + "\n"


def _merge(base: object, ours: object, theirs: object) -> object:
    old, our_value, their_value = map(_spelled, (base, ours, theirs))
    if not is_disputed(old, our_value, their_value):
        return theirs if our_value == old else ours
    if isinstance(ours, dict) and isinstance(theirs, dict):
        sides = (base if isinstance(base, dict) else {}, ours, theirs)
        keys = weave(list(ours), list(theirs))
        merged = {key: _merge(*(side.get(key, _UNSET) for side in sides)) for key in keys}
        return {key: value for key, value in merged.items() if value is not _UNSET}
    if isinstance(ours, list) and isinstance(theirs, list):
        lists = (base if isinstance(base, list) else [], ours, theirs)
        was, one, other = (numbered(map(json.dumps, items)) for items in lists)
        return [json.loads(item) for item, _ in merge_set(was, one, other)]
    raise _Disagreement


def _spelled(value: object) -> str:
    """The value as text. Values are compared so, since to Python `true` equals `1`."""
    return "" if value is _UNSET else json.dumps(value, sort_keys=True)
