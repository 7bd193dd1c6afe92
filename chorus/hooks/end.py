"""Handle the SessionEnd hook: start a last sync, and record what an unsaved session touched.

A session is unsaved if the agent did not call `save`. A later `load` reports it from that record.
"""

from chorus.config import Config
from chorus.hooks.protocol import Event, HookOutput
from chorus.hooks.session import session_of
from chorus.hooks.transcript import read_transcript, touched_files
from chorus.sync_process import SyncProcess


def share_and_record(event: Event, config: Config) -> HookOutput:
    """Start the sync, then update the session's record.

    The sync comes first, since Claude Code ends this hook after about a second.
    """
    session = session_of(event, config)
    if session is None:
        return HookOutput()
    # A process that is told to finish shares what is left, and outlives this hook.
    SyncProcess(session.config.given).finish()
    record = session.record
    record.note_end()
    file = event.text("transcript_path")
    transcript = read_transcript(file, enough=1)
    if transcript.saved:
        record.close()
        return HookOutput()
    # Where other hooks did not run, the transcript tells what they would have recorded.
    if transcript.turns or not record.started:
        record.note_work()
    for touched in touched_files(file):
        record.note_file(session.relative(touched), is_now=False)
    return HookOutput()
