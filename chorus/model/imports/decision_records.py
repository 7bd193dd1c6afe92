"""Read architecture decision records (ADRs) for `import`, in the adr-tools and MADR formats.

adr-tools has a `Date:` line and a Status section, in which it links related records. MADR 2 has
a list under the title, and later versions have properties. MADR 4 names a successor by number.

Here a record is one such file. The `supersedes` and `superseded_by` properties are read here too,
for files of every format.
"""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from chorus import lazy
from chorus.model.days import find_day
from chorus.model.imports.document import Document, plain, without_comments
from chorus.model.markdown.code import code_lines
from chorus.model.paths import folder_of, stem
from chorus.model.text import split_lines

SUPERSEDED = "superseded"
PARTLY_SUPERSEDED = "partly superseded"
# A record with one of these replaces no other record, or not yet.
NOT_DECIDED = {"proposed", "draft", "pending", "rejected", "withdrawn"}

_STATUSES = "|".join(sorted({*NOT_DECIDED, "accepted", "approved", "deprecated", "obsolete"}))
_NUMBERED = lazy.pattern(r"(?:adr[-_ ]?)?(\d{1,5})(?:[-_. ]|$)", re.IGNORECASE)
_FOLDER = lazy.pattern(r"(?:^|/)(?:adrs?|decisions?|decision[-_ ]\w+)(?:/|$)", re.IGNORECASE)
_TEMPLATE = lazy.pattern(r"(?:0+[-_])?(?:adr[-_])?template(?:-bare)?(?:-minimal)?", re.IGNORECASE)
_TITLE_NUMBER = lazy.pattern(
    r"\[?adr[-_ #]*\d+\]?[ .:–—-]*|\d{1,5}(?:[.:]| [–—-]) +", re.IGNORECASE
)
_SECTION = lazy.pattern(
    r"^#{1,4} +(status|links|more information|related\b[^\n]*?):? *\n(.*?)(?=^#{1,6} |\Z)",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)
_MADR_HEADING = lazy.pattern(r"^## +decision outcome", re.IGNORECASE | re.MULTILINE)
# What may stand before the status in its line: a bullet, a sign, a label or a date.
_LEAD = lazy.pattern(r"(?:[^\w\[]|_|status\b|\d{4}-\d\d-\d\d)*+", re.IGNORECASE)
# adr-tools itself long wrote "superceded".
_RELATION = lazy.pattern(
    rf"(?:(?:{_STATUSES})[\W\d]*+(?:and |then |now )*)?(?P<partly>(?:partly|partially) )?"
    r"super[sc]ede(?P<form>d|s)\b(?P<rest>.*)",
    re.IGNORECASE,
)
_IN_PART = lazy.pattern(r"\b(?:in parts?|partly|partially|parts? of)\b", re.IGNORECASE)
# A number that names no record, as in "2 earlier proposals" or "1.2 of the spec".
_OTHER_NUMBER = (
    r"[1-9]\d*+(?:\.\d| +(?!(?:and|as|because|by|due|for|from|in|on|since|which|with)\b)"
    r"(?-i:[a-z]|[A-Z]{2,}s\b))"
)
# One record that is named by a wikilink, a Markdown link or a number.
_REFERENCE = lazy.pattern(
    r"(?:[\s,&:*_]|and\b)*+(?:\[\[(?P<note>[^\[\]|#]+)[^\[\]]*\]\]"
    r"|\[[^\[\]]*\]\(<?(?P<link>[^()<>#?]+)[^()]*\)"
    rf"|(?:\[?(?:adr|record)[-_ ]*|\[|(?!{_OTHER_NUMBER}))#?(?P<number>\d{{1,5}})\b(?!-\d)\]?)",
    re.IGNORECASE,
)


def is_template(path: str) -> bool:
    """Return whether this is the blank record that both tools keep beside the real ones."""
    return bool(_TEMPLATE.fullmatch(stem(path)))


def number_of(path: str) -> int | None:
    """Return the number that starts a record's file name. A date is no such number."""
    found = _NUMBERED.match(stem(path))
    return int(found[1]) if found and not find_day(stem(path)[:10]) else None


def is_record(document: Document, folder_name: str) -> bool:
    """Return whether a file is a record, going by its name, its folder and its sections."""
    in_records_folder = _FOLDER.search(f"{folder_name}/{folder_of(document.path)}")
    is_numbered = number_of(document.path) is not None
    if in_records_folder and is_numbered:
        return True
    if not (in_records_folder or is_numbered):
        return False
    if _MADR_HEADING.search(document.body):
        return True
    has_decision = re.search(r"(?im)^#+ +(?:decision|context)", document.body)
    return bool(has_decision and _status_lines(document))


