"""Read and write entries, the list items with a date or time and a member's name in front.

- 14:05 [alice] a line in a daily note
- 2026-01-02 14:05 [alice] an inbox item
- 2026-01-02 [alice] text appended to a note,
  whose further lines are indented

CHORUS writes them so. It reads whatever renders the same: any bullet or checkbox, any spacing, and
characters that do not show.

`as_text` and `as_line` escape a member's text before it goes into a note, so that it cannot pass
for an entry or a conflict, or hide what follows it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from chorus import lazy
from chorus.model.markdown.blocks import BULLET, Block, Kind, each_block
from chorus.model.markdown.checkboxes import CHECKBOX
from chorus.model.markdown.code import closing_fence, code_lines, without_code
from chorus.model.names import MEMBER_PATTERN
from chorus.model.text import (
    INVISIBLE,
    each_line,
    one_line,
    printable,
    split_lines,
    without_invisible,
)

_STAMP = r"(?:(\d{4}-\d\d-\d\d)\s*+)?(?:(\d?\d:\d\d)\s*+)?(?<=\s)(?=\[)"
# Its groups are the day, the time, the member and the text.
_ENTRY = lazy.pattern(
    rf"{BULLET}[ \t]\s*+(?:{CHECKBOX}\s++)?(?=\d){_STAMP}\[({MEMBER_PATTERN})\](?:\s|$)(.*)"
)
# Quick to test, and true of every entry.
_MAY_BE_ENTRY = lazy.pattern(
    rf" {{0,3}}{BULLET}[ \t][^a-zA-Z\[\d]*+(?:\d[^a-zA-Z\[]*+\[|\[.{{1,3}}\][^a-zA-Z\[\d]*+\d)"
)
_ITEM_START = lazy.pattern(rf"( {{0,3}}){BULLET}(?:[ \t]{{1,4}}(?=\S)|\s)")
_MAY_HOLD_A_BULLET = lazy.pattern(r"\n[^a-zA-Z\n]*?[-*+•.)](?![!-~])")  # quicker than with `^`
_BLANK = lazy.pattern(r"\n[^\S\n]++(?=\n|\Z)")
_LOOKS_LIKE_A_CONFLICT = lazy.pattern(
    r"^(<{7}|>{7}|\|{7})|^>[ \t]*(?=\[!conflict\])", re.IGNORECASE | re.MULTILINE
)


class Entry(NamedTuple):
    day: str  # YYYY-MM-DD, or empty
    time: str  # HH:MM, or empty
    member: str
    text: str
    start: int  # its lines, from 0
    end: int

    @property
    def signature(self) -> tuple[str, str, str]:
        """The entry's day, time and member, which stay the same when it is reworded."""
        return self.day, self.time, self.member

    @property
    def identity(self) -> tuple[str, str, str, str]:
        """The entry's day, time, member and text, without its line numbers."""
        return self.day, self.time, self.member, self.text


def format_entry(stamp: str, member: str, text: str) -> str:
    """Return an entry's lines, with all but the first indented.

    `stamp` is a day, a time or both. `text` must already be escaped by `as_text`.
    """
    first, newline, rest = text.partition("\n")
    # A fence, heading or table means nothing unless it starts its line.
    if newline and re.match(r"\s|```|~~~|#+ |[-*+] |\d+[.)] |[|>]", first):
        first, rest = "", text
    indented = _BLANK.sub("\n", (newline + rest).replace("\n", "\n  "))
    return f"- {stamp} [{member}] {first}".rstrip() + indented + "\n"


def parse_entry(line: str) -> Entry | None:
    """The entry that starts at the margin of this line, with the text of its first line."""
    line = line.partition("\n")[0]
    if match := _ENTRY.match(line):
        day, time, member, text = match.groups("")
    elif _MAY_BE_ENTRY.match(line) and (match := _ENTRY.match(without_invisible(line))):
        day, time, member, _ = match.groups("")
        # The text keeps its own invisible characters, since emoji and some scripts need them.
        # So it is cut from the original line, after as many `]` as stand before it.
        brackets = match.string.count("]", 0, match.start(4))
        text = re.sub(rf"^{INVISIBLE}*\s?", "", line.split("]", brackets)[-1])
    else:
        return None
    return Entry(day, time.zfill(5) if time else "", member, text.rstrip(), 0, 1)


def _may_have_entries(lines: Iterable[str]) -> bool:
    """Whether any line starts somewhat like an entry. This is quick, and parses nothing."""
    return any("]" in line and _MAY_BE_ENTRY.match(line) for line in lines)


