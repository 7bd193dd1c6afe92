"""Load the model that searches a vault by meaning on this machine, if there is one.

The sentence model that the member chose comes first, and then the `semantic` extra's word vectors.
"""

import os
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from chorus.ports.embeddings import Embedder
from chorus_adapters.embeddings.choice import choice_file, read_choice


class LoadedModel(NamedTuple):
    model: Embedder | None = None
    name: str | None = None
    problem: str | None = None  # a notice, if a model is wanted and does not load


def load_model(state: Path) -> LoadedModel:
    """Load the model. It never fails, since a search by words is still possible."""
    if os.environ.get("CHORUS_SEMANTIC", "").lower() in {"off", "0", "false", "no"}:
        return LoadedModel()
    is_chosen = choice_file(state).exists()
    try:
        if is_chosen:
            from chorus_adapters.embeddings import sentence_model

            choice = read_choice(state)
            return LoadedModel(sentence_model.load(choice), choice.name)
        if PathFinder.find_spec("wordllama"):
            from chorus_adapters.embeddings import word_vectors

            return LoadedModel(word_vectors.load(), "WordLlama")
    except (ImportError, OSError, AttributeError, TypeError, ValueError) as error:
        if is_chosen:
            what = "sentence model"
            advice = "Run `chorus embed MODEL` again, or `chorus embed --off`."
        else:
            what = "semantic extra"
            advice = "Install it again, or set CHORUS_SEMANTIC=off."
        cause = f"the {what} did not load ({str(error)[:200]})"
        return LoadedModel(problem=f"Searched by words alone, because {cause}. {advice}")
    return LoadedModel()
