"""Says, for each merge style, which list items are records and whether conflicts are written.

`note.py` looks up the rules for a note's style, and passes them to the merge of its body.
"""

from collections.abc import Callable
from typing import NamedTuple

from chorus.model.merge.style import MergeStyle
from chorus.model.merge.units import is_entry, is_item


class Rules(NamedTuple):
    # Whether a list item is a record: one thing with all that is indented under it, which members
    # add and remove whole, and which stands once however often it arrives.
    is_record: Callable[[str], bool]
    records_clash: bool = False  # whether two edits of one record conflict, or both stay
    has_callouts: bool = True  # whether the note may hold conflicts at all


# `GENERATED` has no rules, since such a note is never merged by parts.
RULES = {
    MergeStyle.NOTE: Rules(is_entry, records_clash=True),
    MergeStyle.LOG: Rules(is_entry),
    MergeStyle.LIST: Rules(is_item),
    MergeStyle.STATE: Rules(is_item, has_callouts=False),
}
