"""Find the open items of an inbox note, and remove one, for `inbox` and `triage`.

An item is either an entry or a plain list item that someone typed by hand. This works only on
the note's text; `ops/write/inbox.py` and `ops/organize/triage.py` read and write the note.
"""

from collections import Counter
from typing import NamedTuple

from chorus import lazy
from chorus.model.markdown.blocks import BULLET, Kind
from chorus.model.markdown.checkboxes import is_closed
from chorus.model.markdown.entries import item_end, parse_entry
from chorus.model.names import fingerprint
from chorus.model.note import Note

_BULLET_AND_BOX = lazy.pattern(rf" *{BULLET}[ \t]*+(?:\[ \] *)?")


class ListItem(NamedTuple):
    id: str
    text: str
    member: str | None  # None if the item is no entry
    day: str  # YYYY-MM-DD, or empty
    start: int  # its lines in the body, from 0
    end: int


def open_items(note: Note) -> list[ListItem]:
    """Return every unticked item. Its id comes from its words, so every clone has the same."""
    items = []
    copies: Counter[str] = Counter()
    for block in note.blocks:
        start, line = block.line, note.lines[block.line]
        if block.kind is not Kind.ITEM or is_closed(line):
            continue
        end = item_end(note.lines, start, block.end_line)
        entry = parse_entry(line)
        first_line = entry.text if entry else _BULLET_AND_BOX.sub("", line, count=1).rstrip()
        further_lines = [below.rstrip().removeprefix("  ") for below in note.lines[start + 1 : end]]
        text = "\n".join([first_line, *further_lines]).strip("\n")
        member, day = (entry.member, entry.day) if entry else (None, "")
        item_id = fingerprint(note.path, member or "", day, text)
        copies[item_id] += 1
        if not text.strip():
            continue
        if copies[item_id] > 1:  # Equal items are told apart by their order.
            item_id = fingerprint(item_id, str(copies[item_id]))
        items.append(ListItem(item_id, text, member, day, start, end))
    return items


def without_item(note: Note, item: ListItem) -> str:
    """Return the note's text with this item removed."""
    return note.parts.head + "".join(note.lines[: item.start] + note.lines[item.end :])
