"""Write and read the reply to a task, which is an entry of its own right below the task.

    - [x] 2026-03-02 [alice] Which region do we use? @bob ✅ 2026-03-03
    - 2026-03-03 [bob] Reply to @alice on “Which region do we use?”: eu-west-1

So it has its own author and date, mentions whoever asked, and makes sense when recalled alone.
"""

import re
from typing import NamedTuple

from chorus.model.tasks.fields import start_of_fields
from chorus.model.text import shorten

_QUOTED_CHARS = 100
_QUOTE = "on “([^“”]*+)”:"
_REPLY = rf"(?s)Reply (?:to @\S+ )?{_QUOTE}\s?(.*)"
_LINK = r"!?\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]|!?\[([^\[\]]*+)\]\([^()]*+\)"


class Reply(NamedTuple):
    about: str  # the task's words, as `quoted_words` gives them
    words: str


def quoted_words(text: str) -> str:
    """Return the short form in which a reply quotes a task, without fields or markup.

    Markup is dropped since shortening could leave it unclosed, and an `@` would mention someone.
    """
    text = re.sub(_LINK, r"\1\2", text[: start_of_fields(text)])
    return shorten(" ".join(re.sub(r"[“”@`*~\[\]<%$#]|==|:(?=:)", "", text).split()), _QUOTED_CHARS)


def format_reply(reply: Reply, asker: str | None) -> str:
    opening = f"Reply to @{asker}" if asker else "Reply"
    # A list, a table or code means nothing unless it starts its line.
    gap = "\n" if "\n" in reply.words and not reply.words[0].isalnum() else " "
    return f"{opening} on “{reply.about}”:{gap}{reply.words}"


def quotes_in(text: str) -> set[str]:
    """Return the tasks' words that a note's replies quote. This is quick, and parses nothing."""
    return set(re.findall(_QUOTE, text)) if "Reply " in text else set()


def read_reply(words: str) -> Reply | None:
    found = re.match(_REPLY, words) if words.startswith("Reply ") else None
    return Reply(found[1], found[2]) if found else None
