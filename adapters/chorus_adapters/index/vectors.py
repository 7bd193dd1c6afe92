"""Static word vectors, from the `semantic` extra. Nothing is downloaded: its wheel holds them."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from chorus.model.language.word_lists import ENGLISH_STOP_WORDS
from chorus.model.language.words import words_of

WIDTH = 256  # Bytes in a stored vector.
_SCALE = 127
# How much of the stretches before and after it a stretch takes on.
_CONTEXT = 0.3

Array = Any


class Model:
    def __init__(self, folder: Path) -> None:
        tokens = folder / "tokenizers" / "l2_supercat_tokenizer_config.json"
        self._tokenizer = Tokenizer.from_str(tokens.read_text(encoding="utf-8")).compile()
        try:
            weights = load_file(folder / "weights" / f"l2_supercat_{WIDTH}.safetensors")
        except SafetensorError as error:
            raise OSError(error) from error
        self._table = weights["embedding.weight"]
        self._word = lru_cache(maxsize=20_000)(self._embed)

    def question(self, words: Iterable[tuple[str, float]]) -> Array:
        """The words' direction, each counting by its weight."""
        known = [_unit(self._word(word)) * weight for word, weight in words if _is_known(word)]
        return _unit(sum(known, np.zeros(WIDTH, "f4")))

    def note(self, stretches: Sequence[str]) -> bytes:
        """One vector for each stretch of text."""
        alone = np.zeros((len(stretches), WIDTH), "f4")
        for at, text in enumerate(stretches):
            if words := [self._word(word) for word in words_of(text) if _is_known(word)]:
                alone[at] = np.add.reduce(words)
        vectors = alone.copy()
        vectors[1:] += _CONTEXT * alone[:-1]
        vectors[:-1] += _CONTEXT * alone[1:]
        return bytes(np.rint(_unit(vectors) * _SCALE).astype("i1"))

    def _embed(self, word: str) -> Array:
        tokens = self._tokenizer.encode(word, add_special_tokens=False).ids
        return self._table[tokens].sum(axis=0, dtype="f4")


@cache
def model() -> Model:
    """Only the package's files are used. Importing it would load an HTTP client and more."""
    package = find_spec("wordllama")
    if package is None or package.origin is None:
        raise ImportError("wordllama is not installed")
    return Model(Path(package.origin).parent)


def closest(notes: Sequence[bytes], question: Array) -> list[tuple[float, int]]:
    """For each note's vectors, the highest cosine with the question, and which has it."""
    stored = np.frombuffer(b"".join(notes), "i1").reshape(-1, WIDTH)
    cosines = (np.einsum("ij,j->i", stored, question.astype("f4")) / _SCALE).tolist()
    found = []
    end = 0
    for vectors in notes:
        start, end = end, end + len(vectors) // WIDTH
        own = cosines[start:end]
        found.append((max(own), own.index(max(own))))
    return found


def _is_known(word: str) -> bool:
    """The vectors are English. To them, any two words of another script look alike."""
    return word.isascii() and word.isalpha() and len(word) < 30 and word not in ENGLISH_STOP_WORDS


def _unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