def read_record(document: Document) -> None:
    """Fill in a record's number, title and status, and the records that it is related to."""
    document.kind = "decision"
    document.name = stem(document.path)
    document.number = number_of(document.path)
    if numbered := _TITLE_NUMBER.match(document.title):
        document.title = document.title[numbered.end() :] or document.title
    if document.number is not None:
        document.aliases.append(f"ADR {document.number}")
    status_lines = _status_lines(document)
    document.status = _stated_status(status_lines)
    for line in [*status_lines, *_lines(document.head), *_section_lines(document, status=False)]:
        _read_relation(document, line)


def read_relation_properties(document: Document) -> None:
    """Read the `supersedes` and `superseded_by` properties, which any kind of file may have."""
    for text in document.values("supersedes"):
        document.supersedes += _references(text) or [text]
    for text in document.values("superseded_by") + document.values("superseded-by"):
        document.superseded_by += _references(text) or [text]


def _status_lines(document: Document) -> list[str]:
    """Return the lines of the `status` property or `Status:` field, or else of that section."""
    stated = document.value("status") or document.head_fields().get("status", "")
    return list(_lines(stated)) or list(_section_lines(document, status=True))


def _section_lines(document: Document, *, status: bool) -> Iterator[str]:
    """Yield the lines of the Status section, or of those that link to other records."""
    for heading, text in _SECTION.findall(_without_examples(document.body)):
        if (heading.lower() == "status") == status:
            yield from _lines(text)


def _without_examples(body: str) -> str:
    """Drop fenced code, in which a record may quote another."""
    if "```" not in body and "~~~" not in body:
        return body
    lines = split_lines(body)
    return "".join(
        line for line, is_code in zip(lines, code_lines(lines), strict=True) if not is_code
    )


def _lines(text: str) -> Iterator[str]:
    """Yield each line from its first word on, without what is struck out."""
    text = re.sub(r"~~[^~\n]*~~", "", without_comments(text)).replace("**", "")
    for line in re.sub(r"(?<= by)\n(?=\S)", " ", text).split("\n"):
        lead = _LEAD.match(line)
        if words := line[lead.end() if lead else 0 :].strip():
            yield words


def _stated_status(lines: list[str]) -> str:
    """Return the status that these lines give, or an empty text.

    Of the usual statuses, such as `accepted`, the last counts, since some teams list a record's
    history. Failing that, a first line of up to three words is taken as the status.
    """
    for line in reversed(lines):
        if usual := re.match(rf"(?:{_STATUSES})\b(?! *\|)", line, re.IGNORECASE):
            return usual[0].lower()
    if not lines or "](" in lines[0]:  # A line with a link is no status.
        return ""
    status = plain(lines[0]).lower().rstrip(".")
    return status if len(status.split()) <= 3 else ""


def _read_relation(document: Document, line: str) -> None:
    """Fill in what a line such as "Supersedes ADR 3" or "Superseded by ADR 7" says."""
    relation = _RELATION.match(line)
    if not relation:
        return
    rest = relation["rest"]
    without_links = re.sub(r"\[[^\[\]]*\]\([^()]*\)", "", rest)
    is_partial = relation["partly"] or _IN_PART.search(without_links)
    says_supersedes = relation["form"].lower() == "s"
    if says_supersedes:
        if not is_partial:
            document.supersedes += _references(rest)
    elif is_partial:
        if document.status != SUPERSEDED:
            document.status = PARTLY_SUPERSEDED
    else:
        successors = _references(re.sub(r"(?i)^[^\[]{0,40}?\bby\b", "", rest))
        # A label with nothing after it, such as "Superseded by: none", is a template's.
        is_blank_label = re.fullmatch(r"(?i)[ _-]by *(?:[:|]\W*(?:n/?a|none|nothing)?\W*)", rest)
        is_denied = re.fullmatch(r"(?i) *[:|]\W*(?:no|none|n/?a|false)\W*", rest)
        if not is_blank_label and not is_denied:
            document.status = SUPERSEDED
            document.superseded_by += successors


def _references(text: str) -> list[str | int]:
    """Return the links and numbers with which a text starts. Later ones are only mentions."""
    references: list[str | int] = []
    position = 0
    while found := _REFERENCE.match(text, position):
        target = found["note"] or unquote(found["link"] or "")
        references.append(target.strip() or int(found["number"] or 0))
        position = found.end()
    return references
