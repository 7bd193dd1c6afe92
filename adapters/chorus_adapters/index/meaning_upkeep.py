"""Set the index up for search by meaning: switch its model, and see that notes have vectors.

`sqlite.py` calls this before such a search, and for `chorus embed`. The vectors are part of the
index, and `embed_notes.py` makes them. The `embeddings` package only installs and runs models.

With a quick model, a question waits until the missing notes are embedded. With a slow one, they are
embedded in the background, and are found by their words alone until then.
"""

import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from chorus.errors import Locked, Unsupported
from chorus.ports.embeddings import Coverage
from chorus.ports.progress import Progress
from chorus_adapters.embeddings.choice import choice_file
from chorus_adapters.embeddings.loading import load_model

if TYPE_CHECKING:
    from chorus_adapters.index.meaning import Meaning

# Below this share of the notes, a question is told that the model has not read them all.
_NEARLY_ALL = 0.95
_WAIT_FOR_QUICK_MODEL = 120  # seconds


def meaning_for(
    index: sqlite3.Connection, state: Path, progress: Progress, *, is_copy: bool
) -> "tuple[Meaning | None, list[str]]":
    """Get ready to search by meaning, and give the notices for it. A slow model is not waited for.

    `is_copy` is set under `--as-of`. That copy of the index has old texts, which never get vectors.
    """
    model, _, problem = load_model(state)
    if model is None:
        return None, [problem] if problem else []
    from chorus_adapters.index.meaning import Meaning

    meaning = Meaning(index, state, model)
    _, done, total = meaning.coverage()
    if done == total:
        return meaning, []
    from chorus_adapters.index import embed_notes

    if not model.is_slow:
        with suppress(Locked):
            embed_notes.catch_up(state, progress, _WAIT_FOR_QUICK_MODEL)
        return meaning, []
    embed_notes.catch_up_in_background(state)
    if is_copy or done >= _NEARLY_ALL * total:
        return meaning, []
    return meaning, [
        f"The sentence model has read {done:,} of {total:,} notes, and goes on in the background. "
        "The rest were searched by words alone."
    ]


def use_model(state: Path, name: str | None) -> None:
    """Choose the sentence model of this name, or with None drop the choice and its vectors."""
    from chorus_adapters.disk.files import disk_errors
    from chorus_adapters.embeddings.install import choose_model
    from chorus_adapters.index.vectors import remove_vectors

    if name is not None:
        choose_model(state, name)
    elif choice_file(state).exists():
        with disk_errors("stop using the model"):
            choice_file(state).unlink()
            remove_vectors(state)


def embed(index: sqlite3.Connection, state: Path, progress: Progress, *, wait: bool) -> Coverage:
    """Make the missing vectors, now or without `wait` in the background, and count those done."""
    model, name, problem = load_model(state)
    if problem:
        raise Unsupported(problem.replace("Searched by", "Recall searches by"))
    if model is None:
        return Coverage(None)
    from chorus_adapters.index import embed_notes
    from chorus_adapters.index.meaning import Meaning

    meaning = Meaning(index, state, model)
    while wait and (coverage := meaning.coverage()).done < coverage.total:
        try:
            embed_notes.catch_up(state, progress, wait=0.5)
            break
        except Locked:  # Another process is at it, so only its progress is shown.
            progress("Reading for meaning", coverage.done, coverage.total)
    coverage = meaning.coverage(name)
    if not wait and coverage.done < coverage.total:
        embed_notes.catch_up_in_background(state)
    return coverage
