"""Finds the links in a note, each with its place, and rewrites some without touching the rest.

In `[[Plan#Risks|see here]]`, the target is `Plan`, the heading is `Risks` and the label is
`see here`. Prose is a note's text after `without_code` has replaced its code by NULs.

`find_links` reads wikilinks and Markdown links, `rewrite_links` changes them, and `wikilink` writes
a new one. `resolver.py` says which file a target means, and `model/relinking` decides what a link
must say after a rename.
"""

import heapq
import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from chorus import lazy
from chorus.model.markdown.blocks import Kind, each_block, walk
from chorus.model.markdown.code import without_code
from chorus.model.paths import is_note, without_extension
from chorus.model.properties import frontmatter
from chorus.model.text import as_unicode

_WIKILINK = lazy.pattern(r"\[\[(?<!\\\[\[)([^\[\]\n]{1,1000}+)\]\]")
_TITLE = r"""(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+'|\([^()\n]{0,500}+\))"""
_MARKDOWN_LINK = lazy.pattern(
    r"(?<!\\)\]\( {0,9}+(?:<([^<>\n\0]{1,2000}+)>"
    r"|((?:\\[()]|[^\s()\0]|\([^\s()]{0,200}+\)){1,2000}+))"
    rf"(?: ++{_TITLE})? {{0,9}}+\)"
)
_DEFINITION = lazy.pattern(
    r"^ {0,3}\[[^\]^\n]{1,200}\]: +(?:<([^<>\n]+\.md\b[^<>\n]*)>|(\S+\.md\b\S*))", re.MULTILINE
)
_URL = lazy.pattern(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_ESCAPED = lazy.pattern(r"\\([()\[\]<>_*])")
# Obsidian does not decode signs such as `%26`, so no more is encoded than has to be.
_ENDS_AN_ADDRESS = lazy.pattern(r"""[\s%<>"\\\[\]|^#`]""")


class Link(NamedTuple):
    """A link in a text. Its places are offsets in that text."""

    target: str  # without heading or label; empty for a link within the note
    start: int  # where the target is written
    end: int
    close: int  # where `]]` stands; 0 in a Markdown link
    labelled: bool
    embed: bool
    heading: str = ""  # all that follows the first `#`, as `Risks`, `Risks#Cost` or `^id`
    heading_end: int = 0  # where that ends; the same as `end` if there is none
    quote: str = ""  # in YAML, the quotation mark around the value that holds the link


class NewLink(NamedTuple):
    """A link with its new target and heading.

    With `keep_words`, a link without a label gets its old text as one: `[[Old]]` becomes
    `[[New|Old]]`.
    """

    link: Link
    target: str
    heading: str
    keep_words: bool = False


def find_links(text: str) -> list[Link]:
    """The links that Obsidian sees, in order: those in quoted properties and outside of code."""
    parts = frontmatter.split(text)
    return list(each_link(parts.head + without_code(parts.body), len(parts.head)))


def each_link(prose: str, body_start: int) -> Iterator[Link]:
    """As `find_links`, one link at a time, for a note whose code is already blanked."""
    for link in _each_written_link(prose):
        if link.start >= body_start:
            yield link
        elif mark := quote_around(prose, link):
            yield in_quotes(link, mark)


def written_links(text: str) -> list[Link]:
    """All that is written like a link, in order, wherever it stands."""
    return list(_each_written_link(text))


def _each_written_link(text: str) -> Iterator[Link]:
    """Yield the wikilinks, those like `[label](Plan.md)` and those like `[label]: Plan.md`."""
    sorts = [_wikilinks(text)]
    if "](" in text:
        sorts.append(_markdown_links(_MARKDOWN_LINK.finditer(text)))
    if "]: " in text:
        sorts.append(_markdown_links(_DEFINITION.finditer(text)))
    return sorts[0] if len(sorts) == 1 else heapq.merge(*sorts, key=lambda link: link.start)


def _wikilinks(prose: str) -> Iterator[Link]:
    for match in _WIKILINK.finditer(prose):
        inside_start, close = match.span(1)
        address, pipe, _ = match[1].partition("|")
        if pipe:
            address = address.removesuffix("\\")  # In a table, the pipe is written `\|`.
        padded_target, hash_sign, heading = address.partition("#")
        if "\0" in padded_target:  # Part of it is code.
            continue
        target = padded_target.strip()
        start = inside_start + len(padded_target) - len(padded_target.lstrip())
        end = start + len(target)
        heading_end = inside_start + len(address) if hash_sign else end
        embed = prose[match.start() - 1 : match.start()] == "!"
        yield Link(target, start, end, close, bool(pipe), embed, heading, heading_end)


def _markdown_links(matches: Iterable[re.Match[str]]) -> Iterator[Link]:
    """The links among these matches of an address, which leaves out the URLs."""
    for match in matches:
        group = 1 if match[1] else 2  # the address between `<` and `>`, or else the bare one
        if _URL.match(match[group]):
            continue
        typed_target, _, typed_heading = match[group].partition("#")
        start, heading_end = match.span(group)
        yield Link(
            _decoded(typed_target),
            start,
            end=start + len(typed_target),
            close=0,
            labelled=True,
            embed=False,
            heading=_decoded(typed_heading),
            heading_end=heading_end,
        )


def _decoded(address: str) -> str:
    return unquote(_ESCAPED.sub(r"\1", address) if "\\" in address else address)


def quote_around(head: str, link: Link) -> str:
    """Return the quotation mark around a link in frontmatter, or "" if it has none of its own.

    Without quotes, YAML reads `[[Note]]` as a nested list, and Obsidian sees no link.
    """
    if link.close:
        mark = head[link.close + 2 : link.close + 3]
        opens_with_it = head.startswith(f"{mark}[[", head.rfind("[[", 0, link.start) - 1)
        return mark if mark in ("'", '"') and opens_with_it else ""
    found = re.match(r"[^\s)]*\)([\"'])", head[link.end : link.end + 500])
    return found[1] if found else ""


def in_quotes(link: Link, mark: str) -> Link:
    """The link as it reads inside a YAML value that has this quotation mark."""
    target, heading = (_unescaped(text, mark) for text in (link.target, link.heading))
    return link._replace(target=target, heading=heading, quote=mark)


def _unescaped(text: str, mark: str) -> str:
    if mark == "'":
        return text.replace("''", "'")
    try:
        return as_unicode(json.loads(f'"{text}"')) if mark and "\\" in text else text
    except ValueError:
        return text


def _escaped(text: str, mark: str) -> str:
    if mark == "'":
        return text.replace("'", "''")
    return text.replace("\\", "\\\\").replace('"', '\\"') if mark else text


def wikilink(path: str, label: str = "") -> str:
    """A link by full path, so that no later note of the same name can change its meaning."""
    if not fits_a_wikilink(path):
        return f"[{_as_label(label or path)}]({quote(path)})"
    target = without_extension(path)
    shown = _as_label(label)
    return f"[[{target}|{shown}]]" if shown and shown != target else f"[[{target}]]"


def fits_a_wikilink(path: str) -> bool:
    """Whether a path is free of the signs that mean something between `[[` and `]]`."""
    return re.search(r"[\[\]|#^]", path) is None


def _as_label(text: str) -> str:
    return text.replace("[", "(").replace("]", ")").replace("|", "/")


def retarget(text: str, moves: Iterable[tuple[Link, str]], *, keep_words: bool = False) -> str:
    """Point each link at the path that is paired with it. `keep_words` is as in `NewLink`."""
    changes = [
        NewLink(link, with_extension_of(link, path), link.heading, keep_words)
        for link, path in moves
    ]
    return rewrite_links(text, changes)


def whole_link(text: str, link: Link) -> tuple[int, int]:
    """Where a link starts and ends, with its brackets and the words that it shows."""
    if link.close:
        start, end = text.rindex("[[", 0, link.start), link.close + len("]]")
    else:
        inline = _MARKDOWN_LINK.match(text, max(0, text.rfind("](", 0, link.start)))
        # For a definition, `[label]: address`, that finds no link or an earlier one.
        if not inline or inline.end() < link.end:
            return link.start, link.heading_end or link.end
        start, end = _opening_bracket(text, inline.start()), inline.end()
    if text[start - 1 : start] == "!":
        start -= 1
    return start, end


def _opening_bracket(text: str, closing: int) -> int:
    depth = 0
    for at in range(closing, max(-1, closing - 2000), -1):
        depth += {"]": 1, "[": -1}.get(text[at], 0)
        if not depth:
            return at
    return closing


def with_extension_of(link: Link, path: str) -> str:
    """The path with `.md` if the link was written with it, and otherwise without."""
    return path if is_note(link.target) else without_extension(path)


def rewrite_links(text: str, changes: Iterable[NewLink]) -> str:
    """The text with these links changed, which must be in order. All else stays as it is."""
    pieces = []
    done = 0
    tables = _Tables(text)
    for link, target, heading, keep_words in changes:
        if link.start < done:  # It lies inside the link before it.
            continue
        pieces += [text[done : link.start], _written_target(text, link, target)]
        done = link.end
        if heading != link.heading:
            pieces += [f"#{_written(text, link, title)}" for title in heading.split("#")]
            done = link.heading_end
        if keep_words and not link.labelled and not link.embed:
            shown = text[link.start : link.close].replace("#", " > ").strip()
            pipe = "\\|" if not link.quote and tables.holds(link.start) else "|"
            pieces += [text[done : link.close], pipe, shown]
            done = link.close
    return "".join(pieces) + text[done:]


def _written_target(text: str, link: Link, target: str) -> str:
    """Spell the new target for this link. Parts of the path that stay keep their old spelling."""
    old_names, typed_names = link.target.split("/"), text[link.start : link.end].split("/")
    as_typed: dict[str, str] = {}
    if len(old_names) == len(typed_names):
        as_typed = dict(zip(old_names, typed_names, strict=True))
    return "/".join(as_typed.get(name) or _written(text, link, name) for name in target.split("/"))


def _written(text: str, link: Link, name: str) -> str:
    """One name of a path, or one heading, as it has to be written in this link."""
    if not link.close:  # A Markdown link needs percent-encoding, and a wikilink does not.
        typed = text[link.start : link.heading_end]
        keeps_spaces = text[link.start - 1] == "<" and "%20" not in typed
        name = _ENDS_AN_ADDRESS.sub(
            lambda sign: " " if keeps_spaces and sign[0] == " " else quote(sign[0]), name
        )
        if not keeps_spaces:
            name = name.replace("(", "%28").replace(")", "%29")
        if re.search(r"%[89A-Fa-f]\w", typed):  # Its writer encodes letters beyond ASCII.
            name = "".join(sign if sign.isascii() else quote(sign) for sign in name)
    return _escaped(name, link.quote)


class _Tables:
    """Tells where a note has a table, in which a link's `|` would end a cell."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._edges: list[int] | None = None  # where each table starts and ends

    def holds(self, offset: int) -> bool:
        line_start = self._text.rfind("\n", max(0, offset - 10_000), offset) + 1
        if self._text[line_start : line_start + 20].lstrip(" >").startswith("|"):
            return True
        if self._edges is None:
            parts = frontmatter.split(self._text)
            blocks = walk(each_block(parts.body)) if "|" in parts.body else ()
            tables = (block for block in blocks if block.kind is Kind.TABLE)
            self._edges = []
            for table in tables:
                self._edges += [len(parts.head) + table.start, len(parts.head) + table.end]
        # After an odd number of edges, a table has started and not yet ended.
        return bisect_right(self._edges, offset) % 2 == 1
