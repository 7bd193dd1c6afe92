"""Joins and flattens conflict callouts when a note that already has some is merged again.

Without this, each further merge could wrap a conflict in another one, or show a version twice.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from chorus.model.markdown.conflicts import OPENING, Conflict, Version, find_conflicts, render
from chorus.model.merge.sides import Members, merge_set
from chorus.model.merge.units import is_callout, split_sections, split_units

# A unit of the body, or a conflict that the merge is free to rewrite.
_Part = str | Conflict
_ABOVE = "\0"


def as_conflict(text: str) -> Conflict | None:
    """Read a text as one conflict, if it has nothing around it and nothing typed into it."""
    conflict = next(iter(find_conflicts(text)), None)
    return conflict if conflict and _rendered(conflict) == text else None


def share_a_version(one: str, other: str) -> bool:
    """Whether two callouts are about one passage or one property."""
    first, second = (next(iter(find_conflicts(text)), None) for text in (one, other))
    if first is None or second is None or first.key != second.key:
        return False
    return first.key is not None or bool(_texts([first]) & _texts([second]))


def repeats_a_version(body: str) -> bool:
    """Whether a conflict shows one text or one name twice, as a merge by lines can make it."""
    return any(
        len(set(column)) < len(column)
        for conflict in find_conflicts(body)
        for column in zip(*conflict.versions, strict=True)
    )


def with_versions_joined(base: str, first: str, second: str, members: Members) -> str | None:
    """One callout for a passage that is a conflict on a side already. None if that is not so."""
    texts = base, first, second
    conflicts = [as_conflict(text) for text in texts]
    known = [conflict for conflict in conflicts if conflict]
    if not any(conflicts[1:]) or len({(each.key, bool(each.above)) for each in known}) > 1:
        return None
    is_in_place = known[0].key is None and not known[0].above
    was, one, other = (
        conflict.versions if conflict else [Version(member, text)] * is_in_place
        for conflict, member, text in zip(conflicts, ("", *members), texts, strict=True)
    )
    if not (one and other):  # One side has settled it, and the other added a version.
        return first or second
    versions = merge_versions(was if first and second else [], one, other)
    return _written(known[-1]._replace(versions=tuple(versions))) if versions else None


def merge_versions(
    base: Sequence[Version], first: Sequence[Version], second: Sequence[Version]
) -> list[Version]:
    """The versions that either side has, less those that either side removed."""
    by_text = {version.text: version for version in (*second, *first)}
    was, one, other = ([version.text for version in side] for side in (base, first, second))
    return [by_text[text] for text in merge_set(was, one, other)]


def each_version_once(merged: str, first: str, second: str) -> str:
    """Take conflicts out of conflicts, and join those that the merge made show the same text.

    What either side had that way already is left alone.
    """
    if OPENING not in first and OPENING not in second:
        return merged
    sides = [split_units(body) for body in (first, second)]
    untouched = set(sides[0]) & set(sides[1])
    allowed = _texts(_parts(sides[0], set())) | _texts(_parts(sides[1], set()))
    units = split_units(merged)
    surplus = _texts(_parts(units, set())) - allowed
    tidy: list[_Part] = []
    for section in split_sections(units):
        tidy += _joined(_parts(section, set() if surplus else untouched), surplus)
    return "".join(map(_written, tidy))


def _parts(units: Iterable[str], kept_as_text: set[str]) -> list[_Part]:
    parts: list[_Part] = []
    for unit in units:
        conflict = as_conflict(unit) if is_callout(unit) and unit not in kept_as_text else None
        parts += _unnested(conflict) if conflict else [unit]
    return parts


def _unnested(conflict: Conflict) -> list[Conflict]:
    """Replace a version that is only a conflict by the versions of that conflict.

    A conflict amid other text of a version moves out, to stand below.
    """
    versions: list[Version] = []
    below: list[Conflict] = []
    for version in conflict.versions:
        parts = _parts(split_units(version.text), set()) if OPENING in version.text else []
        inner = [part for part in parts if isinstance(part, Conflict)]
        rest = "".join(part for part in parts if isinstance(part, str))
        # A conflict that refers to the text above it has to stay with that text.
        if not inner or conflict.above or any(each.above for each in inner):
            versions.append(version)
        elif rest.strip() or inner[0].key != conflict.key:
            versions.append(version._replace(text=rest))
            below += inner
        else:
            versions += inner[0].versions
            below += inner[1:]
    is_flat = versions == list(conflict.versions)
    return [conflict if is_flat else conflict._replace(versions=_distinct(versions)), *below]


def _texts(parts: Iterable[_Part]) -> Counter[str]:
    """How often each text stands in a body, as a unit or as a version."""
    texts: Counter[str] = Counter()
    for part in parts:
        found = [part] if isinstance(part, str) else [each.text for each in part.versions]
        # A conflict about a passage above repeats that passage, so its versions count apart.
        mark = _ABOVE if isinstance(part, Conflict) and part.above else ""
        texts.update(mark + text.strip() for text in found if text.strip())
    return texts


def _joined(parts: list[_Part], surplus: Counter[str]) -> list[_Part]:
    """Join the conflicts of one section that share a surplus version, and drop it outside them."""
    conflicts: dict[int, Conflict] = {}  # by their place among the parts
    for place, part in enumerate(parts):
        if isinstance(part, Conflict):
            same = [at for at, other in conflicts.items() if _overlap(other, part, surplus)]
            earlier = [conflicts.pop(at) for at in same]
            versions = [version for each in (*earlier, part) for version in each.versions]
            if part.above:  # The older callout stands lower, and knows who wrote the shown version.
                named = {version.text: version for version in part.versions}
                versions = [named.get(version.text, version) for version in versions]
            joined = (*earlier, part)[0]._replace(versions=_distinct(versions))
            conflicts[min(same, default=place)] = joined if same else part
    in_place = _texts(each for each in conflicts.values() if not each.above)
    doubled = Counter({text: surplus[text] for text in in_place})
    kept: list[_Part] = []
    for place, part in enumerate(parts):
        if place in conflicts:
            kept.append(conflicts[place])
        elif isinstance(part, str) and doubled[part.strip()] > 0:
            doubled[part.strip()] -= 1
        elif isinstance(part, str):
            kept.append(part)
    return kept


def _overlap(one: Conflict, other: Conflict, surplus: Counter[str]) -> bool:
    is_same_kind = one.key == other.key and bool(one.above) == bool(other.above)
    return is_same_kind and any(text in surplus for text in _texts([one]) & _texts([other]))


def _distinct(versions: list[Version]) -> tuple[Version, ...]:
    by_text: dict[str, Version] = {}
    for version in versions:
        by_text.setdefault(version.text.strip(), version)
    return tuple(by_text.values())


def _written(part: _Part) -> str:
    if isinstance(part, str):
        return part
    if len(part.versions) == 1 and part.key is None:
        return "" if part.above else part.versions[0].text
    return _rendered(part)


def _rendered(conflict: Conflict) -> str:
    return render(conflict.versions, conflict.key, above=conflict.above)
