"""Hold the helpers with which the sections of a load show what members wrote.

`news_line` quotes a piece of news, such as a task, a mention or a change. `standing_body` leaves
the ended statements out of a note that is shown whole.
"""

from datetime import date

from chorus.model.note import Note
from chorus.model.text import one_line, shorten

# So many of each sort of news are shown at once. The rest come in later loads.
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
