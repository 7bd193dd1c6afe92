"""Merging the text below the frontmatter. All texts here have LF endings and a final newline."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from chorus.model.markdown.conflicts import SEPARATOR
from chorus.model.merge.changes import BodyChanges, Replacement
from chorus.model.merge.disputes import Members, resolve
from chorus.model.merge.logs import under_one_heading
from chorus.model.merge.sides import changed, is_disputed, numbered
from chorus.model.merge.stacking import stack
from chorus.model.merge.units import Rules, heading_of, holds, is_callout, split_units


class _Passage(NamedTuple):
    """A stretch of the base, with each side's overlapping changes to it."""

    start: int
    end: int
    changes: tuple[list[Replacement], list[Replacement]]


def merge_body(base: str, first: str, second: str, members: Members, rules: Rules) -> str:
    if not is_disputed(base, first, second):
        return changed(base, first, second)
    was, one, other = (split_units(text, rules.is_record) for text in (base, first, second))
    if not base.strip():
        return _text(stack(one, other, rules, whole=True))
    agreed = (set(one) & set(other)) - set(was)
    if agreed and _already_has(one, other, was):
        return first
    if agreed and _already_has(other, one, was):
        return second
    sides = BodyChanges(was, one, rules, agreed), BodyChanges(was, other, rules, agreed)
    for side, opposite in (sides[::-1], sides):
        side.follow_moves(opposite)
    for side, opposite in (sides[::-1], sides):
        side.drop_copies(opposite)
    merged = list(_merged(was, sides, members, rules))
    in_sides = Counter(one + other)
    return _text(_once(merged, {unit for unit in agreed if in_sides[unit] == 2}, rules))


def _already_has(side: list[str], other: list[str], base: list[str]) -> bool:
    """Whether a side took in the other's changes before, as when a commit is replayed twice."""
    now, theirs, was = Counter(side), Counter(other), Counter(base)
    if any(now[unit] > theirs[unit] for unit in was - theirs if unit.strip()):
        return False
    return holds(side, (unit for unit in other if unit in now or theirs[unit] > was[unit]))


def _merged(
    base: list[str], sides: tuple[BodyChanges, BodyChanges], members: Members, rules: Rules
) -> Iterator[str]:
    passages = {passage.start: passage for passage in _passages(sides)}
    first, second = (side.added for side in sides)
    covered = 0
    for at in range(len(base) + 1):
        if at in first or at in second:
            yield from stack(first.get(at, []), second.get(at, []), rules)
        if passage := passages.get(at):
            yield from _merged_passage(base, passage, sides, members, rules)
            covered = passage.end
        elif covered <= at < len(base):
            yield base[at]


def _passages(sides: tuple[BodyChanges, BodyChanges]) -> list[_Passage]:
    passages: list[_Passage] = []
    for change, side in sorted((c, n) for n, changes in enumerate(sides) for c in changes.replaced):
        if not passages or passages[-1].end <= change.start:
            passages.append(_Passage(change.start, change.end, ([], [])))
        elif passages[-1].end < change.end:
            passages[-1] = passages[-1]._replace(end=change.end)
        passages[-1].changes[side].append(change)
    return passages


def _merged_passage(
    base: list[str],
    passage: _Passage,
    sides: tuple[BodyChanges, BodyChanges],
    members: Members,
    rules: Rules,
) -> list[str]:
    for own, other in (passage.changes, passage.changes[::-1]):
        # A rewrite has already done what the other side's removal asks. An edit has not.
        only_removed = not any(change.units for change in other)
        is_rewrite = any(change.units and not change.is_edit for change in own)
        if not other or (only_removed and is_rewrite):
            return [unit for change in own for unit in change.units]
    first, second = (_as_left_by(base, passage, n, sides[n].added) for n in (0, 1))
    return resolve(base[passage.start : passage.end], first, second, members, rules)


def _as_left_by(
    base: list[str], passage: _Passage, side: int, added: dict[int, list[str]]
) -> list[str]:
    """One side's text of a passage. What it added inside is taken out of `added`."""
    starts = {change.start: change for change in passage.changes[side]}
    units = []
    covered = 0
    for at in range(passage.start, passage.end):
        units += added.pop(at, []) if at > passage.start else []
        if change := starts.get(at):
            units += change.units
            covered = change.end
        elif covered <= at:
            units.append(base[at])
    return units


def _once(units: list[str], agreed: set[str], rules: Rules) -> list[str]:
    """A record or section that both sides added stands once, wherever each of them put it."""
    twice = {unit for unit, times in Counter(units).items() if times > 1 and unit in agreed}
    if not twice:
        return units
    records = set(filter(rules.is_record, twice))
    units = [unit for unit, number in numbered(units) if number == 1 or unit not in records]
    units = _paragraphs_once(units, twice)
    # Deeper titles are often meant to repeat, under different parents.
    return under_one_heading(units, {h for unit in twice if (h := heading_of(unit)) and h[0] == 2})


def _paragraphs_once(units: list[str], twice: set[str]) -> list[str]:
    """The same sentence that both sides added under one heading stands once there."""
    kept: list[str] = []
    seen: set[str] = set()
    for unit in units:
        seen = set() if heading_of(unit) else seen
        is_sentence = unit[0].isalpha() and len(unit.split()) > 2
        if not (is_sentence and unit in twice and unit in seen):
            kept.append(unit)
        elif not kept[-1].strip():
            kept.pop()  # the blank line above it
        seen.add(unit)
    return kept


def _text(units: list[str]) -> str:
    pieces = []
    for above, unit in zip(["", *units], units, strict=False):
        if above.startswith(">") and is_callout(unit) and not above.endswith("\n\n"):
            pieces.append(f"{SEPARATOR}\n")
        pieces.append(unit)
    return "".join(pieces)
