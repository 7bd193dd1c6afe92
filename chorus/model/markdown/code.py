"""Which parts of a note's body are code. Links, tags, headings and markers there are only text."""

import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from chorus.model.text import each_line

_FENCE = re.compile(r"((?:[ \t>]|[-*+] |\d{1,9}[.)] )*+)(`{3,}+|~{3,}+)(.*)")
_LIST_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]")
_INLINE_START = re.compile(r"\\.|`+|<!--")
# The bound keeps a long line of unmatched backticks from costing quadratic time.
_CODE_SPAN = re.compile(r"(`++)(?:[^`\n]++|(?!\1(?!`))`++){0,100}+\1(?!`)")
HEADING = re.compile(r"(#{1,6})[ \t]+(\S.*)")
_TAG = re.compile(r"#(?<!\S#)([^\s!-,.:-@\[-^`{-~\u2000-\u206f\u2e00-\u2e7f]+)")


class Heading(NamedTuple):
    level: int
    title: str
    line: int  # from 0


class _Fence(NamedTuple):
    marks: str
    container: str  # the indentation, `>` and bullets before the marks

    def is_closed_by(self, line: str) -> bool:
        if line.rstrip() == self.marks and not self.container:
            return True
        found = _FENCE.match(line) if self.marks in line else None
        if not found or found[3].strip() or not found[2].startswith(self.marks):
            return False
        same_quote = found[1].count(">") == self.container.count(">")
        deeper = len(found[1].expandtabs(4)) - len(self.container.expandtabs(4))
        return same_quote and deeper < 4 and not found[1].strip(" \t>")

    def is_left_by(self, line: str) -> bool:
        """A fence inside a quote or a list item ends where they end."""
        if ">" in self.container:
            return not line.lstrip().startswith(">")
        return bool(self.container) and _LIST_ITEM.match(line) is not None and line[0] not in " \t"


def code_lines(lines: list[str]) -> list[bool]:
    """For each line, whether it belongs to a code block, fences included."""
    if not _may_hold_blocks("".join(lines)):
        return [False] * len(lines)
    return [is_code for is_code, _ in _walk(lines)]


def closing_fence(text: str) -> str:
    """The line that would close a code block that the text leaves open, or nothing."""
    if "```" not in text and "~~~" not in text:
        return ""
    [(_, fence)] = deque(_walk(each_line(text)), maxlen=1)
    if fence is None:
        return ""
    return re.sub(r"[^>\t]", " ", fence.container) + fence.marks


def _may_hold_blocks(text: str) -> bool:
    return any(mark in text for mark in ("```", "~~~", "    ", "\t"))


def _walk(lines: Iterable[str]) -> Iterator[tuple[bool, _Fence | None]]:
    fence: _Fence | None = None
    in_list = False
    may_indent = True  # An indented block cannot interrupt a paragraph.
    for line in lines:
        if fence and fence.is_left_by(line):
            fence = None
        if fence:
            fence = None if fence.is_closed_by(line) else fence
            yield True, fence
        elif not line.strip():
            may_indent = True
            yield False, None
        elif may_indent and not in_list and line.startswith(("    ", "\t")) and not _is_item(line):
            yield True, None
        else:
            in_list = _is_item(line) or (in_list and (line[0] in " \t" or not may_indent))
            may_indent = False
            found = _FENCE.match(line) if "```" in line or "~~~" in line else None
            if found and not (found[2][0] == "`" and "`" in found[3]):
                fence = _Fence(found[2], found[1])
            yield fence is not None, fence


def _is_item(line: str) -> bool:
    return _LIST_ITEM.match(line) is not None


def without_code(body: str) -> str:
    """The body with code and HTML comments turned to NULs, each character in its place."""
    if _may_hold_blocks(body):
        prose = io.StringIO(newline="")
        for line, (is_code, _) in zip(each_line(body), _walk(each_line(body)), strict=True):
            prose.write(_blank(line) if is_code else line)
        body = prose.getvalue()
    return _without_inline(body) if "`" in body or "<!--" in body else body


def _without_inline(text: str) -> str:
    pieces = io.StringIO(newline="")
    kept = position = 0
    last_comment_end = text.rfind("-->")
    while found := _INLINE_START.search(text, position):
        position = found.end()
        end = None
        if found[0] == "<!--" and position <= last_comment_end:
            end = text.index("-->", position) + 3
        elif found[0][0] == "`":
            end = span.end() if (span := _CODE_SPAN.match(text, found.start())) else None
        if end is not None:
            pieces.write(text[kept : found.start()] + _blank(text[found.start() : end]))
            kept = position = end
    return pieces.getvalue() + text[kept:]


def _blank(text: str) -> str:
    line, newline, rest = text.partition("\n")
    if not rest:
        return "\0" * len(line) + newline
    return "\n".join("\0" * len(line) for line in text.split("\n"))


def headings(lines: list[str]) -> list[Heading]:
    """The headings at the margin. One indented under a list item is part of that item."""
    found = []
    for index, (line, is_code) in enumerate(zip(lines, code_lines(lines), strict=True)):
        if not is_code and line.startswith("#") and (match := HEADING.match(line)):
            title = match[2].rstrip()
            unclosed = title.rstrip("#")
            title = unclosed.rstrip() if unclosed.endswith(" ") else title
            found.append(Heading(len(match[1]), title, index))
    return found


def inline_tags(prose: str) -> list[str]:
    """The `#tags` in a body that went through `without_code`."""
    tags = (tag.partition("\0")[0] for tag in _TAG.findall(prose))
    return [tag for tag in tags if tag and not tag.isdigit()]
