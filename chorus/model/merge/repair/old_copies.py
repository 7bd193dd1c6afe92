"""Detects that an editor saved an outdated copy of a note over newer changes.

Unlike ordinary editing, such a save takes back the note's latest changes, all of them and exactly,
and adds new typing. Sync's `removals/removed_text.py` uses this to find accidental removals.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from typing import NamedTuple

from chorus import lazy
from chorus.model.markdown.entries import parse_entry
from chorus.model.merge.diff import diff
from chorus.model.merge.repair.comparing import is_reworded, normalized, units_of
from chorus.model.merge.repair.finding import find_loss
from chorus.model.merge.repair.losses import Loss, loss_of_units
from chorus.model.merge.units import is_callout, is_entry
from chorus.model.note import Note
from chorus.model.patches import changed_parts

# Tools change these lines on every save, so they tell nothing of who saw what.
_DATE_OF_CHANGE = lazy.pattern(r"(?:updated|modified):", re.IGNORECASE)


class LineEffect(NamedTuple):
    """What a change did to a note's lines, each as `normalized` gives it."""

    brought: Counter[str]
    took: Counter[str]


class EarlierChange(NamedTuple):
    """One earlier change of the note. Its parts are worked out only if they are needed."""

    id: str
    effect: Callable[[], LineEffect]
    # The ids of the revisions that an editor has surely seen, if it has seen this one.
    earlier: Callable[[], Set[str]]
    is_own_typing: bool  # typed in the same editor, which cannot have missed it
    is_typed_here: bool  # surely made in the same clone, and not on a phone
    is_meant: Callable[[], bool]  # whether its removals were on purpose, as far as is known


class OldCopy(NamedTuple):
    loss: Loss
    has_typing: bool


def effect_of(old: bytes | None, new: bytes) -> LineEffect:
    """The lines that a change added and removed.

    For a new note only its entries count, since an editor may make the rest from a template.
    """
    if old is None:
        return LineEffect(_count("".join(filter(is_entry, units_of(_text(new))))), Counter())
    parts = list(changed_parts(old, new))
    was = _count("\n".join(_text(part.old) for part in parts))
    now = _count("\n".join(_text(part.new) for part in parts))
    return LineEffect(now - was, was - now)


def find_old_copy(
    before: str,
    after: str,
    revisions: Sequence[EarlierChange],
    versions: Iterable[str],
    moved_away: set[str],
) -> OldCopy | None:
    """Check whether the save from `before` to `after` went back to an earlier version.

    `revisions` led to `before`, newest first. `versions` are what the note has lately been on
    the editor's machine, where that is known. `moved_away` holds the words of the units that the
    same save added, in any note.
    """
    was, now = _count(before), _count(after)
    save = LineEffect(now - was, was - now)
    undone = _undone(save, revisions) if save.took else None
    if save.took and (undone is None or undone.brought != save.took):
        undone = _undone_since_version(was, now, versions, revisions) or undone
    if undone is None:
        return None
    lost, returned = undone
    typing = list((save.brought - returned).elements())
    moved = (
        unit for unit in units_of(before) if normalized(unit) in moved_away or is_callout(unit)
    )
    # A conflict that is gone was settled, and text that stands elsewhere was moved.
    gone = lost - _count("".join(moved))
    if not _is_accident(gone, save.took - lost, typing, _lines_typed_over(before, after)):
        return None
    loss = find_loss(
        after,
        before,
        after,
        is_kept=lambda unit: normalized(unit) in moved_away or not _count(unit) & lost,
        was_removed=lambda unit: _was_removed(_count(unit) - was, returned, revisions),
    )
    return loss and OldCopy(loss, bool(typing) or _date_went_back(before, after))


def others_text_taken(
    before: str,
    after: str,
    revisions: Sequence[EarlierChange],
    moved_away: set[str],
    entries: set[str],
) -> Loss:
    """Find what a save took out besides these entries, of what came from other clones.

    The save may be an old copy that only its own clone can recognise. Whoever restores it must
    get back the same.
    """
    was, now = units_of(before), units_of(after)
    took = _count(before) - _count(after)
    from_others: set[str] = set()
    for revision in reversed(revisions):
        brought = revision.effect().brought.keys() & took.keys()
        is_own = revision.is_own_typing and revision.is_typed_here
        from_others = from_others - brought if is_own else from_others | brought
    edited: set[str] = set()
    for hunk in diff(was, now):
        old = [u for u in was[hunk.start : hunk.end] if u.strip() and not is_callout(u)]
        new = [normalized(unit) for unit in now[hunk.new_start : hunk.new_end] if unit.strip()]
        if len(old) == len(new):
            edited.update(normalized(unit) for unit in old if is_reworded(unit, new))

    def is_kept(unit: str) -> bool:
        is_taken = not from_others.isdisjoint(_count(unit))
        is_elsewhere = normalized(unit) in moved_away or normalized(unit) in edited
        return unit not in entries and (is_elsewhere or not is_taken)

    loss = find_loss(after, before, after, is_kept=is_kept, was_removed=lambda unit: False)
    return loss or loss_of_units(before, entries.__contains__)


