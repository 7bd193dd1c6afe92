"""Brings lost text back into a note, by a three-way merge with what the note says by now."""

from collections import Counter

from chorus.model.markdown.conflicts import find_conflicts
from chorus.model.merge.diff import Hunk
from chorus.model.merge.note import merge_note
from chorus.model.merge.repair.comparing import (
    lines_of_head,
    newly_credited_lines,
    normalized,
    units_of,
)
from chorus.model.merge.repair.finding import find_loss
from chorus.model.merge.repair.losses import Loss, loss_of_units, lost_changes, partly_restored
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle

_TRIAL_MERGES = 50


def bring_back(loss: Loss, now: Side, member: str, style: MergeStyle) -> str:
    """Put the lost text into the note as it is now. A passage changed since becomes a conflict.

    `member` wrote the lost text. What is already back is not added again.
    """
    still: Loss | None
    if loss.rest:
        still = find_loss(loss.rest, loss.had, now.text)
    else:
        credited = newly_credited_lines(loss.had, now.text)
        head = set(units_of(loss.had)[: lines_of_head(loss.had)])
        still = loss.giving_up(lambda unit: unit not in head and normalized(unit) in credited)
    if still is None or (not still.rest and _shows_all(now.text, still.had)):
        return now.text
    sides = now._replace(time=1), Side(still.had, member, 0)
    merged = merge_note(still.rest, *sides, style)
    in_both = set(map(normalized, units_of(now.text))) & set(map(normalized, units_of(still.had)))
    if gone := in_both.difference(map(normalized, units_of(merged))):
        shown = normalized(merged)
        if any(words not in shown for words in gone):  # So merge only the additions.
            lost = set(still.lost_units())
            return merge_note(loss_of_units(still.had, lost.__contains__).rest, *sides, style)
    return merged


def _shows_all(text: str, other: str) -> bool:
    """Whether a text has every unit of the other, as often, in whatever order."""
    has, wanted = (Counter(filter(None, map(normalized, units_of(each)))) for each in (text, other))
    return wanted <= has


def bring_back_undisputed(loss: Loss, now: Side, member: str, style: MergeStyle) -> str:
    """As `bring_back`, but leaving out each passage that would become a conflict."""
    known = {
        conflict.versions for text in (now.text, loss.had) for conflict in find_conflicts(text)
    }
    rest, had = units_of(loss.rest), units_of(loss.had)

    def merged(pieces: list[Hunk]) -> str | None:
        changes = [(piece, had[piece.new_start : piece.new_end]) for piece in sorted(pieces)]
        text = bring_back(Loss(partly_restored(rest, had, changes), loss.rest), now, member, style)
        return text if all(found.versions in known for found in find_conflicts(text)) else None

    pieces = list(lost_changes(rest, had))
    if (text := merged(pieces)) is not None:
        return text
    additions = [piece for piece in pieces if piece.start == piece.end]
    trials = [[piece] for piece in pieces]
    if merged(additions) is not None:
        trials = [additions, *([piece] for piece in pieces if piece not in additions)]
    chosen: list[Hunk] = []
    best = now.text
    for trial in trials[:_TRIAL_MERGES]:
        if trial and (text := merged(chosen + trial)) is not None:
            chosen, best = chosen + trial, text
    return best
