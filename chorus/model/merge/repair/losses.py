"""Describes text that a later version of a note has lost, and narrows that to what may come back.

A `Loss` is two versions of the note, cut into units: `had` with the lost text, and `rest` without.

    had:  "We ship on Monday.", "The key is ghp_…"        rest:  "We ship soon."

To give up a unit is to take it out of `had`, so that it will not come back. In this example the
second unit holds a credential, and is given up. What is left to restore is the edit from "soon" to
"on Monday". `finding.py` makes a loss from three versions, and `restoring.py` merges it into the
note as it is by now.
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

Test = Callable[[str], bool]  # a question about one unit


class Loss(NamedTuple):
    """Lost text, given as the difference between two versions of a note."""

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
        """As `giving_up`, for units that someone has deleted since.

        A deleted heading is given up even if text below it is still to come back.
        """
        needed = self._fences(is_deleted)
        return self._without(lambda unit: unit not in needed and is_deleted(unit))

    def without_deleted_entries(self, is_deleted: Test, is_added_again: Test) -> "Loss":
        """The same loss, less the lost entries that someone has deleted since.

        Such an entry may be an edit of an older one in `rest`. `without_deleted` would put the
        older one into `had` in its place, whereas this leaves both out. If someone has added again
        an entry that only `rest` has, the loss is returned unchanged.
        """
        rest, had = set(units_of(self.rest)), units_of(self.had)
        deleted = {unit for unit in set(had) - rest if is_entry(unit) and is_deleted(unit)}
        if not deleted:
            return self
        replaced = rest - set(had)
        if any(is_entry(unit) and is_added_again(unit) for unit in replaced):
            return self
        return self._replace(had="".join(unit for unit in had if unit not in deleted))

    def keeping(self, is_wanted: Test) -> "Loss":
        """The same loss, whose restore does not delete the wanted units that only `rest` has."""
        rest = units_of(self.rest)
        only_in_rest = set(rest) - set(units_of(self.had))
        wanted = {unit for unit in only_in_rest if unit.strip() and is_wanted(unit)}
        if not wanted:
            return self
        return self._replace(rest="".join(unit for unit in rest if unit not in wanted))

    def _fences(self, is_given_up: Test) -> set[str]:
        """The `---` lines of the frontmatter, if a line between them is still to come back."""
        lost, head = set(self.lost_units()), units_of(self.had)[: lines_of_head(self.had)]
        is_needed = any(unit in lost and not is_given_up(unit) for unit in head[1:-1])
        return {head[0], head[-1]} if is_needed else set()

    def _headings(self, is_given_up: Test) -> Iterator[str]:
        """The lost headings above the units that are still to come back.

        A heading that `rest` has in other words is left out, since its section is still there.
        """
        lost, had = set(self.lost_units()), units_of(self.had)
        only_in_rest = set(units_of(self.rest)) - set(had)
        other_headings = [normalized(unit) for unit in only_in_rest if heading_of(unit)]
        above: dict[int, str] = {}  # the lost headings that the unit stands under, by level
        for unit in had[lines_of_head(self.had) :]:
            heading = heading_of(unit)
            if heading:  # It ends the sections of its own level and deeper.
                above = {level: title for level, title in above.items() if level < heading[0]}
            if unit not in lost:
                continue
            if not is_given_up(unit):
                yield from above.values()
            if heading and not is_reworded(unit, other_headings):
                above[heading[0]] = unit

    def _without(self, is_given_up: Test) -> "Loss":
        """Build `had` anew from `rest`, with each lost change less the units that are given up."""
        rest, had = units_of(self.rest), units_of(self.had)
        changes = []
        for hunk in lost_changes(rest, had):
            new = had[hunk.new_start : hunk.new_end]
            wanted = [unit for unit in new if not unit.strip() or not is_given_up(unit)]
            if wanted == new:
                changes.append((hunk, new))
            elif any(map(str.strip, wanted)):
                old = rest[hunk.start : hunk.end]
                changes.append((hunk, _with_old_text_back(old, new, is_given_up)))
        return self._replace(had=partly_restored(rest, had, changes))

    def without_credentials(self) -> "Loss":
        """The same loss, less each entry, block or paragraph that holds a credential."""
        unsafe = set(_units_with_credentials(self.had))
        return self._without(unsafe.__contains__) if unsafe else self


def _with_old_text_back(old: list[str], new: list[str], is_given_up: Test) -> list[str]:
    """The new units, with each one that is given up replaced by the old text that it changed."""
    # Each new unit has a slot in the result. That of a given-up one starts empty.
    slots = [[] if unit.strip() and is_given_up(unit) else [unit] for unit in new]
    given_up = {at: normalized(new[at]) for at, slot in enumerate(slots) if not slot}
    compared = [compared_part(normalized(unit)) for unit in new]
    given_up_words = list(given_up.values())

    def index_of_edit(old_unit: str) -> int | None:
        """The index of the given-up unit that is an edit of this old one, if any is."""
        words = normalized(old_unit)
        # A long addition makes a line less like its own edit than like its neighbours.
        for at, new_words in given_up.items():
            if new_words.startswith(words):
                return at
        if not is_reworded(old_unit, given_up_words):
            return None
        likeness = Indel.normalized_similarity
        _, _, most_alike = process.extractOne(compared_part(words), compared, scorer=likeness)
        return most_alike if most_alike in given_up else None

    for unit in filter(str.strip, old):
        index = index_of_edit(unit)
        if index is not None:
            slots[index].append(unit)
    return [unit for slot in slots for unit in slot]


def loss_of_units(had: str, is_lost: Test) -> Loss:
    """The loss of just these units of a note."""
    units = units_of(had)
    return Loss("".join(units), "".join(unit for unit in units if not is_lost(unit)))


def lost_changes(rest: list[str], had: list[str]) -> Iterator[Hunk]:
    """The lost changes, as hunks. Entries added below a changed passage get their own hunk."""
    for hunk in diff(rest, had):
        old = rest[hunk.start : hunk.end]
        old_stamps = {entry.signature for entry in map(parse_entry, old) if entry}
        cut = hunk.new_end  # It moves up to where the new entries at the hunk's end begin.
        while cut > hunk.new_start and _is_new_entry_or_blank(had[cut - 1], old_stamps):
            cut -= 1
        ends_in_entries = any(map(str.strip, had[cut : hunk.new_end]))
        has_other_changes = bool(old) or cut > hunk.new_start
        if ends_in_entries and has_other_changes:
            yield hunk._replace(new_end=cut)
            yield Hunk(hunk.end, hunk.end, cut, hunk.new_end)
        else:
            yield hunk


def _is_new_entry_or_blank(unit: str, old_stamps: set[tuple[str, str, str]]) -> bool:
    entry = parse_entry(unit)
    return entry.signature not in old_stamps if entry else not unit.strip()


def partly_restored(rest: list[str], had: list[str], changes: list[tuple[Hunk, list[str]]]) -> str:
    """The text of `rest` with some of the changes that lead to `had`.

    Each change is a hunk of `rest`, with the units that take its place.
    """
    units: list[str] = []
    done = 0
    for hunk, new in changes:
        units += rest[done : hunk.start] + new
        done = hunk.end
    units += rest[done:]
    return "".join(_without_passages_now_in_entries(units, rest, had))


def _without_passages_now_in_entries(
    units: list[str], rest: list[str], had: list[str]
) -> list[str]:
    """Drop each passage of `rest` whose words the restored `units` now have as an entry.

    When two members created one note, the merge turns the second's passage into an entry. Where
    that entry is restored, that passage goes, or its words would stand twice.
    """
    restored = set(units) - set(rest)
    entry_texts = {without_tick_or_stamp(normalized(unit)) for unit in restored if is_entry(unit)}
    replaced = set(rest) - set(had)

    def is_replaced_or_blank(unit: str) -> bool:
        if not unit.strip():
            return True
        return unit in replaced and not heading_of(unit) and not is_entry(unit)

    head = lines_of_head("".join(units))
    kept = units[:head]
    for is_replaced, group in groupby(units[head:], is_replaced_or_blank):
        passage = list(group)
        words = normalized("".join(passage))
        if is_replaced and words in entry_texts:
            entry_texts.remove(words)
            kept += takewhile(lambda unit: not unit.strip(), passage)  # the blank lines above it
        else:
            kept += passage
    return kept


def _units_with_credentials(text: str) -> Iterator[str]:
    """The units that hold a credential, and the rest of their paragraph, where it may go on."""
    unsafe_lines = {credential.line for credential in find_credentials(with_plain_endings(text))}
    if not unsafe_lines:
        return
    line = 1  # on which the unit starts
    in_unsafe_paragraph = False
    for unit in units_of(text):
        next_line = line + unit.count("\n")
        ends_paragraph = not unit.strip() or is_item(unit) or unit.startswith(("#", "---\n"))
        if ends_paragraph:
            in_unsafe_paragraph = False
        has_credential = not unsafe_lines.isdisjoint(range(line, next_line))
        if has_credential or in_unsafe_paragraph:
            yield unit
        if has_credential and not is_entry(unit):  # An entry's unit has all its lines already.
            in_unsafe_paragraph = True
        line = next_line
