"""Handle the Stop and PreCompact hooks, which remind the agent to save what it has learned.

Stop suggests saving, once in a long session. PreCompact asks that the summary of the conversation
list the decisions that are not saved yet.
"""

from chorus.config import Config
from chorus.hooks.protocol import Event, HookOutput
from chorus.hooks.session import session_of
from chorus.hooks.transcript import read_transcript

_REMINDER = "reminder to save"
_SUGGESTION = (
    "CHORUS: this session is not saved. If it taught something that the team will need, offer in "
    "one sentence to reflect and save ({how}). Otherwise just stop. This is the only reminder."
)
_FOR_THE_SUMMARY = (
    'In the summary, list under "Not yet saved to CHORUS" each decision of this session with its '
    "reason, and each lasting fact or stated preference, that is not in the team's memory yet. "
    "Keep who said it, so that it can still be saved."
)


def suggest_saving(event: Event, config: Config) -> HookOutput:
    """Suggest reflecting and saving, once, in a session that is long enough and not yet saved."""
    if event.payload.get("stop_hook_active") or not event.session:
        return HookOutput()
    session = session_of(event, config)
    if session is None:
        return HookOutput()
    record = session.record
    if record.was_claimed(_REMINDER):
        return HookOutput()
    file = event.text("transcript_path") if event.client == "claude-code" else ""
    transcript = read_transcript(file, config.reflect_min_turns)
    # Only Claude Code's transcript can be read. Elsewhere, this hook runs once for each turn.
    turns = transcript.turns if file else record.count_turn()
    if turns:
        record.note_work()
    if not file:
        record.note_start()
    started = record.started or transcript.started
    is_saved = transcript.saved or (
        started is not None and record.last_save(session.place) >= started
    )
    if turns < max(1, config.reflect_min_turns) or is_saved or not record.claim(_REMINDER):
        return HookOutput()
    how = "/chorus-reflect, /chorus-save" if file else "the reflect and save tools"
    return HookOutput(_SUGGESTION.format(how=how))


def keep_decisions(event: Event, config: Config) -> HookOutput:
    """Ask that unsaved decisions survive the summary. The agent gets no turn in which to save."""
    return HookOutput(_FOR_THE_SUMMARY if session_of(event, config) else "")
