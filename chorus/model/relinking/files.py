"""Rewrite the links in one note, canvas or base after notes have moved or been renamed.

`moves.py` decides what each link must say. Only the links' own bytes change, and the places that
cannot be rewritten, such as some queries, are reported.

A canvas is Obsidian's whiteboard, a JSON file. A base is its live table of notes, a YAML file. An
admonition is a fenced `ad-…` block, which a plugin shows as Markdown.

It takes a file's text and returns the new text. `vault/moving.py` and sync's repair of names do the
reading and writing.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

import yaml

from chorus import lazy
from chorus.errors import InvalidNote, LimitExceeded
from chorus.model.markdown.code import code_blocks, without_code
from chorus.model.markdown.links import (
    Link,
    NewLink,
    find_links,
    fits_a_wikilink,
    in_quotes,
    quote_around,
    rewrite_links,
    written_links,
)
from chorus.model.properties import frontmatter
from chorus.model.relinking.moves import Moves
from chorus.model.text import as_unicode, fold

# Fenced blocks whose links are live: Dataview's queries, and the Admonition plugin's text.
_WITH_LINKS = lazy.pattern(r"dataview|ad-[\w-]+")
# Fenced blocks that may name a note in ways that only their plugin can read.
_QUERIES = ("dataview", "dataviewjs", "base", "query", "tasks")
_FENCE_LINE = lazy.pattern(r"[^`~\n]*+(?:`{3,}|~{3,})[ \t]*([\w-]*)[^\n]*\n")
_INLINE_QUERY = lazy.pattern(r"(?<!`)`\$?=[^`\n]{1,1000}+`")
_BASE_LINK = lazy.pattern(r"""\b(?:link|hasLink|file)\( *\\?(["'])([^"\\\[\]#\n]{1,500}?)\\?\1""")
# A name in quotes or brackets, or after one of the words with which a search asks for a file.
_NAME_IN_QUERY = lazy.pattern(
    r""""([^"\n]{1,500}+)"|'([^'\n]{1,500}+)'|\[\[([^\[\]|#\n]{1,500}+)"""
    r"|\b(?:path|file|filename)(?::| includes )([^\n\"']{1,500}+)"
)
_ADDRESS = lazy.pattern(
    r"""\b(?:href|src)=["']([^"'#\n]{1,1000}+)|obsidian://[^\s)]{0,500}?\bfile=([^\s&#)>]{1,1000}+)"""
)
_QUERY_OR_ADDRESS_SIGNS = ("```", "~~~", "`=", "`$=", "href=", "src=", "obsidian://")
_MOST_NESTED = 20  # admonitions within one, each of which may lie within the last
_CANVAS_VALUE = lazy.pattern(r'"(file|background|text|subpath)"\s*+:\s*+("(?:[^"\\]++|\\.)*+")')


class Mended(NamedTuple):
    text: str
    # The kinds of place, such as "a query", in which the file still names a note's old path.
    left: tuple[str, ...] = ()


def mend_file(text: str, path: str, moves: Moves) -> Mended:
    """Mend a note, a `.canvas` or a `.base`."""
    if path.lower().endswith(".canvas"):
        return _mend_canvas(text, path, moves)
    if path.lower().endswith(".base"):
        return _mend_base(text, path, moves)
    parts = frontmatter.split(text)
    block = _mend_yaml(parts.block, written_links(parts.block), path, moves)
    body = _mend_markdown(parts.body, path, moves)
    return Mended(parts._replace(block=block.text).head + body.text, block.left + body.left)


def text_beyond_links(text: str) -> str:
    """Return the text to search for mentions of a note that Obsidian does not count as links.

    That is the whole note if it may hold a query or an address, and otherwise only its frontmatter.
    """
    has_query_or_address = any(sign in text for sign in _QUERY_OR_ADDRESS_SIGNS)
    return text if has_query_or_address else frontmatter.split(text).block


def mend_links_alone(text: str, path: str, moves: Moves) -> Mended:
    """Mend only what Obsidian counts as a link, as is allowed in another member's own files."""
    changes = filter(None, (moves.new_link(link, path) for link in find_links(text)))
    mended, whole = rewrite_links(text, changes), mend_file(text, path, moves)
    if not whole.left and whole.text != mended:
        return Mended(mended, ("a query or a property",))
    return Mended(mended, whole.left)


def _mend_markdown(body: str, path: str, moves: Moves) -> Mended:
    """Mend a note's body. Fenced blocks that hold working links are mended separately."""
    body, left = _mend_fenced_blocks(body, path, moves)
    prose = without_code(body)
    changes = [*_new_links(written_links(prose), path, moves)]
    for start, end in _inline_queries(body):
        links = (_shifted(link, start) for link in written_links(body[start:end]))
        changes += _without_labels(_new_links(list(links), path, moves))
    addresses = (unquote(in_html or in_url) for in_html, in_url in _ADDRESS.findall(prose))
    if any(_is_left_behind(address, path, moves) for address in addresses):
        left.append("HTML or an obsidian:// address")
    usable = [change for change in changes if _can_be_written(change)]
    if len(usable) < len(changes):
        left.append("a link that cannot hold the new name")
    usable.sort(key=lambda change: change.link.start)
    # The newline keeps a rule at the top of the body from being taken for frontmatter.
    moved_down = [change._replace(link=_shifted(change.link, 1)) for change in usable]
    return Mended(rewrite_links(f"\n{body}", moved_down)[1:], tuple(left))


def _mend_fenced_blocks(body: str, path: str, moves: Moves) -> tuple[str, list[str]]:
    """Return the body with its queries and admonitions mended, and what is `left` in those."""
    pieces: list[str] = []
    left: list[str] = []
    done = 0
    for language, start, end in _fenced_blocks(body):
        if language in _QUERIES or _WITH_LINKS.fullmatch(language):
            block = _mend_block(body[start:end], language, path, moves)
            pieces += [body[done:start], block.text]
            left += block.left
            done = end
    return "".join(pieces) + body[done:], left


def _fenced_blocks(body: str) -> Iterator[tuple[str, int, int]]:
    """The language of each fenced block, and where its lines start and end, fences apart."""
    for block in code_blocks(body):
        if opening := _FENCE_LINE.match(body, block.start, block.end):
            last_line = body.rfind("\n", 0, block.end - 1) + 1
            end = block.end if block.fence else max(last_line, opening.end())
            yield opening[1].lower(), opening.end(), end


def _inline_queries(body: str) -> Iterator[tuple[int, int]]:
    """Where Dataview's inline queries stand, such as `= [[Apollo]].status`."""
    found = [query.span() for query in _INLINE_QUERY.finditer(body)]
    edges = [at for block in code_blocks(body) for at in (block.start, block.end)] if found else []
    # After an even number of edges, a query is outside every code block.
    return (span for span in found if bisect_right(edges, span[0]) % 2 == 0)


def _mend_block(text: str, language: str, path: str, moves: Moves) -> Mended:
    if language == "base":
        return _mend_base(text, path, moves)
    if language.startswith("ad-"):
        if len(re.findall(r"(?i)(?:```|~~~)[ \t]*+ad-", text)) < _MOST_NESTED:
            return _mend_markdown(text, path, moves)
        changes = _new_links(written_links(without_code(text)), path, moves)
        return Mended(rewrite_links(text, filter(_can_be_written, changes)))
    if language == "dataview":
        changes = _without_labels(_new_links(written_links(text), path, moves))
        text = rewrite_links(text, filter(_can_be_written, changes))
    return Mended(text, _left_in_query(text, path, moves))


def _mend_base(text: str, path: str, moves: Moves) -> Mended:
    """A base is YAML, whose formulas name notes as in `link("Apollo")`."""
    calls = (
        Link(
            call[2],
            *call.span(2),
            close=call.end(2),
            labelled=True,
            embed=False,
            heading_end=call.end(2),
        )
        for call in _BASE_LINK.finditer(text)
    )
    links = sorted([*written_links(text), *calls], key=lambda link: link.start)
    mended = _mend_yaml(text, links, path, moves, is_base=True)
    return Mended(mended.text, _left_in_query(mended.text, path, moves))


def _mend_yaml(
    text: str, links: list[Link], path: str, moves: Moves, *, is_base: bool = False
) -> Mended:
    """Mend the links in YAML. A change is made only if the keys and lists stay as they were."""
    changes = _new_links(_with_quotes(text, links), path, moves)
    if not changes:
        return Mended(text)
    if is_base:
        changes = _without_labels(changes)
    else:  # A value that is not in quotes shows no label.
        changes = [
            change if change.link.quote else change._replace(keep_words=False) for change in changes
        ]
    usable = [
        change
        for change in changes
        if _can_be_written(change) and not _ends_a_formula(text, change, is_base)
    ]
    mended = rewrite_links(text, usable)
    if _shape(mended) != _shape(text):
        usable = [change for change in usable if change.link.quote]
        mended = rewrite_links(text, usable)
    return Mended(mended, ("a property",) if len(usable) < len(changes) else ())


def _ends_a_formula(text: str, change: NewLink, is_base: bool) -> bool:
    """Whether a new name has the quotation mark that is around the old one in a base's formula."""
    return is_base and text[change.link.start - 1] == "'" and "'" in change.target


def _with_quotes(text: str, links: list[Link]) -> list[Link]:
    """Each link with the quotation mark of the YAML value around it."""
    if not links:
        return []
    try:
        frontmatter.read(text)
        tokens = [x for x in yaml.scan(text, yaml.BaseLoader) if isinstance(x, yaml.ScalarToken)]
    except (InvalidNote, LimitExceeded, yaml.YAMLError):  # As in many templates.
        padded = f"\n{text}\n"
        return [in_quotes(link, quote_around(padded, _shifted(link, 1))) for link in links]
    quoted = [token for token in tokens if token.style in ("'", '"')]
    edges = [mark.index for token in quoted for mark in (token.start_mark, token.end_mark)]
    with_quotes = []
    for link in links:
        edges_before = bisect_right(edges, link.start)
        if edges_before % 2 == 1:  # A quoted value has started, and not yet ended.
            with_quotes.append(in_quotes(link, quoted[edges_before // 2].style or ""))
        else:
            with_quotes.append(link)
    return with_quotes


def _shape(text: str) -> list[type] | None:
    """The order of the lists, maps and values in YAML, or None if it is not valid."""
    try:
        frontmatter.read(text)
        return [type(event) for event in yaml.parse(text, yaml.BaseLoader)]
    except (InvalidNote, LimitExceeded, yaml.YAMLError):
        return None


def _mend_canvas(text: str, path: str, moves: Moves) -> Mended:
    """A canvas is JSON. A file card names a note by its path, and a text card is Markdown."""
    try:
        nodes = json.loads(text.removeprefix("\ufeff"))["nodes"]
        files_with_subpath = iter(
            [n.get("file") for n in nodes if isinstance(n.get("subpath"), str)]
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        names_a_moved_note = bool(_left_in_query(text, path, moves))
        return Mended(text, ("JSON that cannot be read",) if names_a_moved_note else ())
    new_paths = {fold(old): new for old, new in moves.moves.items()}
    left: list[str] = []

    def mend_value(found: re.Match[str]) -> str:
        key, written = found[1], found[2]
        value = new = json.loads(written)
        if key in ("file", "background"):
            new = new_paths.get(fold(value), value)
        elif key == "text":
            new, left_in_card = _mend_markdown(value, path, moves)
            left.extend(left_in_card)
        else:  # A `subpath` is the `#heading` that a file card shows.
            file = next(files_with_subpath, None)
            if isinstance(file, str) and value.startswith("#"):
                new = "#" + moves.new_heading(file, value[1:])
        if new == value:
            return found[0]
        is_escaped = (written.isascii() and not value.isascii()) or as_unicode(new) != new
        return found[0].removesuffix(written) + json.dumps(new, ensure_ascii=is_escaped)

    return Mended(_CANVAS_VALUE.sub(mend_value, text), tuple(left))


def _new_links(links: list[Link], path: str, moves: Moves) -> list[NewLink]:
    return list(filter(None, (moves.new_link(link, path) for link in links)))


def _without_labels(changes: list[NewLink]) -> list[NewLink]:
    """Turn off `keep_words`. A link in a query is not displayed, so it needs no label."""
    return [change._replace(keep_words=False) for change in changes]


def _can_be_written(change: NewLink) -> bool:
    is_wikilink = bool(change.link.close)
    return not is_wikilink or fits_a_wikilink(change.target)


def _shifted(link: Link, by: int) -> Link:
    return link._replace(
        start=link.start + by,
        end=link.end + by,
        close=link.close + by if link.close else 0,
        heading_end=link.heading_end + by,
    )


def _left_in_query(text: str, path: str, moves: Moves) -> tuple[str, ...]:
    """Return `("a query",)` if a query still names a moved note, and otherwise `()`.

    Such a name is reported and not rewritten, since the query may be searching for the word itself.
    """
    names = ("".join(groups).strip() for groups in _NAME_IN_QUERY.findall(text))
    inner = re.findall(r'"([^"\n]{1,500}+)"', text)  # YAML may have one quote within another.
    if any(_is_left_behind(name, path, moves) for name in (*names, *inner)):
        return ("a query",)
    return ()


def _is_left_behind(name: str, path: str, moves: Moves) -> bool:
    """Whether a name opens a moved note now, and will not do so afterwards."""
    link = Link(name, start=0, end=0, close=1, labelled=True, embed=False)  # as a wikilink
    is_moved = bool(name) and moves.meant_by(name, path) in moves.moves
    return is_moved and moves.new_link(link, path) is not None
