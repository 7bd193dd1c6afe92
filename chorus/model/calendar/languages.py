"""The names of months and weekdays in each language, as Obsidian spells them.

Obsidian takes them from Moment.js, whose short names differ from Unicode's in most languages.
A file name has to match to the letter, so `languages.json` records Moment's own.

`formats.py` spells dates with them. The JSON file ships beside this one, and is read once.
"""

import json
import os
from functools import cache
from typing import NamedTuple

ENGLISH = "en"


class Language(NamedTuple):
    """How one language writes dates and counts weeks."""

    # The names for each token of a date format, such as `MMMM`. Weekdays start with Monday. A key
    # such as `D MMMM` or `-MMM-` has the form that months take after a day or between hyphens.
    names: dict[str, list[str]]
    formats: dict[str, str]  # what `L`, `LL`, `l` and `ll` stand for
    signs: str  # how it writes `0123456789,`
    first_weekday: int  # 0 is Sunday
    first_week: int  # week 1 holds January's day number 7 + first_weekday - first_week


@cache
def languages() -> dict[str, Language]:
    """Every known language by its code, with English first."""
    with open(os.path.join(os.path.dirname(__file__), "languages.json"), "rb") as file:
        return {code: Language(**fields) for code, fields in json.load(file).items()}


def known_language(code: str) -> str | None:
    """The known language that a code such as `de-AT` or `zh` means, if any."""
    code = code.strip().lower().replace("_", "-")
    general = code.partition("-")[0]
    usual = {"zh": "zh-cn", "no": "nb"}.get(general, general)
    return next((choice for choice in (code, usual) if choice in languages()), None)
