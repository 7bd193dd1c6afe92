"""Brings lost text back into a note, by a three-way merge with what the note says by now.

A `Loss` has the note with the lost text, `had`, and without it, `rest`. With `rest` as the base,
the lost text is one side's change, and whatever has happened to the note since is the other's.

Sync calls it for work that a merge commit dropped, and for removals that are to be restored. It
returns the new text, and the caller writes it.
"""

from collections import Counter
from itertools import groupby

from chorus.model.markdown.conflicts import Version, find_conflicts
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
from chorus.model.merge.repair.doubled_text import has_doubled_text, without_doubled_text
from chorus.model.merge.repair.finding import find_loss
from chorus.model.merge.repair.losses import Loss, loss_of_units, lost_changes, partly_restored
from chorus.model.merge.sides import Side
from chorus.model.merge.style import MergeStyle
from chorus.model.note import Note

_TRIAL_MERGES = 50  # the most changes that are tried one by one


def bring_back(loss: Loss, now: Side, member: str, style: MergeStyle) -> str:
    """Put the lost text into the note as it is now. A passage changed since becomes a conflict.

    `member` wrote the lost text. What is already back is not added again.
    """
    if loss.rest:
        still_lost = find_loss(loss.rest, loss.had, now.text)
    else:  # The whole note was lost.
        still_lost = _uncredited(loss, now.text, member)
    if still_lost is None:
        return now.text
    if not still_lost.rest and _shows_all(now.text, still_lost.had):
        return now.text
    sides = now._replace(time=1), Side(still_lost.had, member, 0)  # The lost text is the earlier.
    merged = merge_note(still_lost.rest, *sides, style)
    if _drops_shared_text(merged, now.text, still_lost.had):
        # Merge again from a base that makes the lost text a mere addition.
        lost_units = set(still_lost.lost_units())
        base = loss_of_units(still_lost.had, lost_units.__contains__).rest
        merged = merge_note(base, *sides, style)
    return without_doubled_text(merged, now.text, still_lost.had)


def _drops_shared_text(merged: str, first: str, second: str) -> bool:
    """Whether the merged text lacks the words of a unit that both sides have."""
    in_both = set(map(normalized, units_of(first))) & set(map(normalized, units_of(second)))
    gone = in_both.difference(map(normalized, units_of(merged)))
    if not gone:
        return False
    all_words = normalized(merged)  # A unit may now be part of another, such as a conflict.
    return any(words not in all_words for words in gone)


def _uncredited(loss: Loss, now: str, member: str) -> Loss:
    """Return what is still missing of a note that was lost whole.

    When two members create one note, the merge turns the second's text into entries under their
    name. So a passage is left out as already back if `now` has it whole in a new entry by `member`
    or by the lost note's author.
    """
    had, writers = units_of(loss.had), {member, Note("", loss.had).author}
    entry_texts = []
    for unit in set(units_of(now)) - set(had):
        entry = parse_entry(unit)
        if entry and entry.member in writers:
            entry_texts.append(without_tick_or_stamp(normalized(unit)))
    if not entry_texts:
        return loss
    # The entries are joined so that a search matches only whole words, and within one entry.
    credited = " \n ".join(["", *entry_texts, ""])
    head = lines_of_head(loss.had)
    kept = had[:head]
    for needs_no_credit, group in groupby(had[head:], speaks_for_itself):
        passage = list(group)
        words = normalized("".join(passage))
        is_long_enough = words.count(" ") >= 2  # Fewer words may stand in an entry by chance.
        is_back = not needs_no_credit and is_long_enough and f" {words} " in credited
        kept += ["\n"] if is_back else passage
    return Loss("".join(kept), "")


def _shows_all(text: str, other: str) -> bool:
    """Whether a text has every unit of the other, as often, in whatever order."""
    present = Counter(filter(None, map(normalized, units_of(text))))
    wanted = Counter(filter(None, map(normalized, units_of(other))))
    return wanted <= present


def bring_back_undisputed(loss: Loss, now: Side, member: str, style: MergeStyle) -> str:
    """As `bring_back`, but leaving out each passage that would become a conflict.

    It tries all lost changes at once. Failing that, it adds one after another, and keeps those
    that make no new conflict, and put no conflict beside a paragraph that it shows.
    """
    old_conflicts = _conflicts_in(now.text) | _conflicts_in(loss.had)
    rest, had = units_of(loss.rest), units_of(loss.had)

    def restored(hunks: list[Hunk]) -> str | None:
        """The note with these lost changes back, or None if they cannot come back alone."""
        changes = [(hunk, had[hunk.new_start : hunk.new_end]) for hunk in sorted(hunks)]
        partial_loss = Loss(partly_restored(rest, had, changes), loss.rest)
        text = bring_back(partial_loss, now, member, style)
        if has_doubled_text(text, now.text, loss.had):
            return None
        return text if _conflicts_in(text) <= old_conflicts else None

    hunks = list(lost_changes(rest, had))
    if (text := restored(hunks)) is not None:
        return text
    # Where the pure additions fit together, they take only one of the trials.
    additions = [hunk for hunk in hunks if hunk.start == hunk.end]
    if restored(additions) is not None:
        trials = [additions] + [[hunk] for hunk in hunks if hunk not in additions]
    else:
        trials = [[hunk] for hunk in hunks]
    chosen: list[Hunk] = []
    best = now.text
    for trial in trials[:_TRIAL_MERGES]:
        if trial and (text := restored(chosen + trial)) is not None:
            chosen, best = chosen + trial, text
    return best


def _conflicts_in(text: str) -> set[tuple[Version, ...]]:
    return {conflict.versions for conflict in find_conflicts(text)}
