"""Scale, store and compare vectors.

A stored vector has a length of 1, and one signed byte for each of its numbers, with 127 for 1.

Both models give their vectors this form, and `index/meaning.py` and `service.py` compare them here.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

Array = Any  # a NumPy array

_ONE = 127  # as a signed byte


def unit(vectors: Array) -> Array:
    """Scale each vector to a length of 1."""
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def as_bytes(vectors: Array) -> bytes:
    """Return the vectors in their stored form, one after another."""
    return bytes(np.rint(unit(vectors) * _ONE).astype("i1"))


def closest(notes: Sequence[bytes], question: Sequence[float]) -> list[tuple[float, int]]:
    """For each note, return the highest cosine with the question, and that vector's position.

    Each item of `notes` holds one note's stored vectors, one after another.
    """
    width = len(question)
    stored = np.frombuffer(b"".join(notes), "i1").reshape(-1, width)
    cosines = (np.einsum("ij,j->i", stored, np.array(question, "f4")) / _ONE).tolist()
    best_by_note = []
    start = 0
    for vectors in notes:
        end = start + len(vectors) // width
        note_cosines = cosines[start:end]
        highest = max(note_cosines)
        best_by_note.append((highest, note_cosines.index(highest)))
        start = end
    return best_by_note
