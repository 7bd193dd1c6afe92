"""Load the member's context at the start of a session, within the size that Claude Code accepts."""

from collections.abc import Sequence
from typing import Any

from chorus.api import Chorus
from chorus.config import resolve
from chorus.config.reminders import Reminders
from chorus.errors import ChorusError
from chorus.model.text import shorten

# Past 10,000 UTF-16 units Claude Code shows the model only the first 2 KB. A token of the budget
# is at most four units, and a character at most two.
_MAX_UNITS = 9_900
_BUDGET_TOKENS = 2000
_ERROR_CHARS = 900
_NOTICE_CHARS = 3500
_CUT = "\n\nThe rest is left out, to make room for the notes below. Call the load tool for it."


def context(payload: dict[str, Any], settings: dict[str, object]) -> str:
    """Return the text to add to the session: the loaded memory, or why it is not loaded."""
    try:
        config = resolve(**settings)
        loaded = Chorus(config).load(budget=_BUDGET_TOKENS)
    except ChorusError as error:
        message = shorten(f"CHORUS memory is not loaded. {error.message}", _ERROR_CHARS)
        return _with_notices(message, error.notices)
    if session := payload.get("session_id"):
        Reminders(config).note_start(str(session))
    return _with_notices(loaded.text, loaded.notices)


def _with_notices(text: str, notices: Sequence[str]) -> str:
    """Add the notices to the text, cutting the text if both do not fit.

    It can be loaded again, and a warning cannot.
    """
    lines = [f"\nNote: {notice}" for notice in notices]
    if sum(map(len, lines)) > _NOTICE_CHARS:
        lines = [shorten(line, max(_NOTICE_CHARS // len(lines), 80)) for line in lines]
    notes_text = shorten("".join(lines), _NOTICE_CHARS)
    room = _MAX_UNITS - _utf16_length(notes_text)
    if _utf16_length(text) > room:
        start = text.encode("utf-16-le", "replace")[: 2 * (room - len(_CUT))]
        text = start.decode("utf-16-le", "ignore").rpartition("\n")[0] + _CUT
    return text + notes_text


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
