"""Decide whether two names mean the same person, company, project or other entity.

The gate uses this to refuse a second note on one entity, and lint to report duplicates. The index
files each name under `lookup_keys`, so that a new name need not be compared with every note.

Two names are the same if they differ only in case, punctuation, harmless word order, words such as
Dr or Inc, or a plain typo. They are near if they differ by one extra or similar word, or if one
abbreviates the other. A number or a word such as "not" that only one has makes them different.
A typo in the name of a person or a company is only near, and so are the looser matches between
notes of different kinds.

`words.py` first turns each name into comparable words, with the lists in `vocabulary.py`.
"""

import difflib
import re
from enum import Enum
from itertools import product

from chorus.model.entities import vocabulary
from chorus.model.entities.words import Words, essence, initials, spellings, words_of

# Longer names are sentences, and one more word makes another sentence.
_MOST_WORDS_TO_SHORTEN = 8
_ANY_KIND_WORD = frozenset[str]().union(*vocabulary.KIND_WORDS.values())


class Likeness(Enum):
    """This says how alike two names are. A higher value means more alike."""

    DIFFERENT = 0
    NEAR = 1
    SAME = 2


def likeness(name: str, kind: str, other_name: str, other_kind: str) -> Likeness:
    """Compare two names, each with its kind of note.

    An empty kind is unknown, as on most of people's own notes.
    """
    kinds_agree = kind == other_kind or not kind or not other_kind
    shared_kind = (kind or other_kind) if kinds_agree else None
    pairs = product(map(words_of, spellings(name)), map(words_of, spellings(other_name)))
    results = (_likeness(a, b, shared_kind) for a, b in pairs)
    return max(results, key=lambda result: result.value)


def _likeness(a: Words, b: Words, kind: str | None) -> Likeness:
    """Compare one spelling of each name. `kind` is None if their kinds differ."""
    if _joined(a) == _joined(b):
        return Likeness.SAME
    # Across kinds, "Project Acme" may well stand beside the company "Acme Inc".
    at_best = Likeness.NEAR if kind is None or _titles_differ(a, b) else Likeness.SAME
    a, b = essence(a, kind or ""), essence(b, kind or "")
    if _joined(a) == _joined(b) or _is_reordered(a, b):
        return at_best
    if _is_initials(a, b) or _is_initials(b, a):
        return Likeness.NEAR
    return _by_unshared_words(a, b, kind, at_best)


def _by_unshared_words(a: Words, b: Words, kind: str | None, at_best: Likeness) -> Likeness:
    """Judge two names by the words that only one has. A harmless difference gives `at_best`."""
    only_a = [word for word in a if word not in b]
    only_b = [word for word in b if word not in a]
    unshared = only_a + only_b
    is_one_word_each = len(only_a) == 1 and len(only_b) == 1
    if is_one_word_each and _is_numeronym(*sorted(unshared, key=len)):
        return Likeness.NEAR
    if any(_tells_apart(word) for word in unshared):
        return Likeness.DIFFERENT
    if is_one_word_each and len(a) == len(b):
        word_a, word_b = unshared
        if kind not in {"person", "company"} and _is_typo(word_a, word_b):
            return at_best
        return Likeness.NEAR if _is_close(word_a, word_b, kind) else Likeness.DIFFERENT
    if len(unshared) == 1:
        [extra] = unshared
        longer = a if only_a else b
        is_middle_initial = len(extra) == 1 and extra in longer[1:-1]
        return at_best if kind == "person" and is_middle_initial else Likeness.NEAR
    return Likeness.NEAR if sorted(a) == sorted(b) else Likeness.DIFFERENT


