"""Joining what both sides added in one place. Each block stays whole, and a heading stands once."""

from collections.abc import Hashable
from itertools import groupby, takewhile
from typing import NamedTuple

from chorus.model.markdown.code import closing_fence
from chorus.model.merge.sides import numbered, weave
from chorus.model.merge.units import Rules, heading_of, holds, is_entry, is_item


class _Block(NamedTuple):
    gap: list[str]  # the blank lines before it
    units: list[str]
    side: int


class _Addition(NamedTuple):
    blocks: dict[Hashable, _Block]  # under a name that the other side's same block has too
    trail: list[str]  # the blank lines after it


def stack(first: list[str], second: list[str], rules: Rules, *, whole: bool = False) -> list[str]:
    """`whole` says that these are whole notes, where a block that both have is boilerplate."""
    if holds(first, second) and (any(map(str.strip, first)) or len(first) >= len(second)):
        return first
    if holds(second, first):
        return second
    if levels := [heading[0] for unit in first + second if (heading := heading_of(unit))]:
        return _stack_sections(first, second, min(levels), rules, whole)
    if _belongs_ahead(second, first) and not whole:
        first, second = second, first
    return _stack_blocks(first, second, rules, whole)


def _belongs_ahead(second: list[str], first: list[str]) -> bool:
    """What continues the text above must stay next to it, and an open fence swallows the rest."""
    if closing_fence("".join(first)) or closing_fence("".join(second)):
        return not closing_fence("".join(second))
    return _distance(second[0]) < _distance(first[0])


def _distance(unit: str) -> int:
    """How far an addition that starts with this unit is from being part of the text above."""
    if not unit.strip():
        return 3
    return 0 if unit[0] in " \t" else 1 + is_entry(unit)


def _stack_sections(
    first: list[str], second: list[str], level: int, rules: Rules, whole: bool
) -> list[str]:
    ours, theirs = _sections(first, level, 0), _sections(second, level, 1)
    for name in ours.blocks.keys() & theirs.blocks.keys():
        one, other = ours.blocks[name], theirs.blocks[name]
        if name is None:
            both = stack(one.gap + one.units, other.gap + other.units, rules, whole=whole)
            ours.blocks[name] = _Block([], both, 0)
        else:
            below = stack(one.units[1:], other.units[1:], rules, whole=whole)
            ours.blocks[name] = one._replace(units=[one.units[0], *below])
    names = weave(list(ours.blocks), list(theirs.blocks))
    return _joined(sorted(names, key=lambda name: name is not None), ours, theirs, spaced=True)


def _sections(units: list[str], level: int, side: int) -> _Addition:
    """What stands above the first heading is named None."""
    found = {at: h for at, unit in enumerate(units) if (h := heading_of(unit)) and h[0] == level}
    names: dict[int, Hashable] = dict(zip(found, numbered(found.values()), strict=True))
    above = next(at for at, unit in enumerate(units) if unit.strip())
    blocks, trail = _cut(units, [*([] if above in found else [above]), *found], side)
    return _Addition({names.get(at): block for at, block in blocks.items()}, trail)


def _stack_blocks(first: list[str], second: list[str], rules: Rules, whole: bool) -> list[str]:
    cuts = [_cut(units, _block_starts(units), side) for side, units in enumerate((first, second))]
    texts = [["".join(block.units) for block in blocks.values()] for blocks, _ in cuts]
    opening = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(*texts, strict=False))))
    all_shared = whole or all(map(is_item, texts[0] + texts[1]))
    additions = []
    for side, (blocks, trail) in enumerate(cuts):
        names = numbered(
            (text, None if all_shared or at < opening or rules.is_record(text) else side)
            for at, text in enumerate(texts[side])
        )
        additions.append(_Addition(dict(zip(names, blocks.values(), strict=True)), trail))
    ours, theirs = additions
    return _joined(weave(list(ours.blocks), list(theirs.blocks)), ours, theirs, spaced=whole)


def _block_starts(units: list[str]) -> list[int]:
    """Paragraphs are blocks, and so is each entry, and each item of a list that stands free."""
    starts = []
    for has_text, run in groupby(range(len(units)), key=lambda at: bool(units[at].strip())):
        in_list = True
        for count, at in enumerate(run if has_text else ()):
            in_list = is_entry(units[at]) or (in_list and (count > 0 or is_item(units[at])))
            follows_entry = count > 0 and is_entry(units[at - 1]) and units[at][0] not in " \t"
            if count == 0 or follows_entry or (in_list and is_item(units[at])):
                starts.append(at)
    return starts


def _cut(units: list[str], starts: list[int], side: int) -> tuple[dict[int, _Block], list[str]]:
    blocks = {}
    gap = units[: starts[0]]
    for start, limit in zip(starts, [*starts[1:], len(units)], strict=True):
        end = next(at for at in range(limit, start, -1) if units[at - 1].strip())
        blocks[start] = _Block(gap, units[start:end], side)
        gap = units[end:limit]
    return blocks, gap


def _joined(names: list[Hashable], ours: _Addition, theirs: _Addition, spaced: bool) -> list[str]:
    trails = (ours.trail, theirs.trail)
    units: list[str] = []
    last: _Block | None = None
    for name in names:
        block = ours.blocks.get(name) or theirs.blocks[name]
        gap = block.gap
        if last and last.side != block.side:
            one_list = is_item(last.units[0]) and is_item(block.units[0])
            ends_prose = is_entry(block.units[0]) and last.units[-1][0] not in " \t"
            gap = [] if one_list else gap or trails[last.side] or ["\n"] * (spaced or ends_prose)
        units += gap + block.units
        last = block
    return units + (max(trails, key=len) if not last or is_item(units[-1]) else trails[last.side])
