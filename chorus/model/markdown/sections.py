"""Finds the part of a note under one heading, as Obsidian sees it, and adds text to it.

The Agent Log is the section of a daily note that holds the members' entries. A trail, such as
`Plan#Risks`, names a heading together with those above it.

`block_ids` finds the other thing that a link's `#` can point to: a block named `^id`.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from chorus import lazy
from chorus.model.markdown.blocks import Block, Kind, each_block, parse
from chorus.model.markdown.code import closing_fence
from chorus.model.properties import frontmatter
from chorus.model.text import fold, newline_of, split_lines, with_newline

AGENT_LOG = "Agent Log"
# The sections that `rollup` writes into a periodic note. The index and lint know them too.
ROLLUP_HEADINGS = ("New notes", "Changes", "Timeline")

_PUNCTUATION = lazy.pattern(r"[!\"#$%&()*,.:;<=>?@^`{|}~/\[\]\\]")
_BLOCK_ID = lazy.pattern(r"(?:^|(?<=\s)|(?<=\]\]))\^([A-Za-z0-9-]++)\s*+\Z")
# What a heading may hold beside its words: a comment, a tag, a block id, a link's address.
_NOT_ITS_WORDS = lazy.pattern(
    r"%%[^%]*+%%|<[^<>]*+>|\s#[^\s#\d]\S*+|\s\^[A-Za-z0-9-]++$|\{#[^{}]*+\}"
    r"|\[\[[^\[\]|]*+\||\]\([^()]*+\)|_"
)
# Plugins such as Waypoint rewrite all that stands above a comment like `%% End Waypoint %%`.
_ENDS_GENERATED_TEXT = lazy.pattern(r"\s*%%[^\n]{0,80}?\bend\b[^\n]{0,80}%%\s*", re.IGNORECASE)


class Heading(NamedTuple):
    level: int
    title: str
    line: int  # from 0
    end: int  # the line after it; an underlined heading has two or more


class SectionLines(NamedTuple):
    """Where a section lies among the lines of a body, counted from 0."""

    start: int  # its heading
    text_start: int  # the line below its heading
    own_end: int  # its first subheading, or else its end
    end: int


def headings(lines: list[str]) -> list[Heading]:
    """The headings of a body. One inside a list item or a quote is part of that."""
    body = "".join(lines)
    return [
        Heading(block.level, title_of(body, block), block.line, block.end_line)
        for block in each_block(body)
        if block.kind is Kind.HEADING
    ]


def title_of(body: str, heading: Block) -> str:
    """A heading's words, without the marks around them."""
    text = body[heading.content : heading.end].strip()
    is_underlined = heading.end_line > heading.line + 1
    if is_underlined:
        return " ".join(line.strip() for line in text.split("\n")[:-1])
    unclosed = text.rstrip("#")
    return unclosed.rstrip() if unclosed.endswith(" ") else text


def heading_key(title: str) -> str:
    """The form in which Obsidian compares headings: lower case, with most punctuation as spaces."""
    return " ".join(_PUNCTUATION.sub(" ", fold(title)).split())


def heading_in_link(title: str) -> str:
    """A heading as it is written after the `#` of a link, without the signs that would end it."""
    return " ".join(re.sub(r"[#|^:\\\[\]]|%%", " ", title).split())


def find_heading(candidates: list[Heading], title: str) -> Heading | None:
    """The heading that a title means. `Notes` also finds `📝 Notes` and `Notes ^abc`."""
    key = heading_key(title)
    same_key = [heading for heading in candidates if heading_key(heading.title) == key]
    for heading in same_key:
        if fold(heading.title) == fold(title):
            return heading
    return same_key[0] if same_key else _find_despite_decoration(candidates, title)


def _find_despite_decoration(candidates: list[Heading], title: str) -> Heading | None:
    """The heading with the title's words, emoji and the like aside. None if different ones fit."""
    words = _words_of(title)
    if not words:
        return None
    alike = [heading for heading in candidates if _words_of(heading.title) == words]
    # One of the two must be plain, since `✅ Tasks` and `❌ Tasks` are different sections.
    if heading_key(title) != words:
        alike = [heading for heading in alike if heading_key(heading.title) == words]
    is_clear = len({heading_key(heading.title) for heading in alike}) == 1
    return alike[0] if is_clear else None


def is_agent_log(title: str) -> bool:
    """Whether a heading is that of the Agent Log, plain or decorated as in `🤖 Agent Log`."""
    return _words_of(title) == heading_key(AGENT_LOG)


def _words_of(title: str) -> str:
    """As `heading_key`, without emoji and whatever else only decorates a heading."""
    words = _NOT_ITS_WORDS.sub(" ", title)
    if not words.isascii():
        words = re.sub("[0-9#*]?\ufe0f?\u20e3|[\ufe0e\ufe0f\u200d]", "", words)
        words = "".join(char for char in words if unicodedata.category(char) not in ("So", "Sk"))
    return heading_key(words)


def find_section(lines: list[str], title: str) -> SectionLines | None:
    """The section under a heading. `Plan#Risks` means the heading Risks beneath Plan."""
    candidates = headings(lines)
    # The `#` may be part of one heading, as in `Issue #12`, so that is tried first.
    if section := _follow(candidates, len(lines), [title]):
        return section
    trail = [part for part in title.split("#") if part]
    return None if trail == [title] else _follow(candidates, len(lines), trail)


