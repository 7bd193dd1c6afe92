"""Read one Markdown file into a `Document`, as the first step of importing it.

This finds what files of every format may have: a title, a date, an author and a status.
`claude.py`, `decision_records.py` or `other_files.py` then adds what is particular to the file's
format. `ops/write/importing/reading.py` supplies the bytes, and chooses among those three.
"""

import codecs
import hashlib
import re
from dataclasses import dataclass, field
from datetime import date

from chorus import lazy
from chorus.errors import InvalidNote
from chorus.model.days import find_day
from chorus.model.imports.source_frontmatter import read_parts
from chorus.model.limits import TITLE_CHARS
from chorus.model.paths import stem
from chorus.model.properties import frontmatter
from chorus.model.text import one_line, printable, shorten

# Comments, and lines such as a row of badges, may stand above the title.
_TITLE = lazy.pattern(
    r"(?:\s|<!--.*?-->|\[?!\[[^\n]*)*+(?:# +([^\n]+)|([^\n]+)\n={3,}[ \t]*$)", re.DOTALL | re.M
)
_LINK = lazy.pattern(r"!?\[([^\[\]]*)\]\([^()]*\)|\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
# `Date: x`, `* Date: x`, `**Date:** x` and `| Date | x |`.
_FIELD = lazy.pattern(
    r"^(?:[-*+>|] *)?[*_]{0,2}(date|status|authors?|attendees)[*_]{0,2} *[:|][*_]{0,2} *(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_HEAD_CHARS = 1500  # the most that `Document.head` holds
_COMMENT = lazy.pattern(r"<!--.*?-->", re.DOTALL)


@dataclass(eq=False)
class Document:
    """One file that is being imported. The reader for its format fills in the optional fields."""

    path: str  # relative to the imported folder
    version: str  # a hash of its text, whatever its line endings
    block: str  # its frontmatter as YAML
    properties: frontmatter.Properties  # with keys in lower case
    body: str
    title: str = ""
    kind: str = ""
    name: str = ""  # for the note's file, which may be in folders; not yet a slug
    created: date | None = None
    author: str = ""
    status: str = ""
    aliases: list[str] = field(default_factory=list)
    number: int | None = None  # of a decision record
    # Each of these is a link's target or a record's number.
    supersedes: list[str | int] = field(default_factory=list)
    superseded_by: list[str | int] = field(default_factory=list)
    is_private: bool = False
    remark: str = ""  # a warning in the import's report, such as that the date is not clear

    def values(self, key: str) -> list[str]:
        """Return the texts under a property, whether it is a list or not."""
        found = self.properties.get(key)
        items = found if isinstance(found, list) else [found]
        texts = (one_line(item) for item in items if isinstance(item, str))
        return [text for text in texts if text not in ("", "~", "null")]

    def value(self, *keys: str) -> str:
        """Return the first text under any of these properties, or an empty one."""
        found = (text for key in keys if key in self.properties for text in self.values(key))
        return next(found, "")

    @property
    def head(self) -> str:
        """Return the start of the body, up to its first section or code. It has no frontmatter."""
        head = self.body[:_HEAD_CHARS].partition("\n##")[0].partition("\n```")[0]
        return without_comments(head)

    def head_fields(self) -> dict[str, str]:
        """Return the lines such as `Date: 2017-06-30` that stand above the first section."""
        fields = reversed(_FIELD.findall(self.head))  # Of two with one key, the first counts.
        return {key.lower(): value.strip(" |") for key, value in fields}


def read_document(path: str, data: bytes) -> Document:
    """Read a file's bytes into a `Document`.

    Raises `InvalidNote` or `LimitExceeded`. The message is a clause, such as "it is empty", for the
    caller to put into a sentence.
    """
    text = printable(_decoded(data)).rstrip() + "\n"
    block, metadata, body = read_parts(text)
    if not body and not metadata:
        raise InvalidNote("it is empty")
    properties = {str(key).lower(): value for key, value in metadata.items()}
    version = hashlib.sha256(text.encode()).hexdigest()[:12]
    document = Document(path, version, block, properties, body)
    _read_common(document)
    return document


def _decoded(data: bytes) -> str:
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidNote("it is not saved as UTF-8") from None
    if "\0" in text:
        raise InvalidNote("it is not a text file")
    return text


def _read_common(document: Document) -> None:
    """Fill in the title, date, author and status, where any kind of file states them."""
    fields = document.head_fields()
    name = stem(document.path)
    title = document.value("title") or _first_heading(document.body)
    # This leaves room for the date that `other_files.py` may add.
    document.title = shorten(title or one_line(name) or "Untitled", TITLE_CHARS - 20)

    date_fields = (document.value("date"), document.value("created"), fields.get("date", ""))
    stated_dates = [text for text in date_fields if text]
    document.created = _first_day_in(*stated_dates, name, title)
    if document.created is None and stated_dates:
        document.remark = f"its date, {stated_dates[0][:40]!r}, is not clear"

    authors = ", ".join(document.values("author") or document.values("authors"))
    document.author = plain(authors or fields.get("author") or fields.get("authors", ""))
    document.status = document.value("status")


def _first_heading(body: str) -> str:
    """Return the words of the top-level heading with which a body starts, if it does."""
    heading = _TITLE.match(body)
    return plain(heading[1] or heading[2]) if heading else ""


def _first_day_in(*texts: str) -> date | None:
    for text in texts:
        if day := find_day(text):
            return day
    return None


def plain(markdown: str) -> str:
    """Return the words of one line, without links, emphasis or a heading's closing marks."""
    text = _LINK.sub(r"\1\2", without_comments(markdown)) if markdown else ""
    return " ".join(text.replace("**", "").replace("`", "").split()).removesuffix(" #")


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text) if "-->" in text else text
