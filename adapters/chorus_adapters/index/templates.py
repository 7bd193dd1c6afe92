"""Where people keep their own templates."""

import json
import re

from chorus.errors import ChorusError
from chorus.model.limits import NOTE_BYTES
from chorus.ports.store import Store

_USUAL_FOLDER = re.compile(r"template[sr]?/", re.IGNORECASE)  # `_templates`, `99 Templater`


def chosen_folder(store: Store) -> str:
    """The folder set in Obsidian's Templates plugin, with a final `/`."""
    try:
        blob = store.read(".obsidian/templates.json", limit=NOTE_BYTES)
        settings = json.loads(blob.data) if blob else None
    except (ChorusError, ValueError, RecursionError):  # It is only a hint to the ranking.
        settings = None
    folder = settings.get("folder") if isinstance(settings, dict) else None
    return f"{folder.strip('/') if isinstance(folder, str) and folder.isprintable() else ''}/"


def is_template(path: str, chosen: str) -> bool:
    return path.startswith(chosen) or _USUAL_FOLDER.search(path) is not None
