"""Handle the Stop and PreCompact hooks, which remind the agent to save what it has learned.

Stop suggests saving, once in a long session. PreCompact asks that the summary of the conversation
list the decisions that are not saved yet.

Stop also updates this machine's record of the session (`config/agent_sessions.py`). It marks that
the session has begun and that work was done in it, so that a later load can report it as unsaved.
"""

from chorus.config import Config
from chorus.hooks.protocol import Event, HookOutput
from chorus.hooks.session import Session, session_of
from chorus.hooks.transcript import Transcript, read_transcript

_REMINDER = "reminder to save"  # the name under which a session's record marks it as given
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
    # `stop_hook_active` means that the agent is going on because a Stop hook told it to.
    if event.payload.get("stop_hook_active") or not event.session:
        return HookOutput()
    session = session_of(event, config)
    if session is None:
        return HookOutput()
    record = session.record
    if record.was_claimed(_REMINDER):
        return HookOutput()
    # Only Claude Code's transcript can be read. Elsewhere, each run of this hook counts as a turn.
    file = event.text("transcript_path") if event.client == "claude-code" else ""
    transcript = read_transcript(file, config.reflect_min_turns)
    turns = transcript.turns if file else record.count_turn()
    if turns:
        record.note_work()
    if not file:
        record.note_start()
    if _is_saved(session, transcript) or turns < max(1, config.reflect_min_turns):
        return HookOutput()
    if not record.claim(_REMINDER):  # Another run of this hook has just given it.
        return HookOutput()
    how = "/chorus-reflect, /chorus-save" if file else "the reflect and save tools"
    return HookOutput(_SUGGESTION.format(how=how))


def _is_saved(session: Session, transcript: Transcript) -> bool:
    """Return whether the transcript shows a save, or one was recorded since the session began."""
    started = session.record.started or transcript.started
    if transcript.saved:
        return True
    return started is not None and session.record.last_save(session.place) >= started


def keep_decisions(event: Event, config: Config) -> HookOutput:
    """Ask that unsaved decisions survive the summary. The agent gets no turn in which to save."""
    return HookOutput(_FOR_THE_SUMMARY if session_of(event, config) else "")
