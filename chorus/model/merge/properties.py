"""Merges a note's frontmatter key by key, and writes a callout for each key in conflict.

`note.py` calls it. A key that at most one side changed keeps its bytes, and one that both changed
goes to this folder's `values.py`. Reading and editing one note's frontmatter is `model/properties`.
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

# What matches a piece of frontmatter across versions: `((has_no_key, text), occurrence)`. The text
# is the key in lower case, or else the whole line, such as a comment. Occurrences count from 1.
_Name = tuple[tuple[bool, str], int]


class Header(NamedTuple):
    """The merged frontmatter, without its `---` lines, and the values that are in conflict."""

    block: str
    clashes: dict[str, Clash]  # by key; the block holds one of the two values meanwhile


def merge_header(base: str, first: str, second: str, *, by_agents: bool = False) -> Header:
    """Merge three versions of the frontmatter, and list the keys whose values conflict.

    `by_agents` says that `author` names the note's creator, so if both added it the first's stays.
    """
    if not is_disputed(base, first, second):
        return Header(changed(base, first, second), {})
    whole_in_conflict = Header(second, {ALL_KEYS: Clash(first, second)})
    in_base, in_first, in_second = map(_by_name, (base, first, second))
    lines, clashes = [], {}
    for name in merge_order(list(in_base), list(in_first), list(in_second)):
        (_, lower_key), _ = name
        first_text, second_text = in_first.get(name, ""), in_second.get(name, "")
        text = _merge_key(lower_key, in_base.get(name, ""), first_text, second_text, by_agents)
        if text is None:
            # Until the conflict is settled, the later value stands; without a base, the earlier.
            text = second_text if base and second_text else first_text
            key = split_keys(text)[0].key or ALL_KEYS
            if key in clashes:  # The key stands twice, and a callout could not say which is meant.
                return whole_in_conflict
            clashes[key] = Clash(first_text, second_text)
        lines.append(text)
    block = "".join(lines)
    if not is_readable(block) and is_readable(first) and is_readable(second):
        return whole_in_conflict
    return Header(block, clashes)


def _by_name(block: str) -> dict[_Name, str]:
    """The lines of each key, and each line that has no key, in their order."""
    pieces = split_keys(block)
    names = numbered((key is None, text if key is None else key.lower()) for key, text in pieces)
    return {name: piece.text for name, piece in zip(names, pieces, strict=True)}


def _merge_key(key: str, base: str, first: str, second: str, by_agents: bool) -> str | None:
    """Merge the lines of one key, which are empty where it is absent. None means a conflict."""
    if not is_disputed(base, first, second):
        return changed(base, first, second)
    if not base and by_agents and key == "author":
        return first
    if not base and key == "title" and slug(str(value_of(first))) == slug(str(value_of(second))):
        return first
    return merge_value(key, base, first, second)


def is_readable(block: str) -> bool:
    """Whether the block is valid frontmatter."""
    try:
        frontmatter.read(block)
    except ChorusError:
        return False
    return True


def with_callouts(body: str, clashes: dict[str, Clash], members: Members) -> str:
    """A callout for each disputed property that has none yet, at the top of the body."""
    shown = {conflict.key for conflict in find_conflicts(body)} if clashes else set()
    callouts = (
        render([Version(members[0], clash.first), Version(members[1], clash.second)], key)
        for key, clash in clashes.items()
        if key not in shown
    )
    return "".join(callouts) + body


def with_later_values(body: str, base: str, block: str, member: str) -> str:
    """Where a member changed a property that has a callout, put the new value in the callout.

    `base` and `block` are the frontmatter before and after the member's change. A callout that is
    left with one version goes, and one that someone has typed into stays as it is.
    """
    if base == block or not find_conflicts(body):
        return body
    old_values = {ALL_KEYS: base, **dict(split_keys(base))}
    new_values = {ALL_KEYS: block, **dict(split_keys(block))}
    units = split_units(body)
    for at, unit in enumerate(units):
        if not is_callout(unit):
            continue
        for conflict in find_conflicts(unit):
            key, versions = conflict.key, conflict.versions
            if key is None:
                continue
            old, new = old_values.get(key, ""), new_values.get(key, "")
            if old != new and unit == render(versions, key):
                later = merge_versions([Version(member, old)], versions, [Version(member, new)])
                units[at] = render(later, key) if len(later) > 1 else ""
    return "".join(units)
