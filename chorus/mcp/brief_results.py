"""Shorten the results of the `list` and `history` tools in `tools.py`.

They then cost an agent few tokens. Only agents need that, so it is here and not in the operations.
"""

from dataclasses import dataclass, replace
from typing import Any

from chorus.ops.find.listing import Listed
from chorus.ops.organize.history import Changes
from chorus.ops.result import Result

# `list` leaves these properties out. The first three repeat fields of the listed note, and the rest
# are CHORUS's bookkeeping.
_UNLISTED_PROPERTIES = {"type", "title", "author", "agent_written", "import_id", "imported_from"}
_MOST_STATEMENTS = 20  # of one change


@dataclass(frozen=True)
class _BriefHistory(Result):
    changes: list[dict[str, Any]]


def brief_history(history: Changes, with_statements: bool) -> Result:
    """Shorten each change to its commit, member, day and summary, and if asked its statements."""
    changes = []
    for change in history.changes:
        brief: dict[str, Any] = {
            "commit": (change.commit or "")[:8],
            "member": change.member or change.author,
            "date": (change.time or "")[:10],
            "story": change.story or [change.summary],  # what it did, in words
        }
        if with_statements:
            brief["added"] = change.added[:_MOST_STATEMENTS]
            brief["removed"] = change.removed[:_MOST_STATEMENTS]
            brief["cut"] = max(len(change.added), len(change.removed)) > _MOST_STATEMENTS
        changes.append(brief)
    return _BriefHistory(changes, notices=history.notices)


def brief_list(listed: Listed) -> Result:
    """Drop CHORUS's own bookkeeping properties, and those that repeat a listed note's fields."""
    notes = []
    for note in listed.notes:
        is_made_by_chorus = "agent_written" in note.properties or "import_id" in note.properties
        if is_made_by_chorus:
            kept = {
                key: value
                for key, value in note.properties.items()
                if key not in _UNLISTED_PROPERTIES
            }
            note = replace(note, properties=kept)
        notes.append(note)
    return replace(listed, notes=tuple(notes))
