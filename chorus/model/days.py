"""Dates as people spell them."""

import re
from datetime import date

from chorus.errors import UsageError

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_YEAR = re.compile(r"[12]\d{3}")
_YEAR_FIRST = r"(?<!\d)(\d{4})(?:([-/._ ])(\d\d?)\2(\d\d?)|(\d\d)(\d\d)|年(\d\d?)月(\d\d?))(?!\d)"
_DAY_FIRST = r"(?<!\d)(\d\d?)(?:st|nd|rd|th|\.)?[ -]?(?:of )?([a-z]{3,9})\.?,?[ -]?(\d{4})(?!\d)"
_MONTH_FIRST = r"\b([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})(?!\d)"
_NUMERIC = r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)"


def month_number(word: str) -> int | None:
    """From an English month's name, whole or cut to three letters or more."""
    found = (n for n, name in enumerate(MONTHS, 1) if name.lower().startswith(word.lower()))
    return next(found, None) if len(word) >= 3 else None


def find_day(text: str) -> date | None:
    """The date that a text names. `01/02/2026` could be two days, and is none."""
    text = text[:300].lower()
    if not _YEAR.search(text):
        return None
    if found := re.search(_YEAR_FIRST, text):
        year, month, day = (part for part in found.groups() if part and part.isdecimal())
        return _valid(year, int(month), day)
    for day, name, year in re.findall(_DAY_FIRST, text):
        if number := month_number(name):
            return _valid(year, number, day)
    for name, day, year in re.findall(_MONTH_FIRST, text):
        if number := month_number(name):
            return _valid(year, number, day)
    if found := re.search(_NUMERIC, text):
        first, mark, second, year = found.groups()
        readings = {_valid(year, int(second), first)}
        if mark != ".":  # Nobody writes the month first with dots.
            readings.add(_valid(year, int(first), second))
        readings.discard(None)
        return readings.pop() if len(readings) == 1 else None
    return None


def given_day(given: str | date | None) -> date | None:
    """A date that a member gave as an argument, which must be a clear one."""
    if not isinstance(given, str):
        return given
    if found := find_day(given):
        return found
    raise UsageError(f"{given[:80]!r} is not a date. Write it as year-month-day: 2026-01-31.")


def _valid(year: str, month: int, day: str) -> date | None:
    try:
        return date(int(year), month, int(day)) if 1000 <= int(year) <= 2999 else None
    except ValueError:
        return None


def format_moment(day: date, pattern: str) -> str:
    """Spell a day by a Moment.js pattern, as Obsidian names daily notes."""
    week_year, week, _ = day.isocalendar()
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(day.day if day.day < 20 else day.day % 10, "th")
    month, weekday = MONTHS[day.month - 1], WEEKDAYS[day.weekday()]
    # Moment's default week starts on Sunday, and belongs to the year of its Saturday.
    saturday = date.fromordinal(day.toordinal() + 6 - day.isoweekday() % 7)
    local_week = (saturday.timetuple().tm_yday - 1) // 7 + 1
    tokens = {
        "YYYY": f"{day.year}",
        "YY": f"{day.year % 100:02}",
        "Q": f"{(day.month + 2) // 3}",
        "MMMM": month,
        "MMM": month[:3],
        "MM": f"{day.month:02}",
        "M": f"{day.month}",
        "DDDD": f"{day:%j}",
        "DD": f"{day.day:02}",
        "Do": f"{day.day}{suffix}",
        "D": f"{day.day}",
        "dddd": weekday,
        "ddd": weekday[:3],
        "dd": weekday[:2],
        "GGGG": f"{week_year}",
        "WW": f"{week:02}",
        "W": f"{week}",
        "gggg": f"{saturday.year}",
        "ww": f"{local_week:02}",
        "w": f"{local_week}",
    }
    return re.sub(
        r"\[([^\]]*)\]|" + "|".join(tokens), lambda m: tokens.get(m[0], m[1] or ""), pattern
    )
