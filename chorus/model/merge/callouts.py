"""Joins and flattens conflict callouts when a note that already has some is merged again.

Without this, each further merge could wrap a conflict in another one, or show a version twice.
If a callout has alice's and bob's versions of a passage, and carol's arrives, the result is one
callout with all three.

`markdown/conflicts.py` has the format. A callout stands in place of its passage, or is about a
property (`key`), or is about a passage that stays in the text above it (`above`).
"""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from chorus.model.markdown.conflicts import OPENING, Conflict, Version, find_conflicts, render
from chorus.model.merge.sides import Members, merge_set
from chorus.model.merge.units import is_callout, split_sections, split_units

# A unit of the body, or a conflict that the merge is free to rewrite.
_Part = str | Conflict
# `_texts` puts it before the versions of a conflict about a passage above.
_ABOVE_PREFIX = "\0"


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
    for conflict in find_conflicts(body):
        members = {version.member for version in conflict.versions}
        texts = {version.text for version in conflict.versions}
        if min(len(members), len(texts)) < len(conflict.versions):
            return True
    return False


def with_versions_joined(base: str, first: str, second: str, members: Members) -> str | None:
    """Merge three texts of a passage, which on a side is a conflict already, into one callout.

    None if it is a conflict on neither side, if the callouts are about different things, or if no
    version is left.
    """
    in_base, in_first, in_second = as_conflict(base), as_conflict(first), as_conflict(second)
    if in_first is None and in_second is None:
        return None
    conflicts = [conflict for conflict in (in_base, in_first, in_second) if conflict]
    if not all(_is_same_kind(conflicts[0], conflict) for conflict in conflicts):
        return None
    is_in_place = conflicts[0].key is None and not conflicts[0].above

    def versions_of(conflict: Conflict | None, member: str, text: str) -> Sequence[Version]:
        if conflict:
            return conflict.versions
        # Plain text is a version only where the callout stands in place of the passage.
        return [Version(member, text)] if is_in_place else []

    first_versions = versions_of(in_first, members[0], first)
    second_versions = versions_of(in_second, members[1], second)
    if not (first_versions and second_versions):
        return first or second  # One side has settled it, and the other added a version.
    base_versions = versions_of(in_base, "", base) if first and second else []
    versions = merge_versions(base_versions, first_versions, second_versions)
    return _written(conflicts[-1]._replace(versions=tuple(versions))) if versions else None


def merge_versions(
    base: Sequence[Version], first: Sequence[Version], second: Sequence[Version]
) -> list[Version]:
    """The versions that either side has, less those that either side removed."""
    by_text = {version.text: version for version in (*second, *first)}
    base_texts = [version.text for version in base]
    first_texts = [version.text for version in first]
    second_texts = [version.text for version in second]
    return [by_text[text] for text in merge_set(base_texts, first_texts, second_texts)]


def each_version_once(merged: str, first: str, second: str) -> str:
    """Take conflicts out of conflicts, and join those that the merge made show the same text.

    What either side had that way already is left alone.
    """
    if OPENING not in first and OPENING not in second:
        return merged
    first_units, second_units = split_units(first), split_units(second)
    units = split_units(merged)
    # The surplus is how much more often a text stands in the result than on either side.
    allowed = _texts(_parts(first_units)) | _texts(_parts(second_units))
    surplus = _texts(_parts(units)) - allowed
    left_alone: set[str] = set() if surplus else set(first_units) & set(second_units)
    tidy: list[_Part] = []
    for section in split_sections(units, at_labels=True):
        parts = _parts(section, left_alone)
        tidy += _without_surplus(parts, _joined_conflicts(parts, surplus), surplus)
    return "".join(map(_written, tidy))


def _parts(units: Iterable[str], kept_as_text: Container[str] = ()) -> list[_Part]:
    """The units, with each callout that may be rewritten read as one or more flat conflicts."""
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
        inner, other_text = _conflicts_and_text(version)
        # A conflict that refers to the text above it has to stay with that text.
        if not inner or conflict.above or any(nested.above for nested in inner):
            versions.append(version)
        elif other_text.strip() or inner[0].key != conflict.key:
            versions.append(version._replace(text=other_text))
            below += inner
        else:
            versions += inner[0].versions
            below += inner[1:]
    if versions != list(conflict.versions):
        conflict = conflict._replace(versions=_distinct(versions))
    return [conflict, *below]


