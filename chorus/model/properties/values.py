"""Read, write and compare single values of properties, such as a number, a date or a link.

`read_value` turns a value's text into a `PropertyValue`, by which the index and listings filter and
sort notes. `as_yaml` spells a value for the frontmatter. PyYAML and ruamel.yaml are imported only
for the values that need them.

`editing.py` compares identities to tell whether a note already has a value. An identity is one
reading of a value, such as `("text", "1.50")` or `("number or date", 1.5)`. A plain `str` is read
as `("spelling", …)`, which matches whatever is spelled so, with or without quotes.
"""

import io
import re
from collections.abc import Iterator
from datetime import date
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from chorus import lazy
from chorus.model.days import find_day, month_number
from chorus.model.text import fold, one_line


class Typed(str):
    """A number, date or checkbox as a person typed it, to be written without quotes."""


class Text(str):
    """Text that must stay text, even where the note has a number that is spelled the same."""


Scalar = str | bool | int | float | date
# An identity pairs a value with its sort, since Python alone would take True to equal 1.
Identity = tuple[str, Scalar]

# The properties that say whose a whole note is.
OWNER_PROPERTIES = (
    *("owner", "owners", "assignee", "assignees", "assigned-to", "assigned_to", "responsible"),
    *("lead", "leads", "maintainer", "maintainers", "dri"),
)

# A checkbox, number or date, spelled so that it can be written without quotes and lose nothing.
_TYPED = lazy.pattern(
    r"true|false|-?(?:0|[1-9]\d*)(?:\.\d*[1-9])?|\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d)?)?"
)
# Text that needs no quotes in YAML, unless it is one of `_KEYWORDS`.
_PLAIN = lazy.pattern(r"[^\W\d_](?:[\w ./@'()+-]*[\w.)+])?")
# Older YAML readers take these for booleans and nulls.
_KEYWORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


_NULLS = {"", "~", "null", "Null", "NULL"}
_NUMBER = lazy.pattern(r"[-+]?(?:\d{1,15}(?:\.\d*)?|\.\d+)", re.ASCII)
_LINK = lazy.pattern(r"\[\[([^\[\]|#]+)[^\[\]]*\]\]")
_LONGEST_DATE = 35  # characters, with a time and a zone


class ValueType(Enum):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"
    CHECKBOX = "checkbox"
    LINK = "link"


class PropertyValue(NamedTuple):
    """A value as it is spelled in the note, and what it is compared and sorted by."""

    text: str
    type: ValueType
    meaning: str | float  # a number, a day as YYYY-MM-DD, a link's target, or folded text


class Order(NamedTuple):
    """The property by which notes are sorted, and the direction.

    Numbers come first, then dates, then text, and last the notes that lack the property.
    """

    name: str
    is_descending: bool


@lru_cache(4096)  # Most values, such as kinds, tags and days, stand in many notes.
def read_value(text: str) -> PropertyValue:
    """Tell what a value stands for. `1.50` is the number 1.5, and `5 March 2026` is that day."""
    if _NUMBER.fullmatch(text):
        return PropertyValue(text, ValueType.NUMBER, float(text))
    if link := _LINK.fullmatch(text):
        return PropertyValue(text, ValueType.LINK, link[1].strip())
    if text.lower() in ("true", "false"):
        return PropertyValue(text, ValueType.CHECKBOX, text.lower())
    if len(text) <= _LONGEST_DATE and (day := find_day(text)) and _is_only_a_date(text):
        return PropertyValue(text, ValueType.DATE, day.isoformat())
    return PropertyValue(text, ValueType.TEXT, fold(text))


@lru_cache(1000)
def property_name(key: str) -> str:
    """The form in which keys are compared. As in Dataview, `Due Date` is `due-date`."""
    return "-".join(fold(key).split())


def as_json(value: PropertyValue) -> Scalar:
    """Return the value for JSON: a bool, a number, or else text, as for `007` and `3.10`."""
    if value.type is ValueType.CHECKBOX:
        return value.meaning == "true"
    if value.type is ValueType.NUMBER and _TYPED.fullmatch(value.text):
        return float(value.text) if "." in value.text else int(value.text)
    return value.text


def _is_only_a_date(text: str) -> bool:
    """A date has at most one word, its month. "Review 5 March 2026" is a title."""
    if (first := re.match(r"[^\W\d_]+", text)) and month_number(first[0]) is None:
        return False
    words = re.findall(r"[^\W\d_]{3,}", text)
    return not words or (len(words) == 1 and month_number(words[0]) is not None)


def texts_of(value: object) -> Iterator[str]:
    """Each single value that is set in a property, at any depth, as one line of text."""
    if isinstance(value, str):
        if value.strip() not in _NULLS:
            yield one_line(value)
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_of(item)


def typed(text: str) -> str:
    """The value that Obsidian's Properties view would make of this text."""
    return Typed(text) if _TYPED.fullmatch(text) else text


def as_yaml(value: Scalar) -> str:
    """The value as it is written after a key, or as an item of a list."""
    if isinstance(value, str) and not isinstance(value, Typed):
        is_plain = _PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS
        return value if is_plain else quoted(value)
    return as_read(value)


def as_read(value: Scalar) -> str:
    """The text that `frontmatter.read` gives for the value once it is written."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        import yaml

        return yaml.safe_dump(float(value)).partition("\n")[0]  # Python's 1e-07 is text to YAML.
    return str(value)


def quoted(text: str) -> str:
    from ruamel.yaml import YAML
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    writer = YAML()
    writer.width = 2**31
    stream = io.StringIO()
    writer.dump(DoubleQuotedScalarString(text), stream)
    return stream.getvalue().partition("\n")[0]


def identity(value: Scalar) -> Identity:
    """Return the identity that a note's value must have in order to count as this value."""
    if isinstance(value, Text):
        return "text", value
    if isinstance(value, str):
        return "spelling", value
    return "checkbox" if isinstance(value, bool) else "number or date", value


def identities(text: str, *, is_quoted: bool) -> set[Identity]:
    """Everything that a value in a note may stand for. `1.50` is both that text and 1.5."""
    found: set[Identity] = {("spelling", text)}
    if is_quoted or not _TYPED.fullmatch(text):
        found.add(("text", text))
    if not is_quoted and (value := _unquoted_value(text)) is not None:
        found.add(identity(value))
    return found


def _unquoted_value(text: str) -> Scalar | None:
    """The number, checkbox or date that YAML makes of the text, if any."""
    import yaml

    try:
        value = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError):  # The second is for a day such as 2026-02-30.
        return None
    return value if isinstance(value, int | float | date) else None
