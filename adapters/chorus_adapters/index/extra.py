"""Whether the `semantic` extra is there to be used."""

import os
from importlib.machinery import PathFinder


def is_wanted() -> bool:
    is_off = os.environ.get("CHORUS_SEMANTIC", "").lower() in {"off", "0", "false", "no"}
    return not is_off and PathFinder.find_spec("wordllama") is not None


def problem() -> str | None:
    """A notice, if the extra is installed and does not load."""
    try:
        from chorus_adapters.index.vectors import model

        model()
    except (ImportError, OSError, AttributeError, ValueError) as error:
        return (
            f"Searched by words alone, because the semantic extra did not load ({error}). "
            "Install it again, or set CHORUS_SEMANTIC=off."
        )
    return None
