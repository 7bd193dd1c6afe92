"""Finds which of a side's changes to a note a later version does not show.

Sync uses it on merge commits and on saves that may be old copies. It is the first step in repairing
lost text: `losses.py` narrows what is found, and `restoring.py` brings that back.

`find_loss` goes through the side's changes, and undoes those that the later version lacks. The
side's text with and without them makes up the `Loss`. Units are compared by their "words", which
is what `normalized` leaves of them.
"""

from collections import Counter
from itertools import compress

from chorus.model.markdown.checkboxes import without_checkbox
from chorus.model.merge.diff import diff
from chorus.model.merge.repair.comparing import (
    is_reworded,
    normalized,
    units_of,
    without_tick_or_stamp,
)
from chorus.model.merge.repair.losses import Loss, Test


def find_loss(
    base: str,
    had: str,
    now: str,
    *,
    is_kept: Test = lambda unit: False,
    was_removed: Test = lambda unit: True,
) -> Loss | None:
    """Find the changes from `base` to `had` that `now` does not show.

    `had` is the side's version of the note, and `now` is the later one. `is_kept` says whether an
    added unit survives in some other form. `was_removed` says whether a unit that `had` lacks was
    taken out on purpose, and so should go again.
    """
    base_units, had_units = units_of(base), units_of(had)
    expected = Counter(map(normalized, had_units))
    present = Counter(map(normalized, units_of(now)))
    # `lacking` counts the units that `now` has less often than `had`, and `extra` those that it has
    # more often. `_take` subtracts from them as each change is accounted for.
    lacking, extra = expected - present, present - expected
    # A unit is not lost if `now` has it with another checkbox or with a stamp. A form that the base
    # had already does not count, since it shows that the side's change is missing.
    other_forms = set(map(without_tick_or_stamp, extra.keys() - map(normalized, base_units)))

    def is_lost(added_unit: str) -> bool:
        if not _take(lacking, added_unit):
            return False
        has_other_form = without_checkbox(normalized(added_unit)) in other_forms
        return not has_other_form and not is_kept(added_unit)

    def was_taken_out(unit: str) -> bool:
        """Whether the side removed this unit, on purpose, and did not only move it."""
        words = normalized(unit)
        if not words:
            return True
        is_lacking = extra[words] > 0 or not expected[words]
        return is_lacking and was_removed(unit)

    rest: list[str] = []
    done = 0
    for hunk in diff(base_units, had_units):
        new = had_units[hunk.new_start : hunk.new_end]
        lost_flags = [is_lost(unit) for unit in new]
        old = [unit for unit in base_units[hunk.start : hunk.end] if was_taken_out(unit)]
        rest += had_units[done : hunk.new_start] + _before_the_change(old, new, lost_flags, extra)
        done = hunk.new_end
    rest += had_units[done:]
    return None if rest == had_units else Loss("".join(had_units), "".join(rest))


def _take(counts: Counter[str], unit: str) -> bool:
    """Subtract one copy of the unit from the counts, and say whether there was one."""
    words = normalized(unit)
    if not words or counts[words] <= 0:
        return False
    counts[words] -= 1
    return True


def _before_the_change(
    old: list[str], new: list[str], lost_flags: list[bool], extra: Counter[str]
) -> list[str]:
    """One passage that changed from `old` to `new`, with the lost parts of that change undone.

    `lost_flags` marks the new units that the later version lacks. A removal is lost too, if the old
    unit is among the `extra` ones of the later version.
    """
    still_there_flags = [_take(extra, unit) for unit in old]
    if not any(lost_flags) and not any(still_there_flags):
        return new
    lost_words = [normalized(unit) for unit in compress(new, lost_flags)]
    new_words = [words for words in map(normalized, new) if words]
    if lost_words and len(lost_words) == len(new_words):  # All of the change is lost.
        return old
    put_back = []
    for unit, is_still_there in zip(old, still_there_flags, strict=True):
        if is_still_there or (unit.strip() and is_reworded(unit, lost_words)):
            put_back.append(unit)
    return put_back + _without_lost(new, lost_flags)


def _without_lost(units: list[str], lost_flags: list[bool]) -> list[str]:
    """The units that are not lost. The blank line above a lost unit is lost with it."""
    next_flags = [*lost_flags[1:], False]
    kept = []
    for unit, is_lost, next_is_lost in zip(units, lost_flags, next_flags, strict=False):
        is_blank_above_lost = next_is_lost and not unit.strip()
        if not is_lost and not is_blank_above_lost:
            kept.append(unit)
    return kept
