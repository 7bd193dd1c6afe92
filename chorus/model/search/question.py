"""Turn the text of a question into the terms to search for and the period that it asks about.

This is the first step of recall. There is no query syntax: quotes and operators are plain text.

Stop words such as "the" are dropped, and so are words that only frame a request, such as
"summarize", unless nothing else is left. Each remaining word is a term. Outside English, a short
term weighs less than a long one.

`Filters`, the limits such as author or tag that come with a question, is defined here too. Listings
and the load use it without a question.
"""

import re
from collections.abc import Callable
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from chorus.model.language.word_lists import (
    ENGLISH_STOP_WORDS,
    EVENT_WORDS,
    REQUEST_WORDS,
    forms_of,
    other_stop_words,
)
from chorus.model.language.words import is_unspaced, words_of
from chorus.model.paths import without_extension
from chorus.model.search.periods import Period, find_period

# Outside English, a short word is likely to be a stop word that no list has, so it weighs less.
_TELLING_LENGTH = 8  # letters, from which a word has its full weight
_ASKS_FOR_LATEST = (
    r"(?i)\b(?:(?:the|our|my|your|their)\s+last|^last|latest|newest|most\s+recent)\s+(?=\w)"
)


class Term(NamedTuple):
    """One word of the question. Any of its forms stands for it."""

    forms: tuple[str, ...]  # as `words_of` gives them; the first is the word itself
    weight: float = 1.0
    is_name: bool = False  # It has a capital in the middle of the question.

    @property
    def word(self) -> str:
        return self.forms[0]


class Question(NamedTuple):
    name: str  # the question's whole text, which is also looked up as a note's name
    terms: tuple[Term, ...]
    period: Period | None
    is_english: bool = True
    wants_latest: bool = False  # "the last meeting"
    wants_typos: bool = True  # Whether a word that no note has may have been meant as another.
    wants_meaning: bool = True  # Whether to search by meaning too, which loads an embedding model.
    project: str | None = None  # the path of the project in which it is asked

    @property
    def wants_templates(self) -> bool:
        return "template" in self.name.lower()

    @property
    def wants_reason(self) -> bool:
        return self.name.lower().startswith("why")


class Filters(NamedTuple):
    author: str | None = None
    kind: str | None = None
    tags: tuple[str, ...] = ()
    since: date | None = None
    everything: bool = False  # also what was retracted or archived


def read_question(text: str, today: Callable[[], date]) -> Question:
    """Read a question. `today` is called only for a relative period, such as "last week"."""
    period, rest = find_period(text, today)
    rest, wants_latest = _without_latest(rest)
    all_words = _without_run_ends(words_of(rest))
    names = _names(rest)
    foreign_stop_words = other_stop_words(all_words, has_accents=any(map(_is_accented, rest)))
    is_english = foreign_stop_words is None
    stop_words = ENGLISH_STOP_WORDS - names if foreign_stop_words is None else foreign_stop_words
    words = [word for word in all_words if word not in stop_words]
    words = [word for word in words if word not in REQUEST_WORDS] or words
    if period or wants_latest:
        words = [word for word in words if word not in EVENT_WORDS]
    elif not words:
        words = all_words
    joined = _joined(all_words, set(words), rest.lower())
    terms = []
    for word in dict.fromkeys(words):
        forms = (*forms_of(word), *joined.get(word, ()))
        weight = 1.0 if is_english else _weight_by_length(word)
        terms.append(Term(forms, weight, is_name=word in names))
    name = without_extension(text.strip())
    return Question(name, tuple(terms), period, is_english, wants_latest)


def _is_accented(character: str) -> bool:
    return character.isalpha() and not character.isascii()


def _without_latest(text: str) -> tuple[str, bool]:
    if not any(sign in text.lower() for sign in ("last", "latest", "newest", "recent")):
        return text, False
    rest, count = re.subn(_ASKS_FOR_LATEST, " ", text)
    return rest, count > 0


def _names(text: str) -> set[str]:
    """The words that their capitals mark as names, such as IT, US or Will in mid-sentence."""
    if text.istitle() or text.isupper():
        return set()
    return {name.lower() for name in re.findall(r"(?<=\w )[A-Z]\w+|[A-Z]{2,}", text)}


def _without_run_ends(words: list[str]) -> list[str]:
    """Drop the single character that `words_of` adds after the pairs of a script without spaces.

    The pair before it already holds that character.
    """
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not (before[1:] == word and is_unspaced(word[0]) and len(word) == 1)
    ]


def _joined(words: list[str], telling: set[str], text: str) -> dict[str, list[str]]:
    """Map each word to the compounds that it may form with its neighbours.

    For "data base", both `data` and `base` map to `["database"]`. Both words must be among the
    search words, `telling`, or else have a hyphen between them in the text.
    """
    joined: dict[str, list[str]] = {}
    for pair in dict.fromkeys(pairwise(words)):
        is_letters = "".join(pair).isalpha() and not is_unspaced(pair[0][0])
        if is_letters and (telling.issuperset(pair) or "-".join(pair) in text):
            for word in pair:
                joined.setdefault(word, []).append("".join(pair))
    return joined


def _weight_by_length(word: str) -> float:
    return 1.0 if is_unspaced(word[0]) else min(len(word), _TELLING_LENGTH) / _TELLING_LENGTH
