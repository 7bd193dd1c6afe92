"""Find the words in the vault that match each term of a question, and weigh the term by rarity.

A term matches its other forms and words with the same root. One that no note has may be taken for a
typo. `search.py` builds its full-text queries from the result.

A *spelling* is a word as it stands in the vault. A term's *forms* are the spellings with the same
English stem. Its *close* and *distant* words share a root or a part with it, as `mietvertrag` does
with `vertrag`. All three together are its *kin*.
"""

import re
import sqlite3
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from chorus.model.language.everyday import EVERYDAY_WEIGHT, is_everyday
from chorus.model.language.spelling import may_be_a_typo, typos_of
from chorus.model.language.words import VERSION_DOT, is_unspaced
from chorus.model.search.evidence import Weight, rarity
from chorus.model.search.question import Question, Term
from chorus_adapters.index.database import setting
from chorus_adapters.index.lookup import ANY, many
from chorus_adapters.index.stemmer import stems_of

# Of a longer question, such as a pasted page, only this many of the rarest terms are kept.
_MOST_TERMS = 32
_MOST_TYPOS = 4  # Only the first few missing words are taken for typos.
_MOST_KIN = 60  # words from one search for related spellings
_GUESS_WEIGHT = 0.6  # the share of its worth for a word that is only spelled like the term
# The share of a term's worth that its own forms have. The rest is for any word with its root.
# English has a stemmer, so there the forms alone say more.
_ENGLISH_FORM_SHARE, _OTHER_FORM_SHARE = 0.6, 0.3
# How many of a word's first letters count as its root.
_LATIN_ROOT, _OTHER_ROOT = 5, 4
# Arabic joins "the", "and" and some prepositions to the start of a word.
_ARABIC_PARTICLES = r"^(?:[وفبكل]?ال|لل)(?=...)|^[وبل](?=....)"


class Spellings(NamedTuple):
    """The words of the vault that stand for one term."""

    forms: frozenset[str]
    close: frozenset[str]  # A note is found by these too.
    distant: frozenset[str]  # These only lift a note that was found.


class Weighed(NamedTuple):
    """A question's terms as this vault spells them, and what they are worth."""

    weights: list[Weight]  # of the terms that some note holds, rarest first
    forms: list[str]  # the spellings that find a note
    close: list[str]  # and those that find it less surely
    missing: list[str]  # the words that no note has
    guessed: list[str]  # those of them for which a word that is spelled alike stands in
    total: float  # the worth of all the terms, known or not
    rarest: float  # the worth of a word that one note has


def expression(spellings: Iterable[str]) -> str:
    """Return the FTS5 query that matches any of these spellings, none of which can hold a quote."""
    return " OR ".join(f'"{spelling}"' for spelling in spellings)


def weigh(db: sqlite3.Connection, question: Question) -> Weighed:
    """Find each term's spellings and worth, guess at the missing ones, and keep the rarest."""
    vocabulary = _Vocabulary(db, question)
    matched: list[tuple[Weight, Spellings]] = []
    missing: list[str] = []
    guessed: list[str] = []
    unmatched_worth = 0.0  # what the missing terms would be worth, beyond what stands in for them
    for term in question.terms:
        spellings = vocabulary.spellings_of(term)
        weight, is_known = vocabulary.weight_of(term, spellings)
        if not is_known:
            missing.append(term.word)
            may_guess = question.wants_typos and len(missing) <= _MOST_TYPOS
            if may_guess and (meant := vocabulary.guess(term.word)):
                spellings = Spellings(meant, frozenset(), frozenset())
                weight, is_known = vocabulary.weight_of(
                    term._replace(weight=_GUESS_WEIGHT), spellings
                )
                if is_known:
                    guessed.append(term.word)
            unmatched_worth += _missing_worth(term, question, vocabulary.rarest) - weight.worth
        if weight.worth and not any(_is_same_word(weight, earlier) for earlier, _ in matched):
            matched.append((weight, spellings))
    kept = sorted(matched, key=lambda pair: -pair[0].worth)[:_MOST_TERMS]
    weights = [weight for weight, _ in kept]
    forms = [word for _, spellings in kept for word in spellings.forms]
    close = [word for _, spellings in kept for word in spellings.close]
    return Weighed(
        weights=weights,
        forms=vocabulary.one_for_each_stem(forms),
        close=vocabulary.one_for_each_stem(close),
        missing=missing,
        guessed=guessed,
        total=sum(weight.worth for weight in weights) + max(unmatched_worth, 0),
        rarest=vocabulary.rarest,
    )


