"""Parse and test conditions on a note's properties, such as `status=blocked` or `due<today`.

A listing of notes takes these as `--where`. Its sort order, such as `due desc`, is parsed here too.

`key~text` asks whether a value contains the text, a bare `key` whether the property is set, and
`!key` whether it is not. Letter case is ignored, and `<` and `>` compare only values of one type.
"""

import operator
import re
from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

from chorus.errors import UsageError
from chorus.model.properties.values import (
    OWNER_PROPERTIES,
    Order,
    PropertyValue,
    ValueType,
    property_name,
    read_value,
)
from chorus.model.text import fold, one_line

_CONDITION = r"(?s)([^=!<>~]+)(?:(==?|!=|<=|>=|<|>|~)\s*+([^=<>~].*))?"
_SECOND_CONDITION = r"(?i)(?:\s(?:and|or)\s|&&|\|\||,)\s*[\w-]+\s*(?:[=<>~]|!=)"
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_VERSION_KEY = r"\b(?:version|release|milestone)\b"  # Here 3.10 is not 3.1.
_FORMS = "key=value, key!=value, key<value (also <=, > and >=), key~text, key or !key"
IS_SET = ""  # the operator of a bare `key` or `!key`


class Condition(NamedTuple):
    name: str
    operator: str  # `=`, `~`, one of `_COMPARISONS`, or `IS_SET`
    value: PropertyValue
    is_negated: bool  # It holds where no value of the note fits.

    @property
    def is_order(self) -> bool:
        """Whether the operator is `<`, `<=`, `>` or `>=`."""
        return self.operator in _COMPARISONS

    def fits(self, value: PropertyValue) -> bool:
        """Return whether one value meets the condition, leaving `is_negated` aside.

        A link is compared by its target as written. Finding the note that it opens is left to the
        caller.
        """
        wanted = self.value
        if self.operator == IS_SET:
            return True
        if self.operator == "~":
            return fold(wanted.text) in fold(value.text)
        if (wanted_moment := _moment(wanted)) and (moment := _moment(value)):
            if self.is_order:
                return _COMPARISONS[self.operator](moment, wanted_moment)
            return moment == wanted_moment
        if self.is_order:
            compare = _COMPARISONS[self.operator]
            return value.type is wanted.type and compare(value.meaning, wanted.meaning)
        if self.name in OWNER_PROPERTIES and value.type is ValueType.TEXT:
            names = (read_value(name.strip()) for name in value.text.split(","))
            return _plain(wanted) in map(_plain, (value, *names))
        are_numbers = value.type is ValueType.NUMBER and wanted.type is ValueType.NUMBER
        if are_numbers and re.search(_VERSION_KEY, self.name):
            return value.text.removesuffix(".0") == wanted.text.removesuffix(".0")
        return _plain(value) == _plain(wanted)


def _moment(value: PropertyValue) -> tuple[str, str, str] | None:
    """The day, minute and second of a date that has a time of day and no zone."""
    if value.type is not ValueType.DATE:
        return None
    found = re.fullmatch(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d)?", value.text)
    return (found[1], found[2], found[3] or ":00") if found else None


def _plain(value: PropertyValue) -> str | float:
    """`bob`, `@bob` and `[[bob]]` are one value, and so are `db` and `#db`."""
    meaning = value.meaning
    return fold(meaning).lstrip("@#") if isinstance(meaning, str) else meaning


def read_condition(text: str, today: Callable[[], date]) -> Condition:
    """Read a condition as a member typed it. One that is unclear is a usage error."""
    typed = one_line(text)
    key, sign, written = _split_condition(typed)
    is_quoted = len(written) > 1 and written[0] in "\"'" and written[-1] == written[0]
    if is_quoted:
        written = written[1:-1]
    elif re.search(_SECOND_CONDITION, written):
        raise UsageError(
            f"{typed[:80]!r} looks like two conditions. Give each its own --where, and all of "
            "them must hold. If it is one value, put it in quotes."
        )
    elif written.lower() == "today" and sign != "~":
        written = today().isoformat()
    value = read_value(written)
    if sign != "~" and value.type is ValueType.TEXT and re.fullmatch(r"\d{4}-\d\d?-\d\d?", written):
        raise UsageError(f"{written!r} is not a date. Write it as year-month-day: 2026-01-31.")
    is_negated = sign == "!=" or typed.startswith("!")
    return Condition(property_name(key), "=" if sign in ("==", "!=") else sign, value, is_negated)


def _split_condition(typed: str) -> tuple[str, str, str]:
    """Split `due<today` into its key, sign and value. `due` and `!due` have only a key."""
    if parts := re.fullmatch(_CONDITION, typed.removeprefix("!")):
        key, sign, written = parts[1], parts[2] or IS_SET, parts[3] or ""
        if sign == IS_SET:
            # `status: done` and `status is done` are not meant as the name of a property.
            is_clear = not re.search(r":| (?:is|contains|in) ", key)
        else:
            is_clear = not typed.startswith("!") and not key.endswith(":")
        if is_clear:
            return key, sign, written
    raise UsageError(f"{typed[:80]!r} is not a condition. Write {_FORMS}.")


def read_order(text: str) -> Order:
    """Read `due`, or for the reverse `due desc` or `-due`."""
    found = re.fullmatch(r"(?i)(-)?([^=<>~,]+?)(?:[ :]+(?:asc|(desc)))?", one_line(text))
    if found is None:
        raise UsageError(f'{text[:80]!r} is no order. Give one property: due, or "due desc".')
    return Order(property_name(found[2]), bool(found[1] or found[3]))
