"""Decide whether a statement is relevant enough to a prompt to offer it to the agent unasked.

Usually none is. A hit's score cannot tell, since some note always comes first. So this measures
how rare the words are that a statement shares with one sentence of the prompt, and how much of
that sentence they make up. Where a sentence model is running, it makes the final decision.

A sentence model is the optional model that compares texts by meaning. Rarity is counted in words
that only one note has: a `rare` of 2 is worth as much as two such words. Without a model, a
statement is offered if it shares two or more words that are not everyday ones and passes both
measures, or if it forbids a fairly rare verb of the sentence, as "Never deploy on Fridays" does.

`vault/hook_statements.py` calls it on what a search has found. `confidence.py` is its counterpart
for a question that was asked on purpose.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from chorus import lazy
from chorus.model.language.everyday import EVERYDAY_WEIGHT, is_everyday
from chorus.model.language.words import searchable
from chorus.model.search.evidence import Matcher, Weight
from chorus.model.search.question import Question, read_question

_SENTENCE_END = lazy.pattern(r"(?<=[.?!])\s+|[\n。？！]")
_SENTENCE_CHARS = 400
# A long prompt says what it wants at its start or at its end, around whatever was pasted.
_FIRST_SENTENCES, _LAST_SENTENCES = 6, 4
_READ_CHARS = 4000  # from each end

# The least rarity of the shared words, for a prompt of one sentence and for one of several. The
# second is higher, since each sentence is one more chance of a match by accident.
_LEAST_RARE, _LEAST_RARE_OF_SEVERAL = 1.25, 1.75
_LEAST_SHARE = 0.3  # of the sentence's worth
# "Do not deploy before…" bears on any sentence with that verb, unless many notes have it.
_FORBIDDEN = lazy.pattern(
    r"(?im)(?:(?:^|[.:;!] |please )[*_]*(?:do not|don['’]t|never)|must not|must never)[*_]* (\w+)"
)
_LEAST_RARE_VERB = 0.6
# A small vault cannot show which words are common. So a word that only one note has is taken to be
# worth at least this, which is its worth in a vault of about 130 notes.
_LEAST_RAREST = 4.5
_COMMON_WORD = 0.4  # the worth of a word that the search left out, as a share of the rarest's
# With a sentence model, one fairly rare word is enough if the meaning is close. Where the words
# alone would do, the model only turns down what is far off.
_LEAST_RARE_TO_COMPARE = 0.6
# The closeness in meaning that a passage needs: if the prompt is one sentence, if it has several,
# and if the shared words alone would be enough without a model.
_CLOSE, _CLOSE_OF_SEVERAL, _CLOSE_WITH_THE_WORDS = 0.45, 0.5, 0.3

# How close in meaning a sentence is to a note's title and a passage of it, from 0 to 1.
Compare = Callable[[str, str, str], float]


class TitledText(NamedTuple):
    """This is a statement, or part of one, read together with its note's names."""

    title: str
    text: str
    folded: str
    forbidden: str  # the verbs of its prohibitions

    @classmethod
    def of(cls, title: str, folded_names: str, text: str) -> "TitledText":
        forbidden = " ".join(_FORBIDDEN.findall(f"{title}\n{text}"))
        return cls(title, text, f"{folded_names} {searchable(text)}", forbidden)


