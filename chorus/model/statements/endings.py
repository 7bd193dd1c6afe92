"""Read and write the marks of an ended statement: it is struck through, and a remark follows.

    ~~Acme pays net 30.~~ (alice, 2026-03-02; replaced 2026-09-01 by bob)

    - 2026-09-01 [bob] Acme pays net 45.
    - 2026-09-02 [bob] ~~Acme is in Oslo.~~ (retracted 2026-09-03 by carol: wrong company)

The remark names the statement's author and date where no entry stamp does. A successor that became
true before the day on which it was written starts with `(since 2026-07-01)`.
"""

import re
from datetime import date
from enum import Enum
from typing import NamedTuple

from chorus.model.days import find_day
from chorus.model.names import MEMBER_PATTERN

STRIKE = "~~"

# These are compiled when first used, since most notes hold no ended statement.
_DAY = r"[^();:]{0,20}?\d{4}[^();:]{0,12}?"
REMARK = (
    rf"(?i) *\((?:(?:(?!\d{{4}}-)(?P<author>{MEMBER_PATTERN})(?:, *|(?=;)))?(?P<said>{_DAY})?; *)?"
    rf"(?P<how>replaced|retracted)(?: on)?(?: (?P<day>{_DAY}))?(?: by (?P<by>{MEMBER_PATTERN}))?"
    r"(?:: *(?P<reason>.{0,1000}))?\)"
)
_SINCE = rf"(?i)\(since ({_DAY})\)\s*"


class Said(NamedTuple):
    """Who said something, and on which day. Either may be unknown."""

    author: str | None = None
    day: date | None = None


class How(Enum):
    REPLACED = "replaced"  # It was true, and something else is true now.
    RETRACTED = "retracted"  # It was wrong.


class Ending(NamedTuple):
    how: How
    day: date | None = None  # the first day on which it no longer held
    member: str | None = None
    reason: str | None = None


def read_ending(text: str) -> tuple[str, Ending | None, Said]:
    """Split a statement into its own words, its ending if any, and whom the remark credits.

    Text that a person struck through with no remark counts as retracted on an unknown day.
    """
    if not text.startswith(STRIKE) or text.count(STRIKE) < 2:
        return text, None, Said()
    for closing in re.finditer(r"~~[ |]*(?=\()", text):
        if remark := re.compile(REMARK + r"[ .|]*$").match(text, closing.end()):
            ending, said = _read_remark(remark)
            return text[: closing.start()].replace(STRIKE, ""), ending, said
    if _is_all_struck(text):
        return text.replace(STRIKE, ""), Ending(How.RETRACTED), Said()
    return text, None, Said()


def _read_remark(remark: re.Match[str]) -> tuple[Ending, Said]:
    """Turn a match of `REMARK` into the ending, and the statement's own author and day."""
    ended_on = find_day(remark["day"] or "")
    said_on = find_day(remark["said"] or "")
    member = remark["by"].lower() if remark["by"] else None
    author = remark["author"].lower() if remark["author"] else None
    ending = Ending(How(remark["how"].lower()), ended_on, member, remark["reason"])
    return ending, Said(author, said_on)


def _is_all_struck(text: str) -> bool:
    """Whether every `~~` is closed, and no letter or digit stands outside them."""
    is_closed = text.count(STRIKE) % 2 == 0
    not_struck = "".join(text.split(STRIKE)[::2])
    return is_closed and not any(map(str.isalnum, not_struck))


def remark_for(ending: Ending, said: Said) -> str:
    """The remark that follows the struck words. `said` is empty where a stamp already tells it."""
    credit = ", ".join(str(part) for part in said if part)
    words = f"{ending.how.value} {ending.day} by {ending.member}"
    if credit:
        words = f"{credit}; {words}"
    return f" ({words}: {ending.reason})" if ending.reason else f" ({words})"


def read_since(text: str) -> tuple[str, date | None]:
    """Split `(since 2026-07-01) text` into the text and the day. Without that, the day is None."""
    found = re.match(_SINCE, text) if text.startswith("(") else None
    day = find_day(found[1]) if found else None
    return (text[found.end() :], day) if found and day else (text, None)


def with_since(text: str, day: date) -> str:
    """An entry's text, saying from which earlier day it was true."""
    starts_a_block = "\n" in text and not text[0].isalnum()
    gap = "\n" if starts_a_block or text[0] in "\n-" else " "
    return f"(since {day}){gap}" + text.lstrip("\n")
