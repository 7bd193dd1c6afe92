"""Takes out text that would stand twice after a restore: in a conflict, and beside it.

Say a merge moved two paragraphs into a conflict callout, and a phone then dropped that change. The
paragraphs are back in their old place, and the callout is lost. `restoring.py` brings the callout
back, and then calls this, since to the merge the old paragraphs look like the other side's text.
It also happens the other way round: the paragraphs are restored, and a conflict has them by now.

Only a whole paragraph or list item goes, and only if the conflict shows exactly its text.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from chorus.model.markdown.blocks import Block, Kind, each_block
from chorus.model.markdown.conflicts import OPENING, find_conflicts
from chorus.model.markdown.sections import title_of
from chorus.model.merge.line_endings import ends_its_line, with_endings_of, with_plain_endings
from chorus.model.properties import frontmatter


class _Text(NamedTuple):
    """An outermost block's text, with the titles of the headings that it stands under."""

    headings: tuple[str, ...]
    text: str


def without_doubled_text(restored: str, now: str, had: str) -> str:
    """Drop each block that a conflict in its section shows, unless either version had both.

    `restored` is the merge of `now`, the note as it is, with `had`, the note with the lost text.
    """
    if OPENING not in restored:
        return restored
    body, now_body, had_body = _body(restored), _body(now), _body(had)
    in_result, in_now, in_had = map(_in_conflicts, (body, now_body, had_body))
    # A conflict of one version may show a text that the other has as an ordinary block.
    came_back = (in_result - in_now) & in_had
    were_there = in_result & (in_now - in_had)
    if not came_back and not were_there:
        return restored
    outside = _outside_conflicts(body)
    to_drop = came_back & (outside - _outside_conflicts(had_body))
    to_drop |= were_there & (outside - _outside_conflicts(now_body))
    if not to_drop:
        return restored
    pieces = [frontmatter.split(with_plain_endings(restored)).head]
    done, is_below_a_gap = 0, True
    for block, text in _blocks(body):
        if to_drop[text] > 0:
            to_drop[text] -= 1
            if block.start > done:  # Otherwise it follows a dropped block, and takes its place.
                is_below_a_gap = body.endswith("\n\n", 0, block.start)
            pieces.append(body[done : block.start])
            done = block.end
            if is_below_a_gap and body.startswith("\n", done):
                done += 1  # Of the blank lines above and below it, one is enough.
    pieces.append(body[done:])
    return with_endings_of("".join(pieces), restored, final_newline=ends_its_line(restored))


def _body(note: str) -> str:
    return frontmatter.split(with_plain_endings(note)).body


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
