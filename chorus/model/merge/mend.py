"""Undoing what git's union merge doubles: a key, a heading, a whole header, an entry."""

from chorus.model import frontmatter
from chorus.model.keys import Piece, split_keys
from chorus.model.merge.endings import dressed, ends_its_line, plain
from chorus.model.merge.header import merge_header, with_callouts
from chorus.model.merge.logs import each_entry_once, tidy_log
from chorus.model.merge.note import merge_note
from chorus.model.merge.sides import Clash, Side
from chorus.model.merge.units import heading_of, split_units
from chorus.model.note import Note

# A union merge does not record who wrote which line.
_MEMBERS = ("first", "second")
_FENCE = "---\n"


def mend_union(text: str, style: str) -> str:
    """The note itself if nothing in it is doubled or out of order."""
    mended = original = plain(text)
    while halves := _halves(mended, style):
        first, second = map(Side, halves, _MEMBERS, (0, 1))
        mended = merge_note(None, first, second, style)
    mended = _each_key_once(mended)
    parts = frontmatter.split(mended)
    body = tidy_log(parts.body) if style == "log" else parts.body
    mended = parts.head + (each_entry_once(body) if style in ("log", "list") else body)
    return text if mended == original else dressed(mended, text, final_newline=ends_its_line(text))


def _halves(text: str, style: str) -> tuple[str, str] | None:
    """The two notes in one whose opening heading comes again, with its properties or without."""
    parts = frontmatter.split(text)
    units = split_units(parts.body)
    title = next(filter(heading_of, units), "")
    if units.count(title) < 2:
        return None
    again = len(units) - 1 - units[::-1].index(title)
    start, block = _spilled_header(units, again, parts.block)
    if not block and not (style in ("log", "list") and title.startswith("# ")):
        return None
    end = units.index(_FENCE, start + 1) + 1 if block else again
    head = f"{_FENCE}{block}{_FENCE}" if block else parts.head
    return parts.head + "".join(units[:start]), head + "".join(units[end:])


def _spilled_header(units: list[str], heading: int, block: str) -> tuple[int, str]:
    """Where a second frontmatter, or the tail of one, starts above a heading; and its lines."""
    closing = next(at for at in range(heading - 1, -1, -1) if units[at].strip())
    keys = {piece.key for piece in split_keys(block)} - {None}
    start = closing
    for at in range(closing - 1, -1, -1) if units[closing] == _FENCE else ():
        if units[at] == _FENCE and start < closing:
            return at, "".join(units[at + 1 : closing])
        key = split_keys(units[at])[0].key
        if key in keys:
            start = at
        elif key is None and not (units[at].startswith(" ") and units[at].strip()):
            break
    return (start, "".join(units[start:closing])) if start < closing else (heading, "")


def _each_key_once(text: str) -> str:
    parts = frontmatter.split(text)
    pieces: list[Piece] = []
    places: dict[str, int] = {}
    clashes: dict[str, Clash] = {}
    for key, lines in split_keys(parts.block):
        if key is not None and key in places and key not in clashes:
            by_agents = key == "author" and Note("", parts.head).agent_written
            merged = merge_header("", pieces[places[key]].text, lines, by_agents=by_agents)
            pieces[places[key]] = Piece(key, merged.block)
            clashes |= merged.clashes
            continue
        if key is not None:
            places[key] = len(pieces)
        pieces.append(Piece(key, lines))
    head = parts._replace(block="".join(piece.text for piece in pieces)).head
    return head + with_callouts(parts.body, clashes, _MEMBERS)
