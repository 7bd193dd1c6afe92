"""Finds which of a side's changes to a note a later version does not show.

Sync uses it on merge commits and on saves that may be old copies.
"""

from collections import Counter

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

    `is_kept` vouches for an added unit that `now` has in another form. `was_removed` says
    whether a unit that `had` lacks was taken out on purpose, and so should go again.
    """
    was, has = units_of(base), units_of(had)
    expected, present = Counter(map(normalized, has)), Counter(map(normalized, units_of(now)))
    lacking, extra = expected - present, present - expected
    # Words that are there in another form are not lost, unless that is the form they had before.
    other_forms = set(map(without_tick_or_stamp, extra.keys() - map(normalized, was)))

    def was_taken_out(unit: str) -> bool:
        """Whether the side removed this unit, on purpose, and did not only move it."""
        words = normalized(unit)
        return not words or (was_removed(unit) if extra[words] else not expected[words])

    rest: list[str] = []
    done = 0
    for hunk in diff(was, has):
        new = has[hunk.new_start : hunk.new_end]
        missing = [
            _take(lacking, unit)
            and without_checkbox(normalized(unit)) not in other_forms
            and not is_kept(unit)
            for unit in new
        ]
        old = list(filter(was_taken_out, was[hunk.start : hunk.end]))
        rest += has[done : hunk.new_start] + _before_the_change(old, new, missing, extra)
        done = hunk.new_end
    rest += has[done:]
    return None if rest == has else Loss("".join(has), "".join(rest))


def _take(counts: Counter[str], unit: str) -> bool:
    """Count one copy of the unit off, if there is one."""
    words = normalized(unit)
    is_there = bool(words) and counts[words] > 0
    counts[words] -= is_there
    return is_there


def _before_the_change(
    old: list[str], new: list[str], missing: list[bool], extra: Counter[str]
) -> list[str]:
    """One changed passage, with those parts of the change undone that were lost."""
    lingering = [_take(extra, unit) for unit in old]
    if not any(missing) and not any(lingering):
        return new
    lost = [normalized(unit) for unit, is_lost in zip(new, missing, strict=True) if is_lost]
    if lost and len(lost) == sum(bool(normalized(unit)) for unit in new):
        return old
    replaced = [
        unit
        for unit, lingers in zip(old, lingering, strict=True)
        if lingers or (unit.strip() and is_reworded(unit, lost))
    ]
    # The blank line above a lost unit is lost with it.
    below = [*missing[1:], False]
    kept = [
        unit
        for unit, is_lost, next_is_lost in zip(new, missing, below, strict=False)
        if not is_lost and (unit.strip() or not next_is_lost)
    ]
    return replaced + kept
