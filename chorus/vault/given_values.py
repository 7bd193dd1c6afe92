"""Convert a value that was given for a property into the text, number, date or list to write.

`capture`, `edit` and `append` use this for the properties that they set. It needs the vault to
point the links in a value at their notes. Titles and a note's text are prepared by `inputs.py`.
"""

import re
from datetime import date

from chorus import lazy
from chorus.errors import UsageError
from chorus.model.limits import FRONTMATTER_BYTES, check_length
from chorus.model.names import clean_tag
from chorus.model.note import Note
from chorus.model.properties.editing import Scalar, Text, Typed, Value, typed
from chorus.model.text import one_line
from chorus.vault import Vault, inputs

# The properties that are always lists of text.
_TEXT_LISTS = {"tags", "aliases", "cssclasses", "git_emails"}
# `[a, [[b]]]` is a list, and `[WIP] fix login [urgent]` is not.
_IN_BRACKETS = lazy.pattern(r"\[(?!\[)(?![^\[\]\"']*\].)(.*)\]")
# One item of a list typed as `a, "b, c", [[d, e]]`.
_LIST_ITEM = lazy.pattern(
    r"""\s*+(?:("[^"]*+"|'[^']*+')\s*+(?=,|$)|(?:\[\[[^\[\]]*+\]\]|[^,])*+)"""
)


def property_value(vault: Vault, note: Note, key: str, value: Value) -> Value:
    """Convert a given value to the one to write. Text may become a number, a date or a list.

    Text is split at its commas if it stands in brackets, as in `[a, b]`, if the property is a list
    in the note already, or if it is one that is always a list, such as `tags`. A title stays text.
    """
    if isinstance(value, list | tuple):
        return _list_value(vault, note, key, [_given_item(key, item) for item in value])
    if isinstance(value, str):
        return _value_of_text(vault, note, key, value)
    if key.lower() in _TEXT_LISTS:
        return _list_value(vault, note, key, [_given_item(key, value)])
    if isinstance(value, float) and f"{value}".endswith(".0"):
        return typed(f"{value}".removesuffix(".0"))  # 3.0 is written as 3.
    return _given_item(key, value)


def _value_of_text(vault: Vault, note: Note, key: str, given: str) -> Value:
    check_length(f"value of `{key}`", given, FRONTMATTER_BYTES)
    text = one_line(given)
    is_list_already = isinstance(note.properties.get(note.key(key)), list)
    if key.lower() == "title":
        return inputs.title(text)
    if in_brackets := _IN_BRACKETS.fullmatch(text):
        return _list_value(vault, note, key, _split_list(in_brackets[1]))
    if is_list_already or key.lower() in _TEXT_LISTS:
        return _list_value(vault, note, key, _split_list(text))
    return typed(inputs.with_working_links(vault, text, path=note.path))


def _list_value(vault: Vault, note: Note, key: str, items: list[Scalar]) -> Value:
    """Return the list to write, with tags cleaned and links pointed at their notes."""
    if key.lower() == "tags":
        return [clean_tag(str(item)) for item in items]
    if key.lower() in _TEXT_LISTS:
        items = [str(item) for item in items]
    return [_with_working_links(vault, item, note.path) for item in items]


def _given_item(key: str, item: object) -> Scalar:
    """Check a value that a program gave. It keeps the type that it came with."""
    if isinstance(item, str):
        return item if isinstance(item, Typed) else Text(one_line(item))
    is_too_large = isinstance(item, int) and item.bit_length() > 64
    if not isinstance(item, int | float | date) or is_too_large:
        raise UsageError(
            f"`{key}` cannot hold that. Give text, a number, a date or a list of those."
        )
    return item


def _split_list(text: str) -> list[Scalar]:
    """Split a list that was typed with commas. An item in quotes is always text."""
    items: list[Scalar] = []
    for found in _LIST_ITEM.finditer(text):
        item = found[0].strip()
        is_quoted = bool(found[1])
        if is_quoted:
            items.append(Text(item[1:-1]))
        elif re.fullmatch(r"-?(?:0|[1-9][0-9]*)\.0", item):
            # 3.0 stays a number. Others that end in 0, such as 3.10, may be versions and are text.
            items.append(Typed(item))
        elif item:
            items.append(typed(item))
    return items


def _with_working_links(vault: Vault, item: Scalar, path: str) -> Scalar:
    if isinstance(item, str) and "[" in item:
        return inputs.with_working_links(vault, item, path=path)
    return item
