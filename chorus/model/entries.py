"""Entries: the attributed list items that members add to notes.

- 14:05 [alice] a line in a daily note
- 2026-01-02 14:05 [alice] an inbox item
- 2026-01-02 [alice] text appended to a note,
  whose further lines are indented
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from chorus.model.markdown import closing_fence, code_lines, without_code
from chorus.model.names import MEMBER_PATTERN
from chorus.model.text import one_line, printable, split_lines

_STAMP = r"(?:(\d{4}-\d\d-\d\d) ?)?(?:(\d?\d:\d\d) ?)?(?<=\d )"
_ENTRY = re.compile(rf"[-*] (?:\[[ xX]\] )?{_STAMP}\[({MEMBER_PATTERN})\](?: |(?=\r?$))(.*)")
_BLANK = re.compile(r"\n[^\S\n]++(?=\n|\Z)")
_LOOKS_ATTRIBUTED = re.compile(
    rf"^([ \t>]*+[-*+] (?:\[.\] )?\d[\d :-]*+)(\[{MEMBER_PATTERN}\](?!\())", re.MULTILINE
)
_LOOKS_LIKE_A_CONFLICT = re.compile(
    r"^(<{7}|>{7}|\|{7})|^>[ \t]*(?=\[!conflict\])", re.IGNORECASE | re.MULTILINE
)


class Entry(NamedTuple):
    day: str  # YYYY-MM-DD, or empty
    time: str  # HH:MM, or empty
    member: str
    text: str
    start: int  # its lines, from 0
    end: int


def format_entry(stamp: str, member: str, text: str) -> str:
    """`stamp` is a day, a time or both; `text` went through `as_text`."""
    first, newline, rest = text.partition("\n")
    # A fence, heading or table means nothing unless it starts its line.
    if newline and re.match(r"\s|```|~~~|#+ |[-*+] |\d+[.)] |[|>]", first):
        first, rest = "", text
    indented = _BLANK.sub("\n", (newline + rest).replace("\n", "\n  "))
    return f"- {stamp} [{member}] {first}".rstrip() + indented + "\n"


def parse_entry(line: str) -> Entry | None:
    found = _ENTRY.match(line)
    if not found:
        return None
    time = found[2].zfill(5) if found[2] else ""
    return Entry(found[1] or "", time, found[3], found[4].rstrip(), 0, 1)


def find_entries(lines: list[str]) -> list[Entry]:
    starts = [at for at, line in enumerate(lines) if _ENTRY.match(line)]
    in_code = code_lines(lines) if starts else []
    entries = []
    for start in starts:
        if not in_code[start] and (entry := parse_entry(lines[start])):
            end = item_end(lines, start)
            rest = [line.rstrip("\r\n").removeprefix("  ") for line in lines[start + 1 : end]]
            text = "\n".join([entry.text, *rest]).strip("\n")
            entries.append(Entry(*entry[:3], text, start, end))
    return entries


def added_entries(before: Iterable[Entry], after: Iterable[Entry]) -> list[Entry]:
    """Those of `after` that are new. One that was only reworded keeps its stamp and member."""
    old, new = list(before), list(after)
    known = {entry[:4] for entry in old}
    surplus = Counter(entry[:3] for entry in new)
    surplus.subtract(entry[:3] for entry in old)
    added = []
    for entry in new:
        if entry[:4] not in known and surplus[entry[:3]] > 0:
            surplus[entry[:3]] -= 1
            added.append(entry)
    return added


def item_end(lines: list[str], start: int) -> int:
    """One past the last line of the list item that starts here."""
    end = start + 1
    for at in range(end, len(lines)):
        if lines[at].strip():
            if lines[at][0] not in " \t":
                break
            end = at + 1
    return end


def as_text(text: str) -> str:
    """A member's words, made unable to pass for an entry or a conflict, or to swallow the next."""
    safe = printable(text).strip("\n").rstrip()
    if _LOOKS_ATTRIBUTED.search(safe) or _LOOKS_LIKE_A_CONFLICT.search(safe):
        lines = split_lines(safe)
        flagged = zip(lines, code_lines(lines), strict=True)
        safe = "".join(line if is_code else _escaped(line) for line, is_code in flagged)
    fence = closing_fence(safe)
    return _without_open_comments(f"{safe}\n{fence}" if fence else safe)


def as_line(text: str) -> str:
    """As `as_text`, for logs: plain git merges those line by line."""
    return _without_open_comments(_escaped(one_line(text)))


def _without_open_comments(text: str) -> str:
    """A comment left open would hide what others add below it."""
    if "<!--" not in text and "%%" not in text:
        return text
    prose = without_code(text)
    cuts = [found.start() for found in re.finditer(r"(?<!\\)<!--", prose)]
    if prose.count("%%") % 2:
        cuts = sorted([*cuts, prose.rindex("%%") + 1])
    return "\\".join(text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True))


def _escaped(line: str) -> str:
    if found := _LOOKS_ATTRIBUTED.match(line):
        return f"{found[1]}\\{line[found.end(1) :]}"
    return _LOOKS_LIKE_A_CONFLICT.sub(lambda m: f"\\{m[1]}" if m[1] else f"{m[0]}\\", line)
