"""Finds the code in a note's body. Links, tags and conflict markers there are only text."""

import io
import re
from collections import deque
from collections.abc import Iterable, Iterator

from chorus import lazy
from chorus.model.markdown.blocks import Block, Kind, each_block, walk

_INLINE_START = lazy.pattern(r"\\.|`+|<!--")
# The bound keeps a long line of unmatched backticks from costing quadratic time.
_CODE_SPAN = lazy.pattern(r"(`++)(?:[^`\n]++|(?!\1(?!`))`++){0,100}+\1(?!`)")
_TAG = lazy.pattern(r"#(?<!\S#)([^\s!-,.:-@\[-^`{-~\u2000-\u206f\u2e00-\u2e7f]+)")


def code_blocks(body: str, blocks: Iterable[Block] | None = None) -> Iterator[Block]:
    """The blocks of code at any depth, also inside comments. `blocks` are the body's, if known."""
    if not any(mark in body for mark in ("```", "~~~", "    ", "\t")):
        return
    for block in walk(each_block(body) if blocks is None else blocks):
        if block.kind is Kind.CODE:
            yield block
        elif block.kind in (Kind.COMMENT, Kind.HTML) and block.end_line > block.line + 2:
            yield from _fenced_inside(body, block)


def _fenced_inside(body: str, outer: Block) -> Iterator[Block]:
    """The fenced code inside a comment, where plugins such as Kanban keep their data."""
    start = body.index("\n", outer.start) + 1
    inside = body[start : outer.end]
    for block in walk(each_block(inside)):
        if block.kind is Kind.CODE and inside.startswith(("```", "~~~"), block.content):
            block.line, block.end_line = (n + outer.line + 1 for n in (block.line, block.end_line))
            block.start, block.end = block.start + start, block.end + start
            yield block


def code_lines(lines: list[str]) -> list[bool]:
    """For each line, whether it belongs to a block of code, fences included."""
    in_code = [False] * len(lines)
    for block in code_blocks("".join(lines)):
        in_code[block.line : block.end_line] = [True] * (block.end_line - block.line)
    return in_code


def closing_fence(text: str) -> str:
    """The line that would close a block of code that the text leaves open, or nothing."""
    if "```" not in text and "~~~" not in text:
        return ""
    for last in deque(walk(each_block(text)), maxlen=1):
        if last.fence:
            return re.sub(r"[^>\t]", " ", text[last.start : last.content]) + last.fence
    return ""


def without_code(body: str, blocks: Iterable[Block] | None = None) -> str:
    """The body with NULs in place of its code and HTML comments, so that no offset changes."""
    pieces, done = [], 0
    for block in code_blocks(body, blocks):
        pieces += [body[done : block.start], _blank(body[block.start : block.end])]
        done = block.end
    prose = "".join(pieces) + body[done:]
    return _without_inline(prose) if "`" in prose or "<!--" in prose else prose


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


def inline_tags(prose: str) -> list[str]:
    """The `#tags` in a body that went through `without_code`."""
    tags = (tag.partition("\0")[0] for tag in _TAG.findall(prose))
    return [tag for tag in tags if tag and not tag.isdigit()]
