"""Fit the parts of a load into a budget of tokens, cutting the least important first.

`parts.py` collects the `Part`s, `fit` cuts them to `Section`s, and `render` joins those into
Markdown. The `load` operation in `__init__.py` and `subagent.py` both do this.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from chorus.model.text import counted

# Every `Part.name`, in the order in which the parts get room. They are shown in another order.
# `parts.py` and the files that it names give each part its title and lines. "marker" is the load's
# opening lines, "reconcile" its reminders, and "unsaved" the sessions that ended without a save.
MOST_IMPORTANT_FIRST = (
    *("marker", "preferences", "private-preferences", "for-you", "scope", "project", "conflicts"),
    *("inbox", "group-inbox", "reconcile", "unsaved", "private-session", "last-session"),
    *("project-decisions", "project-procedures", "group-profile", "members"),
    *("projects", "decisions", "procedures", "people", "changes", "daily"),
)
# In the first round no part may take more than this share, so that a long one starves no other.
_FAIR_SHARE = 0.2
# These parts matter most, and so may take a larger share in the first round.
_LARGER_SHARES = {"preferences": 0.5, "for-you": 1}
_SMALLEST_CAP = 60  # tokens, however small a part's share comes out
_CLOSING_NOTE_TOKENS = 16  # kept free for the line on the sections that were dropped


class Part(NamedTuple):
    """A part is a section of a load before it is cut to fit."""

    name: str
    title: str
    lines: Sequence[str]
    path: str | None = None
    more: str = ""  # the command that shows the rest
    newest_last: bool = False  # It is cut from the start, so that its last lines stay.


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    text: str
    path: str | None
    truncated: bool


def tokens(text: str) -> int:
    """Estimate a text's tokens: one for four ASCII characters, and one for any other."""
    ascii_count = len(text.encode("ascii", "ignore"))
    other_count = len(text) - ascii_count
    return math.ceil(ascii_count / 4) + other_count


def render(sections: Sequence[Section], left_out: Sequence[str] = ()) -> str:
    """Join the sections into Markdown, with a last line on those that were dropped."""
    blocks = [_block(section) for section in sections]
    dropped = len(set(left_out) - {section.name for section in sections})
    if dropped:
        blocks.append(f"Left out: {counted(dropped, 'section')}. Raise --budget to read them.\n")
    return "\n".join(blocks)


def _block(section: Section) -> str:
    hashes = "#" if section.name == "marker" else "##"
    return f"{hashes} {section.title}\n{section.text}\n"


def fit(parts: Sequence[Part], budget: int) -> tuple[tuple[Section, ...], tuple[str, ...]]:
    """Return the sections that fit, and the names of the parts that were cut or dropped.

    The parts get room in two rounds, the most important first. In the first round each is held to
    its share of the budget, and in the second each may grow into what is left.
    """
    ranked = sorted(parts, key=lambda part: MOST_IMPORTANT_FIRST.index(part.name))
    fitted: dict[str, Section] = {}
    for round_share in (_FAIR_SHARE, 1):
        for part in ranked:
            share = max(round_share, _LARGER_SHARES.get(part.name, 0))
            cap = max(_SMALLEST_CAP, int(budget * share))
            spent_on_others = sum(_cost(fitted[name]) for name in fitted if name != part.name)
            left = budget - _CLOSING_NOTE_TOKENS - spent_on_others
            if section := _cut(part, min(cap, left)):
                fitted[part.name] = section
    sections = tuple(fitted[part.name] for part in parts if part.name in fitted)
    whole = {section.name for section in sections if not section.truncated}
    return sections, tuple(part.name for part in parts if part.name not in whole)


def _cost(section: Section) -> int:
    return tokens(_block(section) + "\n")


def _cut(part: Part, allowance: int) -> Section | None:
    """Cut a part down to `allowance` tokens, with a line that says how to read the rest."""

    def section(lines: Sequence[str], *, truncated: bool) -> Section:
        return Section(part.name, part.title, "\n".join(lines), part.path, truncated)

    whole = section(part.lines, truncated=False)
    if _cost(whole) <= allowance:
        return whole
    how = f"`{part.more}`" if part.more else "raise --budget"
    which = "earlier" if part.newest_last else "more"
    longest_note = f"({len(part.lines):,} {which} lines left out: {how})"
    room = allowance - _cost(section([longest_note], truncated=True))
    if room < 0:
        return None
    kept, whole_lines = _take(part.lines[::-1] if part.newest_last else part.lines, room)
    note = f"({counted(len(part.lines) - whole_lines, f'{which} line')} left out: {how})"
    shown = [note, *reversed(kept)] if part.newest_last else [*kept, note]
    return section(shown, truncated=True)


def _take(lines: Sequence[str], room: int) -> tuple[list[str], int]:
    """Return the lines that fit, with the start of the next, and how many of them are whole."""
    kept: list[str] = []
    for line in lines:
        cost = tokens(line + "\n")
        if cost > room:
            chars_per_token = 4 if line.isascii() else 1
            start = line[: max(0, room - 2) * chars_per_token]  # with room for `…` and the newline
            partial = [f"{start}…"] if len(start) >= 60 else []
            return kept + partial, len(kept)
        kept.append(line)
        room -= cost
    return kept, len(kept)
