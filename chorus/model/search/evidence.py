"""Find a question's terms in a note, and measure how well the note matches.

The measures, such as BM25 and how close together the terms stand, are the input of `ranking.py`.

A note's names are its title, file name and aliases. Its labels are its tags, folder and properties.
Folded text has been through `searchable`, which removes case and accents. A speaker is the name
that starts a line, as in `Alice: …`. A passage here is the words around one place in the body.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chorus.model.language.words import searchable, spaced, words_of
from chorus.model.search.question import Term
from chorus.model.text import each_line

# BM25's two constants. Length costs a note less than is usual, since its best passage counts too.
_K1, _B = 1.2, 0.45
# A word in a name counts as this many lines that hold it, and one in a tag or property as this.
NAME_WEIGHT, LABEL_WEIGHT = 5.0, 1.5
# How much of its worth a word in the note's name, or in its properties, gives to every passage.
_FROM_NAME, _FROM_LABEL = 0.9, 0.5
_HALF_WORTH_AT = 20  # words from the middle of a passage
_MOST_MIDDLES = 16  # limits the places that are tried as the middle of a passage
# A word that stands in more places than this tells none of them apart.
_MOST_PLACES = 2000
_LONGEST_SPEAKER = 30  # characters
_LONGEST_LINE = 100_000  # characters that are split into words at once


class Weight(NamedTuple):
    """A term as this vault spells it, and what it is worth there.

    Its *forms* are the word itself with any English ending. Its *kin* are the forms and the words
    that share its root, such as `Mietvertrag` for `Vertrag`. Rarer words are worth more.
    """

    term: Term
    forms: frozenset[str]
    kin: frozenset[str]
    form_worth: float
    kin_worth: float

    @property
    def worth(self) -> float:
        return self.form_worth + self.kin_worth


class Evidence(NamedTuple):
    """How well one note fits a question, by each way of measuring."""

    whole: float  # BM25 of the note
    passage: float  # the worth of the words that stand near one place
    speaker: float  # the worth of the words in one line by a person whom the question names
    in_names: float  # the share of the question's worth that is in the note's names and labels
    meaning: float | None = None  # how close its closest stretch is, if a model has read it
    meant_line: int | None = None  # of the body, where that stretch starts


def rarity(notes_with_word: int, notes: int) -> float:
    """BM25's inverse document frequency. It is small, but never zero, for a word in every note."""
    return math.log((max(notes, notes_with_word) + 1) / (notes_with_word + 0.5))


