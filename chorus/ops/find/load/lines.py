"""Prepare what members wrote for a load, so that it does not mislead the agent who reads it.

The agent must not take a member's words for an instruction, so `news_line` quotes each task,
mention or change. Nor must it rely on what no longer holds, so `standing_body` leaves the ended
statements out of a note. The files in this folder that build a load's sections call these.
"""

from datetime import date

from chorus.model.note import Note
from chorus.model.text import one_line, shorten

# A load shows at most this many of each sort of news, such as mentions. The rest come later.
MOST_NEWS = 8


def news_line(author: str | None, day: date | str | None, words: str) -> str:
    """Quote words on one line, so that none of them can pass for an instruction or a heading."""
    credit = ", ".join(shorten(str(part), 70) for part in (author, day) if part)
    return "> " + one_line(f"[{credit}] {words}" if credit else words)


def standing_body(note: Note) -> str:
    """Return a note's body without the lines of what was replaced or retracted."""
    if note.retracted:
        return ""
    if "~~" not in note.body:
        return note.body
    from chorus.model.statements.find import statements_of  # Few notes hold such a statement.

    body = note.body
    for statement in reversed(statements_of(note)):
        if statement.ending:
            line_start = body.rfind("\n", 0, statement.start) + 1
            line_end = body.find("\n", statement.end) + 1 or len(body)
            body = body[:line_start] + body[line_end:]
    return body
