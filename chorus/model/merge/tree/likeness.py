"""Compares two texts, to tell an edit of a block from a different block that took its place.

The merge uses it to match blocks, and to decide whether two edits may be blended.
"""

from collections import Counter
from functools import lru_cache

from rapidfuzz.distance import Indel

from chorus import lazy
from chorus.model.markdown.checkboxes import is_task
from chorus.model.markdown.entries import parse_entry
from chorus.model.merge.tree.nodes import split_marker
from chorus.model.merge.tree.tasks import subject_of
from chorus.model.merge.words import UNSPACED

# The least `shared_words` of two texts that count as such.
PARTLY_THE_SAME, MOSTLY_THE_SAME = 0.5, 0.75

_WORD = lazy.pattern(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_STRUCK = lazy.pattern(r"~~(?=\S).*?\S~~|~~\S~~")
_COMPARED_CHARS = 400  # from the start of each text
_KEPT_SHARE = 2 / 3  # of its words, that an edited block still has
_SHORT_TEXT = 12  # words; in so few, another number makes another statement
_MISSPELLED = 0.8  # Two words whose `shared_letters` is above this are spellings of one.


def is_edit(old: str, new: str) -> bool:
    """Whether `new` surely still speaks of the same thing, so that other changes apply to it.

    `Deploy on Friday morning` is an edit of `Deploy on Friday`. `Use port 81` is none of
    `Use port 80`.
    """
    old_words, new_words = words_of(old), words_of(new)
    removed, added = old_words - new_words, new_words - old_words
    if is_struck(old, new):
        return not removed
    if not old_words or not new_words:
        return False
    if is_task(old) and is_task(new):
        # One word can make another task, and a tick on the wrong one is a false statement.
        is_extended = not removed and not any(map(str.isdigit, added))
        return is_extended or _is_respelled(removed, added)
    old_count = old_words.total()
    if not removed:
        # One or two words may turn up by chance in a much longer text, unless it starts with them.
        return old_count > 2 or added.total() <= 3 or _content(new).startswith(_content(old))
    if not added:
        return new_words.total() * 3 >= old_count  # At least a third is left.
    has_other_number = any(map(str.isdigit, removed)) and any(map(str.isdigit, added))
    if has_other_number and old_count <= _SHORT_TEXT:
        return False
    kept_share = 1 - removed.total() / old_count
    return kept_share >= _KEPT_SHARE - 1e-9 or _is_respelled(removed, added)


def is_extension(old: str, new: str) -> bool:
    """Whether `new` is an edit that has replaced no word, but for correcting its spelling."""
    was, now = words_of(old), words_of(new)
    return is_edit(old, new) and (not was - now or _is_respelled(was - now, now - was))


def is_struck(old: str, new: str) -> bool:
    """Whether the change strikes text through, which is how a statement is ended."""
    return "~~" in new and len(_STRUCK.findall(new)) > len(_STRUCK.findall(old))


def newly_struck(old: str, new: str) -> Counter[str]:
    """The passages that the change strikes through."""
    if "~~" not in new:
        return Counter()
    return Counter(_STRUCK.findall(new)) - Counter(_STRUCK.findall(old))


def shared_words(old: str, new: str) -> float:
    """From 0 to 1: how many of their words two texts have in common."""
    was, now = words_of(old), words_of(new)
    return 2 * (was & now).total() / max(1, was.total() + now.total())


def shared_letters(old: str, new: str) -> float:
    """From 0 to 1: how alike two texts are, letter by letter."""
    return Indel.normalized_similarity(old[:_COMPARED_CHARS], new[:_COMPARED_CHARS])


@lru_cache(maxsize=2048)
def words_of(text: str) -> Counter[str]:
    """The words that say what a block is about, in lower case. Do not change the result."""
    return Counter(_WORD.findall(_content(text).lower()))


def _content(text: str) -> str:
    """A block without its marker, an entry without its stamp, a task without its fields."""
    if is_task(text):
        return subject_of(text)
    if entry := parse_entry(text):
        return entry.text + text.partition("\n")[2].rstrip()
    return split_marker(text)[1].strip()


def _is_respelled(removed: Counter[str], added: Counter[str]) -> bool:
    """Whether one word gave way to one that has the same letters, or nearly."""
    if removed.total() != 1 or added.total() != 1:
        return False
    [old], [new] = removed, added
    if not (old + new).isalpha():
        return False
    return sorted(old) == sorted(new) or shared_letters(old, new) > _MISSPELLED