def find_entries(lines: list[str], blocks: Iterable[Block] | None = None) -> list[Entry]:
    """The entries of a body. One that is nested in another item is part of that item.

    `blocks` are the body's, if they are known.
    """
    if not _may_have_entries(lines):
        return []
    body = "".join(lines)
    entries = []
    for block, entry in _entry_blocks(body, each_block(body) if blocks is None else blocks):
        start = block.line
        end = item_end(lines, start, block.end_line)
        text = entry.text
        if end > start + 1:
            text = "\n".join([text, *_further_lines(lines, start, end)]).strip("\n")
        entries.append(Entry(entry.day, entry.time, entry.member, text, start, end))
    return entries


def find_stamps(body: str, blocks: Iterable[Block]) -> set[tuple[str, str]]:
    """The day and member of each entry. It takes far less memory than `find_entries`."""
    if not _may_have_entries(each_line(body)):
        return set()
    return {(entry.day, entry.member) for _, entry in _entry_blocks(body, blocks)}


def _entry_blocks(body: str, blocks: Iterable[Block]) -> Iterator[tuple[Block, Entry]]:
    """Yield each block that is an entry, with what its first line says."""
    for block in blocks:
        if block.kind is Kind.ITEM:
            text = body[block.start : block.end]
            if "]" in text and (entry := parse_entry(text.lstrip(" "))):
                yield block, entry


def _further_lines(lines: list[str], start: int, end: int) -> list[str]:
    """An item's lines after the first, without the indentation that puts them under it."""
    item = _ITEM_START.match(lines[start])
    indentation = " " * len(item[0]) if item else "  "
    rest = (line.rstrip("\r\n") for line in lines[start + 1 : end])
    return [
        line.removeprefix(indentation if line.startswith(indentation) else "  ") for line in rest
    ]


def added_entries(before: Iterable[Entry], after: Iterable[Entry]) -> list[Entry]:
    """Return the entries of `after` that are new.

    An entry that takes the place of one with the same day, time and member is only a rewording.
    """
    old, new = list(before), list(after)
    known = {entry.identity for entry in old}
    surplus = Counter(entry.signature for entry in new)
    surplus.subtract(entry.signature for entry in old)
    added = []
    for entry in new:
        if entry.identity not in known and surplus[entry.signature] > 0:
            surplus[entry.signature] -= 1
            added.append(entry)
    return added


def item_end(lines: list[str], start: int, limit: int | None = None) -> int:
    """One past the last line that is indented under the item that starts here, up to `limit`.

    A line at the margin right below an item renders as part of it, but may be someone else's.
    """
    deeper = (" ", "\t")
    if indentation := len(lines[start]) - len(lines[start].lstrip(" ")):
        deeper = (" " * (indentation + 1), "\t")
    end = start + 1
    for at in range(end, len(lines) if limit is None else limit):
        if lines[at].strip():
            if not lines[at].startswith(deeper):
                break
            end = at + 1
    return end


def as_text(text: str) -> str:
    """Escape a member's text so that it is safe to add to a note.

    It then cannot pass for an entry or a conflict, and leaves no code block or comment open.
    """
    safe = printable(text).strip("\n").rstrip()
    if any(sign in safe for sign in "<>|") and _LOOKS_LIKE_A_CONFLICT.search(safe):
        lines = split_lines(safe)
        flagged = zip(lines, code_lines(lines), strict=True)
        safe = "".join(line if is_code else _without_conflict(line) for line, is_code in flagged)
    safe = _without_entries(safe)
    fence = closing_fence(safe)
    return _without_open_comments(f"{safe}\n{fence}" if fence else safe)


def as_line(text: str) -> str:
    """As `as_text`, but on one line. Logs need that, since plain git merges them line by line."""
    return _without_open_comments(_without_entries(_without_conflict(one_line(text))))


def _without_entries(text: str) -> str:
    if not _MAY_HOLD_A_BULLET.search(f"\n{text}"):
        return text
    # Imported late, since most texts hold no list and reading needs none of it.
    from chorus.model.markdown.lookalikes import escape_lookalikes

    return "".join(escape_lookalikes(split_lines(text)))


def _without_open_comments(text: str) -> str:
    """Escape a comment that is left open, since it would hide what others add below it."""
    if "<!--" not in text and "%%" not in text:
        return text
    prose = without_code(text)
    # The offsets at which a backslash goes in. `without_code` has blanked each closed `<!--`.
    cuts = [opening.start() for opening in re.finditer(r"(?<!\\)<!--", prose)]
    if prose.count("%%") % 2:
        cuts = sorted([*cuts, prose.rindex("%%") + 1])
    return "\\".join(text[start:end] for start, end in pairwise([0, *cuts, len(text)]))


def _without_conflict(line: str) -> str:
    """Put a backslash before one of git's conflict markers, or before a callout's `[!conflict]`."""

    def escaped(match: re.Match[str]) -> str:
        git_marker = match[1]
        return f"\\{git_marker}" if git_marker else f"{match[0]}\\"

    return _LOOKS_LIKE_A_CONFLICT.sub(escaped, line)
