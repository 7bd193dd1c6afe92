"""Write a day in a Moment.js format, such as `YYYY/MM-DD dddd`, and read it back from a name.

Obsidian names daily notes by these formats, so routes use them to find the note of a day.

A token is one part of a format, such as `YYYY`, `dddd` or a literal `[W]`. A name is what a format
makes of a day, such as `2026/03-04 Wednesday`.
"""

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from chorus import lazy
from chorus.model.calendar.languages import ENGLISH, Language, languages
from chorus.model.text import fold

ISO_DAY = "YYYY-MM-DD"
# In Moment's order, in which Sunday is 0.
WEEK_STARTS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")

_LITERAL = r"\[[^\[\]]*\]|\\."
_TOKEN = lazy.pattern(
    rf"{_LITERAL}|Mo|M{{1,4}}|Do|DDDo|D{{1,4}}|d{{1,4}}|[wW]o|ww?|WW?|Qo?|YYYY|YY?|gggg|gg|GGGG|GG"
    r"|[eEaA]|hh?|HH?|kk?|mm?|ss?|."
)
_SHORTHAND = lazy.pattern(rf"{_LITERAL}|LL?|ll?")
_TIME_TOKENS = {"a", "A", "h", "hh", "H", "HH", "k", "kk", "m", "mm", "s", "ss"}
_SHORT_YEARS = ("YY", "GG", "gg")
_NAME_TOKENS = {"MMMM", "MMM", "dddd", "ddd", "dd", "Do"}
# Each token that is a number, with the fewest and the most digits that it has.
_DIGITS = {
    **dict.fromkeys(("YYYY", "Y", "gggg", "GGGG"), (4, 4)),
    **dict.fromkeys(("YY", "gg", "GG", "MM", "DD", "ww", "WW"), (2, 2)),
    **dict.fromkeys(("HH", "hh", "kk", "mm", "ss"), (2, 2)),
    **dict.fromkeys(("M", "D", "w", "W", "H", "h", "k", "m", "s"), (1, 2)),
    **dict.fromkeys(("Q", "d", "e", "E"), (1, 1)),
    "DDD": (1, 3),
    "DDDD": (3, 3),
}
_ORDINALS = {"Mo", "Qo", "wo", "Wo", "DDDo"}
# Tokens whose length varies, and how many a format may have before it gets atomic groups.
_VARYING = {"Do", *(token for token, (fewest, most) in _DIGITS.items() if fewest < most)}
_MOST_VARYING = 4
# As in `D MMMM`, where some languages use another form of the month's name.
_MONTH_AFTER_DAY = lazy.pattern(r"(D[o.]?)(?:\[[^\[\]]*\]|\s)+MMM")


