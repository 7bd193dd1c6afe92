"""Takes out text that would stand twice after a restore: in a conflict, and outside it.

Say a merge moved two paragraphs into a conflict callout, and a phone then dropped that change. The
paragraphs are back in their old place, and the callout is lost. `restoring.py` brings the callout
back, and then calls this, since to the merge the old paragraphs look like the other side's text.
It also happens the other way round: the paragraphs are restored, and a conflict has them by now.

Only a whole paragraph or list item goes, and only if a conflict under the same titles shows exactly
its text. An ordinary merge does not do this, since there a member may have typed the text anew.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from chorus.model.markdown.blocks import Block, Kind, each_block
from chorus.model.markdown.conflicts import OPENING, find_conflicts
from chorus.model.markdown.sections import title_of
from chorus.model.merge.line_endings import ends_its_line, with_endings_of, with_plain_endings
from chorus.model.merge.units import is_label
from chorus.model.properties import frontmatter

_LABEL_LEVEL = 7  # A label such as `Server A:` counts as a title, below those of headings.


class _Text(NamedTuple):
    """An outermost block's text, with the titles that it stands under."""

    titles: tuple[str, ...]
    text: str


def without_doubled_text(restored: str, now: str, had: str) -> str:
    """Drop each block that the restore would show both in a conflict and outside it.

    `restored` is the merge of `now`, the note as it is, with `had`, the note with the lost text.
    """
    to_drop = _doubled(restored, now, had)
    if not to_drop:
        return restored
    head, body = frontmatter.split(with_plain_endings(restored)).head, _body(restored)
    pieces = [head]
    done, is_below_a_gap = 0, True
    for block, text in _blocks(body):
        if text in to_drop:
            if block.start > done:  # Otherwise it follows a dropped block, and takes its place.
                is_below_a_gap = body.endswith("\n\n", 0, block.start)
            pieces.append(body[done : block.start])
            done = block.end
            if is_below_a_gap and body.startswith("\n", done):
                done += 1  # Of the blank lines above and below it, one is enough.
    pieces.append(body[done:])
    return with_endings_of("".join(pieces), restored, final_newline=ends_its_line(restored))


def has_doubled_text(restored: str, now: str, had: str) -> bool:
    """Whether `without_doubled_text` would drop anything."""
    return bool(_doubled(restored, now, had))


def _doubled(restored: str, now: str, had: str) -> set[_Text]:
    """The texts that one version has only in a conflict, and the other once as a plain block."""
    if OPENING not in restored:
        return set()
    bodies = [_body(note) for note in (restored, now, had)]
    inside, inside_now, inside_had = map(_in_conflicts, bodies)
    in_one_version = inside & (inside_now ^ inside_had)
    if not in_one_version:
        return set()
    outside, outside_now, outside_had = map(_outside_conflicts, bodies)
    doubled = set()
    for text in in_one_version:
        came_back = text in inside_had and text not in outside_had
        was_there = text in inside_now and text not in outside_now
        # A version that has the text twice means it twice.
        is_single = outside[text] == 1 and outside_now[text] + outside_had[text] == 1
        if is_single and (came_back or was_there):
            doubled.add(text)
    return doubled


def _body(note: str) -> str:
    return frontmatter.split(with_plain_endings(note)).body


def _blocks(body: str) -> Iterator[tuple[Block, _Text]]:
    """Yield each outermost block but the headings. An item includes what is nested under it."""
    titles: dict[int, str] = {}  # by level
    for block in each_block(body):
        text = body[block.start : block.end]
        if block.kind is Kind.HEADING:
            titles = {level: title for level, title in titles.items() if level < block.level}
            titles[block.level] = title_of(body, block)
        elif block.kind is Kind.PARAGRAPH and is_label(text):
            titles.pop(_LABEL_LEVEL, None)
            yield block, _Text(tuple(titles.values()), text)
            titles[_LABEL_LEVEL] = text
        else:
            yield block, _Text(tuple(titles.values()), text)


def _outside_conflicts(body: str) -> Counter[_Text]:
    """Count the paragraphs and list items."""
    return Counter(
        text for block, text in _blocks(body) if block.kind in (Kind.PARAGRAPH, Kind.ITEM)
    )


def _in_conflicts(body: str) -> set[_Text]:
    """The blocks that conflicts show in place of a passage."""
    shown: set[_Text] = set()
    for _, (titles, callout) in _blocks(body):
        conflicts = find_conflicts(callout) if callout.startswith(OPENING) else []
        for conflict in conflicts:
            if conflict.key is None and not conflict.above:
                inner = [text for each in conflict.versions for _, text in _blocks(each.text)]
                shown |= {_Text(titles + text.titles, text.text) for text in inner}
    return shown