def _was_removed(
    lines: Counter[str], returned: Counter[str], revisions: Sequence[EarlierChange]
) -> bool:
    """Whether someone had deleted these lines on purpose, before the old copy brought them back."""

    def is_deleted(line: str) -> bool:
        for revision in revisions:
            brought, took = revision.effect()
            if (line in brought or line in took) and revision.is_meant():
                return line in took
        return False

    return lines <= returned and all(map(is_deleted, lines))


def _undone(save: LineEffect, revisions: Iterable[EarlierChange]) -> LineEffect | None:
    """The combined effect of the revisions that the save took back, or None if there are none."""
    total = LineEffect(Counter(), Counter())
    seen: set[str] = set()
    furthest = None
    is_own_typing = True
    for revision in (each for each in revisions if each.id not in seen):
        effect = revision.effect()
        brought, took = total.brought + effect.brought, total.took + effect.took
        further = LineEffect(brought - took, took - brought)
        if further.brought - save.took:  # The save has kept something of this revision.
            seen |= revision.earlier()
            continue
        total = further
        is_own_typing &= revision.is_own_typing or not effect.brought
        if total.brought and total.took <= save.brought and not is_own_typing:
            furthest = total
    return furthest


def _undone_since_version(
    was: Counter[str],
    now: Counter[str],
    versions: Iterable[str],
    revisions: Sequence[EarlierChange],
) -> LineEffect | None:
    """As `_undone`, by finding the very version that the save only adds to."""
    kept = was & now
    version = next((each for each in map(_count, versions) if kept <= each <= now), None)
    if version is None:
        return None
    own_typing: Counter[str] = Counter()
    for revision in revisions:
        own_typing.update(revision.effect().brought if revision.is_own_typing else ())
    return LineEffect(was - version, version - was) if was - version - own_typing else None


def _count(text: str) -> Counter[str]:
    lines = (line for line in text.split("\n") if not _DATE_OF_CHANGE.match(line))
    return Counter(filter(None, map(normalized, lines)))


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _is_accident(
    gone: Counter[str], older: Counter[str], typing: list[str], in_place: set[str]
) -> bool:
    """Whether the removal of `gone` looks like an accident, and not a deletion or a rewording.

    `older` holds the other lines that the save removed, which no undone revision had added.
    `in_place` holds the lines whose place a typed line has taken.
    """
    if older.total() > len(typing):
        return False  # A whole passage was deleted, and the newest lines happened to be in it.
    joined = " ".join(typing)
    rewrapped = [words for words in gone if words in joined]
    # One typed line can be the edit of only one other.
    edited = [words for words in gone if words not in joined and _is_edited(words, typing)]
    if len(rewrapped) + min(len(edited), len(typing)) == len(gone):
        return False
    # Where other lines are gone too, a like line in another place is more likely new.
    edited = [words for words in edited if words in in_place]
    return (len(rewrapped) + min(len(edited), len(typing))) * 2 < len(gone)


def _lines_typed_over(before: str, after: str) -> set[str]:
    was, now = (list(filter(None, map(normalized, text.split("\n")))) for text in (before, after))
    replacements = (hunk for hunk in diff(was, now) if hunk.new_start < hunk.new_end)
    return {words for hunk in replacements for words in was[hunk.start : hunk.end]}


def _is_edited(words: str, typing: list[str]) -> bool:
    if entry := parse_entry(words):
        return any(
            other.signature == entry.signature for other in filter(None, map(parse_entry, typing))
        )
    return is_reworded(words, typing)


def _date_went_back(before: str, after: str) -> bool:
    """Nobody sets `updated` back by hand, so that shows an old copy even without typing."""
    was, now = Note("", before).updated, Note("", after).updated
    return was is not None and now is not None and now < was
