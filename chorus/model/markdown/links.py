"""The links in a note, with the place of each target so that it can be mended alone."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from chorus.model.markdown.code import without_code
from chorus.model.paths import without_extension
from chorus.model.properties import frontmatter

_WIKILINK = re.compile(r"\[\[(?<!\\\[\[)([^\[\]\n]{1,1000}+)\]\]")
_MARKDOWN_LINK = re.compile(
    r"(?<!\\)\]\((?:<([^<>\n\0]{1,2000}+)>|((?:[^\s()\0]|\([^\s()]{0,200}+\)){1,2000}+))"
    r"""(?: +"[^"\n]{0,500}+")?\)"""
)
_DEFINITION = re.compile(
    r"^\[[^\]^\n]{1,200}\]: +(?:<([^<>\n]+\.md)>|(\S+\.md\b\S*))", re.MULTILINE
)
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")


class Link(NamedTuple):
    target: str  # without heading or label; empty for a link within the note
    start: int  # the target's span in the note's text
    end: int
    close: int  # where `]]` stands; 0 in a Markdown link
    labelled: bool
    embed: bool


def find_links(text: str) -> list[Link]:
    """Links in the body and in quoted properties, in order. Code holds none."""
    parts = frontmatter.split(text)
    return links_in(parts.head + without_code(parts.body), len(parts.head))


def links_in(prose: str, body_start: int) -> list[Link]:
    """As `find_links`, for a note whose code is already blanked."""
    links = [*_wikilinks(prose), *_markdown_links(prose)]
    return sorted(
        (link for link in links if link.start >= body_start or _is_quoted(prose, link)),
        key=lambda link: link.start,
    )


def _wikilinks(prose: str) -> Iterator[Link]:
    for found in _WIKILINK.finditer(prose):
        address, pipe, _ = found[1].partition("|")
        target = (address.removesuffix("\\") if pipe else address).partition("#")[0]
        if "\0" not in target:
            embed = prose[found.start() - 1 : found.start()] == "!"
            start = found.start(1)
            yield Link(target.strip(), start, start + len(target), found.end(1), bool(pipe), embed)


def _markdown_links(prose: str) -> Iterator[Link]:
    for pattern, sign in ((_MARKDOWN_LINK, "]("), (_DEFINITION, "]: ")):
        for found in pattern.finditer(prose) if sign in prose else ():
            group = 1 if found[1] else 2
            if not _URL.match(found[group]):
                target = found[group].partition("#")[0]
                start = found.start(group)
                yield Link(unquote(target), start, start + len(target), 0, True, False)


def _is_quoted(prose: str, link: Link) -> bool:
    """Unquoted, YAML reads `[[Note]]` as a nested list, and Obsidian sees no link."""
    if link.close:
        return prose[link.start - 3] in "\"'" and prose[link.close + 2] in "\"'"
    return re.match(r"[^\s)]*\)[\"']", prose[link.end : link.end + 500]) is not None


def wikilink(path: str, label: str = "") -> str:
    """A link by full path, whose meaning no later namesake can change."""
    if re.search(r"[\[\]|#^]", path):
        return f"[{_as_label(label or path)}]({quote(path)})"
    target = without_extension(path)
    shown = _as_label(label)
    return f"[[{target}|{shown}]]" if shown and shown != target else f"[[{target}]]"


def _as_label(text: str) -> str:
    return text.replace("[", "(").replace("]", ")").replace("|", "/")


def retarget(text: str, moves: Iterable[tuple[Link, str]], *, keep_words: bool = False) -> str:
    """Point each link at a path. With `keep_words`, it goes on showing what was written."""
    pieces = []
    done = 0
    for link, path in moves:
        had_extension = link.target.lower().endswith(".md")
        target = path if had_extension else without_extension(path)
        pieces += [text[done : link.start], target if link.close else quote(target)]
        done = link.end
        if keep_words and not link.labelled and not link.embed:
            line_start = text.rfind("\n", max(0, link.start - 10_000), link.start) + 1
            in_table = text[line_start : line_start + 20].lstrip(" >").startswith("|")
            shown = text[link.start : link.close].replace("#", " > ")
            pieces += [text[done : link.close], "\\|" if in_table else "|", shown]
            done = link.close
    return "".join(pieces) + text[done:]