def _missing_worth(term: Term, question: Question, rarest: float) -> float:
    """Return the worth of a term that no note has: that of the rarest, unless it is everyday."""
    # That no note says "pick" or "happen" is no sign that the subject is unknown.
    factor = EVERYDAY_WEIGHT if question.is_english and is_everyday(term.word) else 1
    return factor * term.weight * rarest


def _is_same_word(one: Weight, other: Weight) -> bool:
    """Whether two terms are one word with two endings, as `Schule` and `Schulen` are."""
    shorter, longer = sorted((one.term.word, other.term.word), key=len)
    has_an_ending = longer.startswith(shorter) and len(longer) - len(shorter) <= 2
    return one.forms == other.forms or (has_an_ending and one.kin == other.kin)


class _Vocabulary:
    """The vault's spellings. A word stays listed after its last note has gone."""

    def __init__(self, db: sqlite3.Connection, question: Question) -> None:
        self._db = db
        self._is_english = question.is_english
        self._notes = int(setting(db, "notes") or 0)
        self._stems = stems_of({form for term in question.terms for form in term.forms})
        self.rarest = rarity(1, max(self._notes, 2))

    def spellings_of(self, term: Term) -> Spellings:
        """Find a term's forms, and by rules for its script and language its related words."""
        word = term.word
        stems = [self._stems[form] for form in term.forms]
        forms = {word, *self._words(f"stem IN {ANY}", many(stems)), *self._in_two_words(word)}
        close: list[str] = []
        distant: list[str] = []
        if is_unspaced(word[0]):  # a script without spaces, such as Chinese
            if len(word) == 1:
                forms.update(self._starting(word, most=2000))
        elif word[0].isdigit():  # Version 3 is close to 3.11.
            close = self._starting(word + VERSION_DOT)
        elif self._is_english and word.isascii():
            if len(word) >= _LATIN_ROOT and word.isalpha():
                singular = word.removesuffix("s") if len(word) > _LATIN_ROOT else word
                close = self._containing(singular)
                distant = self._starting(word[:_LATIN_ROOT])
        else:
            close = self._with_root(word)
        if len(forms) == 1 and word.isalpha():  # With no other form, it may be a compound.
            parts = self._parts_of(word)
            if self._is_english:
                distant += parts
            else:
                close += parts
        return Spellings(frozenset(forms), frozenset(close) - forms, frozenset(distant) - forms)

    def weight_of(self, term: Term, spellings: Spellings) -> tuple[Weight, bool]:
        """What the term is worth, and whether any note has it or a word that is close to it."""
        forms, close, distant = spellings
        with_form = self._count(forms)  # the number of notes
        if not with_form and close:  # No note has the word itself, so close ones count as forms.
            forms |= close
            with_form = self._count(close)
        kin = forms | close | distant
        with_kin = with_form if kin == forms else self._count(kin)
        share = _ENGLISH_FORM_SHARE if self._is_english else _OTHER_FORM_SHARE
        form_worth = share * rarity(with_form, self._notes) if with_form else 0
        kin_worth = (1 - share) * rarity(with_kin, self._notes) if with_kin else 0
        weight = Weight(term, forms, kin, term.weight * form_worth, term.weight * kin_worth)
        return weight, with_form > 0

    def guess(self, word: str) -> frozenset[str]:
        """Guess which spellings were meant by a word that no note has.

        Those are the longer words that start with it, as `kubernetes` does with `kube`, or else the
        words that are one typo away.
        """
        if not may_be_a_typo(word):
            return frozenset()
        shorter = [word[:-cut] for cut in (1, 2, 3) if len(word) - cut > _LATIN_ROOT]
        if longer := self._starting(word):
            return frozenset(longer)
        stems = stems_of({*typos_of(word), *shorter})
        return frozenset(self._words(f"stem IN {ANY}", many(stems.values())))

    def one_for_each_stem(self, spellings: Iterable[str]) -> list[str]:
        """Keep one spelling of each stem. That is enough, as the full-text table stems a query."""
        by_stem = {self._stems.get(word, word): word for word in sorted(spellings)}
        return sorted(by_stem.values())

    def _count(self, spellings: frozenset[str]) -> int:
        """Count the notes that have any of these spellings."""
        match = expression(self.one_for_each_stem(spellings))
        return int(self._db.execute("SELECT count(*) FROM words (?)", (match,)).fetchone()[0])

    def _with_root(self, word: str) -> list[str]:
        """Words that hold the start of this one. Most languages change a word at its end."""
        bare = word if word.isascii() else re.sub(_ARABIC_PARTICLES, "", word)
        if len(bare) < _OTHER_ROOT - 1:
            return []
        root = _LATIN_ROOT if bare.isascii() and len(bare) > _LATIN_ROOT else _OTHER_ROOT
        words = self._containing(bare[:root])
        if len(words) == _MOST_KIN:  # Do not let a common start crowd out the word's own family.
            words += self._containing(bare[: max(len(bare) - 2, root)])
        if len(bare) == _OTHER_ROOT:  # In so short a word, the last letter may be an ending.
            words += [other for other in self._starting(bare[:-1]) if len(other) <= len(bare) + 2]
        return words

    def _in_two_words(self, word: str) -> list[str]:
        """How the word may be spelled with a hyphen or a space: `e mail`, `data base`."""
        if not word.isalpha() or not 4 < len(word) < 30:
            return []
        cuts = [(word[:at], word[at:]) for at in range(1, len(word) - 1)]
        known = set(self._words(f"word IN {ANY}", many(part for cut in cuts for part in cut)))
        return [" ".join(cut) for cut in cuts if known.issuperset(cut)]

    def _parts_of(self, word: str) -> list[str]:
        """The words that a compound starts or ends with: `vertrag` for `mietvertrag`."""
        sizes = range(_LATIN_ROOT + 1, len(word) - 2)
        parts = [part for size in sizes[:20] for part in (word[:size], word[-size:])]
        return self._words(f"word IN {ANY}", many(parts)) if parts else []

    def _starting(self, start: str, most: int = _MOST_KIN) -> list[str]:
        """The shortest words that start so."""
        condition = "word BETWEEN ? AND ? ORDER BY length(word) LIMIT ?"
        return self._words(condition, start, f"{start}\U0010ffff", most)

    def _containing(self, part: str) -> list[str]:
        """The shortest words that have this part anywhere in them."""
        lines, wanted = self._lines, part.encode()
        words, end = [], 0
        while (at := lines.find(wanted, end)) >= 0:  # Take the whole line around each match.
            start = lines.rfind(b"\n", 0, at) + 1
            end = lines.index(b"\n", at)
            words.append(lines[start:end].decode())
        shortest = sorted(sorted(words), key=len)[:_MOST_KIN]
        return self._words(f"word IN {ANY}", many(shortest))

    @cached_property
    def _lines(self) -> bytes:
        """The vault's spellings, one to a line, in which `_containing` searches."""
        return b"".join(lines for (lines,) in self._db.execute("SELECT lines FROM spelling_lists"))

    def _words(self, condition: str, *values: object) -> list[str]:
        """Return the spellings that meet an SQL condition, and remember their stems."""
        rows: Sequence[tuple[str, str]] = self._db.execute(
            f"SELECT word, stem FROM spellings WHERE {condition}", values
        ).fetchall()
        self._stems.update(rows)
        return [word for word, _ in rows]
