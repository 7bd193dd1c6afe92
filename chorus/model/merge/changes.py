"""What one side did to the base, in steps so small that neighbours do not collide."""

from collections import Counter
from typing import NamedTuple

from chorus.model.merge.diff import Hunk, between, diff
from chorus.model.merge.pairing import likeness, pair_up
from chorus.model.merge.units import Rules, has_words, heading_of, is_callout


class Replacement(NamedTuple):
    """`base[start:end]` became `units`. A removal is always of one unit."""

    start: int
    end: int
    units: list[str]
    is_edit: bool = False  # one unit became another that is like it


class BodyChanges:
    def __init__(self, base: list[str], side: list[str], rules: Rules, agreed: set[str]) -> None:
        """`agreed` are the units that both sides have and the base has not."""
        self._base, self._side, self._rules, self._agreed = base, side, rules, agreed
        self.added: dict[int, list[str]] = {}  # by the base unit that they stand before
        self.replaced: list[Replacement] = []
        hunks = diff(base, side)
        self.moved = self._moved(hunks)
        for hunk in hunks:
            self._take(hunk)

    def _moved(self, hunks: list[Hunk]) -> dict[str, int]:
        """The units that only changed place, each with its place in the base."""
        gone = {self._base[i]: i for h in hunks for i in range(h.start, h.end)}
        come = [u for h in hunks for u in self._side[h.new_start : h.new_end] if u in gone]
        if not come:
            return {}
        before, after = Counter(self._base), Counter(self._side)
        return {u: gone[u] for u in come if before[u] == after[u] == 1 and has_words(u)}

    def _take(self, hunk: Hunk) -> None:
        for gap in between(pair_up(hunk, self._score), hunk):
            self._take_unpaired(gap)
            if gap.end < hunk.end:
                self.replaced.append(
                    Replacement(gap.end, gap.end + 1, [self._side[gap.new_end]], True)
                )

    def _score(self, i: int, j: int) -> float:
        old, new = self._base[i], self._side[j]
        if old in self.moved or new in self.moved:
            return 0
        score = likeness(old, new, self._rules)
        return score + 1 if score and new in self._agreed else score

    def _take_unpaired(self, gap: Hunk) -> None:
        """Prose that gave way to prose was rewritten. The rest was removed or added."""
        start, end = self._prose(self._base, gap.start, gap.end)
        new_start, new_end = self._callout(gap) or self._prose(self._side, *gap[2:])
        if new_start < new_end and any(map(has_words, self._base[start:end])):
            self._remove(gap.start, start)
            self._add(start, gap.new_start, new_start)
            self.replaced.append(Replacement(start, end, self._side[new_start:new_end]))
            self._remove(end, gap.end)
            self._add(gap.end, new_end, gap.new_end)
        else:
            self._remove(gap.start, gap.end)
            self._add(gap.end, gap.new_start, gap.new_end)

    def _callout(self, gap: Hunk) -> tuple[int, int] | None:
        """A callout holds all that became of its passage. What stands beside it was added."""
        new = (at for at in range(*gap[2:]) if self._side[at] not in self.moved)
        return next(((at, at + 1) for at in new if is_callout(self._side[at])), None)

    def _prose(self, units: list[str], start: int, limit: int) -> tuple[int, int]:
        """The first run of prose in a stretch, up to a record or the next heading."""
        while start < limit and (not units[start].strip() or self._stands_alone(units[start])):
            start += 1
        end = start
        for at in range(start, limit):
            if self._stands_alone(units[at]) or (at > start and heading_of(units[at])):
                break
            end = at + 1 if units[at].strip() else end
        return start, end

    def _stands_alone(self, unit: str) -> bool:
        return unit in self.moved or self._rules.is_record(unit)

    def _remove(self, start: int, end: int) -> None:
        self.replaced += [Replacement(at, at + 1, []) for at in range(start, end)]

    def _add(self, at: int, start: int, end: int) -> None:
        if start < end:
            self.added.setdefault(at, []).extend(self._side[start:end])

    def rewrite_added(self, instead: dict[str, list[str]]) -> None:
        for at, units in self.added.items():
            self.added[at] = [new for unit in units for new in instead.get(unit, [unit])]

    def follow_moves(self, other: "BodyChanges") -> None:
        """What the other side did to a unit is done to it in the place where this side put it."""
        done = {at: change for change in other.replaced for at in range(change.start, change.end)}
        instead: dict[str, list[str]] = {}
        carried = set()
        for unit, at in self.moved.items():
            if change := done.get(at):
                instead[unit] = change.units if change.is_edit else []
                carried.update([at] if change.is_edit else [])
        self.rewrite_added(instead)
        other.replaced = [change for change in other.replaced if change.start not in carried]
        for unit in instead:
            other.moved.pop(unit, None)  # Where both moved it, it stays where the other put it.

    def drop_copies(self, other: "BodyChanges") -> None:
        """Where lines moved, one addition that both sides made can seem to be in two places."""
        if not (self.moved or other.moved):
            return
        places = {unit: at for at, units in other.added.items() for unit in units}
        places |= {unit: -1 for change in other.replaced for unit in change.units}
        for at, units in list(self.added.items()):
            written = set(filter(str.strip, units))
            if written and all(u in self._agreed and places.get(u, at) != at for u in written):
                del self.added[at]
