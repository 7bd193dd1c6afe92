"""Suggest reflecting and saving, once, in a session that is long enough and not yet saved."""

from typing import Any

from chorus.config import resolve
from chorus.config.reminders import Reminders
from chorus.errors import ChorusError
from chorus.hooks.transcript import read_transcript

SUGGESTION = (
    "CHORUS: this session is not saved. If it taught something that the team will need, offer in "
    "one sentence to reflect and save (/chorus-reflect, /chorus-save). Otherwise just stop. "
    "This is the only reminder."
)


def reminder(payload: dict[str, Any], settings: dict[str, object]) -> str | None:
    """Return the suggestion if it is due, and otherwise None."""
    file = payload.get("transcript_path")
    if payload.get("stop_hook_active") or not isinstance(file, str):
        return None
    try:
        config = resolve(**settings)
    except ChorusError:
        return None
    session, reminders = str(payload.get("session_id") or file), Reminders(config)
    is_set_up = config.member and (config.vault or config.remote or config.endpoint)
    if not is_set_up or reminders.was_given(session):
        return None
    transcript = read_transcript(file, config.reflect_min_turns)
    started = reminders.started(session) or transcript.started
    is_saved = transcript.saved or (started is not None and reminders.saved_since(started))
    is_due = transcript.turns >= max(1, config.reflect_min_turns) and not is_saved
    return SUGGESTION if is_due and reminders.claim(session) else None
