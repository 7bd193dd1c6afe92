"""Record the end of a session and then sync, for `chorus save`.

It writes a note on the session, adds a line to today's Agent Log, and updates the member's
heartbeat, a note that links to their last session.
"""

from dataclasses import KW_ONLY, dataclass
from datetime import datetime

from chorus.config.agent_sessions import note_save
from chorus.errors import InvalidNote
from chorus.model.limits import TITLE_CHARS
from chorus.model.markdown.entries import as_line
from chorus.model.markdown.links import wikilink
from chorus.model.paths import as_private
from chorus.model.properties.editing import Typed
from chorus.model.repository_names import PROJECT
from chorus.model.text import one_line, shorten
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ops.syncing.sync import has_group, try_sync, unshared
from chorus.ops.write.capture import file_names
from chorus.ops.write.log import REPEAT_WINDOW, plan_log
from chorus.vault import Vault, inputs, privacy, seeds, sessions
from chorus.vault.draft import Draft
from chorus.vault.project import code_here, tie
from chorus.vault.writing import write


@dataclass(frozen=True)
class Saved(Result):
    path: str
    changed: bool
    shared: bool  # whether the group has everything now


@dataclass(frozen=True)
class SaveOperation(VaultOperation[Saved]):
    """End a session: write its log, the heartbeat and an Agent Log line, then sync.

    A `private` log stays on this machine, and leaves no trace in what is shared.
    """

    effect = Effect.ADDS

    summary: str
    body: str = ""
    _: KW_ONLY
    sync: bool = True
    private: bool = False

    def run(self, vault: Vault) -> Saved:
        home = privacy.home_for_write(vault, self.private)
        line = inputs.line(vault, self.summary, "summary", path=home)
        title = shorten(one_line(self.summary), TITLE_CHARS)
        parts = [f"# {as_line(title)}"]
        if len(line) > len(title):  # The title does not hold the whole summary.
            parts.append(line)
        if body := inputs.body(vault, self.body or "", path=home):
            parts.append(body)
        content = "\n\n".join(parts)
        path, changed = write(
            vault, "save", title, lambda draft: _plan(vault, draft, title, content, self.private)
        )
        if not vault.is_replay:  # Record on this machine that the session has been saved.
            code = code_here(vault)
            note_save(vault.config, str(code.git_folder) if code else "")
        synced = try_sync(vault, gather=True, push=True) if self.sync else None
        waiting = unshared(vault)
        is_sync_done = synced is not None or not vault.backend.sync
        shared = not waiting and is_sync_done and has_group(vault) and not self.private
        return Saved(path, changed, shared=shared)


def _plan(vault: Vault, draft: Draft, title: str, content: str, private: bool) -> tuple[str, bool]:
    """Plan the session's note, heartbeat and log line. Return the path, and whether it is new."""
    if repeated := _repeated(vault, content, private):
        return repeated, False
    route = vault.routes["session"]
    fixed = {"member": vault.member, "time": f"{vault.now:%H%M}"}
    names = file_names(title[:60], vault.member)
    paths = (as_private(route.fill(slug=name, day=vault.today, **fixed), private) for name in names)
    path = next(path for path in paths if draft.data(path) is None)
    draft.put(path, seeds.new_note(vault, "session", title, content, tie(vault)))
    _plan_heartbeat(vault, draft, wikilink(path, title), private)
    if not private:
        plan_log(vault, draft, as_line(f"saved a session: {wikilink(path, title)}"))
    return path, True


def _repeated(vault: Vault, content: str, private: bool) -> str | None:
    """Return the last session's path if this call only repeats it, as a retry would."""
    last = sessions.last_session(vault, vault.member, private=private)
    heartbeat = sessions.heartbeat_of(vault, vault.member, private=private)
    if not last:
        return None
    is_same_project = last.value(PROJECT) == tie(vault).get(PROJECT, "")
    if not is_same_project or not heartbeat:
        return None
    if last.body.replace("\r\n", "\n").strip() != content:
        return None
    try:
        age = vault.now.replace(tzinfo=None) - datetime.fromisoformat(heartbeat.value("at")[:19])
    except ValueError:
        return None
    return last.path if abs(age) < REPEAT_WINDOW else None


def _plan_heartbeat(vault: Vault, draft: Draft, link: str, private: bool) -> None:
    """Point the member's heartbeat note at this session.

    `seen` is the newest shared commit so far: the next load reports what came after it.
    """
    path = seeds.own_path(vault, "heartbeat", private=private)
    history = vault.backend.history
    seen = (history.shared_head() or history.head()) if history else None
    at = Typed(f"{vault.now:%Y-%m-%dT%H:%M:%S}")
    fresh = {"session": link, "at": at, "seen": seen or ""}
    try:
        if draft.data(path) is None:
            draft.put(path, seeds.heartbeat(vault, private=private))
        for key, value in fresh.items():
            if value:
                draft.set(path, key, value)
        seeds.touch(vault, draft, path)
    except InvalidNote as error:
        vault.notify(error.message)
