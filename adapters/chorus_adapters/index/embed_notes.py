"""Give vectors to the notes that lack them. Run as a program, this does so in the background.

The vectors serve search by meaning. The notes' text comes from the index, the member's chosen model
embeds it, and `vectors.py` stores the result. `meaning_upkeep.py` decides when this runs.
"""

import os
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path

from chorus.errors import Locked
from chorus.ports.embeddings import Embedder, NoteVectors
from chorus.ports.progress import Progress, no_progress
from chorus_adapters.disk.lock import locked
from chorus_adapters.embeddings.loading import load_model
from chorus_adapters.index import database
from chorus_adapters.index.programs import start_in_background
from chorus_adapters.index.vectors import NoteVersion, open_vectors, wanted_by

_NOTES_PER_BATCH = 20  # Each batch is embedded, and then stored at once.
_A_DAY = 86_400  # seconds; as a wait for the lock, as good as no limit


def catch_up(state: Path, progress: Progress, wait: float = _A_DAY) -> None:
    """Embed notes until all of them have vectors.

    If the member chooses another model meanwhile, it goes on with that one. With no model it stops.
    No file stays open between two batches, so that the index can be replaced meanwhile.
    """
    with _lock(state, wait):
        while model := load_model(state).model:
            if not _embed_missing(state, model, progress):
                break


def catch_up_in_background(state: Path) -> None:
    """Start a process that embeds and then ends, unless one is at work already."""
    with suppress(Locked, OSError):
        with _lock(state, wait=0):
            pass  # Taking the lock only tests that it is free.
        start_in_background(__name__, str(state))


def _lock(state: Path, wait: float) -> AbstractContextManager[object]:
    return locked(state / "vectors.lock", f"chorus embed (process {os.getpid()})", wait)


def _embed_missing(state: Path, model: Embedder, progress: Progress) -> bool:
    """Embed the notes that are missing now. Returns whether any was."""
    if (index := database.open_current(state / database.FILE_NAME)) is None:
        return False
    with closing(index), open_vectors(state, model.identity) as vectors:
        wanted = wanted_by(index)
        missing = vectors.missing(wanted)
        # The index has a `digest` only while it is complete. During a rebuild it lacks notes whose
        # vectors are still good, so none are removed then.
        if database.setting(index, "digest"):
            vectors.keep_only(wanted)
    for start in range(0, len(missing), _NOTES_PER_BATCH):
        embedded = _embed(state, model, missing[start : start + _NOTES_PER_BATCH])
        if load_model(state).model is not model:
            break  # The member has changed the model meanwhile.
        with open_vectors(state, model.identity) as vectors:
            vectors.add(embedded)
        still_missing = max(len(missing) - start - _NOTES_PER_BATCH, 0)
        progress("Reading for meaning", len(wanted) - still_missing, len(wanted))
    return bool(missing)


def _embed(
    state: Path, model: Embedder, notes: Sequence[NoteVersion]
) -> dict[NoteVersion, NoteVectors]:
    if (index := database.open_current(state / database.FILE_NAME)) is None:
        return {}
    with closing(index):
        texts = {note: _text_of(index, note) for note in notes}
    return {note: model.embed_note(*text) for note, text in texts.items() if text}


def _text_of(index: sqlite3.Connection, note: NoteVersion) -> tuple[str, str] | None:
    """Give a note's title and body, unless it has changed since it was found to be missing."""
    text: tuple[str, str] | None = index.execute(
        "SELECT title, body FROM files JOIN notes USING (id) JOIN texts USING (id)"
        " WHERE files.path = ? AND version = ?",
        note,
    ).fetchone()
    return text


if __name__ == "__main__":
    with suppress(Locked):
        catch_up(Path(sys.argv[1]), no_progress, wait=0.5)
