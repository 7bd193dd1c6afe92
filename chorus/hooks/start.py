"""Handle the SessionStart and SubagentStart hooks: load the memory into the agent's context.

A session also starts a sync, and waits briefly for it. The text is cut to a size that clients take.
"""

import os
import threading
from collections.abc import Sequence
from contextlib import closing

from chorus import wiring
from chorus.api import Chorus
from chorus.config import Config, is_joined_clone
from chorus.errors import ChorusError, NoMember, NoVault, Unreachable
from chorus.hooks.protocol import Event, HookOutput
from chorus.hooks.session import session_of
from chorus.model.notices import without_repeats
from chorus.model.text import shorten
from chorus.ops.find.load.subagent import short_load
from chorus.setup.first_use import with_clone
from chorus.sync_process import SyncProcess

# Past 10,000 UTF-16 units Claude Code shows the model only the first 2 KB. A token of the budget
# is at most four units, and a character at most two.
_MAX_UNITS = 9_900
_BUDGET_TOKENS = 2000
_SYNC_SECONDS = 2  # A slower sync goes on without the session waiting for it.
_STILL_SYNCING = (
    "Not synced yet: the remote is slow. The sync goes on, and recall will have its news."
)
_AFTER_COMPACTION = 'If the summary lists anything as "Not yet saved to CHORUS", offer to save it.'
_ERROR_CHARS = 900
_NOTICE_CHARS = 3500
_CUT_NOTICE = (
    "\n\nThe rest is left out, to make room for the notes below. Call the load tool for it."
)


def load_for_session(event: Event, config: Config) -> HookOutput:
    """Give the agent the member's context, and show the person any problem that they must fix."""
    if config.uses_server:
        config = config._replace(timeout=min(config.timeout, _SYNC_SECONDS))
    memory = Chorus(config)  # On first use, this joins the vault.
    if session := session_of(event, config):
        session.record.note_start()
    is_clone = is_joined_clone(with_clone(config).vault) and config.uses_git
    # SessionStart also fires after the client has replaced the conversation by a summary.
    is_compacted = event.text("source") == "compact"
    notices, problem = _brief_sync(config) if is_clone and not is_compacted else ([], "")
    try:
        loaded = memory.load(budget=_BUDGET_TOKENS, sync=not is_clone)
    except ChorusError as error:
        error.add_notices(notices)
        raise
    notices = without_repeats([*notices, *loaded.notices])
    if is_compacted:
        notices.append(_AFTER_COMPACTION)
    context = _with_notices(loaded.text, notices)
    if session:
        session.record.keep_loaded("", context)  # The main agent's id is empty.
    # The plugin's launcher puts a problem of its own in this variable.
    return HookOutput(context, problem or os.environ.get("CHORUS_PLUGIN_PROBLEM", ""))


def load_for_subagent(event: Event, config: Config) -> HookOutput:
    """Give a subagent the little that it needs, since it inherits no context from hooks."""
    session = session_of(event, config)
    if session is None:
        return HookOutput()
    with closing(wiring.open_without_network(session.config)) as vault:
        context = short_load(vault)
    if event.agent:
        session.record.keep_loaded(event.agent, context)
    return HookOutput(context)


def not_loaded(error: ChorusError) -> HookOutput:
    """Tell both the agent and the person why the memory could not be loaded."""
    message = shorten(f"CHORUS memory is not loaded. {error.message}", _ERROR_CHARS)
    # With the plugin alone, the person has no `chorus` to type.
    offer = " Or ask your agent to set it up." if isinstance(error, NoVault | NoMember) else ""
    return HookOutput(_with_notices(message, error.notices), message + offer)


def _brief_sync(config: Config) -> tuple[list[str], str]:
    """Start a sync in another process, and wait for it a short while.

    Returns the notices for the agent, and a problem for the person to fix or else an empty text.
    A slower sync goes on, and its notices are kept for the next load.
    """
    process = SyncProcess(config.given)
    outcomes: list[tuple[list[str], str]] = []

    def sync() -> None:
        try:
            outcomes.append((list(process.sync(gather=False).notices), ""))
        except ChorusError as error:
            problem = ""
            if not isinstance(error, Unreachable | NoMember):
                problem = shorten(f"CHORUS cannot sync. {error.message}", _ERROR_CHARS)
            outcomes.append(([*error.notices, f"Not synced. {error.message}"], problem))
        finally:
            process.is_running.set()

    thread = threading.Thread(target=sync, daemon=True)
    thread.start()
    process.is_running.wait()  # The time that the process takes to start does not count.
    thread.join(_SYNC_SECONDS)
    if outcomes:
        return outcomes[0]
    process.stop_listening()
    return [_STILL_SYNCING], ""


def _with_notices(text: str, notices: Sequence[str]) -> str:
    """Add the notices to the text, cutting the text if both do not fit.

    The text gives way because it can be loaded again, while a notice is given only once.
    """
    lines = [f"\nNote: {notice}" for notice in notices]
    if sum(map(len, lines)) > _NOTICE_CHARS:
        chars_each = max(_NOTICE_CHARS // len(lines), 80)
        lines = [shorten(line, chars_each) for line in lines]
    notes_text = shorten("".join(lines), _NOTICE_CHARS)
    room = _MAX_UNITS - _utf16_length(notes_text)
    if _utf16_length(text) > room:
        text = _first_lines(text, room - len(_CUT_NOTICE)) + _CUT_NOTICE
    return text + notes_text


def _first_lines(text: str, units: int) -> str:
    """Return the whole lines that fit in so many UTF-16 units, of two bytes each."""
    start = text.encode("utf-16-le", "replace")[: 2 * units]
    return start.decode("utf-16-le", "ignore").rpartition("\n")[0]


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
