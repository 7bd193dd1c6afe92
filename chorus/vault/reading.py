"""Read one note from a store, with a notice if it is too large or not readable in full.

`Vault.note` and the roster read notes through this.
"""

from collections.abc import Callable

from chorus.errors import LimitExceeded
from chorus.model.limits import NOTE_BYTES
from chorus.model.note import Note
from chorus.model.text import one_line, saving_problem
from chorus.ports.store import Store


def read_note(store: Store, path: str, notify: Callable[[str], None] | None = None) -> Note | None:
    """Return the note, or None if it is missing. One too large is empty, with a `problem`."""
    try:
        blob = store.read(path, limit=NOTE_BYTES)
    except LimitExceeded as error:
        note = Note(path, "")
        note.problem = error
        if notify:
            notify(one_line(error.message))
        return note
    if notify and blob and (problem := saving_problem(blob.data)):
        notify(f"{one_line(path)} could not be read in full. Save it {problem[0]} in your editor.")
    return Note.decode(path, blob.data) if blob else None
