"""Brings lost text back into a note, by a three-way merge with what the note says by now."""

from collections import Counter
from itertools import groupby

from chorus.model.markdown.conflicts import find_conflicts
from chorus.model.markdown.entries import parse_entry
from chorus.model.merge.creators import speaks_for_itself
from chorus.model.merge.diff import Hunk
from chorus.model.merge.note import merge_note
from chorus.model.merge.repair.comparing import (
    lines_of_head,
    normalized,
    units_of,
    without_tick_or_stamp,
)
from chorus.model.merge.repair.finding import find_loss
from chorus.model.merge.repair.losses import Loss, loss_of_units, lost_changes, partly_restored
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle
from chorus.model.note import Note

_TRIAL_MERGES = 50


def bring_back(loss: Loss, now: Side, member: str, style: MergeStyle) -> str:
    """Put the lost text into the note as it is now. A passage changed since becomes a conflict.

    `member` wrote the lost text. What is already back is not added again.
    """
    still = (
        find_loss(loss.rest, loss.had, now.text)
        if loss.rest
        else _uncredited(loss, now.text, member)
    )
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


def _uncredited(loss: Loss, now: str, member: str) -> Loss:
    """A lost note, less each passage that stands whole in an entry of its writer or its author.

    When two members created one note, the merge turns the second's text into such entries.
    """
    had, writers = units_of(loss.had), {member, Note("", loss.had).author}
    entries = [
        without_tick_or_stamp(normalized(unit))
        for unit in set(units_of(now)) - set(had)
        if (entry := parse_entry(unit)) and entry.member in writers
    ]
    if not entries:
        return loss
    credited = " \n ".join(["", *entries, ""])
    head = lines_of_head(loss.had)
    kept = had[:head]
    for stays, group in groupby(had[head:], speaks_for_itself):
        passage = list(group)
        words = normalized("".join(passage))
        # A few words may stand in an entry by chance.
        is_back = not stays and words.count(" ") >= 2 and f" {words} " in credited
        kept += ["\n"] if is_back else passage
    return Loss("".join(kept), "")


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
