"""Merges a note's frontmatter key by key, and writes a callout for each key in conflict.

`note.py` calls it. A key that at most one side changed keeps its bytes, and one that both changed
goes to `values.py`.
"""

from typing import NamedTuple

from chorus.errors import ChorusError
from chorus.model.markdown.conflicts import ALL_KEYS, Version, find_conflicts, render
from chorus.model.merge.callouts import merge_versions
from chorus.model.merge.sides import Clash, Members, changed, is_disputed, merge_order, numbered
from chorus.model.merge.units import is_callout, split_units
from chorus.model.merge.values import merge_value, value_of
from chorus.model.names import slug
from chorus.model.properties import frontmatter
from chorus.model.properties.keys import split_keys

# A key in lower case, or a line that has no key; then how often that has come so far.
_Name = tuple[tuple[bool, str], int]


class Header(NamedTuple):
    block: str
    clashes: dict[str, Clash]  # by key; the block holds one of the two values meanwhile


def merge_header(base: str, first: str, second: str, *, by_agents: bool = False) -> Header:
    """Merge three versions of the frontmatter, and list the keys whose values conflict.

    `by_agents` says that `author` names the note's creator, so if both added it the first's stays.
    """
    if not is_disputed(base, first, second):
        return Header(changed(base, first, second), {})
    was, one, other = map(_by_name, (base, first, second))
    lines, clashes = [], {}
    for name in merge_order(list(was), list(one), list(other)):
        texts = was.get(name, ""), one.get(name, ""), other.get(name, "")
        text = _merge_key(name[0][1], *texts, by_agents) if is_disputed(*texts) else changed(*texts)
        if text is None:
            text = (texts[2] or texts[1]) if base else texts[1]
            if (key := split_keys(text)[0].key or ALL_KEYS) in clashes:
                return Header(second, {ALL_KEYS: Clash(first, second)})  # It stands twice.
            clashes[key] = Clash(*texts[1:])
        lines.append(text)
    block = "".join(lines)
    if not _is_readable(block) and _is_readable(first) and _is_readable(second):
        return Header(second, {ALL_KEYS: Clash(first, second)})
    return Header(block, clashes)


def _by_name(block: str) -> dict[_Name, str]:
    pieces = split_keys(block)
    names = numbered((key is None, text if key is None else key.lower()) for key, text in pieces)
    return {name: piece.text for name, piece in zip(names, pieces, strict=True)}


def _merge_key(key: str, base: str, first: str, second: str, by_agents: bool) -> str | None:
    if not base and by_agents and key == "author":
        return first
    if not base and key == "title" and slug(str(value_of(first))) == slug(str(value_of(second))):
        return first
    return merge_value(key, base, first, second)


def _is_readable(block: str) -> bool:
    try:
        frontmatter.read(block)
    except ChorusError:
        return False
    return True


def with_callouts(body: str, clashes: dict[str, Clash], members: Members) -> str:
    """A callout for each disputed property that has none yet, at the top of the body."""
    shown = {conflict.key for conflict in find_conflicts(body)} if clashes else set()
    callouts = (
        render(list(map(Version, members, clash)), key)
        for key, clash in clashes.items()
        if key not in shown
    )
    return "".join(callouts) + body


def with_later_values(body: str, base: str, block: str, member: str) -> str:
    """Where a member changed a property that has a callout, put the new value in the callout."""
    if base == block or not find_conflicts(body):
        return body
    was, now = ({ALL_KEYS: text, **dict(split_keys(text))} for text in (base, block))
    units = split_units(body)
    for at, unit in enumerate(units):
        for _, versions, key, _ in find_conflicts(unit) if is_callout(unit) else ():
            old, new = was.get(key, ""), now.get(key, "")
            if key is not None and old != new and unit == render(versions, key):
                later = merge_versions([Version(member, old)], versions, [Version(member, new)])
                units[at] = render(later, key) if len(later) > 1 else ""
    return "".join(units)