class DateFormat(NamedTuple):
    """A Moment.js pattern, with the language of its words and the day that starts a week."""

    pattern: str = ISO_DAY
    language: str = ENGLISH
    week_start: str = ""  # one of `WEEK_STARTS`, or empty for the language's own

    def spell(self, day: date) -> str:
        """The name of a day. Unless it is a `datetime`, its time counts as midnight."""
        if self.pattern == ISO_DAY and self.language == ENGLISH:
            return day.isoformat()[:10]
        text = "".join(self._spell_token(token, day) for token in _tokens(self))
        return self._in_own_signs(text)

    def first_day(self, name: str) -> date | None:
        """The first day that has this name, in any letter case, if there is one.

        The numbers in the name narrow down the days, and each of those is spelled and compared.
        """
        name = fold(name)
        match = _compiled(self).fullmatch(name)
        if match is None:
            return None
        parts = dict(zip(_tokens(self), match.groups(), strict=True))
        return next((day for day in _likely_days(parts) if fold(self.spell(day)) == name), None)

    def day_named(self, name: str) -> date | None:
        """The one day that has this name. None if several days share it, as with `2026-03`."""
        day = self.first_day(name)
        return day if day and self.spell(day + timedelta(1)) != self.spell(day) else None

    def in_language_of(self, name: str) -> "DateFormat | None":
        """This format in the language that a name is written in, trying its own first."""
        if not self.has_words:
            return self if self.first_day(name) else None
        others = (self._replace(language=code) for code in languages())
        return next((variant for variant in (self, *others) if variant.first_day(name)), None)

    def regex(self) -> str:
        """A pattern without groups that matches every name, and little else."""
        if self.pattern == ISO_DAY:
            return r"\d{4}-\d\d-\d\d"
        return "".join(self._regex_parts())

    def expanded(self) -> str:
        """The pattern with the shorthands `L`, `LL`, `l` and `ll` written out."""
        formats = self._words.formats
        return _SHORTHAND.sub(lambda found: formats.get(found[0], found[0]), self.pattern)

    @property
    def has_words(self) -> bool:
        """Whether the pattern has words, such as a month's name, or a shorthand such as `L`."""
        return self.expanded() != self.pattern or not _NAME_TOKENS.isdisjoint(_tokens(self))

    @property
    def has_local_week(self) -> bool:
        """Whether the names depend on the day with which a week starts."""
        return not {"w", "ww", "wo", "gg", "gggg", "e"}.isdisjoint(_tokens(self))

    @property
    def has_time(self) -> bool:
        """Whether the name changes during a day."""
        return not _TIME_TOKENS.isdisjoint(_tokens(self))

    def week_of(self, day: date) -> date:
        """The first day of the week around a day. ISO weeks, `W`, always start on Monday."""
        is_iso = any(token in ("W", "WW", "Wo") for token in _tokens(self))
        first_weekday = 1 if is_iso else self._first_weekday
        return day - timedelta((day.isoweekday() - first_weekday) % 7)

    @property
    def _words(self) -> Language:
        return languages()[self.language]

    @property
    def _first_weekday(self) -> int:
        return WEEK_STARTS.index(self.week_start) if self.week_start else self._words.first_weekday

    def _in_own_signs(self, text: str) -> str:
        """Write the digits and commas of a text as the language does."""
        return text.translate(str.maketrans("0123456789,", self._words.signs))

    def _spell_token(self, token: str, day: date) -> str:
        if token in _DIGITS:
            # `MM` is `M` with a zero in front, and so on. But `DDD` is the day of the year.
            number = self._number("DDD" if token.startswith("DDD") else token[0], day)
            if token in _SHORT_YEARS:
                number %= 100
            fewest_digits, _ = _DIGITS[token]
            return f"{number:0{fewest_digits}}"
        if token in _NAME_TOKENS:
            position = {"M": day.month - 1, "d": day.weekday(), "D": day.day - 1}[token[0]]
            return self._names(token)[position]
        if token in _ORDINALS:
            return _english_ordinal(self._number(token[:-1], day))
        if token in ("a", "A"):
            half = "am" if self._number("H", day) < 12 else "pm"
            return half if token == "a" else half.upper()
        return _literal(token)

    def _number(self, token: str, day: date) -> int:
        if token in ("g", "w"):
            year, week = self._local_week(day)
            return year if token == "g" else week
        time = day if isinstance(day, datetime) else datetime.min
        return {
            "Y": day.year,
            "Q": (day.month + 2) // 3,
            "M": day.month,
            "D": day.day,
            "DDD": day.timetuple().tm_yday,
            "G": day.isocalendar().year,
            "W": day.isocalendar().week,
            "d": day.isoweekday() % 7,
            "E": day.isoweekday(),
            "e": (day.isoweekday() - self._first_weekday) % 7,
            "H": time.hour,
            "h": time.hour % 12 or 12,
            "k": time.hour or 24,
            "m": time.minute,
            "s": time.second,
        }[token]

    def _local_week(self, day: date) -> tuple[int, int]:
        """The year that a day's week belongs to, and the week's number in it."""

        def start_of_week_one(year: int) -> int:
            """The first day of a year's week 1, as `date.toordinal` counts days."""
            day_of_january = 7 + self._first_weekday - self._words.first_week
            in_week_one = date(year, 1, 1).toordinal() + day_of_january - 1
            return in_week_one - (in_week_one - self._first_weekday) % 7

        years = (day.year + 1, day.year, day.year - 1)
        year = next(year for year in years if start_of_week_one(year) <= day.toordinal())
        return year, (day.toordinal() - start_of_week_one(year)) // 7 + 1

    def _names(self, token: str) -> list[str]:
        """The month, weekday or day names for a token.

        Some languages change a month's name after a day, or between hyphens.
        """
        names, pattern = self._words.names, self.expanded()
        if f"-{token}-" in names and f"-{token}-" in pattern:
            return names[f"-{token}-"]
        if day := _MONTH_AFTER_DAY.search(pattern):
            return names.get(f"{day[1]} {token}", names[token])
        return names[token]

    def _regex_parts(self) -> list[str]:
        """Return a regular expression for each token.

        Each token of varying length could double the time of a match, so a pattern that has many
        gets atomic groups.
        """
        varying = sum(token in _VARYING for token in _tokens(self))
        group = "(?:{})" if varying <= _MOST_VARYING else "(?>{})"
        return [group.format(self._token_regex(token)) for token in _tokens(self)]

    def _token_regex(self, token: str) -> str:
        if token in _DIGITS:
            return r"\d{{{},{}}}".format(*_DIGITS[token])
        if token in _NAME_TOKENS:
            longest_first = sorted(self._names(token), key=len, reverse=True)
            return "|".join(re.escape(fold(name)) for name in longest_first)
        if token in _ORDINALS or token in ("a", "A"):
            return r"\d{0,3}[a-z]{2}"
        return re.escape(fold(self._in_own_signs(_literal(token))))


