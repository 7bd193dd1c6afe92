"""Find the notes in which `save` has recorded a member's sessions.

`load` shows the last one, and `save` reads it to recognise a repeated call. A session that was
saved inside a code repository is tied to that repository's project note, if it has one.

These are notes in the vault. What the hooks record of a session on this machine is in
`chorus/config/agent_sessions.py`.
"""

from chorus.model.markdown.links import find_links
from chorus.model.note import Note
from chorus.model.paths import as_private, file_name, is_note, without_extension
from chorus.model.repository_names import PROJECT
from chorus.vault import Vault
from chorus.vault.project import code_here, linked_notes, project_here

_TIME_CHARS = len("2026-01-31-1200")


def session_paths(vault: Vault, member: str, *, private: bool = False) -> list[str]:
    """List a member's session logs, oldest first. Their names start with their time."""
    folder = as_private(f"{vault.routes['session'].folder}/{member}", private)
    return [f"{folder}/{name}" for name in vault.store.names(folder) if is_note(name)]


def heartbeat_of(vault: Vault, member: str, *, private: bool = False) -> Note | None:
    """Return the member's heartbeat, a note that links to their last session."""
    return vault.note(as_private(vault.routes["heartbeat"].fill(member=member), private))


def last_session(vault: Vault, member: str, *, private: bool = False) -> Note | None:
    """Return the session that the heartbeat links to, or else the member's newest."""
    paths = session_paths(vault, member, private=private)
    heartbeat = heartbeat_of(vault, member, private=private)
    for link in find_links(heartbeat.text) if heartbeat else ():
        ending = "/" + without_extension(link.target).lstrip("/")
        pointed = [path for path in paths if f"/{without_extension(path)}".endswith(ending)]
        if pointed:
            return vault.note(pointed[-1])
    return vault.note(paths[-1]) if paths else None


def later_private_session(vault: Vault, member: str) -> Note | None:
    """Return the member's last private session, unless they have saved a shared one since.

    If the member works in a project, that session must belong to the same project.
    """
    private = heartbeat_of(vault, member, private=True)
    shared = heartbeat_of(vault, member) if private else None
    if private is None or (shared and shared.value("at") > private.value("at")):
        return None
    last = last_session(vault, member, private=True)
    project = project_here(vault) if last else None
    if last and project:
        link = last.value(PROJECT)
        return last if linked_notes(vault, [link])[link] == project.path else None
    return last


def sessions_here(vault: Vault) -> list[str]:
    """List the member's sessions that are tied to the current project.

    Outside a project, list those that are tied to none.
    """
    project = project_here(vault)
    folder = f"{vault.routes['session'].folder}/{vault.member}/"
    links = dict(vault.index.filed_under(PROJECT, folder))
    leads_to = linked_notes(vault, set(links.values()))
    wanted = project.path if project else None
    paths = session_paths(vault, vault.member)
    return [path for path in paths if leads_to.get(links.get(path, "")) == wanted]


def last_session_here(vault: Vault) -> Note | None:
    """Return the last of `sessions_here`.

    If that list is empty and the member is in no code repository, return their last session in any
    project, which is better than nothing.
    """
    last = last_session(vault, vault.member)
    if last is None:
        return None
    if not last.value(PROJECT) and not project_here(vault):
        return last  # Neither it nor the member is in a project.
    paths = sessions_here(vault)
    if last.path in paths:
        return last
    if not paths:
        return None if code_here(vault) else last
    minute = file_name(paths[-1])[:_TIME_CHARS]
    newest = [path for path in paths if file_name(path).startswith(minute)]
    return vault.note(max(newest, key=lambda path: _place_in_log(vault, path)))


def _place_in_log(vault: Vault, path: str) -> int:
    """Return where the day's log names a session, which orders those of one minute."""
    logs = (vault.note(each) for each in vault.index.linking_to(path))
    return max((log.body.rfind(without_extension(path)) for log in logs if log), default=-1)
