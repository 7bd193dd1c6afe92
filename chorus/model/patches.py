"""Find, undo or repeat the change between two versions of a note.

Sync, lint and the readers of history do so for many commits in a row. Finding and undoing skip the
lines that both versions share, or a note that grows in each commit would cost quadratic time.

Repeating, in `with_change`, rebuilds a note as it was on a past day, and updates a vault's guide.
Unlike `merge`, this file goes by plain lines, and never writes a conflict.
"""

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from chorus import lazy
from chorus.model.text import split_lines

_HEAD = lazy.pattern(
    rb"(?:\xef\xbb\xbf)?---[ \t]*\r?\n.*?^---[ \t]*\r?\n", re.DOTALL | re.MULTILINE
)
_UPDATED = lazy.pattern(rb"^updated:.*\n", re.MULTILINE)


class ChangedPart(NamedTuple):
    """The lines that differ between two versions, from the first such line to the last."""

    line: int  # where it starts in the new version, from 0
    old: bytes
    new: bytes
    is_head: bool  # in the frontmatter


def undo_change(merged: bytes, new: bytes, old: bytes, disputed: Set[bytes]) -> bytes | None:
    """Undo the change from `old` to `new` in `merged`, or return None if that is not certain.

    When sync replays many local commits to one note, it merges only the last version with the
    remote's. It gets each earlier merged version by undoing one commit's change. `disputed` holds
    the lines that the remote's side added or removed; a change to one of those is not certain.
    """
    (head, body), (new_head, new_body), (old_head, old_body) = map(_split, (merged, new, old))
    earlier_head = _undone(head, new_head, old_head, disputed)
    if earlier_head is None and _UPDATED.sub(b"", new_head) == _UPDATED.sub(b"", old_head):
        earlier_head = head  # The other side's later date has replaced both.
    earlier_body = _undone(body, new_body, old_body, disputed)
    return None if earlier_head is None or earlier_body is None else earlier_head + earlier_body


def changed_parts(old: bytes, new: bytes, *, context: int = 0) -> Iterator[ChangedPart]:
    """Find what changed in the frontmatter, and what changed in the body.

    With `context`, a part starts about that many bytes earlier, and runs on to the end.
    """
    (old_head, old_body), (new_head, new_body) = _split(old), _split(new)
    head = (old_head, new_head, 0, True)
    body = (old_body, new_body, new_head.count(b"\n"), False)
    for before, after, first_line, is_head in (head, body):
        if before == after:
            continue
        start = _line_start(after, max(0, common_start(before, after) - context))
        old_part, new_part = before[start:], after[start:]
        if not context:
            old_part, new_part = _without_common_end(old_part, new_part)
        yield ChangedPart(first_line + after.count(b"\n", 0, start), old_part, new_part, is_head)


def changes_more_than_its_date(part: ChangedPart) -> bool:
    """Return whether a part changes anything but the `updated` property."""
    return _UPDATED.sub(b"", part.old) != _UPDATED.sub(b"", part.new)


def common_start(one: bytes, other: bytes) -> int:
    """Return the length of the common prefix. It halves the range, so that C does the comparing."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


def _line_start(text: bytes, offset: int) -> int:
    return text.rfind(b"\n", 0, offset) + 1


def _split(note: bytes) -> tuple[bytes, bytes]:
    """Split a note into its frontmatter and its body, which one operation often both changes."""
    found = _HEAD.match(note)
    return (found[0], note[found.end() :]) if found else (b"", note)


def _undone(merged: bytes, new: bytes, old: bytes, disputed: Set[bytes]) -> bytes | None:
    """Undo one change in the frontmatter or in the body, or return None if that is not certain."""
    if new == old:
        return merged
    start = _line_start(new, common_start(new, old))
    added, removed = _without_common_end(new[start:], old[start:])
    if any(line.strip() and line in disputed for line in (added + removed).split(b"\n")):
        return None
    # A change with no words of its own is found by the line above it.
    above = b"" if added.strip() else new[_line_start(new, max(0, start - 1)) : start]
    text, wanted = b"\n" + merged, b"\n" + above + added
    if not wanted.strip() or not wanted.endswith(b"\n") or text.count(wanted) != 1:
        return None
    return text.replace(wanted, b"\n" + above + removed)[1:]


def _without_common_end(one: bytes, other: bytes) -> tuple[bytes, bytes]:
    """Cut off the whole lines with which both end."""
    same = common_start((b"\n" + one)[::-1], (b"\n" + other)[::-1])
    ending = (b"\n" + one)[len(one) + 1 - same :].partition(b"\n")[2]
    return one[: len(one) - len(ending)], other[: len(other) - len(ending)]


def with_change(text: str, before: str, after: str) -> str:
    """Apply the change from `before` to `after` to a third version, `text`.

    Removed lines go if `text` still has them, and new lines always go in, so there is never a
    conflict. Nothing else in the text is touched.
    """
    import difflib  # Few calls need it.

    old, new, lines = map(_whole_lines, (before, after, text))
    place_of = {}  # for each line of `before` that `text` still has, its index there
    for block in difflib.SequenceMatcher(None, old, lines).get_matching_blocks():
        place_of.update({block.a + step: block.b + step for step in range(block.size)})
    opcodes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    for tag, start, end, new_start, new_end in reversed(opcodes):
        if tag == "equal":
            continue
        above = next((place_of[at] for at in reversed(range(start)) if at in place_of), -1)
        removed = [place_of[at] for at in range(start, end) if at in place_of]
        for at in sorted(removed, reverse=True):
            del lines[at]
        lines[above + 1 : above + 1] = new[new_start:new_end]
    changed = "".join(lines)
    has_final_newline = text.endswith("\n") or after.endswith("\n")
    return changed if has_final_newline else changed.removesuffix("\n")


def _whole_lines(text: str) -> list[str]:
    """Split a text into lines that all end, so that the last one cannot run into another."""
    return [line if line.endswith("\n") else f"{line}\n" for line in split_lines(text)]
