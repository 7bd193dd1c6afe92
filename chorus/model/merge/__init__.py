"""The three-way merge of what two members wrote. It is pure: text in, text out."""

from chorus.model.merge.logs import removed_entries
from chorus.model.merge.markers import has_markers, marker_lines, own_side, resolve_markers
from chorus.model.merge.mend import mend_union
from chorus.model.merge.note import merge_note
from chorus.model.merge.origin import Origin
from chorus.model.merge.settings import merge_settings
from chorus.model.merge.sides import Side

__all__ = [
    "Origin",
    "Side",
    "has_markers",
    "marker_lines",
    "mend_union",
    "merge_note",
    "merge_settings",
    "own_side",
    "removed_entries",
    "resolve_markers",
]
