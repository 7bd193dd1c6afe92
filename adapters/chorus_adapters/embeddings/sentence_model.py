"""Turn notes and questions into vectors with a sentence model, which is run through ONNX.

A sentence model is a neural network that gives a whole text one vector, so that texts of similar
meaning get similar vectors. This module implements the `Embedder` port for the model that a member
chose, and needs the `sentence` extra. A note is cut into short *stretches* of text, and each of
those gets one vector.
"""

import json
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from chorus.model.search.pieces import stretches
from chorus.ports.embeddings import NoteVectors
from chorus_adapters.embeddings.arithmetic import Array, as_bytes, unit
from chorus_adapters.embeddings.choice import Choice

_STRETCH_CHARS = 300
# The rest of a longer note is found by its words alone.
_MOST_STRETCHES = 500
_MOST_TOKENS = 256
_TITLE_CHARS = 120
# No two of these have a subject in common.
_UNRELATED_TEXTS = (
    "The invoice is due at the end of March.",
    "Which river runs through the valley?",
    "Restart the cache server after each release.",
    "She plays the cello in a small orchestra.",
    "Knead the dough until it is smooth.",
    "Who won the match on Saturday?",
)


class SentenceModel:
    """This implements the `Embedder` port. Creating one loads the model and tries it once."""

    is_slow = True  # So notes are embedded in the background, and no question waits for them.

    def __init__(self, choice: Choice) -> None:
        folder = Path(choice.folder)
        self.identity, self.unrelated = choice.identity, choice.unrelated
        # The E5 family was trained with these words before each text.
        is_e5 = "e5" in Path(choice.name).name.lower().split("-")
        self._before_question = "query: " if is_e5 else ""
        self._before_passage = "passage: " if is_e5 else ""
        # A text's vector is the mean of its tokens' vectors, or for some models the first token's.
        pooling = folder / "1_Pooling" / "config.json"
        self._uses_first_token = pooling.exists() and bool(
            json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # It runs beside the member's own work.
        options.log_severity_level = 4  # fatal errors only
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
            self._session = onnxruntime.InferenceSession(
                folder / choice.file, options, providers=["CPUExecutionProvider"]
            )
            self._inputs = [argument.name for argument in self._session.get_inputs()]
            self._embed("Does it run?")
        except Exception as error:  # Neither library's errors have a base class of their own.
            raise OSError(error) from error

    def embed_question(self, text: str, words: Sequence[tuple[str, float]]) -> Sequence[float]:
        return list(self._embed(self._before_question + text))

    def embed_note(self, title: str, body: str) -> NoteVectors:
        """Embed each stretch with the title before it, since the title often names its subject."""
        title = title[:_TITLE_CHARS]
        passages = list(islice(stretches(body, _STRETCH_CHARS), _MOST_STRETCHES))
        texts = [f"{title}: {passage.text}" for passage in passages] or [title]
        vectors = np.array([self._embed(self._before_passage + text) for text in texts])
        lines = [passage.line for passage in passages] or [-1]  # -1 stands for the title.
        return NoteVectors(lines, as_bytes(vectors))

    def measure_unrelated(self) -> float:
        """Find the usual cosine of unrelated texts. Models differ, from 0 to 0.7."""
        questions = np.array(
            [self._embed(self._before_question + text) for text in _UNRELATED_TEXTS]
        )
        passages = np.array([self._embed(self._before_passage + text) for text in _UNRELATED_TEXTS])
        cosines = questions @ passages.T
        off_diagonal = ~np.eye(len(_UNRELATED_TEXTS), dtype=bool)  # No text is paired with itself.
        return float(cosines[off_diagonal].mean())

    def _embed(self, text: str) -> Array:
        """Embed one text. On a CPU, a batch is no faster, and its padding changes the results."""
        tokens = self._tokenizer.encode(text[:2000], padding=None, truncation=None).ids
        if len(tokens) > _MOST_TOKENS:
            tokens = [*tokens[: _MOST_TOKENS - 1], tokens[-1]]  # The last one marks the end.
        ids = np.array([tokens], "i8")
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        inputs = {name: known[name] for name in self._inputs}
        output = self._session.run(None, inputs)[0][0]  # the first output, for the only text
        if output.ndim == 1:  # The model has pooled its tokens itself.
            return unit(output)
        return unit(output[0] if self._uses_first_token else output.mean(axis=0))


@cache
def load(choice: Choice) -> SentenceModel:
    return SentenceModel(choice)
