"""Detects that an editor saved an outdated copy of a note over newer changes.

Unlike ordinary editing, such a save takes back the note's latest changes, all of them and exactly,
and adds new typing. Sync's `removals/removed_text.py` uses this to find accidental removals.
It gives `find_old_copy` the note's history, and gets back a `Loss`, which `restoring.py` can bring
back. Where sync can only tell that a save removed entries, `others_text_taken` finds what else that
save may have lost.

Say alice has a note open while sync adds bob's line to it. She types a line and saves, and her
editor writes the text that it had loaded plus her line. That save removes just what bob added.

A revision is one earlier commit's change to the note, given as an `EarlierChange`. Versions are
compared as counts of their lines, so order plays no part, and `a <= b` says that `b` has every line
of `a`.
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

    brought: Counter[str]  # the lines that it added
    took: Counter[str]  # and those that it removed


class EarlierChange(NamedTuple):
    """One earlier change of the note. Its parts are worked out only if they are needed."""

    id: str
    effect: Callable[[], LineEffect]
    text: Callable[[], str]  # the note as this change left it
    is_start: bool  # it created the note, or gave it this path
    # The ids of the revisions that an editor has surely seen, if it has seen this one.
    earlier: Callable[[], Set[str]]
    is_own_typing: bool  # typed in the same editor, which cannot have missed it
    is_typed_here: bool  # surely made in the same clone, and not on a phone
    is_meant: Callable[[], bool]  # whether its removals were on purpose, as far as is known


class OldCopy(NamedTuple):
    """A save that went back to an earlier version."""

    loss: Loss
    has_typing: bool  # whether it also added new lines, or set the `updated` date back


def effect_of(old: bytes | None, new: bytes) -> LineEffect:
    """The lines that a change added and removed.

    For a new note only its entries count, since an editor may make the rest from a template.
    """
    if old is None:
        entries = "".join(filter(is_entry, units_of(_text(new))))
        return LineEffect(brought=_line_counts(entries), took=Counter())
    parts = list(changed_parts(old, new))
    old_lines = _line_counts("\n".join(_text(part.old) for part in parts))
    new_lines = _line_counts("\n".join(_text(part.new) for part in parts))
    return _effect(old_lines, new_lines)


def _effect(old_lines: Counter[str], new_lines: Counter[str]) -> LineEffect:
    return LineEffect(brought=new_lines - old_lines, took=old_lines - new_lines)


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
    lines_before, lines_after = _line_counts(before), _line_counts(after)
    save = _effect(lines_before, lines_after)
    if not save.took:
        return None
    undone = _undone(save, revisions)
    if undone is None or undone.brought != save.took:
        undone = _undone_since_version(lines_before, lines_after, versions, revisions) or undone
    if undone is None:
        return None
    # What the undone revisions had added is lost, and what they had removed has returned.
    lost, returned = _with_lines_set_back(undone, save, revisions)
    typing = list((save.brought - returned).elements())
    # A conflict that is gone was settled, and text that stands elsewhere was moved.
    moved_or_settled = (
        unit for unit in units_of(before) if normalized(unit) in moved_away or is_callout(unit)
    )
    gone = lost - _line_counts("".join(moved_or_settled))
    if not _is_accident(gone, save.took - lost, typing, _lines_typed_over(before, after)):
        return None

    # An old copy may also lack others' lines that history has before some that it does hold.
    reworded = _reworded_in_place(units_of(before), units_of(after), returned)
    missed = lost.keys() | (_added_by_others(save.took - lost, revisions) - reworded)

    def is_kept(unit: str) -> bool:
        return normalized(unit) in moved_away or missed.isdisjoint(_line_counts(unit))

    loss = _loss_of_save(before, after, is_kept, returned, revisions)
    if loss is None:
        return None
    return OldCopy(loss, has_typing=bool(typing) or _date_went_back(before, after))


def others_text_taken(
    before: str,
    after: str,
    revisions: Sequence[EarlierChange],
    moved_away: set[str],
    entries: set[str],
) -> Loss:
    """Return what a save lost: these `entries`, and other text that its editor had not typed.

    The save may be an old copy that only the clone which made it can recognise. Other clones see
    just that entries are gone, yet a restore there must bring back the same text. Text that the
    save moved or reworded is not lost. The other arguments are as in `find_old_copy`.
    """
    save = _effect(_line_counts(before), _line_counts(after))
    from_others = _added_by_others(save.took, revisions)
    effects = [revision.effect() for revision in revisions]
    once_removed = sum((effect.took for effect in effects), Counter[str]())
    reworded = _reworded_in_place(units_of(before), units_of(after), once_removed)
    undone = _undone(save, revisions)
    # Any other line that was once removed, and is back, has been typed anew.
    replaced = (took for brought, took in effects if brought & save.took)
    returned = save.brought & sum(replaced, undone.took if undone else Counter[str]())
    if undone and _line_counts("".join(entries)) <= undone.brought:
        # An editor that missed the entries missed these lines too, so it did not reword them.
        reworded -= undone.brought.keys()

    def is_kept(unit: str) -> bool:
        if unit in entries:
            return False
        if normalized(unit) in moved_away or normalized(unit) in reworded:
            return True
        return from_others.isdisjoint(_line_counts(unit))

    loss = _loss_of_save(before, after, is_kept, returned, revisions)
    return loss or loss_of_units(before, entries.__contains__)


def _loss_of_save(
    before: str,
    after: str,
    is_kept: Callable[[str], bool],
    returned: Counter[str],
    revisions: Sequence[EarlierChange],
) -> Loss | None:
    """The units that a save took out and that are not kept, and the deletions that it undid.

    A unit is not kept by standing in one that a restore deletes again, such as a settled conflict.
    """
    lines_before = _line_counts(before)

    def was_removed(unit: str) -> bool:
        return _was_removed(_beyond(_line_counts(unit), lines_before), returned, revisions)

    words_before = set(map(normalized, units_of(before)))
    added = (unit for unit in units_of(after) if normalized(unit) not in words_before)
    deleted_again = _line_counts("".join(filter(was_removed, added)))

    def stays(unit: str) -> bool:
        lines = _line_counts(unit).keys()
        would_go = bool(lines) and lines <= deleted_again.keys()
        return is_kept(unit) and not would_go

    # The saved text is both the old version that the changes started from, and the latest one.
    return find_loss(base=after, had=before, now=after, is_kept=stays, was_removed=was_removed)


def _added_by_others(lines: Counter[str], revisions: Sequence[EarlierChange]) -> set[str]:
    """Those of the lines that were last added by anything but typing in this clone's editor.

    A line that the note did not start with, and that no revision added, was written while a merge
    was open. It counts as another's, since it is safer to bring back one line too many.
    """
    if not revisions:
        return set()
    start = next((revision for revision in revisions if revision.is_start), revisions[-1])
    from_others = lines.keys() - _line_counts(start.text()).keys()
    for revision in reversed(revisions):
        added = revision.effect().brought.keys() & lines.keys()
        if revision.is_own_typing and revision.is_typed_here:
            from_others -= added
        else:
            from_others |= added
    return from_others


def _reworded_in_place(before: list[str], after: list[str], earlier: Counter[str]) -> set[str]:
    """The words of the units that were reworded, in passages that have no fewer units than before.

    Only newly typed words can be a rewording: not a unit that moved, and not one of the `earlier`
    lines, which the note once had.
    """
    not_typed = earlier.keys() | map(normalized, before)
    reworded: set[str] = set()
    for hunk in diff(before, after):
        old = [
            unit for unit in before[hunk.start : hunk.end] if unit.strip() and not is_callout(unit)
        ]
        new = [normalized(unit) for unit in after[hunk.new_start : hunk.new_end] if unit.strip()]
        if len(old) <= len(new):
            typed = [words for words in new if words not in not_typed]
            reworded.update(normalized(unit) for unit in old if is_reworded(unit, typed))
    return reworded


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

    return not _beyond(lines, returned) and all(map(is_deleted, lines))


def _beyond(few: Counter[str], many: Counter[str]) -> Counter[str]:
    """Return `few - many`. That operator goes through all of `many`, and this does not."""
    return Counter({line: count - many[line] for line, count in few.items() if count > many[line]})


def _undone(save: LineEffect, revisions: Iterable[EarlierChange]) -> LineEffect | None:
    """The combined effect of the revisions that the save took back, or None if there are none.

    It adds up revisions from the newest back, and returns the longest sum that the save reverses.
    One of them must have added lines that were not typed in this editor.
    """
    total = LineEffect(Counter(), Counter())
    seen_by_editor: set[str] = set()
    undone = None
    has_text_from_elsewhere = False
    for revision in revisions:
        if revision.id in seen_by_editor:
            continue
        effect = revision.effect()
        brought, took = total.brought + effect.brought, total.took + effect.took
        with_revision = LineEffect(brought - took, took - brought)
        if with_revision.brought - save.took:  # The save has kept something of this revision.
            seen_by_editor |= revision.earlier()
            continue
        total = with_revision
        if effect.brought and not revision.is_own_typing:
            has_text_from_elsewhere = True
        if has_text_from_elsewhere and total.brought and total.took <= save.brought:
            undone = total
    return undone


def _with_lines_set_back(
    undone: LineEffect, save: LineEffect, revisions: Iterable[EarlierChange]
) -> LineEffect:
    """Add to `undone` each other revision that replaced lines, if the save takes it back exactly.

    After a merge, history's order need not be the one in which an editor got the changes.
    """
    for revision in revisions:
        brought, took = revision.effect()
        is_replacement = brought and took and not revision.is_own_typing
        is_gone, is_back = brought <= save.took - undone.brought, took <= save.brought - undone.took
        if is_replacement and is_gone and is_back:
            undone = LineEffect(undone.brought + brought, undone.took + took)
    return undone


def _undone_since_version(
    before: Counter[str],
    after: Counter[str],
    versions: Iterable[str],
    revisions: Sequence[EarlierChange],
) -> LineEffect | None:
    """As `_undone`, by finding the version that the editor had loaded.

    That version has every line that the save kept, and the save only adds to it.
    """
    kept = before & after
    for version in map(_line_counts, versions):
        if kept <= version and version <= after:
            break
    else:
        return None
    own_typing: Counter[str] = Counter()
    for revision in revisions:
        if revision.is_own_typing:
            own_typing.update(revision.effect().brought)
    since_version = _effect(version, before)
    has_text_from_elsewhere = bool(since_version.brought - own_typing)
    return since_version if has_text_from_elsewhere else None


def _line_counts(text: str) -> Counter[str]:
    """Count a text's lines as `normalized` gives them, except blank ones and dates of change."""
    lines = (line for line in text.split("\n") if not _DATE_OF_CHANGE.match(line))
    return Counter(filter(None, map(normalized, lines)))


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _is_accident(
    gone: Counter[str], older: Counter[str], typing: list[str], in_place: set[str]
) -> bool:
    """Whether the removal of `gone` looks like an accident, and not a deletion or a rewording.

    `older` holds the other lines that the save removed, which no undone revision had added.
    `typing` holds the lines that it newly added, and `in_place` those that were typed over.
    """
    if older.total() > len(typing):
        return False  # A whole passage was deleted, and the newest lines happened to be in it.
    joined = " ".join(typing)
    rewrapped = [words for words in gone if words in joined]
    # One typed line can be the edit of only one other.
    edited = [words for words in gone if words not in joined and _is_edited(words, typing)]
    explained = len(rewrapped) + min(len(edited), len(typing))
    if explained == len(gone):
        return False
    # Where other lines are gone too, a similar line in another place is more likely new.
    edited_in_place = [words for words in edited if words in in_place]
    explained = len(rewrapped) + min(len(edited_in_place), len(typing))
    return explained < len(gone) / 2


def _lines_typed_over(before: str, after: str) -> set[str]:
    """The old lines in whose place the save has put other lines, rather than nothing."""
    old = list(filter(None, map(normalized, before.split("\n"))))
    new = list(filter(None, map(normalized, after.split("\n"))))
    typed_over: set[str] = set()
    for hunk in diff(old, new):
        if hunk.new_start < hunk.new_end:
            typed_over.update(old[hunk.start : hunk.end])
    return typed_over


def _is_edited(words: str, typing: list[str]) -> bool:
    """Whether a typed line is an edit of this one. For an entry, the same stamp is enough."""
    if entry := parse_entry(words):
        typed_entries = filter(None, map(parse_entry, typing))
        return any(typed.signature == entry.signature for typed in typed_entries)
    return is_reworded(words, typing)


def _date_went_back(before: str, after: str) -> bool:
    """Whether `updated` is now earlier. Nobody does that by hand, so it shows an old copy."""
    old_date, new_date = Note("", before).updated, Note("", after).updated
    return old_date is not None and new_date is not None and new_date < old_date
