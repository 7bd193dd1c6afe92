"""Which model searches a vault by meaning on this machine, if any.

The sentence model that the member chose comes first, and then the `semantic` extra's word vectors.
"""

import json
import os
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from chorus.ports.embeddings import Embedder

_FILE = "model.json"


class Choice(NamedTuple):
    name: str  # as the member gave it
    folder: str
    file: str  # the ONNX file in that folder
    identity: str
    unrelated: float = 0.0


class Loaded(NamedTuple):
    model: Embedder | None = None
    name: str | None = None
    problem: str | None = None  # a notice, if a model is wanted and does not load


def load_model(state: Path) -> Loaded:
    """Load the model. It never fails, since a search by words is still possible."""
    if os.environ.get("CHORUS_SEMANTIC", "").lower() in {"off", "0", "false", "no"}:
        return Loaded()
    is_chosen = (state / _FILE).exists()
    try:
        if is_chosen:
            from chorus_adapters.embeddings import sentence_model

            choice = Choice(**json.loads((state / _FILE).read_bytes()))
            return Loaded(sentence_model.load(choice), choice.name)
        if PathFinder.find_spec("wordllama"):
            from chorus_adapters.embeddings import word_vectors

            return Loaded(word_vectors.load(), "WordLlama")
    except (ImportError, OSError, AttributeError, TypeError, ValueError) as error:
        what, advice = "semantic extra", "Install it again, or set CHORUS_SEMANTIC=off."
        if is_chosen:
            what, advice = "sentence model", "Run `chorus embed MODEL` again, or `chorus embed --off`."
        cause = f"the {what} did not load ({str(error)[:200]})"
        return Loaded(problem=f"Searched by words alone, because {cause}. {advice}")
    return Loaded()


def choice_file(state: Path) -> Path:
    return state / _FILE