def _follow(candidates: list[Heading], end: int, trail: list[str]) -> SectionLines | None:
    """Find each title of a trail within the section of the one before, and return the last."""
    section = None
    for title in trail:
        heading = find_heading(candidates, title)
        if heading is None:
            return None
        below = [later for later in candidates if later.line > heading.line]
        end = next((later.line for later in below if later.level <= heading.level), end)
        candidates = [later for later in below if later.line < end]  # its subheadings
        own_end = candidates[0].line if candidates else end
        section = SectionLines(heading.line, heading.end, own_end, end)
    return section


def section_text(text: str, title: str, *, with_heading: bool = False) -> str | None:
    """The text of a note's section with its subsections, or None if it has no such heading."""
    lines = split_lines(frontmatter.split(text).body)
    section = find_section(lines, title)
    if section is None:
        return None
    return "".join(lines[section.start if with_heading else section.text_start : section.end])


def block_ids(body: str) -> dict[str, tuple[int, int]]:
    """Where the block of each `^id` starts and ends in a body. The ids are in lower case."""
    found = list(_named_blocks(body, parse(body))) if "^" in body else []
    return {name.lower(): (start, end) for name, start, end in reversed(found)}


def _named_blocks(body: str, blocks: list[Block]) -> Iterator[tuple[str, int, int]]:
    """Yield each `^id` in these blocks, at any depth, with the start and end of what it names."""
    for at, block in enumerate(blocks):
        # An item's id ends its first paragraph, and names it with all that is nested under it.
        holder = block.children[0] if block.kind is Kind.ITEM and block.children else block
        has_words = holder.kind in (Kind.PARAGRAPH, Kind.HEADING, Kind.TABLE, Kind.QUOTE)
        if has_words and (block_id := _BLOCK_ID.search(body, holder.content, holder.end)):
            # An id on a line of its own names the block above it, which may be a whole list.
            stands_alone = block.kind is Kind.PARAGRAPH and block_id.start() == block.content
            start = _start_of_list(blocks, at - 1) if stands_alone and at > 0 else block.start
            yield block_id[1], start, block.end
        yield from _named_blocks(body, block.children)


def _start_of_list(blocks: list[Block], at: int) -> int:
    """The offset of the list that `blocks[at]` is in, or of that block itself if it is no item."""
    while at > 0 and blocks[at].kind is Kind.ITEM and blocks[at - 1].kind is Kind.ITEM:
        at -= 1
    return blocks[at].start


def append_block(text: str, block: str, heading: str | None = None) -> str:
    """Add lines at the end of the note or of a section, making its heading if need be."""
    parts = frontmatter.split(text)
    lines = split_lines(parts.body)
    section = find_section(lines, heading) if heading else None
    at = section.own_end if section else len(lines)  # the line above which the block goes
    if heading and section is None:
        at, heading_line = _place_of_new_heading(lines, heading)
        block = f"{heading_line}\n\n{block}"
    if at == len(lines):
        at = _above_last_comments(parts.body, at)
    while at > 0 and not lines[at - 1].strip():
        at -= 1
    before, after = parts.head + "".join(lines[:at]), "".join(lines[at:])
    added = _gap_between(lines[:at], block) + block.rstrip("\n") + "\n"
    if before.lstrip("\ufeff") and not before.endswith("\n"):
        added = f"\n{added}"
    if at < len(lines) and lines[at].strip():  # It would touch the next block.
        added += "\n"
    return before + with_newline(added, newline_of(text)) + after


def _gap_between(above: list[str], block: str) -> str:
    """What goes between these lines and a new block: a blank line, except within a list.

    If the lines leave a block of code open, it is closed first.
    """
    if fence := closing_fence("".join(above)):
        return f"{fence}\n\n"
    return "\n" if above and not _continues_list(above, block) else ""


def _place_of_new_heading(lines: list[str], heading: str) -> tuple[int, str]:
    """Where a new heading goes, and its line. `Plan#Risks` goes beneath Plan, if that is there."""
    parent_title, _, title = heading.rpartition("#")
    # A trail has text right before and after its `#`, unlike `Issue #12`.
    is_trail = bool(parent_title[-1:].strip() and title[:1].strip())
    parent = find_section(lines, parent_title) if is_trail else None
    if parent is None:
        return len(lines), f"## {heading}"
    level = next(above.level for above in headings(lines) if above.line == parent.start)
    return parent.end, f"{'#' * min(level + 1, 6)} {title}"


def _above_last_comments(body: str, end: int) -> int:
    """Return the line on which the `%%` comments that end a body start, or `end` if it has none.

    New text goes above them, since plugins such as Kanban need their comment to be last.
    """
    if not body.rstrip().endswith("%%"):
        return end
    for block in reversed(parse(body)):
        is_comment = block.kind is Kind.COMMENT and body.startswith("%%", block.content)
        if not is_comment or _ENDS_GENERATED_TEXT.fullmatch(body, block.start, block.end):
            break
        end = block.line
    return end


def _continues_list(above: list[str], block: str) -> bool:
    at_margin = (line for line in reversed(above) if line[0] not in " \t\r\n")
    return block.startswith("- ") and next(at_margin, "").startswith("- ")


def replace_section(text: str, heading: str, content: str) -> str:
    """Replace what stands directly under a heading, leaving its subsections."""
    parts = frontmatter.split(text)
    lines = split_lines(parts.body)
    section = find_section(lines, heading)
    if section is None:
        return append_block(text, content, heading)
    before, after = "".join(lines[: section.text_start]), "".join(lines[section.own_end :])
    opening = "\n" if before.endswith("\n") else "\n\n"
    middle = opening + content.rstrip("\n") + ("\n\n" if after else "\n")
    return parts.head + before + with_newline(middle, newline_of(text)) + after
