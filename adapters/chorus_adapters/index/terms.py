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

# Of a pasted page, the rarest words say what it is about.
_MOST_TERMS = 32
_MOST_TYPOS = 4
_MOST_KIN = 60
_GUESS = 0.6  # of its worth, for a word that is only spelled like the one asked for
# The share of a term's worth that its own forms have. The rest is for any word with its root.
# English has a stemmer, so there the forms alone say more.
_FORM_SHARE = {True: 0.6, False: 0.3}
_LATIN_ROOT, _OTHER_ROOT = 5, 4  # letters
# Arabic joins "the", "and" and some prepositions to the start of a word.
_ARABIC_PARTICLES = r"^(?:[وفبكل]?ال|لل)(?=...)|^[وبل](?=....)"


class Spellings(NamedTuple):
    """The words of the vault that stand for one term."""

    forms: frozenset[str]
    close: frozenset[str]  # A note is found by these too.
    distant: frozenset[str]  # These only lift a note that was found.


class Weighed(NamedTuple):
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
    vocabulary = _Vocabulary(db, question)
    found: list[tuple[Weight, Spellings]] = []
    missing, guessed, unknown_worth = [], [], 0.0
    for term in question.terms:
        spellings = vocabulary.spellings_of(term)
        weight, is_known = vocabulary.weight_of(term, spellings)
        if not is_known:
            missing.append(term.word)
            may_guess = question.wants_typos and len(missing) <= _MOST_TYPOS
            if may_guess and (meant := vocabulary.guess(term.word)):
                spellings = Spellings(meant, frozenset(), frozenset())
                weight, is_known = vocabulary.weight_of(term._replace(weight=_GUESS), spellings)
                guessed += [term.word] * is_known
            # That no note says "pick" or "happen" is no sign that the subject is unknown.
            telling = EVERYDAY_WEIGHT if question.is_english and is_everyday(term.word) else 1
            unknown_worth += telling * term.weight * vocabulary.rarest - weight.worth
        if weight.worth and not any(_is_same_word(weight, other) for other, _ in found):
            found.append((weight, spellings))
    found = sorted(found, key=lambda each: -each[0].worth)[:_MOST_TERMS]
    return Weighed(
        [weight for weight, _ in found],
        vocabulary.one_for_each_stem(word for _, each in found for word in each.forms),
        vocabulary.one_for_each_stem(word for _, each in found for word in each.close),
        missing,
        guessed,
        sum(weight.worth for weight, _ in found) + max(unknown_worth, 0),
        vocabulary.rarest,
    )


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
        word = term.word
        stems = [self._stems[form] for form in term.forms]
        forms = {word, *self._words(f"stem IN {ANY}", many(stems)), *self._in_two_words(word)}
        close: list[str] = []
        distant: list[str] = []
        if is_unspaced(word[0]):
            forms.update(self._starting(word, most=2000) if len(word) == 1 else ())
        elif word[0].isdigit():
            close = self._starting(word + VERSION_DOT)
        elif self._is_english and word.isascii():
            if len(word) >= _LATIN_ROOT and word.isalpha():
                close = self._containing(
                    word.removesuffix("s") if len(word) > _LATIN_ROOT else word
                )
                distant = self._starting(word[:_LATIN_ROOT])
        else:
            close = self._with_root(word)
        if len(forms) == 1 and word.isalpha():
            (distant if self._is_english else close).extend(self._parts_of(word))
        return Spellings(frozenset(forms), frozenset(close) - forms, frozenset(distant) - forms)

    def weight_of(self, term: Term, spellings: Spellings) -> tuple[Weight, bool]:
        """What the term is worth, and whether any note has it or a word that is close to it."""
        forms, close, distant = spellings
        with_form = self._count(forms)
        if not with_form and close:
            forms, with_form = forms | close, self._count(close)
        kin = forms | close | distant
        with_kin = with_form if kin == forms else self._count(kin)
        share = _FORM_SHARE[self._is_english]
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
        """The full-text table stems what it is asked for, so one word of each stem is enough."""
        return sorted({self._stems.get(word, word): word for word in sorted(spellings)}.values())

    def _count(self, spellings: frozenset[str]) -> int:
        match = expression(self.one_for_each_stem(spellings))
        return int(self._db.execute("SELECT count(*) FROM words (?)", (match,)).fetchone()[0])

    def _with_root(self, word: str) -> list[str]:
        """Words that hold the start of this one. Most languages change a word at its end."""
        bare = word if word.isascii() else re.sub(_ARABIC_PARTICLES, "", word)
        if len(bare) < _OTHER_ROOT - 1:
            return []
        root = _LATIN_ROOT if bare.isascii() and len(bare) > _LATIN_ROOT else _OTHER_ROOT
        found = self._containing(bare[:root])
        if len(found) == _MOST_KIN:  # Do not let a common start crowd out the word's own family.
            found += self._containing(bare[: max(len(bare) - 2, root)])
        if len(bare) == _OTHER_ROOT:
            found += [other for other in self._starting(bare[:-1]) if len(other) <= len(bare) + 2]
        return found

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
        condition = "word BETWEEN ? AND ? ORDER BY length(word) LIMIT ?"
        return self._words(condition, start, f"{start}\U0010ffff", most)

    def _containing(self, part: str) -> list[str]:
        """The shortest words that have this part anywhere in them."""
        lines, wanted = self._lines, part.encode()
        found, end = [], 0
        while (at := lines.find(wanted, end)) >= 0:
            start, end = lines.rfind(b"\n", 0, at) + 1, lines.index(b"\n", at)
            found.append(lines[start:end].decode())
        shortest = sorted(sorted(found), key=len)[:_MOST_KIN]
        return self._words(f"word IN {ANY}", many(shortest))

    @cached_property
    def _lines(self) -> bytes:
        return b"".join(lines for (lines,) in self._db.execute("SELECT lines FROM spelling_lists"))

    def _words(self, condition: str, *values: object) -> list[str]:
        rows: Sequence[tuple[str, str]] = self._db.execute(
            f"SELECT word, stem FROM spellings WHERE {condition}", values
        ).fetchall()
        self._stems.update(rows)
        return [word for word, _ in rows]
