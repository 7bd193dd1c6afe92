"""The ways in which a note can be merged. Each route names one.

Sync and the stores pass a note's style to the merge. `note.py` acts on it, and `rules.py` says what
it means for the body.
"""

from enum import StrEnum


class MergeStyle(StrEnum):
    NOTE = "note"  # Where both sides changed a passage, both versions stay in a conflict.
    LOG = "log"  # Entries are kept in the order of their times.
    LIST = "list"  # Items come and go on their own, as in an inbox.
    STATE = "state"  # A member's scope or heartbeat, of which the newest value holds.
    GENERATED = "generated"  # The newest version replaces the other, whole.
