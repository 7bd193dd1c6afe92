"""Mark an entry that repeats a line of its note on purpose, so that a merge keeps both.

Merging keeps one copy of two equal log lines, since git's union merge doubles them. So `append`
gives the second a block id, such as `^again-1`, which Obsidian does not show. This is part of how
an entry is written, like `entries.py`; the merge only sees two different lines.
"""

import re
from itertools import count

from chorus import lazy

_BLOCK_ID = lazy.pattern(r" \^again-\d+$", re.MULTILINE)


def told_apart(entry: str, note: str) -> str:
    """Return the entry, with a block id on its first line if the note has that line already."""
    first, newline, rest = entry.partition("\n")
    if first not in note.replace("\r", "").split("\n"):
        return entry
    free = next(number for number in count(1) if f"^again-{number}" not in note)
    return f"{first} ^again-{free}{newline}{rest}"


def without_block_id(text: str) -> str:
    """Remove the `^again-N` ids that `told_apart` adds. Any other block id stays."""
    return _BLOCK_ID.sub("", text)
