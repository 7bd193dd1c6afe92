"""A question as terms to look for. Nothing in it is ever query syntax."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from chorus.model.paths import without_extension
from chorus.model.search.english import EVENT_WORDS, STOP_WORDS, forms_of
from chorus.model.search.periods import Period, find_period
from chorus.model.search.words import is_unspaced, words_of

_ROOT = 5  # letters
_INFLECTED = 0.5
_KINDRED = 0.3
_PHRASE = 0.5


class Term(NamedTuple):
    """One word of the question. Any of its forms stands for it."""

    forms: tuple[str, ...]  # as `words_of` gives them; a final `*` stands for any ending
    weight: float = 1.0


class Hint(NamedTuple):
    """A phrase or a looser spelling. It tells found notes apart, and finds none by itself."""

    term: Term
    words: tuple[str, ...]  # it is worth a share of what these are


class Question(NamedTuple):
    name: str  # the whole text, as a note might be called
    terms: tuple[Term, ...]
    hints: tuple[Hint, ...]
    period: Period | None

    @property
    def wants_templates(self) -> bool:
        return "template" in self.name.lower()


class Filters(NamedTuple):
    author: str | None = None
    kind: str | None = None
    tags: tuple[str, ...] = ()
    since: date | None = None


def read_question(text: str, today: Callable[[], date]) -> Question:
    """`today` is asked only where the text counts from it."""
    period, rest = find_period(text, today)
    words = _without_stop_words(rest)
    if period and EVENT_WORDS.issuperset(words):
        words = []
    elif not words:
        words = words_of(text)
    words = list(dict.fromkeys(_without_run_ends(words)))
    terms = (*map(_term, words), *_inflected(words))
    hints = (*_phrases(words_of(rest), set(words)), *_kindred(words))
    return Question(without_extension(text.strip()), terms, hints, period)


def _without_stop_words(text: str) -> list[str]:
    """IT, US and a Will in mid-sentence are names."""
    names = (
        [] if text.istitle() or text.isupper() else re.findall(r"(?<=\w )[A-Z]\w+|[A-Z]{2,}", text)
    )
    stop_words = STOP_WORDS.difference(map(str.lower, names))
    return [word for word in words_of(text) if word not in stop_words]


def _without_run_ends(words: list[str]) -> list[str]:
    """The last character of an unspaced run says nothing that its last pair did not."""
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not (before[1:] == word and is_unspaced(word[0]) and len(word) == 1)
    ]


def _term(word: str) -> Term:
    return Term((f"{word}*",) if len(word) == 1 and is_unspaced(word) else forms_of(word))


def _inflected(words: list[str]) -> Iterator[Term]:
    """The stemmer knows English alone. Other alphabets, too, mostly inflect a word's end."""
    for word in words:
        if len(word) >= _ROOT and not word.isascii():
            yield Term((f"{word[: max(len(word) - 2, _ROOT - 1)]}*",), _INFLECTED)


def _phrases(words: list[str], telling: set[str]) -> Iterator[Hint]:
    for pair in dict.fromkeys(pairwise(words)):
        if not telling.isdisjoint(pair):
            yield Hint(Term((" ".join(pair),), _PHRASE), pair)


def _kindred(words: list[str]) -> Iterator[Hint]:
    """Words that start alike often share a root that stemming misses: analysis, analyst."""
    for word in words:
        if len(word) >= _ROOT and word.isascii() and word.isalpha():
            yield Hint(Term((f"{word[:_ROOT]}*",), _KINDRED), (word,))
