"""Takes out text that would stand twice after a merge: in a conflict, and beside it.

Say an earlier merge moved two paragraphs into a conflict callout. A side that comes from an old
copy of the note, or that restores lost text, has them as plain paragraphs. To the merge by blocks
they look new, so it keeps them as well as the callout. `note.py` calls this afterwards.

Only a whole paragraph or list item goes, and only if a conflict shows exactly its text.
`callouts.py` deals with a text that is a whole version.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from chorus.model.markdown.blocks import Block, Kind, each_block
from chorus.model.markdown.conflicts import OPENING, find_conflicts
from chorus.model.markdown.sections import title_of


class _Text(NamedTuple):
    """An outermost block's text, with the titles of the headings that it stands under."""

    headings: tuple[str, ...]
    text: str


def without_doubled_text(merged: str, first: str, second: str) -> str:
    """Drop each block that a conflict in its section shows, unless a side had it as often.

    All three are bodies with LF endings.
    """
    to_drop = _doubled(merged, first, second)
    if not to_drop:
        return merged
    pieces = []
    done, is_below_a_gap = 0, True
    for block, text in _blocks(merged):
        if to_drop[text] > 0:
            to_drop[text] -= 1
            if block.start > done:  # Otherwise it follows a dropped block, and takes its place.
                is_below_a_gap = merged.endswith("\n\n", 0, block.start)
            pieces.append(merged[done : block.start])
            done = block.end
            if is_below_a_gap and merged.startswith("\n", done):
                done += 1  # Of the blank lines above and below it, one is enough.
    pieces.append(merged[done:])
    return "".join(pieces)


def has_doubled_text(merged: str, first: str, second: str) -> bool:
    """Whether `without_doubled_text` would drop anything from these bodies."""
    return bool(_doubled(merged, first, second))


def _doubled(merged: str, first: str, second: str) -> Counter[_Text]:
    """Count the blocks that only one side has in a conflict, and that the other added beside it."""
    if OPENING not in first and OPENING not in second:
        return Counter()
    in_merged, in_first, in_second = map(_in_conflicts, (merged, first, second))
    only_first, only_second = in_merged & (in_first - in_second), in_merged & (in_second - in_first)
    if not only_first and not only_second:
        return Counter()
    by_merged, by_first, by_second = map(_outside_conflicts, (merged, first, second))
    added_beside = (only_first & (by_merged - by_first)) | (only_second & (by_merged - by_second))
    # A side may have the text twice on purpose, so no more goes than neither of them had.
    surplus = (in_merged + by_merged) - ((in_first + by_first) | (in_second + by_second))
    return added_beside & surplus


def _blocks(body: str) -> Iterator[tuple[Block, _Text]]:
    """Yield each outermost block but the headings. An item includes what is nested under it."""
    titles: dict[int, str] = {}  # of the headings above, by level
    for block in each_block(body):
        if block.kind is Kind.HEADING:
            titles = {level: title for level, title in titles.items() if level < block.level}
            titles[block.level] = title_of(body, block)
        else:
            yield block, _Text(tuple(titles.values()), body[block.start : block.end])


def _outside_conflicts(body: str) -> Counter[_Text]:
    """Count the paragraphs and list items."""
    return Counter(
        text for block, text in _blocks(body) if block.kind in (Kind.PARAGRAPH, Kind.ITEM)
    )


def _in_conflicts(body: str) -> Counter[_Text]:
    """Count the blocks that conflicts show in place of a passage, once for each conflict."""
    shown: Counter[_Text] = Counter()
    for _, (headings, callout) in _blocks(body):
        conflicts = find_conflicts(callout) if callout.startswith(OPENING) else []
        for conflict in conflicts:
            if conflict.key is None and not conflict.above:
                inner = [text for each in conflict.versions for _, text in _blocks(each.text)]
                shown.update({_Text(headings + text.headings, text.text) for text in inner})
    return shown
