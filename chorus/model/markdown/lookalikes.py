"""Find the list items that look like a member's entry, so that nobody writes in another's name.

`entries.py` finds the entries that CHORUS counts. A reader is easier to fool: an item may be nested
or quoted, or spell the name with capitals, emphasis or HTML. Such items are escaped in new text,
and `edit` compares them before and after a change. It also compares the count of `signatures`,
which are the stamps anywhere in the text, to tell a deleted entry from one that was disguised.
"""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from chorus import lazy
from chorus.model.markdown.checkboxes import CHECKBOX
from chorus.model.markdown.code import code_lines
from chorus.model.text import INVISIBLE, without_invisible

_BLANK = rf"(?:[^\S\n]|{INVISIBLE})"
# What comes before a line's words: indentation, quote marks, bullets and a checkbox.
_PREFIX = lazy.pattern(
    rf"(?:{_BLANK}|>|(?P<bullet>[-*+•]|\d{{1,9}}[.)])(?={_BLANK}|$))*(?:{CHECKBOX}{_BLANK}++)?"
)
_HIDDEN = lazy.pattern(r"<!--.*?(?:-->|\Z)|%%.*?%%|</?[a-zA-Z][^<>]*+>", re.DOTALL)
_LINK = lazy.pattern(
    r"(?<!\\)!?\[\[(?:[^\[\]|]*+\|)?([^\[\]]*+)\]\]"
    r"""|(?<!\\)!?\[((?:\\.|[^\[\]\\])*+)\]\((?:<[^<>]*+>|[^\s()]*+)(?: "[^"]*+")?\)"""
)
_MARKUP = lazy.pattern(r"[\\*_~=`]")
_DASHES = lazy.pattern("[\u2010-\u2015\u2212]")
_STAMP_AND_NAME = r"((?:\d{4}-\d\d?-\d\d?|\d\d?:\d\d)[\d :T-]{0,20}+)\[ ?([\w-]++) ?\]"
_AT_START = lazy.pattern(rf"[#> ]*+(?:{CHECKBOX} ?)?{_STAMP_AND_NAME}")
_ANYWHERE = lazy.pattern(_STAMP_AND_NAME)
_UP_TO_THE_NAME = lazy.pattern(r"\d[^\[\\`<]*+(?=\[(?!\[))")

_FENCE = lazy.pattern(r"(?P<margin>[ \t>]*+)(?P<marks>`{3,}+(?!.*`)|~{3,}+)(?P<rest>.*)")
# After one of these, Markdown readers may disagree about what is code.
_UNCLEAR = lazy.pattern(r"(?:[\s>*+-]|\d+[.)])*+(?:```|~~~|<|\$\$)|.*%%")
_NEW_BLOCK = lazy.pattern(r"#{1,6}[ \t]|>|`{3,}+(?!.*`)|~~~|<!--|(?:[-*_] *){3,}\r?$")
_NEW_ITEM = lazy.pattern(r"(?:[-*+]|[0-9]{1,9}[.)])(?:[ \t]|\r?$)")


class Signature(NamedTuple):
    """The time stamp and the member's name that open an entry. It is no commit's signature."""

    stamp: str
    name: str  # in lower case


class SignedText(NamedTuple):
    """What an item says in someone's name, without its bullet, checkbox or indentation."""

    signature: Signature
    shown: str  # as a reader sees it
    source: str  # with its markup, which may strike out or hide a word


class _Item(NamedTuple):
    """A list item that a reader would take for an entry."""

    line: int
    prefix: re.Match[str]
    stamp: str
    name: str  # as written
    column: int  # of its bullet
    quotes: int  # how many `>` it stands in


def escape_lookalikes(lines: list[str]) -> list[str]:
    """Turn each item that reads as an entry into plain text.

    The bullet gets a backslash too, since one before the name alone does not show once rendered.
    """
    escaped = list(lines)
    for item in _items(lines):
        line = lines[item.line]
        if stamp := _UP_TO_THE_NAME.match(line, item.prefix.end()):
            line = f"{line[: stamp.end()]}\\{line[stamp.end() :]}"
        mark = item.prefix.end("bullet") - 1
        escaped[item.line] = f"{line[:mark]}\\{line[mark:]}"
    return escaped


def claims(lines: list[str], is_name: Callable[[str], bool]) -> Counter[SignedText]:
    """Count the texts that list items put in someone's name, each with its further lines.

    An item counts if it reads as an entry and `is_name` accepts the name in its brackets.
    """
    items = {item.line: item for item in _items(lines) if is_name(item.name)}
    if not items:
        return Counter()
    texts = _texts_of(items, lines)
    return Counter(_claim(item, " ".join(texts[at])) for at, item in items.items())


