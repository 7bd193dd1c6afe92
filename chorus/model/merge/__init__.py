"""The three-way merge of what two members wrote. It is pure: text in, text out."""

from chorus.model.merge.logs import removed_entries
from chorus.model.merge.markers import has_markers, marker_lines, resolve_markers
from chorus.model.merge.mend import mend_union
from chorus.model.merge.note import merge_note
from chorus.model.merge.settings import merge_settings
from chorus.model.merge.sides import Side

__all__ = [
    "Side",
    "has_markers",
    "marker_lines",
    "mend_union",
    "merge_note",
    "merge_settings",
    "removed_entries",
    "resolve_markers",
]
