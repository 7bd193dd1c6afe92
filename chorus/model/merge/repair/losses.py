"""Describes text that a later version of a note has lost, and narrows that to what may come back.

A `Loss` is two versions of the note, cut into units: `had` with the lost text, and `rest` without.

    had:  "We ship on Monday.", "The key is ghp_…"        rest:  "We ship soon."

To give up a unit is to take it out of `had`, so that it will not come back. Here the key is given
up, and what is left to restore is the edit from "soon" to "on Monday". `finding.py` makes a loss
from three versions, and `restoring.py` merges it into the note as it is by now.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from chorus.model.credentials.detector import find_credentials
from chorus.model.markdown.entries import parse_entry
from chorus.model.merge.diff import Hunk, diff
from chorus.model.merge.line_endings import with_plain_endings
from chorus.model.merge.repair.comparing import (
    compared_part,
    is_reworded,
    lines_of_head,
    normalized,
    units_of,
    without_tick_or_stamp,
)
from chorus.model.merge.units import heading_of, is_entry, is_item

Test = Callable[[str], bool]


class Loss(NamedTuple):
    had: str  # the note with the lost text that may come back
    rest: str  # the same without that text; empty if nothing of the note was kept

    def lost_units(self) -> list[str]:
        """The lines, entries and code blocks that are gone."""
        lacking = Counter(units_of(self.had)) - Counter(units_of(self.rest))
        return [unit for unit in lacking.elements() if unit.strip()]

    def giving_up(self, is_given_up: Test) -> "Loss":
        """The same loss, less the units that must not come back.

        What is still lost keeps its headings and the lines around its frontmatter. Without them
        it would come back in another section, or a property as text.
        """
        needed = {*self._fences(is_given_up), *self._headings(is_given_up)}
        return self._without(lambda unit: unit not in needed and is_given_up(unit))

    def without_deleted(self, is_deleted: Test) -> "Loss":
        """As `giving_up`, for units that someone has deleted since. Such a heading stays out."""
        needed = self._fences(is_deleted)
        return self._without(lambda unit: unit not in needed and is_deleted(unit))

    def without_deleted_entries(self, is_deleted: Test, is_added_again: Test) -> "Loss":
        """The same loss, less the lost entries that someone has deleted since.

        Unlike `without_deleted`, this does not put back an entry whose place such a one had taken,
        unless someone has added that again.
        """
        rest, had = set(units_of(self.rest)), units_of(self.had)
        deleted = {unit for unit in set(had) - rest if is_entry(unit) and is_deleted(unit)}
        if not deleted or any(is_entry(u) and is_added_again(u) for u in rest - set(had)):
            return self
        return self._replace(had="".join(unit for unit in had if unit not in deleted))

    def _fences(self, is_given_up: Test) -> set[str]:
        """The `---` lines of the frontmatter, if a line between them is still to come back."""
        lost, head = set(self.lost_units()), units_of(self.had)[: lines_of_head(self.had)]
        is_needed = any(unit in lost and not is_given_up(unit) for unit in head[1:-1])
        return {head[0], head[-1]} if is_needed else set()

    def _headings(self, is_given_up: Test) -> Iterator[str]:
        """The lost headings above the units that are still to come back."""
        lost, had = set(self.lost_units()), units_of(self.had)
        replaced = [normalized(u) for u in set(units_of(self.rest)) - set(had) if heading_of(u)]
        above: dict[int, str] = {}  # by level
        for unit in had[lines_of_head(self.had) :]:
            heading = heading_of(unit)
            if heading:
                above = {level: title for level, title in above.items() if level < heading[0]}
            if unit in lost and not is_given_up(unit):
                yield from above.values()
            if heading and unit in lost and not is_reworded(unit, replaced):
                above[heading[0]] = unit

    def _without(self, is_given_up: Test) -> "Loss":
        rest, had = units_of(self.rest), units_of(self.had)
        kept = []
        for hunk in lost_changes(rest, had):
            new = had[hunk.new_start : hunk.new_end]
            wanted = [unit for unit in new if not unit.strip() or not is_given_up(unit)]
            if wanted == new or any(map(str.strip, wanted)):
                old = rest[hunk.start : hunk.end]
                kept.append(
                    (hunk, new if wanted == new else _with_old_text_back(old, new, is_given_up))
                )
        return self._replace(had=partly_restored(rest, had, kept))

    def without_credentials(self) -> "Loss":
        """The same loss, less each entry, block or paragraph that holds a credential."""
        unsafe = set(_units_with_credentials(self.had))
        return self._without(unsafe.__contains__) if unsafe else self


def _with_old_text_back(old: list[str], new: list[str], is_given_up: Test) -> list[str]:
    """The new units, with each one that is given up replaced by the old text that it changed."""
    places = [[] if unit.strip() and is_given_up(unit) else [unit] for unit in new]
    starts = [compared_part(normalized(unit)) for unit in new]
    given_up = {at: normalized(new[at]) for at, place in enumerate(places) if not place}
    candidates = list(given_up.values())
    for unit in filter(str.strip, old):
        words = normalized(unit)
        # A long addition makes a line less like its own edit than like its neighbours.
        extended = next((at for at, longer in given_up.items() if longer.startswith(words)), None)
        if extended is not None:
            places[extended].append(unit)
        elif is_reworded(unit, candidates):
            likeness = Indel.normalized_similarity
            _, _, at = process.extractOne(compared_part(words), starts, scorer=likeness)
            if at in given_up:
                places[at].append(unit)
    return [unit for place in places for unit in place]


def loss_of_units(had: str, is_lost: Test) -> Loss:
    """The loss of just these units of a note."""
    units = units_of(had)
    return Loss("".join(units), "".join(unit for unit in units if not is_lost(unit)))


def lost_changes(rest: list[str], had: list[str]) -> Iterator[Hunk]:
    """The lost changes, as hunks. Entries added below a changed passage get their own hunk."""
    for hunk in diff(rest, had):
        stamps = {
            entry.signature for entry in map(parse_entry, rest[hunk.start : hunk.end]) if entry
        }
        cut = hunk.new_end
        while cut > hunk.new_start and _is_new_entry_or_blank(had[cut - 1], stamps):
            cut -= 1
        has_entries = any(map(str.strip, had[cut : hunk.new_end]))
        if has_entries and (hunk.start < hunk.end or cut > hunk.new_start):
            yield hunk._replace(new_end=cut)
            yield Hunk(hunk.end, hunk.end, cut, hunk.new_end)
        else:
            yield hunk


def _is_new_entry_or_blank(unit: str, old_stamps: set[tuple[str, str, str]]) -> bool:
    entry = parse_entry(unit)
    return entry.signature not in old_stamps if entry else not unit.strip()


def partly_restored(rest: list[str], had: list[str], changes: list[tuple[Hunk, list[str]]]) -> str:
    """The text of `rest` with some of the changes that lead to `had`.

    When two members created one note, the merge turns the second's passage into an entry. Where
    that entry is restored, that passage goes, or its words would stand twice.
    """
    units: list[str] = []
    done = 0
    for hunk, new in changes:
        units += rest[done : hunk.start] + new
        done = hunk.end
    units += rest[done:]
    credited = {
        without_tick_or_stamp(normalized(entry))
        for entry in set(units) - set(rest)
        if is_entry(entry)
    }
    replaced = set(rest) - set(had)

    def is_replaced_or_blank(unit: str) -> bool:
        return not unit.strip() or (
            unit in replaced and not heading_of(unit) and not is_entry(unit)
        )

    head = lines_of_head("".join(units))
    kept = units[:head]
    for is_replaced, group in groupby(units[head:], is_replaced_or_blank):
        passage = list(group)
        words = normalized("".join(passage))
        if is_replaced and words in credited:
            credited.remove(words)
            passage = list(takewhile(lambda unit: not unit.strip(), passage))
        kept += passage
    return "".join(kept)


def _units_with_credentials(text: str) -> Iterator[str]:
    """The units that hold a credential, and the rest of their paragraph, where it may go on."""
    lines = {found.line for found in find_credentials(with_plain_endings(text))}
    first, in_paragraph = 1, False
    for unit in units_of(text) if lines else ():
        following = first + unit.count("\n")
        starts_anew = not unit.strip() or is_item(unit) or unit.startswith(("#", "---\n"))
        is_found = not lines.isdisjoint(range(first, following))
        if is_found or (in_paragraph and not starts_anew):
            yield unit
        in_paragraph = (is_found and not is_entry(unit)) or (in_paragraph and not starts_anew)
        first = following
