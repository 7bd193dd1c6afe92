"""Read dates as people write them: in text, in arguments and in the names of daily notes.

Search, tasks, properties and imports all read dates with it, so it is not in `calendar`, which
knows only Obsidian's date formats. Two functions here use those formats: `day_of_path` works out
which day a daily note is for, and `format_moment` writes a day in such a format.
"""

import re
from datetime import date, timedelta
from functools import lru_cache

from chorus import lazy
from chorus.errors import UsageError
from chorus.model.calendar.formats import DateFormat
from chorus.model.text import fold

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_YEAR = lazy.pattern(r"[12]\d{3}")
# 2026-03-04, 20260304 or 2026年3月4.
_YEAR_FIRST = r"(?<!\d)(\d{4})(?:([-/._ ])(\d\d?)\2(\d\d?)|(\d\d)(\d\d)|年(\d\d?)月(\d\d?))(?!\d)"
# These three read `4th of march 2026`, `march 4, 2026` and `04/03/2026`.
_DAY_FIRST = r"(?<!\d)(\d\d?)(?:st|nd|rd|th|\.)?[ -]?(?:of )?([a-z]{3,9})\.?,?[ -]?(\d{4})(?!\d)"
_MONTH_FIRST = r"\b([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})(?!\d)"
_NUMERIC = r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)"


def month_number(word: str) -> int | None:
    """The number of an English month, whose name may be cut to three letters or more."""
    if len(word) < 3:
        return None
    for number, name in enumerate(MONTHS, 1):
        if name.lower().startswith(word.lower()):
            return number
    return None


def find_day(text: str) -> date | None:
    """The date that a text names in its first 300 characters, if any.

    One such as `01/02/2026` could be two days, so it is ignored.
    """
    return _first_day(text[:300].lower()) if _YEAR.search(text, 0, 300) else None


@lru_cache(maxsize=4096)  # A vault names the same days again and again.
def _first_day(text: str) -> date | None:
    """Try each way of writing a date in turn. The first that fits decides, even for 31 February."""
    for match in re.finditer(_YEAR_FIRST, text):
        year, month, day = (part for part in match.groups() if part and part.isdecimal())
        named_day = _date_if_valid(year, int(month), day)
        is_only_a_number = named_day is None and match[0].isdecimal()
        if not is_only_a_number and not _is_year_and_time(match):
            return named_day
    for day, name, year in re.findall(_DAY_FIRST, text):
        if number := month_number(name):
            return _date_if_valid(year, number, day)
    for name, day, year in re.findall(_MONTH_FIRST, text):
        if number := month_number(name):
            return _date_if_valid(year, number, day)
    numeric = re.search(_NUMERIC, text)
    return _only_reading(*numeric.groups()) if numeric else None


def _only_reading(first: str, separator: str, second: str, year: str) -> date | None:
    """Read a date such as `25/03/2026` day first and month first. None unless one day results."""
    readings = {_date_if_valid(year, int(second), first)}
    if separator != ".":  # Nobody writes the month first with dots.
        readings.add(_date_if_valid(year, int(first), second))
    readings.discard(None)
    return readings.pop() if len(readings) == 1 else None


def _is_year_and_time(match: re.Match[str]) -> bool:
    """Whether a year-first match is really the year of a day-first date, followed by a time.

    In `25-03-2026-10-30`, the part `2026-10-30` is no date.
    """
    if match.start() == 0:
        return False
    up_to_year, separator = match.string[: match.end(1)], match[2]
    if re.search(r"(?<!\d)\d\d([-/.])\d\d\1\d{4}$", up_to_year):
        return True
    if separator == "-":
        return False
    in_words = re.search(f"{_DAY_FIRST}$", up_to_year)
    return in_words is not None and month_number(in_words[2]) is not None


def given_day(given: str | date | None) -> date | None:
    """Read a date that a member gave as an argument. An unclear one is a usage error."""
    if not isinstance(given, str):
        return given
    if found := find_day(given):
        return found
    raise UsageError(f"{given[:80]!r} is not a date. Write it as year-month-day: 2026-01-31.")


def day_near(given: str | date | None, today: date, *, ahead: bool) -> date | None:
    """Read a date as `given_day` does, or one relative to today: `tomorrow`, `friday`, `7d`.

    A weekday or a span such as `7d` counts forwards if `ahead` is set, and otherwise backwards.
    """
    word = str(given).strip().lower()
    direction = 1 if ahead else -1
    if word.title() in WEEKDAYS:
        days = (WEEKDAYS.index(word.title()) - today.weekday()) * direction % 7
    elif span := re.fullmatch(r"([0-9]{1,3}) ?(?:d|days?|(w|weeks?))", word):
        days = int(span[1]) * (7 if span[2] else 1)
    elif word in _NEAR_DAYS:
        return today + timedelta(_NEAR_DAYS[word])
    else:
        return given_day(given)
    return today + timedelta(days * direction)


def _date_if_valid(year: str, month: int, day: str) -> date | None:
    try:
        return date(int(year), month, int(day)) if 1000 <= int(year) <= 2999 else None
    except ValueError:
        return None


def format_moment(day: date, pattern: str) -> str:
    """Spell a day in English by a Moment.js pattern."""
    return DateFormat(pattern).spell(day)


def day_of_path(path: str, folder: str, names: DateFormat) -> date | None:
    """The day that a path stands for, where daily notes lie in `folder` and are named by `names`.

    A name counts in any language, since members' Obsidians may differ in that.
    """
    path = fold(path)
    prefix = fold(f"{folder}/") if folder else ""
    if not (path.startswith(prefix) and path.endswith(".md")):
        return None
    name = path[len(prefix) : -len(".md")]
    # Every name has a year, and so most of a vault's files need no closer look.
    in_language = names.in_language_of(name) if re.search(r"\d\d", name) else None
    return in_language.day_named(name) if in_language else None
