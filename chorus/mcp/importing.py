"""Support the `import` tool of `tools.py`: limit the paths that it takes, and shorten its result.

Both are for agents only, so they are here and not in the operation, `chorus.ops.write.importing`.
The *project* is here the folder in which the server works, and not a project's note.
"""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from chorus.errors import UnsafePath
from chorus.ops.result import Result
from chorus.ops.write.importing import Imported, ImportedNote

_MOST_LISTED = 50  # notes in an answer


@dataclass(frozen=True)
class ImportSummary(Result):
    notes: tuple[ImportedNote, ...]  # those that need a look come first
    counts: dict[str, int]  # of all the notes, by action
    format: str
    applied: bool


def in_project(path: str) -> str:
    """Return the full path, or refuse one outside the folder in which the server works.

    What an agent imports is pushed within seconds, and a line planted in any note could ask it to
    import `~/Documents`. A server that runs in the home folder or above it has no project.
    """
    named = os.path.expanduser(os.environ.get("CHORUS_WORKDIR", ""))
    project = Path(named if os.path.isdir(named) else ".").resolve()
    given = project / os.path.expanduser(path)
    has_project = not Path.home().resolve().is_relative_to(project)
    is_inside = "\0" not in path and Path(os.path.realpath(given)).is_relative_to(project)
    if not has_project or not is_inside:
        raise UnsafePath(
            "This tool imports only from the project in which the server was started. "
            "For any other folder, ask your member to use a terminal: chorus import PATH."
        )
    return str(given)


def in_short(imported: Imported) -> ImportSummary:
    """Count the notes by action, and list a few: first those with a reason, last the unchanged."""
    notes = sorted(imported.notes, key=lambda note: (not note.reason, note.action == "unchanged"))
    return ImportSummary(
        tuple(notes[:_MOST_LISTED]),
        dict(Counter(note.action for note in notes)),
        imported.format,
        imported.applied,
        notices=imported.notices,
    )
