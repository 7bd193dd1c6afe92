"""Find a member's saved sessions."""

from chorus.model.markdown.links import find_links
from chorus.model.note import Note
from chorus.model.paths import as_private, is_note, without_extension
from chorus.vault import Vault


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
    """Return the member's last private session, unless they have saved a shared one since."""
    private = heartbeat_of(vault, member, private=True)
    shared = heartbeat_of(vault, member) if private else None
    if private is None or (shared and shared.value("at") > private.value("at")):
        return None
    return last_session(vault, member, private=True)
