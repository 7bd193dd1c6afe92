"""The part of a note under one heading: finding it and adding to it."""

import re
from typing import NamedTuple

from chorus.model.markdown.blocks import Block, Kind, each_block
from chorus.model.markdown.code import closing_fence
from chorus.model.properties import frontmatter
from chorus.model.text import fold, newline_of, split_lines, with_newline

AGENT_LOG = "Agent Log"

_PUNCTUATION = re.compile(r"[!\"#$%&()*,.:;<=>?@^`{|}~/\[\]\\]")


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
    found = (block for block in each_block(body) if block.kind is Kind.HEADING)
    return [Heading(each.level, title_of(body, each), each.line, each.end_line) for each in found]


def title_of(body: str, heading: Block) -> str:
    """A heading's words, without the marks around them."""
    text = body[heading.content : heading.end].strip()
    if heading.end_line > heading.line + 1:
        return " ".join(line.strip() for line in text.split("\n")[:-1])
    unclosed = text.rstrip("#")
    return unclosed.rstrip() if unclosed.endswith(" ") else text


def heading_key(title: str) -> str:
    """Obsidian compares headings without case, reading most punctuation as a space."""
    return " ".join(_PUNCTUATION.sub(" ", fold(title)).split())


def find_section(lines: list[str], title: str) -> SectionLines | None:
    """`title` may be a trail, `Plan#Risks`, for a heading beneath another."""
    found, trail = headings(lines), [part for part in title.split("#") if part]
    whole = _find(found, len(lines), [title])
    return whole if whole or trail == [title] else _find(found, len(lines), trail)


def _find(candidates: list[Heading], end: int, trail: list[str]) -> SectionLines | None:
    section = None
    for title in trail:
        wanted = heading_key(title)
        alike = [h for h in candidates if heading_key(h.title) == wanted]
        if not alike:
            return None
        found = next((h for h in alike if fold(h.title) == fold(title)), alike[0])
        later = [h for h in candidates if h.line > found.line]
        end = next((h.line for h in later if h.level <= found.level), end)
        candidates = [h for h in later if h.line < end]
        section = SectionLines(
            found.line, found.end, candidates[0].line if candidates else end, end
        )
    return section


def section_text(text: str, title: str, *, with_heading: bool = False) -> str | None:
    lines = split_lines(frontmatter.split(text).body)
    section = find_section(lines, title)
    if section is None:
        return None
    return "".join(lines[section.start if with_heading else section.text_start : section.end])


def append_block(text: str, block: str, heading: str | None = None) -> str:
    """Add lines at the end of the note or of a section, making its heading if need be."""
    parts = frontmatter.split(text)
    lines = split_lines(parts.body)
    section = find_section(lines, heading) if heading else None
    if heading and section is None:
        block = f"## {heading}\n\n{block}"
    at = section.own_end if section else len(lines)
    while at and not lines[at - 1].strip():
        at -= 1
    before, after = parts.head + "".join(lines[:at]), "".join(lines[at:])
    added = "" if before.endswith("\n") or not before.lstrip("\ufeff") else "\n"
    if fence := closing_fence("".join(lines[:at])):
        added += f"{fence}\n\n"
    elif at and not _continues_list(lines, at, block):
        added += "\n"
    added += block.rstrip("\n") + ("\n\n" if after.startswith("#") else "\n")
    return before + with_newline(added, newline_of(text)) + after


def _continues_list(lines: list[str], at: int, block: str) -> bool:
    at_margin = (line for line in reversed(lines[:at]) if line[0] not in " \t\r\n")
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
