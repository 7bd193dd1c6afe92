"""Edit a note's body to end a statement, to reinstate it, or to add its replacement below it.

`endings.py` describes how an ended statement is written.
"""

import re

from chorus.model.markdown.blocks import Kind, each_block
from chorus.model.statements.endings import REMARK, STRIKE, Ending, Said, remark_for
from chorus.model.statements.find import Form, Statement
from chorus.model.text import newline_of, with_newline

# The words of one line, less its indentation and the backslash of a hard line break.
_LINE_WORDS = r"(?m)^([ \t>]*+)(\S.*?)(?=\\?[ \t\r]*$)"
# The words of one table cell. Both patterns have two groups: what precedes, and the words.
_CELL_WORDS = r"(^ *+|(?<!\\)\| *+)((?:\\\||[^|])+?)(?= *(?:(?<!\\)\||$))"


def end(body: str, statement: Statement, ending: Ending, said: Said) -> str:
    """The body with a statement struck through, line by line or cell by cell, and its remark."""
    written = body[statement.start : statement.end]
    is_row = statement.form is Form.ROW
    struck = re.sub(_CELL_WORDS if is_row else _LINE_WORDS, _struck, written)
    remark = remark_for(ending, Said() if statement.stamp else said)
    if is_row:
        remark = remark.replace("|", "/")
    after_words = struck.rindex(STRIKE) + len(STRIKE)
    ended = struck[:after_words] + remark + struck[after_words:]
    return body[: statement.start] + ended + body[statement.end :]


def _struck(found: re.Match[str]) -> str:
    # Three tildes at the start of a line would open a block of code.
    words = f"\\{found[2]}" if found[2].startswith("~") else found[2]
    return f"{found[1]}{STRIKE}{words}{STRIKE}"


def reinstate(body: str, statement: Statement) -> str:
    """The body with an ended statement as it was before."""
    written = body[statement.start : statement.end]
    written = re.sub(rf"(?i)(?<=~~){REMARK.removeprefix('(?i)')}(?=[ .|\\]*$)", "", written)
    words = _CELL_WORDS if statement.form is Form.ROW else _LINE_WORDS
    return body[: statement.start] + re.sub(words, _unstruck, written) + body[statement.end :]


def _unstruck(found: re.Match[str]) -> str:
    words = found[2]
    if words.startswith(STRIKE) and words.endswith(STRIKE):
        words = words[len(STRIKE) : -len(STRIKE)]
    return found[1] + (words[1:] if words.startswith("\\~") else words)


def insert_below(body: str, statement: Statement, entry: str) -> str:
    """The body with an entry below the statement's paragraph, list item, table or quote.

    Blank lines set the entry apart, except from the items of a bulleted list.
    """
    at, follows_bullet = _place_below(body, statement)
    before, after = body[:at], body[at:]
    added = entry if follows_bullet else "\n" + entry
    if not before.endswith("\n"):
        added = "\n" + added
    next_line = after.partition("\n")[0]
    if next_line.strip() and not next_line.startswith(("- ", "* ", "+ ")):
        added += "\n"
    return before + with_newline(added, newline_of(body)) + after


def _place_below(body: str, statement: Statement) -> tuple[int, bool]:
    """Return the offset for an entry below a statement, and whether it follows a bulleted item.

    In a numbered list the offset is after the last item, since an entry would cut the list in two.
    """
    at = statement.outer_end
    for block in each_block(body):
        is_item = block.kind is Kind.ITEM
        is_numbered = is_item and body[block.start : block.content].strip()[:1].isdigit()
        if block.end == statement.outer_end:  # the statement's own block
            if not is_numbered:
                return at, is_item
        elif block.start >= at:
            if not is_numbered:
                break
            at = block.end
    return at, False
