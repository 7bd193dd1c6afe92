"""The items of an inbox: entries, and list items that people typed."""

import re
from collections import Counter
from typing import NamedTuple

from chorus.model.markdown.code import code_lines
from chorus.model.markdown.entries import BULLET, item_end, parse_entry
from chorus.model.names import fingerprint
from chorus.model.note import Note

_OPEN_ITEM = re.compile(rf"{BULLET}[ \t]++(?!\[[xX-]\])(?:\[ \] *)?(.*)")


class ListItem(NamedTuple):
    id: str
    text: str
    member: str | None
    day: str
    start: int  # its lines in the body, from 0
    end: int


def open_items(note: Note) -> list[ListItem]:
    """Every unticked item. Its id comes from its words, so it is the same in every clone."""
    items = []
    seen: Counter[str] = Counter()
    for start, is_code in enumerate(code_lines(note.lines)):
        found = None if is_code else _OPEN_ITEM.match(note.lines[start])
        if found is None:
            continue
        end = item_end(note.lines, start)
        entry = parse_entry(note.lines[start])
        rest = [line.rstrip().removeprefix("  ") for line in note.lines[start + 1 : end]]
        text = "\n".join([entry.text if entry else found[1].rstrip(), *rest]).strip("\n")
        member, day = (entry.member, entry.day) if entry else (None, "")
        identity = fingerprint(note.path, member or "", day, text)
        seen[identity] += 1
        if text.strip():
            unique = identity if seen[identity] == 1 else fingerprint(identity, str(seen[identity]))
            items.append(ListItem(unique, text, member, day, start, end))
    return items


def without_item(note: Note, item: ListItem) -> str:
    return note.parts.head + "".join(note.lines[: item.start] + note.lines[item.end :])
