"""One passage that both sides changed: merging it if a rule can, else keeping both versions."""

from collections.abc import Sequence

from chorus.model.markdown.conflicts import OPENING, Version, render
from chorus.model.markdown.tasks import without_checkbox
from chorus.model.merge.callouts import as_conflict
from chorus.model.merge.sides import Clash, changed, is_disputed, merge_set
from chorus.model.merge.units import Rules, holds
from chorus.model.merge.words import merge_lines

Members = tuple[str, str]


def resolve(
    base: list[str], first: list[str], second: list[str], members: Members, rules: Rules
) -> list[str]:
    was, one, other = map("".join, (base, first, second))
    if not is_disputed(was, one, other):
        return changed(base, first, second)
    if not one or not other:
        if without_checkbox(one or other) == without_checkbox(was):
            return []  # Ticked on one side and removed on the other: both are done with it.
    elif extended := _extended(base, first, second):
        return extended
    elif (callout := _one_callout(was, one, other, members)) is not None:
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


def _one_callout(was: str, first: str, second: str, members: Members) -> str | None:
    """Where a side already holds a conflict here, the versions merge as a set and never nest."""
    conflicts = [as_conflict(text) for text in (was, first, second)]
    keys = {conflict.key for conflict in conflicts if conflict}
    if len(keys) != 1 or not any(conflicts[1:]) or (keys != {None} and not all(conflicts)):
        return None
    versions = merge_versions(
        *(
            conflict.versions if conflict else [Version(member, text)]
            for conflict, member, text in zip(
                conflicts, ("", *members), (was, first, second), strict=True
            )
        )
    )
    if len(versions) == 1 and keys == {None}:
        return versions[0].text
    return render(versions, keys.pop()) if versions else None


def merge_versions(
    base: Sequence[Version], first: Sequence[Version], second: Sequence[Version]
) -> list[Version]:
    by_text = {version.text: version for version in (*second, *first)}
    was, one, other = ([version.text for version in side] for side in (base, first, second))
    return [by_text[text] for text in merge_set(was, one, other)]
