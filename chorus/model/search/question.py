"""A question as terms to look for. Nothing in it is ever query syntax."""

import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from chorus.model.search.english import STOP_WORDS, forms_of
from chorus.model.search.periods import Period, find_period
from chorus.model.search.words import is_unspaced, name_key, words_of


class Term(NamedTuple):
    """One word of the question. Any of its forms stands for it."""

    forms: tuple[str, ...]  # as `words_of` gives them; a final `*` stands for any ending
    weight: float = 1.0


class Question(NamedTuple):
    text: str
    name: str  # the `name_key` of a note that is called just this
    terms: tuple[Term, ...]
    period: Period | None


class Filters(NamedTuple):
    author: str | None = None
    kind: str | None = None
    tags: tuple[str, ...] = ()
    since: date | None = None


def read_question(text: str, today: Callable[[], date]) -> Question:
    """`today` is asked only where the text counts from it."""
    period, rest = find_period(text, today)
    words = _without_stop_words(rest)
    if not words and not period:
        words = words_of(text)
    terms = tuple(map(_term, dict.fromkeys(_without_run_ends(words))))
    return Question(text, name_key(text.strip().removesuffix(".md")), terms, period)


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
