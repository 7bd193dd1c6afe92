"""Find the period that a question names, such as "on 3 May 2023", "in March" or "last week".

Ranking then favours the notes that are dated in or near that period. `question.py` calls it for
recall, and the `history` operation reads periods with it too.
"""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from chorus.model.days import MONTHS, WEEKDAYS, find_day, month_number

# People write about a thing in the days after it happened, and seldom before.
_DAYS_BEFORE, _DAYS_AFTER = 1, 7
_NEARBY = 0.7  # the closeness of such a day, where one inside the period has 1
_ANY_YEAR = 2000  # A leap year, so that 29 February is a day.

_FLAGS = re.IGNORECASE | re.ASCII  # A date may stand amid words of an unspaced script.
_MONTH = rf"({'|'.join(f'{name}|{name[:3]}' for name in MONTHS)}|sept)\.?"
_DAY = r"(\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"((?:19|20)\d\d)"
_UNIT = r"(day|week|month|quarter|year)"
_COUNTS = ("a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = rf"(\d{{1,3}}|one|{'|'.join(_COUNTS)})"
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
# No pattern below is compiled for a question that has none of these.
_SIGNS = ("day", "week", "month", "quarter", "year", *(name[:3].lower() for name in MONTHS))


class Period(NamedTuple):
    first: date
    last: date
    yearly: bool = False  # The question named no year.

    def closeness(self, day: date) -> float:
        """1 inside the period, less just around it, and 0 otherwise."""
        if not self.yearly:
            return self._closeness(day)
        same_day = day.replace(year=_ANY_YEAR)
        # The period, or the days around it, may reach into the year before or after.
        return max(self._closeness(same_day + timedelta(shift)) for shift in (-366, 0, 366))

    def _closeness(self, day: date) -> float:
        if self.first <= day <= self.last:
            return 1.0
        is_near = (self.first - day).days <= _DAYS_BEFORE and (day - self.last).days <= _DAYS_AFTER
        return _NEARBY if is_near else 0.0


def find_period(question: str, today: Callable[[], date]) -> tuple[Period | None, str]:
    """Return the period that a question names, if any, and the text to search for.

    Relative words such as "last week" are taken out of that text, since notes would not have them.
    """
    lowered = question.lower()
    if not any(sign in lowered for sign in _SIGNS) and not re.search(r"\d{4}", question):
        return None, question
    if day := find_day(question):
        return Period(day, day), question
    for pattern, read in _RELATIVE:
        if found := re.search(rf"\b{pattern}\b", question, _FLAGS):
            period = read(today(), *map(str.lower, found.groups()))
            return period, f"{question[: found.start()]} {question[found.end() :]}"
    for pattern, read_named in _NAMED:
        if found := re.search(rf"\b{pattern}\b", question, _FLAGS):
            return read_named(*found.groups()), question
    return None, question


def _months(year: int, month: int, count: int = 1) -> Period:
    """The period of `count` months from `month` on. Outside 1 to 12, that is in another year."""
    first, after = (date(year + m // 12, m % 12 + 1, 1) for m in (month - 1, month - 1 + count))
    return Period(first, after - timedelta(1))


def _units_back(today: date, count: int, unit: str) -> Period:
    """The calendar day, week, month, quarter or year that lies `count` before today's."""
    if size := _MONTHS_IN.get(unit):
        first_month = today.month - (today.month - 1) % size  # of today's month, quarter or year
        return _months(today.year, first_month - count * size, size)
    first = today - timedelta(count if unit == "day" else today.weekday() + 7 * count)
    return Period(first, first + timedelta(0 if unit == "day" else 6))


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    return _COUNTS.index(word) + 1 if word in _COUNTS else 1


def _past(today: date, count: str, unit: str) -> Period:
    days = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}.get(unit, 1)
    return Period(today - timedelta(days * _number(count)), today)


def _last_weekday(today: date, name: str) -> Period:
    number = next((n for n, day in enumerate(WEEKDAYS) if day.lower() == name), 0)
    return _units_back(today, (today.weekday() - number - 1) % 7 + 1, "day")


def _last_named_month(today: date, name: str) -> Period:
    month = month_number(name) or 1
    year = today.year if month < today.month else today.year - 1
    return _months(year, month)


def _month_of(name: str, year: str | None = None) -> Period:
    period = _months(int(year or _ANY_YEAR), month_number(name) or 1)
    return period._replace(yearly=year is None)


def _day_of(name: str, day: str) -> Period:
    month = _month_of(name)
    first = min(month.first + timedelta(max(int(day) - 1, 0)), month.last)
    return Period(first, first, yearly=True)


# Each row has a pattern, and a function that makes a period of its groups. Those in `_RELATIVE`
# get today's date first. The first pattern that matches is used.
_RELATIVE: tuple[tuple[str, Callable[..., Period]], ...] = (
    (r"today", lambda today: _units_back(today, 0, "day")),
    (r"yesterday", lambda today: _units_back(today, 1, "day")),
    (rf"{_COUNT} {_UNIT}s? ago", lambda today, n, unit: _units_back(today, _number(n), unit)),
    (rf"(?:last|past) {_COUNT} {_UNIT}s?", _past),
    (rf"past {_UNIT}", lambda today, unit: _past(today, "1", unit)),
    (rf"this {_UNIT}(?! of)", lambda today, unit: _units_back(today, 0, unit)),
    (rf"(?:last|previous) {_UNIT}(?! of| before)", lambda today, u: _units_back(today, 1, u)),
    (rf"last ({'|'.join(WEEKDAYS)})(?! of| before)", _last_weekday),
    (rf"last {_MONTH}", _last_named_month),
)
_NAMED: tuple[tuple[str, Callable[..., Period]], ...] = (
    (rf"{_MONTH},? (?:of )?{_YEAR}", _month_of),
    (rf"{_YEAR}[-/年](0?[1-9]|1[0-2])月?", lambda year, month: _months(int(year), int(month))),
    (rf"q([1-4]),? (?:of )?{_YEAR}", lambda n, year: _months(int(year), int(n) * 3 - 2, 3)),
    (rf"{_MONTH} {_DAY}", _day_of),
    (rf"{_DAY} (?:of )?{_MONTH}", lambda day, name: _day_of(name, day)),
    # Alone, "may" and "march" are verbs, and April and June are people.
    (rf"(?:in|during|of|early|mid|late|this(?! (?-i:may)\b))[ -]{_MONTH}(?!['’])", _month_of),
    (rf"(?:in|during|of) {_YEAR}", lambda year: _months(int(year), 1, 12)),
)
