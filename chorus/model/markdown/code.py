"""Finds the code in a note's body. Links, tags and conflict markers there are only text.

`without_code` blanks the code out for those who search a body, and `inline_tags` finds the `#tags`
in what is left. `closing_fence` closes a block that a text leaves open.
"""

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
            # Its place was counted from the comment's second line, and not from the body's start.
            block.line += outer.line + 1
            block.end_line += outer.line + 1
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
    last_block = deque(walk(each_block(text)), maxlen=1)
    if not last_block or not last_block[0].fence:
        return ""
    code = last_block[0]
    # The closing fence stands in the same quotes as the opening one, and is indented as far.
    margin = re.sub(r"[^>\t]", " ", text[code.start : code.content])
    return margin + code.fence


def without_code(body: str, blocks: Iterable[Block] | None = None) -> str:
    """The body with NULs in place of its code and HTML comments, so that no offset changes."""
    pieces, done = [], 0
    for block in code_blocks(body, blocks):
        pieces += [body[done : block.start], _blank(body[block.start : block.end])]
        done = block.end
    prose = "".join(pieces) + body[done:]
    return _without_inline(prose) if "`" in prose or "<!--" in prose else prose


def _without_inline(text: str) -> str:
    """The text with NULs in place of its `code spans` and HTML comments."""
    pieces = io.StringIO(newline="")
    done = position = 0  # how far the text has been copied, and how far searched
    last_comment_end = text.rfind("-->")
    while opening := _INLINE_START.search(text, position):
        start, position = opening.span()
        if opening[0] == "<!--" and position <= last_comment_end:
            end = text.index("-->", position) + len("-->")
        elif opening[0][0] == "`" and (span := _CODE_SPAN.match(text, start)):
            end = span.end()
        else:  # It is an escaped character, or is never closed.
            continue
        pieces.write(text[done:start] + _blank(text[start:end]))
        done = position = end
    return pieces.getvalue() + text[done:]


def _blank(text: str) -> str:
    """A NUL for each character but the line breaks."""
    line, newline, rest = text.partition("\n")
    if not rest:
        return "\0" * len(line) + newline
    return "\n".join("\0" * len(line) for line in text.split("\n"))


def inline_tags(prose: str) -> list[str]:
    """The `#tags` in a body that went through `without_code`."""
    tags = (found[1].partition("\0")[0] for found in _TAG.finditer(prose))
    return [tag for tag in tags if tag and not tag.isdigit()]
