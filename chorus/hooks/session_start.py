"""The member's context, within what Claude Code takes in whole."""

from typing import Any

from chorus.api import Chorus
from chorus.config import resolve
from chorus.config.reminders import Reminders
from chorus.errors import ChorusError
from chorus.model.text import shorten

# Past 10,000 UTF-16 units Claude Code shows the model only the first 2 KB. A token of the budget
# is at most four units, and a character of the notices at most two.
_BUDGET_TOKENS = 2000
_NOTICE_CHARS = 900


def context(payload: dict[str, Any], settings: dict[str, object]) -> str:
    try:
        config = resolve(**settings)
        loaded = Chorus(config).load(budget=_BUDGET_TOKENS)
    except ChorusError as error:
        return shorten(f"CHORUS memory is not loaded. {error.message}", _NOTICE_CHARS)
    if session := payload.get("session_id"):
        Reminders(config).note_start(str(session))
    notices = "".join(f"\nNote: {notice}" for notice in loaded.notices)
    return loaded.text + shorten(notices, _NOTICE_CHARS)
