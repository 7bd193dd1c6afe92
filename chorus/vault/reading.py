"""Reading notes from a store, within the limit of size."""

from chorus.errors import LimitExceeded
from chorus.model.limits import NOTE_BYTES
from chorus.model.note import Note
from chorus.ports.store import Store


def read_note(store: Store, path: str) -> Note | None:
    """A note that is too large comes back empty, with that as its `problem`."""
    try:
        blob = store.read(path, limit=NOTE_BYTES)
    except LimitExceeded as error:
        note = Note(path, "")
        note.problem = error
        return note
    return Note.decode(path, blob.data) if blob else None