def _conflicts_and_text(version: Version) -> tuple[list[Conflict], str]:
    """Split a version into the conflicts inside it and the rest of its text."""
    if OPENING not in version.text:
        return [], version.text
    parts = _parts(split_units(version.text))
    conflicts = [part for part in parts if isinstance(part, Conflict)]
    return conflicts, "".join(part for part in parts if isinstance(part, str))


def _texts(parts: Iterable[_Part]) -> Counter[str]:
    """How often each text stands in a body, as a unit or as a version."""
    texts: Counter[str] = Counter()
    for part in parts:
        shown = [part] if isinstance(part, str) else [version.text for version in part.versions]
        # A conflict about a passage above repeats that passage, so its versions count apart.
        mark = _ABOVE_PREFIX if isinstance(part, Conflict) and part.above else ""
        texts.update(mark + text.strip() for text in shown if text.strip())
    return texts


def _joined_conflicts(parts: list[_Part], surplus: Counter[str]) -> dict[int, Conflict]:
    """The conflicts of a section by their index in `parts`, after joining.

    Those that share a surplus version become one, in the place of the first.
    """
    conflicts: dict[int, Conflict] = {}
    for place, part in enumerate(parts):
        if not isinstance(part, Conflict):
            continue
        overlapping = [at for at, earlier in conflicts.items() if _overlap(earlier, part, surplus)]
        if overlapping:
            to_join = [conflicts.pop(at) for at in overlapping]
            conflicts[min(overlapping)] = _as_one(to_join, part)
        else:
            conflicts[place] = part
    return conflicts


def _as_one(higher: list[Conflict], lowest: Conflict) -> Conflict:
    """One conflict with the versions of all these, each once."""
    versions = [version for conflict in (*higher, lowest) for version in conflict.versions]
    if lowest.above:  # The older callout stands lower, and knows who wrote the shown version.
        by_text = {version.text: version for version in lowest.versions}
        versions = [by_text.get(version.text, version) for version in versions]
    return higher[0]._replace(versions=_distinct(versions))


def _without_surplus(
    parts: list[_Part], conflicts: dict[int, Conflict], surplus: Counter[str]
) -> list[_Part]:
    """The section with its joined conflicts, and without surplus units that those show too."""
    in_conflicts = _texts(conflict for conflict in conflicts.values() if not conflict.above)
    to_drop = Counter({text: surplus[text] for text in in_conflicts})
    kept: list[_Part] = []
    for place, part in enumerate(parts):
        if isinstance(part, Conflict):
            if place in conflicts:  # Otherwise it was joined to one higher up.
                kept.append(conflicts[place])
        elif to_drop[part.strip()] > 0:
            to_drop[part.strip()] -= 1
        else:
            kept.append(part)
    return kept


def _overlap(one: Conflict, other: Conflict, surplus: Counter[str]) -> bool:
    """Whether two conflicts of one kind both show some surplus text."""
    if not _is_same_kind(one, other):
        return False
    shared_texts = _texts([one]) & _texts([other])
    return any(text in surplus for text in shared_texts)


def _is_same_kind(one: Conflict, other: Conflict) -> bool:
    """Whether both stand in place of a passage, or are about one above, or about one property."""
    return one.key == other.key and bool(one.above) == bool(other.above)


def _distinct(versions: list[Version]) -> tuple[Version, ...]:
    by_text: dict[str, Version] = {}
    for version in versions:
        by_text.setdefault(version.text.strip(), version)
    return tuple(by_text.values())


def _written(part: _Part) -> str:
    """The text of a part. A conflict about a passage needs no callout if one version is left."""
    if isinstance(part, str):
        return part
    if len(part.versions) == 1 and part.key is None:
        return "" if part.above else part.versions[0].text
    return _rendered(part)


def _rendered(conflict: Conflict) -> str:
    return render(conflict.versions, conflict.key, above=conflict.above)