class Matcher:
    """Finds a question's terms in text. Terms are known by their position in `weights`."""

    def __init__(self, weights: Sequence[Weight]) -> None:
        self.weights = weights
        # For each spelling, the terms that it stands for, and whether it is a form or only kin.
        self._terms: dict[str, list[tuple[int, bool]]] = {}
        self._phrases: dict[str, str] = {}
        for number, weight in enumerate(weights):
            for spelling in weight.kin | weight.forms:
                word = spelling.replace(" ", "_")
                self._terms.setdefault(word, []).append((number, spelling in weight.forms))
                if word != spelling:
                    self._phrases[f" {spelling} "] = f" {word} "
        self._names = {form for each in weights if each.term.is_name for form in each.forms}

    def worths(self, text: str) -> dict[int, float]:
        """Map the position of each term that occurs in the text to its worth there."""
        return self.worths_in_folded(searchable(text))

    def worths_in_folded(self, folded: str) -> dict[int, float]:
        found: dict[int, float] = {}
        for word in self._terms.keys() & self._words(spaced(folded)):
            for number, is_form in self._terms[word]:
                weight = self.weights[number]
                worth = weight.worth if is_form else weight.kin_worth
                found[number] = max(found.get(number, 0), worth)
        return found

    def names_the_speaker(self, line: str) -> bool:
        """Whether a line starts as `Alice: …` does, with a name that the question has."""
        speaker, colon, _ = line[:_LONGEST_SPEAKER].partition(":")
        return bool(colon and self._names) and not self._names.isdisjoint(words_of(speaker))

    def evidence(self, names: str, labels: str, body: str, length: float) -> Evidence:
        """Measure a note. `length` is 1 for a note of the vault's usual length.

        Each term adds to the BM25 score of the `whole` note, and to the score of the best passage.
        A term in the note's names or labels gives a share of its worth to every passage: `given` is
        that share, and `everywhere` sums what all terms give. The rest of a term's worth counts
        only near its places in the body, and `to_place` lists it with those places.
        """
        forms, kin, speaker = self._places(body)
        in_names, in_labels = self.worths_in_folded(names), self.worths_in_folded(labels)
        damping = 1 - _B + _B * length
        whole = everywhere = 0.0
        to_place: list[tuple[float, list[int]]] = []
        for number, weight in enumerate(self.weights):
            name_share = in_names.get(number, 0) / weight.worth
            label_share = in_labels.get(number, 0) / weight.worth
            given = max(_FROM_NAME * name_share, _FROM_LABEL * label_share)
            everywhere += weight.worth * given
            for worth, places in ((weight.form_worth, forms), (weight.kin_worth, kin)):
                count = len(places[number]) / damping
                count += NAME_WEIGHT * name_share + LABEL_WEIGHT * label_share
                whole += worth * count / (count + _K1)
            if len(forms[number]) == len(kin[number]):  # The two lists of places are the same.
                to_place.append((weight.worth * (1 - given), kin[number]))
            else:
                to_place.append((weight.form_worth * (1 - given), forms[number]))
                to_place.append((weight.kin_worth * (1 - given), kin[number]))
        total = sum(weight.worth for weight in self.weights) or 1
        named = sum((in_labels | in_names).values()) / total
        return Evidence(whole, everywhere + _best_passage(to_place), speaker, named)

    def _places(self, body: str) -> tuple[list[list[int]], list[list[int]], float]:
        """Find where each term stands in a body, counted in words.

        Returns the places of each term's forms, those of its kin, and `Evidence.speaker`.
        """
        forms: list[list[int]] = [[] for _ in self.weights]
        kin: list[list[int]] = [[] for _ in self.weights]
        terms = self._terms
        speaker = 0.0
        words_before = 0
        for line in _lines(body):
            words = self._words(line)
            if not terms.keys().isdisjoint(words):
                matches = [
                    (at, word) for at, word in enumerate(words, words_before) if word in terms
                ]
                for at, word in matches:
                    for number, is_form in terms[word]:
                        if len(kin[number]) < _MOST_PLACES:
                            kin[number].append(at)
                        if is_form and len(forms[number]) < _MOST_PLACES:
                            forms[number].append(at)
                if self._names and _first_word(words) in self._names:
                    speaker = max(speaker, self._worth_without_names(matches))
            words_before += len(words)
        return forms, kin, speaker

    def _worth_without_names(self, matches: list[tuple[int, str]]) -> float:
        """The summed worth of the terms that were found in one line, people's names aside."""
        numbers = set()
        for _, word in matches:
            if word not in self._names:
                for number, _is_form in self._terms[word]:
                    numbers.add(number)
        return sum(self.weights[number].worth for number in numbers)

    def _words(self, text: str) -> list[str]:
        """Split a text into words. A term of several words is joined by `_`, and so stays one."""
        for phrase, word in self._phrases.items():
            text = f" {text} ".replace(phrase, word)
        return text.split()


def _lines(body: str) -> Iterator[str]:
    """The lines, folded and without punctuation. A huge note is folded in parts, to save memory."""
    if len(body) <= _LONGEST_LINE:
        yield from spaced(searchable(body)).split("\n")
        return
    for line in each_line(body):
        for start in range(0, len(line), _LONGEST_LINE):
            yield spaced(searchable(line[start : start + _LONGEST_LINE]))


def _first_word(words: list[str]) -> str | None:
    """Return a line's speaker: its first word, after the digits of any entry's stamp."""
    return next((word for word in words if not word.isdigit()), None)


def _best_passage(terms: list[tuple[float, list[int]]]) -> float:
    """Return the highest total worth that the terms reach around any one place.

    Each term is given as its worth and its places. It counts less the further away it stands.
    """
    present = sorted((term for term in terms if term[1]), reverse=True)
    middles = [place for _, places in present for place in places[:_MOST_MIDDLES]]
    best = 0.0
    for middle in set(middles[: _MOST_MIDDLES * 2]):
        score = 0.0
        for worth, places in present:
            after = bisect_left(places, middle)
            distance = middle - places[after - 1] if after else math.inf
            if after < len(places) and places[after] - middle < distance:
                distance = places[after] - middle
            score += worth / (1 + distance / _HALF_WORTH_AT)
        best = max(best, score)
    return best
