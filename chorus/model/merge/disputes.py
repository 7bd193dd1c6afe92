"""One passage that both sides changed: merging it if a rule can, else keeping both versions."""

from collections.abc import Sequence

from chorus.model.conflicts import OPENING, Version, find_conflicts, render
from chorus.model.merge.sides import Clash, changed, is_disputed
from chorus.model.merge.units import Rules, holds, is_callout, unticked
from chorus.model.merge.words import merge_lines

Members = tuple[str, str]


def resolve(
    base: list[str], first: list[str], second: list[str], members: Members, rules: Rules
) -> list[str]:
    was, one, other = map("".join, (base, first, second))
    if not is_disputed(was, one, other):
        return changed(base, first, second)
    if not one or not other:
        if unticked(one or other) == unticked(was):
            return []  # Ticked on one side and removed on the other: both are done with it.
    elif extended := _extended(base, first, second):
        return extended
    elif callout := _joined_callout(was, first, second, members):
        return [callout]
    elif len({OPENING in text for text in (was, one, other)}) == 1:
        pieces = merge_lines(was, one, other)
        one, other = ("".join(p[n] if isinstance(p, Clash) else p for p in pieces) for n in (0, 1))
        if one == other:
            return [one]
    if not rules.has_callouts or (rules.is_record(was) and not rules.records_clash):
        return first + second
    return [render([Version(members[0], one), Version(members[1], other)])]


def _extended(base: list[str], first: list[str], second: list[str]) -> list[str] | None:
    """The side that made the other's change and went further, if it kept nothing of the base."""
    for longer, shorter in ((first, second), (second, first)):
        if holds(longer, shorter) and not any(map(str.strip, set(base) & set(longer))):
            return longer
    return None


def _joined_callout(was: str, first: list[str], second: list[str], members: Members) -> str | None:
    """Where one side already holds a conflict here, the other's change joins its versions."""
    for holder, other, member in ((first, second, members[1]), (second, first, members[0])):
        if len(holder) == 1 and is_callout(holder[0]) and OPENING not in was + "".join(other):
            for conflict in find_conflicts(holder[0]):
                if conflict.key is None:
                    return render(joined(conflict.versions, was, Version(member, "".join(other))))
    return None


def joined(versions: Sequence[Version], was: str, new: Version) -> list[Version]:
    """`new` takes the place of the version that it was made from, or stands beside the others."""
    if any(version.text == new.text for version in versions):
        return list(versions)
    if not any(version.text == was for version in versions):
        return [*versions, new]
    return [v._replace(text=new.text) if v.text == was else v for v in versions]