def _joined(words: Words) -> str:
    """Join words without spaces, except between numbers: "1 23" is not "12 3"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


def _titles_differ(a: Words, b: Words) -> bool:
    """Return whether the names start with different titles, as Mr and Mrs Okafor do."""
    return a[0] != b[0] and {a[0], b[0]} <= vocabulary.GENDERED


def _is_reordered(a: Words, b: Words) -> bool:
    """Return whether the names have the same words, in an order that means the same."""
    if sorted(a) != sorted(b) or vocabulary.DIRECTIONS & set(a):
        return False
    moved = [at for at, (x, y) in enumerate(zip(a, b, strict=True)) if x != y]
    # "Redis replaces Memcached" says the opposite when two words trade places around a third.
    is_mirrored = len(moved) == 2 and moved[1] - moved[0] > 1 and "vs" not in a
    # The order of two numbers matters too. One of four digits is taken for a year.
    numbers = [word for word in a if word.isdigit() and len(word) != 4]
    return not is_mirrored and len(numbers) < 2


def _is_initials(short: Words, long: Words) -> bool:
    return len(short) == 1 and len(long) > 2 and short[0] == initials(long)


def _is_numeronym(short: str, long: str) -> bool:
    """Return whether one word abbreviates the other as k8s does Kubernetes."""
    return short == f"{long[:1]}{len(long) - 2}{long[-1:]}"


def _tells_apart(word: str) -> bool:
    """Return whether a word, such as a number or "not", is enough to make names differ."""
    return word in vocabulary.CONTRASTS or any(character.isdigit() for character in word)


def _is_typo(x: str, y: str) -> bool:
    """Return whether two words differ only by a doubled letter or two swapped ones.

    They must be so long that the typo cannot be another word.
    """
    if min(len(x), len(y)) < 8:
        return False
    undoubled = {re.sub(r"(.)\1", r"\1", word) for word in (x, y)}
    swaps = (x[:at] + x[at + 1] + x[at] + x[at + 2 :] for at in range(len(x) - 1))
    return len(undoubled) == 1 or y in swaps


def _is_close(x: str, y: str, kind: str | None) -> bool:
    """Return whether one word starts the other, or the two are spelled much alike."""
    short, long = sorted((x, y), key=len)
    if long.startswith(short):
        return len(short) >= 3 or kind == "person"
    return len(short) >= 4 and difflib.SequenceMatcher(None, x, y).ratio() >= 0.75


def lookup_keys(name: str) -> set[str]:
    """Return the coarse keys under which an index files a name.

    A key is a simplified spelling, such as the sorted first three letters of each word. The keys of
    a shortened name (its initials, or the name less one word) get a `-` in front. So `probe_keys`
    can match a whole name with a shortened one, but never two shortened ones.
    """
    whole, shortened = _keys(name)
    return whole | {f"-{key}" for key in shortened}


def probe_keys(name: str) -> set[str]:
    """Return the keys to look up, to find the names that are the same or near."""
    whole, shortened = _keys(name)
    return whole | shortened | {f"-{key}" for key in whole}


def _keys(name: str) -> tuple[set[str], set[str]]:
    """Return the keys of the whole name, and those of the name with one word left out."""
    whole: set[str] = set()
    shortened: set[str] = set()
    for words in map(words_of, spellings(name)):
        # The name without words such as Dr, Inc or "meeting", unless it has no others.
        core = tuple(word for word in essence(words, "") if word not in _ANY_KIND_WORD) or words
        prefixes = sorted(word if _tells_apart(word) else word[:3] for word in core)
        whole |= {_joined(words), _joined(core), " ".join(prefixes)}
        if len(core) <= 1:
            continue
        # Finds "J. Okafor" from "Jane Okafor", and "Using Redis" from "Use Redis".
        whole.add(f"{core[0][:1]}. {_joined(core[1:])}")
        if len(core) > _MOST_WORDS_TO_SHORTEN:
            continue
        if len(core) > 2:
            shortened.add(initials(core))
        for at, prefix in enumerate(prefixes):
            if not _tells_apart(prefix):
                shortened.add(" ".join(prefixes[:at] + prefixes[at + 1 :]))
    return whole, shortened
