"""Read and add the fields on a task's line, such as `📅 2026-03-02` or `[due:: 2026-03-02]`.

These are the two forms in which Obsidian's Tasks and Dataview plugins write them. A task's line is
a description followed by fields, and this file also finds where the one ends and the others begin.
For that, a mention, tag, priority or block id at the end of the line counts as a field too.
"""

import re
from datetime import date

from chorus import lazy
from chorus.model.days import find_day
from chorus.model.markdown.code import without_code

_DAY = r"\ufe0f? *+(\d{4}-\d\d-\d\d)"
# The value of a field in brackets, which may hold links, and its closing bracket.
VALUE = r" *+::((?:\[\[[^\[\]]*+\]\]|[^\[\]()\n])*+)[\])]"
_DUE = rf"(?i)[📅📆🗓]{_DAY}|[\[(] *+due{VALUE}"
_CLOSED_ON = rf"(?i)[✅❌]{_DAY}|[\[(] *+(?:completion|cancelled){VALUE}"
REPEATS = r"(?i)🔁|[\[(] *+repeat *+::"  # the sign of a repeating task

# A field at the end of a text. Each kind has a group that holds its name: an emoji with a date, an
# emoji with words, `[key:: value]`, a mention, a tag or priority, and a block id.
_LAST_FIELD = lazy.pattern(
    r"[ \t]+(?:([📅📆🗓⏳⌛🛫✅➕❌])\ufe0f? *\d{4}-\d\d-\d\d|([🔁🏁🆔⛔])\ufe0f?[\w ,!-]*\w"
    r"|[\[(]([\w -]{1,100})::(?:\[\[[^\]\n]*\]\]|[^\])\n]){0,200}+[\])]|(@)[\w.-]*\w"
    r"|(#[^\s#]*[^\s#\d][^\s#]*|[🔺⏫🔼🔽⏬])\ufe0f?|(\^)[A-Za-z0-9-]+)\Z"
)
_LONGEST_FIELD, _MOST_FIELDS = 200, 50  # characters searched for one; fields read from one line
_EMOJI = {"due": "📅", "completion": "✅"}
_DATAVIEW_FIELD = r"(?i)[\[(] *(?:due|scheduled|start|created|priority|repeat) *::"
_LINE_END = r"(?: \^[\w-]+)?\\?[ \t\r]*+(?:\n|\Z)"


def last_field(text: str) -> re.Match[str] | None:
    """Match the field that ends the text. The group that matched holds its name or its sign."""
    return _LAST_FIELD.search(text, max(0, len(text) - _LONGEST_FIELD))


def start_of_fields(text: str) -> int:
    """Return the offset in a task's first line at which the description ends and fields follow."""
    description = text.partition("\n")[0].rstrip()
    for _ in range(_MOST_FIELDS):
        if (field := last_field(description)) is None:
            break
        description = description[: field.start()].rstrip()
    return len(description)


def before_fields(text: str, words: str) -> str:
    """Add words to a task's description.

    They go before the fields, since the Tasks plugin reads those from the end of the line, and
    stops at the first thing that it does not know.
    """
    at = start_of_fields(text)
    if part_of_the_sentence := re.compile(r"(?:[ \t]++[@#]\S++)++").match(text, at):
        at = part_of_the_sentence.end()
    return f"{text[:at]} {words}{text[at:]}"


def without_days(text: str) -> tuple[str, date | None, date | None]:
    """Split a task's text into the rest, the day when it is due and the day when it was closed."""
    text, due = _take_day(text, _DUE)
    text, closed_on = _take_day(text, _CLOSED_ON)
    return text, due, closed_on


def _take_day(text: str, field: str) -> tuple[str, date | None]:
    """Take the first date out of the text that matches the pattern `field`, and return both."""
    if text.isascii() and "::" not in text:
        return text, None
    for found in re.finditer(field, without_code(text)):
        if day := find_day(found[1] or found[2]):
            return text[: found.start()].rstrip(" ") + text[found.end() :], day
    return text, None


def with_day(text: str, field: str, day: date, *, as_dataview: bool = False) -> str:
    """A task's text with a `due` or `completion` date, in the style of its other fields."""
    as_dataview = as_dataview or re.search(_DATAVIEW_FIELD, text) is not None
    written = f"[{field}:: {day}]" if as_dataview else f"{_EMOJI[field]} {day}"
    return re.sub(_LINE_END, lambda end: f" {written}{end[0]}", text, count=1)
