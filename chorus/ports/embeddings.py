"""Define the interface to a model that turns text into vectors, for search by meaning.

`chorus_adapters.embeddings` implements it, and the index calls it. Operations see only `Coverage`.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class NoteVectors(NamedTuple):
    """A note as several vectors of one length. Each number is a signed byte, with 127 for 1."""

    lines: Sequence[int]  # of the body, where each vector's text starts; -1 for the title
    data: bytes  # the vectors, one after another


class Embedder(Protocol):
    identity: str  # It changes whenever the same text would get another vector.
    unrelated: float  # the usual cosine of two texts that have nothing in common
    is_slow: bool  # If so, notes are embedded in the background, and not during a search.

    def embed_note(self, title: str, body: str) -> NoteVectors:
        """Give one vector for each stretch of a note. There is always at least one."""

    def embed_question(self, text: str, words: Sequence[tuple[str, float]]) -> Sequence[float]:
        """Give a question's vector, of length 1. `words` are its terms with their weights."""


class Coverage(NamedTuple):
    """How much of the vault can be searched by meaning on this machine."""

    model: str | None
    done: int = 0  # the notes that have their vectors, out of `total`
    total: int = 0
