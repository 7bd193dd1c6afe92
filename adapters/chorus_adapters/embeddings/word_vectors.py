"""Turn notes and questions into vectors by adding up fixed vectors of their words.

It implements the `Embedder` port where no sentence model is chosen. Nothing is downloaded: the
vectors come with WordLlama, which the `semantic` extra installs.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from chorus.model.language.word_lists import ENGLISH_STOP_WORDS
from chorus.model.language.words import words_of
from chorus.model.search.pieces import stretches
from chorus.ports.embeddings import NoteVectors
from chorus_adapters.embeddings.arithmetic import Array, as_bytes, unit

_WIDTH = 256  # how many numbers a vector has
_STRETCH_CHARS = 120
_MOST_STRETCHES = 5000  # The rest of a longer note is found by its words alone.
# The weight with which the vectors of its two neighbours are added to that of a stretch.
_NEIGHBOUR_WEIGHT = 0.3


class WordVectors:
    """A text's vector is the sum of its words' vectors."""

    identity = "wordllama"
    unrelated = 0.0
    is_slow = False

    def __init__(self, folder: Path) -> None:
        tokens = folder / "tokenizers" / "l2_supercat_tokenizer_config.json"
        self._tokenizer = Tokenizer.from_str(tokens.read_text(encoding="utf-8")).compile()
        try:
            weights = load_file(folder / "weights" / f"l2_supercat_{_WIDTH}.safetensors")
        except SafetensorError as error:
            raise OSError(error) from error
        self._table = weights["embedding.weight"]
        self._word = lru_cache(maxsize=20_000)(self._embed)

    def embed_question(self, text: str, words: Sequence[tuple[str, float]]) -> Sequence[float]:
        weighted = [
            unit(self._word(word)) * weight for word, weight in words if _is_worth_embedding(word)
        ]
        return list(unit(sum(weighted, np.zeros(_WIDTH, "f4"))))

    def embed_note(self, title: str, body: str) -> NoteVectors:
        """Give one vector to the title, and one to each short stretch of the body's text."""
        passages = list(islice(stretches(body, _STRETCH_CHARS), _MOST_STRETCHES))
        lines = (-1, *(passage.line for passage in passages))  # -1 stands for the title.
        texts = (title, *(passage.text for passage in passages))
        sums = np.zeros((len(texts), _WIDTH), "f4")
        for row, text in enumerate(texts):
            word_vectors = [
                self._word(word) for word in words_of(text) if _is_worth_embedding(word)
            ]
            if word_vectors:
                sums[row] = np.add.reduce(word_vectors)
        vectors = sums.copy()
        vectors[1:] += _NEIGHBOUR_WEIGHT * sums[:-1]  # a share of the text before
        vectors[:-1] += _NEIGHBOUR_WEIGHT * sums[1:]  # and of the text after
        return NoteVectors(lines, as_bytes(vectors))

    def _embed(self, word: str) -> Array:
        tokens = self._tokenizer.encode(word, add_special_tokens=False).ids
        return self._table[tokens].sum(axis=0, dtype="f4")


@cache
def load() -> WordVectors:
    """Load the vectors from WordLlama's files. Importing it would load an HTTP client and more."""
    package = find_spec("wordllama")
    if package is None or package.origin is None:
        raise ImportError("wordllama is not installed")
    return WordVectors(Path(package.origin).parent)


def _is_worth_embedding(word: str) -> bool:
    """Return whether a word is worth embedding.

    The vectors are English. To them, any two words of another script look alike.
    """
    return word.isascii() and word.isalpha() and len(word) < 30 and word not in ENGLISH_STOP_WORDS
