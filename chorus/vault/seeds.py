"""Build the text of a new note, with the properties that every agent-written note has.

Writing operations also use this to start a member's own files from their seeds, and to set
`updated` on a note that they change.
"""

from collections.abc import Mapping
from contextlib import suppress

from chorus.errors import InvalidNote
from chorus.model.paths import as_private
from chorus.model.properties.editing import Value, render
from chorus.vault import Vault
from chorus.vault.draft import Draft
from chorus_scaffold import seed

_TITLES = {"preferences": "Preferences of {}", "scope": "Scope of {}", "inbox": "Inbox of {}"}


def new_note(
    vault: Vault,
    kind: str,
    title: str,
    body: str,
    more: Mapping[str, Value] | None = None,
) -> str:
    """The text of a new note by this member. Empty values in `more` are left out."""
    stamped: dict[str, Value] = {
        "type": kind,
        "title": title,
        "author": vault.member,
        "created": vault.today,
        "updated": vault.today,
        "agent_written": True,
    }
    given = {key: value for key, value in (more or {}).items() if value}
    return f"{render(stamped | given)}\n{body.strip()}\n"


def own_path(vault: Vault, kind: str, *, private: bool = False) -> str:
    """The path of this member's own file of a kind, such as their inbox."""
    return as_private(vault.routes[kind].fill(member=vault.member), private)


def own_file(vault: Vault, draft: Draft, kind: str, *, private: bool = False) -> str:
    """The path of the member's preferences, scope or inbox. A missing one is added to the draft."""
    path = own_path(vault, kind, private=private)
    if draft.data(path) is None:
        title, body = _TITLES[kind].format(vault.member), seed(f"member/{kind}.md", vault.member)
        if private:  # The seed's guidance, above its heading, is about the shared file.
            title, body = f"Private {title.lower()}", body[body.index("## ") :]
        draft.put(path, new_note(vault, kind, title, body))
    return path


def heartbeat(vault: Vault, *, private: bool = False) -> str:
    body = seed("member/heartbeat.md", vault.member)
    title = f"{'Private heartbeat' if private else 'Heartbeat'} of {vault.member}"
    return new_note(vault, "heartbeat", title, body)


def touch(vault: Vault, draft: Draft, path: str) -> None:
    """Set `updated` to today on an agent-written note that has this property.

    A note that a person wrote is left as it is.
    """
    note = draft.note(path)
    if note.agent_written and note.key("updated") in note.properties:
        # If unusual YAML cannot take the date, the change itself should still be made.
        with suppress(InvalidNote):
            draft.set(path, "updated", vault.today)
