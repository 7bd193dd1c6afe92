"""Finding a member's saved sessions."""

from chorus.model.markdown.links import find_links
from chorus.model.note import Note
from chorus.model.paths import is_note, without_extension
from chorus.vault import Vault


def session_paths(vault: Vault, member: str) -> list[str]:
    """Oldest first: their names start with their time."""
    folder = f"{vault.routes['session'].folder}/{member}"
    return [f"{folder}/{name}" for name in vault.store.names(folder) if is_note(name)]


def heartbeat_of(vault: Vault, member: str) -> Note | None:
    return vault.note(vault.routes["heartbeat"].fill(member=member))


def last_session(vault: Vault, member: str) -> Note | None:
    """Through the heartbeat, else the newest in the member's folder."""
    paths = session_paths(vault, member)
    heartbeat = heartbeat_of(vault, member)
    for link in find_links(heartbeat.text) if heartbeat else ():
        pointed = [
            p for p in paths if f"/{without_extension(p)}".endswith(f"/{_bare(link.target)}")
        ]
        if pointed:
            return vault.note(pointed[-1])
    return vault.note(paths[-1]) if paths else None


def _bare(target: str) -> str:
    return without_extension(target).lstrip("/")