class Sentence(NamedTuple):
    """This is one sentence of a prompt, with what its words are worth in the vault."""

    question: Question
    matcher: Matcher
    total: float  # the worth of all its words, known or not
    rarest: float  # the worth of a word that one note has
    is_alone: bool  # The prompt has no other.

    @classmethod
    def weighed(
        cls,
        question: Question,
        weights: Sequence[Weight],
        missing: Collection[str],
        rarest: float,
        *,
        is_alone: bool,
    ) -> "Sentence":
        """Build a `Sentence` from the `weights` that one search found for the whole prompt.

        `missing` holds the words that no note has. Each counts as much as the rarest word.
        """
        words = {term.word for term in question.terms}
        own: list[Weight] = []
        found: set[str] = set()
        for weight in weights:
            if words & (weight.forms - found):  # Two forms of one word count once.
                own.append(weight)
                found |= weight.forms
        # A search leaves out the commonest words of a long prompt.
        others = sum(
            term.weight * (rarest if term.word in missing else rarest * _COMMON_WORD)
            for term in question.terms
            if term.word not in found
        )
        total = others + sum(
            rarest * w.term.weight if w.term.word in missing else w.worth for w in own
        )
        return cls(question, Matcher(own), total, rarest, is_alone)

    def relevance(self, passage: TitledText, compare: Compare | None = None) -> float:
        """Return how strongly a passage bears on this sentence, or 0."""
        shared = self.matcher.worths_in_folded(passage.folded)
        rare = self._rare(shared)
        telling = len(self._telling(shared))
        all_weight = sum(term.weight for term in self.question.terms)
        share = rare / self._as_rare(self.total, all_weight)
        least = _LEAST_RARE if self.is_alone else _LEAST_RARE_OF_SEVERAL
        has_the_words = telling >= 2 and rare >= least and share >= _LEAST_SHARE
        verbs = self._telling(self.matcher.worths(passage.forbidden))
        forbids_it = self._rare(verbs) >= _LEAST_RARE_VERB
        if compare is None:  # No model is running.
            return max(rare, least) if has_the_words or forbids_it else 0
        if not telling or rare < _LEAST_RARE_TO_COMPARE:
            return 0
        closeness = compare(self.question.name, passage.title, passage.text)
        close = _CLOSE if self.is_alone else _CLOSE_OF_SEVERAL
        if forbids_it:
            return max(closeness, close)
        needed = _CLOSE_WITH_THE_WORDS if has_the_words else close
        return closeness if closeness >= needed else 0

    def _telling(self, worths: dict[int, float]) -> dict[int, float]:
        """Keep the terms that are no everyday words, and that were found as they were typed."""
        weights = self.matcher.weights
        return {
            number: worth
            for number, worth in worths.items()
            if worth == weights[number].worth and not is_everyday(weights[number].term.word)
        }

    def _rare(self, worths: dict[int, float]) -> float:
        """How many words that only one note has would be worth as much as these terms."""
        found = [(self.matcher.weights[number], worth) for number, worth in worths.items()]
        weight = sum(each.term.weight * worth / each.worth for each, worth in found)
        return self._as_rare(sum(worths.values()), weight)

    def _as_rare(self, worth: float, words: float) -> float:
        """Convert the summed worth of `words` terms into a number of words that only one note has.

        In a small vault each term's worth is first raised, as if the vault had about 130 notes.
        """
        rarest = max(self.rarest, _LEAST_RAREST)
        return (worth + words * (rarest - self.rarest)) / rarest


def questions_in(prompt: str, today: date) -> list[Question]:
    """Return a question for each sentence of a prompt that has a subject."""
    if len(prompt) > 2 * _READ_CHARS:
        prompt = f"{prompt[:_READ_CHARS]}\n{prompt[-_READ_CHARS:]}"
    questions = list(_questions(prompt, today))
    return questions[:_FIRST_SENTENCES] + questions[_FIRST_SENTENCES:][-_LAST_SENTENCES:]


def as_one(questions: Sequence[Question]) -> Question:
    """Join a prompt's questions, since one search takes a fraction of the time of several."""
    terms = {term.word: term for question in questions for term in question.terms}
    longest = max(questions, key=lambda question: len(question.terms))
    return longest._replace(name="", terms=tuple(terms.values()))


def _questions(prompt: str, today: date) -> Iterator[Question]:
    for sentence in dict.fromkeys(each[:_SENTENCE_CHARS] for each in _SENTENCE_END.split(prompt)):
        question = read_question(sentence, lambda: today)
        terms = tuple(
            term._replace(weight=EVERYDAY_WEIGHT) if is_everyday(term.word) else term
            for term in question.terms
        )
        if not all(is_everyday(term.word) for term in terms):
            yield Question(
                sentence, terms, None, question.is_english, wants_typos=False, wants_meaning=False
            )
