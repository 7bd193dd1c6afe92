"""Score how close in meaning each note is to a question, by comparing their vectors.

`search.py` uses the scores to find notes that say the same in other words. `meaning_upkeep.py`
loads the model and sees that the vectors exist, and this file only reads them.
"""

import sqlite3
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from chorus.ports.embeddings import Coverage, Embedder
from chorus_adapters.embeddings.arithmetic import closest
from chorus_adapters.index.vectors import open_vectors, wanted_by

_BATCH = 500  # notes whose vectors are compared at once


class Closeness(NamedTuple):
    meaning: float  # 0 for a text on another subject, and 1 for the question itself
    line: int | None  # of the body, where the closest passage starts; None for the note's title


class Meaning:
    """This compares questions with the vectors that one model has made of the indexed notes."""

    def __init__(self, index: sqlite3.Connection, state: Path, model: Embedder) -> None:
        self._state = state
        self._model = model
        self._wanted = wanted_by(index)  # the notes that should have vectors, with their ids

    def coverage(self, name: str | None = None) -> Coverage:
        """Count the notes that have vectors, and all that should. `name` is the model's."""
        with open_vectors(self._state, self._model.identity) as vectors:
            missing = vectors.missing(self._wanted)
        return Coverage(name, len(self._wanted) - len(missing), len(self._wanted))

    def closeness(self, text: str, words: Sequence[tuple[str, float]]) -> dict[int, Closeness]:
        """Compare the question with every note that has vectors. The keys are the notes' ids.

        `words` are the question's words, each with its weight.
        """
        question = self._model.embed_question(text, words)
        unrelated = self._model.unrelated  # the cosine that counts as no closeness at all
        by_note = {}
        with open_vectors(self._state, self._model.identity) as vectors:
            notes = vectors.each(self._wanted)
            while batch := list(islice(notes, _BATCH)):
                # For each note, the cosine and the position of its closest vector.
                best = closest([note.data for _, note in batch], question)
                for (number, note), (cosine, vector) in zip(batch, best, strict=True):
                    meaning = max(cosine - unrelated, 0) / (1 - unrelated)
                    line = note.lines[vector]
                    by_note[number] = Closeness(meaning, line if line >= 0 else None)
        return by_note