def _likely_days(parts: dict[str, str]) -> Iterator[date]:
    """Yield the days that a name could stand for, for the caller to check.

    `parts` maps each token to its text in the name: `{"YYYY": "2026", "MM": "03"}`.
    """
    year = _year_in(parts)
    if not 1000 <= year <= 2999:
        return
    month, day_of_month = _number_in(parts, "MM", "M"), _number_in(parts, "DD", "D")
    if not day_of_month:
        for day in _days_to_try(year, parts):
            if not month or day.month == month:
                yield day
        return
    months = [month] if month else range(1, 13)
    for likely_year in (year, year - 1, year + 1):
        for likely_month in months:
            try:
                yield date(likely_year, likely_month, day_of_month)
            except ValueError:
                continue


def _days_to_try(year: int, parts: dict[str, str]) -> Iterator[date]:
    """The days around the name's week or day of the year. If it has neither, the whole year."""
    # A week may begin in the year before its own, and end in the year after.
    start, end = date(year - 1, 12, 20).toordinal(), date(year + 1, 1, 12).toordinal()
    rough_day = _number_in(parts, "DDDD", "DDD") or 7 * _number_in(parts, "ww", "w", "WW", "W")
    if rough_day:
        start, end = start + rough_day - 7, start + rough_day + 28
    return map(date.fromordinal, range(start, end))


def _year_in(parts: dict[str, str]) -> int:
    """The year that a name gives, or 0. Two digits mean a year from 1969 to 2068."""
    year = _number_in(parts, "YYYY", "Y", "GGGG", "gggg")
    if year or parts.keys().isdisjoint(_SHORT_YEARS):
        return year
    short_year = _number_in(parts, *_SHORT_YEARS)
    return short_year + (1900 if short_year > 68 else 2000)


def _number_in(parts: dict[str, str], *tokens: str) -> int:
    """The number for the first of these tokens that the name has, or 0."""
    return next((int(parts[token]) for token in tokens if token in parts), 0)


@lru_cache(maxsize=256)
def _tokens(date_format: DateFormat) -> list[str]:
    return _TOKEN.findall(date_format.expanded())


@lru_cache(maxsize=256)
def _compiled(date_format: DateFormat) -> re.Pattern[str]:
    """Compile a pattern that matches a name in lower case, with one group for each token."""
    return re.compile("".join(f"({part})" for part in date_format._regex_parts()))


def _literal(token: str) -> str:
    """The text of a token that stands for itself, without its brackets or backslash."""
    if len(token) == 1:
        return token
    return token[1:-1] if token[0] == "[" else token[1:]


def _english_ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
