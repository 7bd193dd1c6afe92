"""Filling in the template of a daily or periodic note, as Obsidian and its plugins do.

Its placeholders, such as `{{date:YYYY}}`, hold the date formats of `formats.py`.
`vault/periodic_notes.py` finds the template and calls this.
"""

import re
from datetime import date, timedelta

from chorus import lazy
from chorus.model.calendar.formats import WEEK_STARTS, DateFormat

# `{{date}}`, `{{date:YYYY}}` and `{{date+1d:YYYY}}`.
_PLACEHOLDER = lazy.pattern(
    r"\{\{ *(?P<name>[a-z]+) *(?:(?P<amount>[+-]\d{1,3})(?P<unit>[yqmwd]))? *"
    r"(?::(?P<pattern>[^{}\n]{1,200}))?\}\}",
    re.IGNORECASE,
)
# The calls of the Templater plugin that only spell the note's name or a day.
_TEMPLATER = lazy.pattern(
    r"""<%[ ]*tp\.(?P<name>file\.title|file\.cursor|file\.creation_date
    |date\.now|date\.yesterday|date\.tomorrow)
    (?:\([ ]*(?:(?P<quote>["'])(?P<pattern>[^"'\n]{1,200})(?P=quote)
    (?:[ ]*,[ ]*(?P<amount>-?\d{1,3})
    (?:[ ]*,[ ]*tp\.file\.title[ ]*,[ ]*["'][^"'\n]{1,200}["'])?)?|\d*)[ ]*\))?[ ]*%>
    """,
    re.VERBOSE,
)
_DAYS_AWAY = {"yesterday": -1, "tomorrow": 1}


def fill_template(template: str, day: date, names: DateFormat) -> str:
    """Return the text of a new note. For a week, month or the like, `day` is its first day.

    `names` is the format of the note's name. Times are given as midnight, so that all who start the
    same note get the same text. An unknown placeholder stays as it is, and no code is run.
    """
    title = names.spell(day).rpartition("/")[2]

    def spell(when: date, pattern: str) -> str:
        return names._replace(pattern=pattern.strip()).spell(when)

    def placeholder(found: re.Match[str]) -> str:
        """The text for a placeholder such as `{{date+1d:YYYY}}`."""
        name, pattern = found["name"].lower(), found["pattern"]
        is_bare_date = name == "date" and not pattern and not found["amount"]
        if name == "title" or is_bare_date:
            return title
        if name in WEEK_STARTS:  # `{{monday}}` is the Monday of the note's week.
            first = names.week_of(day)
            when = first + timedelta((WEEK_STARTS.index(name) - first.isoweekday()) % 7)
        elif name in ("date", "time", "month", "quarter", "year", *_DAYS_AWAY):
            when = day + timedelta(_DAYS_AWAY.get(name, 0))
        else:
            return found[0]
        if found["amount"]:
            when = _shifted(when, int(found["amount"]), found["unit"])
        usual = "HH:mm" if name == "time" else names.pattern
        return spell(when, pattern or usual)

    def templater_call(found: re.Match[str]) -> str:
        """The text for a call such as `<% tp.date.now("YYYY", -1) %>`."""
        name = found["name"].partition(".")[2]
        if name == "title":
            return title
        if name == "cursor":
            return ""
        when = day + timedelta(_DAYS_AWAY.get(name, int(found["amount"] or 0)))
        usual = "YYYY-MM-DD HH:mm" if name == "creation_date" else "YYYY-MM-DD"
        return spell(when, found["pattern"] or usual)

    return _TEMPLATER.sub(templater_call, _PLACEHOLDER.sub(placeholder, template))


def _shifted(day: date, amount: int, unit: str) -> date:
    """Move a day by Moment's units, in which `M` is a month and `m` a minute."""
    if unit == "m":
        return day
    if unit in "dDwW":
        return day + timedelta(amount * (1 if unit in "dD" else 7))
    months = amount * {"m": 1, "q": 3, "y": 12}[unit.lower()]
    years, months_after_january = divmod(day.month - 1 + months, 12)
    first_of_month = date(day.year + years, months_after_january + 1, 1)
    last_of_month = (first_of_month + timedelta(31)).replace(day=1) - timedelta(1)
    return first_of_month.replace(day=min(day.day, last_of_month.day))