def _texts_of(items: dict[int, _Item], lines: list[str]) -> dict[int, list[str]]:
    """Return the lines of each item, without bullets and margins.

    `items` and the result are both keyed by the number of an item's first line. Where one of the
    items is nested in another, a line counts only for the inner one.
    """
    texts: dict[int, list[str]] = {at: [] for at in items}
    open_items: list[_Item] = []  # outermost first
    follows_text = False  # whether the line above could go on as a paragraph
    for at, line in enumerate(lines):
        prefix = _prefix(line)
        text = line[prefix.end() :] if prefix["bullet"] else line.lstrip(" \t>")
        is_blank = not line.strip(" \t>\r\n")
        if not is_blank:
            while open_items and not _continues(open_items[-1], line, follows_text):
                open_items.pop()
            if at in items:
                open_items.append(items[at])
            if open_items:
                texts[open_items[-1].line].append(text)
        follows_text = bool(text.strip("\r\n")) and not _NEW_BLOCK.match(text)
    return texts


def signatures(lines: list[str]) -> Counter[Signature]:
    """Count each stamp with a name after it, whether in an item, a sentence or code."""
    # The lines are searched one by one, so that a stray comment mark cannot hide later stamps. They
    # are also searched as one text, since a stamp may run over two lines.
    return _signatures_in(lines) | _signatures_in(["".join(lines)])


def _signatures_in(texts: list[str]) -> Counter[Signature]:
    counts: Counter[Signature] = Counter()
    for text in texts:
        for stamp, name in _ANYWHERE.findall(_rendered(text)):
            counts[_signature(stamp, name)] += 1
    return counts


def _signature(stamp: str, name: str) -> Signature:
    return Signature(stamp.strip(), name.lower())


def _claim(item: _Item, text: str) -> SignedText:
    shown = _AT_START.sub("", _rendered(text), count=1)
    source = " ".join(text.partition("]")[2].split())
    return SignedText(_signature(item.stamp, item.name), shown, source)


def _prefix(line: str) -> re.Match[str]:
    found = _PREFIX.match(line)
    assert found is not None  # The pattern also matches nothing.
    return found


def _items(lines: list[str]) -> Iterator[_Item]:
    """Yield the items that read as entries.

    The stamp and the name may stand on an item's later lines, so all up to the next item count.
    """
    prefixes = [_prefix(line) for line in lines]
    starts = [at for at, prefix in enumerate(prefixes) if prefix["bullet"]]
    in_code = _surely_code(lines) if starts else []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        prefix = prefixes[start]
        first_character = lines[start][prefix.end() : prefix.end() + 1]
        if in_code[start] or first_character.isalpha():
            continue
        text = "".join(lines[at][prefixes[at].end() :] for at in range(start, end))
        if found := _AT_START.match(_rendered(text)):
            margin = lines[start][: prefix.start("bullet")].expandtabs(4)
            yield _Item(start, prefix, found[1], found[2], len(margin), margin.count(">"))


def _rendered(text: str) -> str:
    """Return roughly what a reader sees of some Markdown, on one line."""
    text = _LINK.sub(r"\1\2", _HIDDEN.sub("", text))
    text = without_invisible(html.unescape(_MARKUP.sub("", text)))
    return " ".join(_DASHES.sub("-", unicodedata.normalize("NFKC", text)).split())


def _continues(item: _Item, line: str, follows_text: bool) -> bool:
    """Return whether a line is indented under an item, or goes on with its paragraph."""
    quotes = re.match(rf"(?:[ \t]*>){{0,{item.quotes}}}[ \t]*", line)
    margin = quotes[0] if quotes else ""
    if len(margin.expandtabs(4)) > item.column:
        return True
    starts_a_block = _NEW_ITEM.match(line, len(margin)) or _NEW_BLOCK.match(line, len(margin))
    return follows_text and not starts_a_block


def _surely_code(lines: list[str]) -> list[bool]:
    """Tell for each line whether every Markdown reader takes it for fenced code.

    From the first line on which readers may disagree, no line counts as code.
    """
    sure = [False] * len(lines)
    opening: re.Match[str] | None = None  # the fence of the block that the line is in
    for at, (line, is_code) in enumerate(zip(lines, code_lines(lines), strict=True)):
        fence = _FENCE.match(line)
        if opening is None:
            if not fence and _UNCLEAR.match(line):
                break
            opening = fence
            continue
        margin = opening["margin"]
        keeps_margin = line.startswith(margin) or line.strip() == margin.strip()
        if not keeps_margin:
            break
        if fence and _closes(fence, opening):
            if fence["margin"] != margin:
                break
            opening = None
        else:
            sure[at] = is_code
    return sure


def _closes(fence: re.Match[str], opening: re.Match[str]) -> bool:
    return fence["marks"].startswith(opening["marks"]) and not fence["rest"].strip()
