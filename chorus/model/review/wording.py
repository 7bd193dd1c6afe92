"""Describe one change to a note in a few words, such as `active → blocked`.

Rollups and the other reports of what members changed are made of these phrases.
"""

import os

from chorus.model.review.differences import Difference, Verb
from chorus.model.tasks.replies import read_reply
from chorus.model.text import one_line, shorten

_CHARS = 300  # of each text
_CONTEXT = 80  # characters before the first that differs


def in_words(difference: Difference) -> str:
    """Describe a difference on one line.

    Old text always comes with a verb or an arrow, so that nobody takes it for current.
    """
    verb, name = difference.verb, difference.property
    old, new = _around_the_change(one_line(difference.old or ""), one_line(difference.new or ""))
    if name:
        if verb is Verb.CHANGED:
            return f"{old} → {new}" if name == "status" else f"{name} {old} → {new}"
        return f"set {name} to {new}" if new else f"removed {name}, which was {old}"
    if difference.is_disputed:
        return f"ran into a conflict, with the version “{new}”"
    if verb is Verb.ADDED:
        return _addition(one_line(difference.new or ""))
    if verb is Verb.REINSTATED:
        return f"put “{new}” back in force"
    if verb is Verb.TICKED:
        task = one_line(difference.old or "")[len("[ ] ") :]
        return f"ticked “{shorten(task, _CHARS)}”"
    if new:
        return f"{verb} “{old}” → “{new}”"
    reason = difference.ending.reason if difference.ending else None
    return f"{verb} “{old}”" + (f" ({shorten(one_line(reason), _CHARS)})" if reason else "")


def _addition(text: str) -> str:
    if reply := read_reply(text):
        return f"answered “{reply.about}” with “{shorten(reply.words, _CHARS)}”"
    if text.startswith("[ ] "):
        return f"added the task “{shorten(text[4:], _CHARS)}”"
    return f"added “{shorten(text, _CHARS)}”"


def _around_the_change(old: str, new: str) -> tuple[str, str]:
    """Shorten both texts so that what differs is still in them."""
    if max(len(old), len(new)) > _CHARS:
        same = len(os.path.commonprefix([old, new]))  # noqa: RUF071
        if same > _CONTEXT:
            latest = same - _CONTEXT
            space = old.rfind(" ", max(0, latest - _CONTEXT), latest)
            start = space + 1 if space >= 0 else latest
            old, new = f"…{old[start:]}", f"…{new[start:]}"
    return shorten(old, _CHARS), shorten(new, _CHARS)
