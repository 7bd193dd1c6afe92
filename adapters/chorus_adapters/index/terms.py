"""What each term of a question is worth in this vault, and what an unknown one may have meant."""

import sqlite3
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from chorus.model.search.question import Hint, Term
from chorus.model.search.ranking import Weight, weight_of
from chorus.model.search.spelling import may_be_a_typo, typos_of
from chorus_adapters.index.database import setting
from chorus_adapters.index.lookup import ANY, many
from chorus_adapters.index.scratch import Scratch, expression

# Of a pasted page, the rarest words say what it is about.
_MOST_TERMS = 48
_MOST_TYPOS = 4
_GUESS = 0.6


class Weighed(NamedTuple):
    term: Term
    notes: int  # that hold it
    weight: Weight
    instead_of: str | None  # the word that no note holds


def weigh(db: sqlite3.Connection, scratch: Scratch, terms: Sequence[Term]) -> list[Weighed]:
    """The terms that some note holds, rarest first."""
    counts = {term: _count(db, term) for term in terms}
    unknown = [term.forms[0] for term, count in counts.items() if not count]
    typos = list(filter(may_be_a_typo, unknown))[:_MOST_TYPOS]
    guesses = {guess: word for word in typos if (guess := _guess(db, scratch, word))}
    counts |= {guess: _count(db, guess) for guess in guesses}
    notes = int(setting(db, "notes") or 0)
    weighed = [
        Weighed(t, n, weight_of(n, notes).times(t.weight), guesses.get(t))
        for t, n in counts.items()
        if n
    ]
    return sorted(weighed, key=lambda each: each.notes)[:_MOST_TERMS]


def weigh_hints(hints: Sequence[Hint], weighed: Sequence[Weighed]) -> dict[Term, Weight]:
    """Counting a phrase across the vault would cost more than the search, so its words stand in."""
    weights = {each.term.forms[0]: each.weight for each in weighed}
    found = {}
    for term, words in hints:
        if parts := [weights[word] for word in words if word in weights]:
            total = Weight(sum(p.note for p in parts), sum(p.passage for p in parts))
            found[term] = total.times(term.weight / len(words))
    return dict(islice(found.items(), _MOST_TERMS))


def weigh_words(
    db: sqlite3.Connection, terms: Sequence[Term], weighed: Sequence[Weighed]
) -> list[tuple[str, float]]:
    """For meaning, a word that no note holds counts too, as one of the rarest."""
    weights = {each.term: each.weight for each in weighed}
    rarest = _rarest(db)
    return [(term.forms[0], weights.get(term, rarest).note) for term in terms]


def coverage(db: sqlite3.Connection, terms: Sequence[Term], weighed: Sequence[Weighed]) -> float:
    """How much of the question's weight lies in words that some note holds."""
    held = sum(each.weight.passage for each in weighed)
    missing = max(len(terms) - len(weighed), 0) * _rarest(db).passage
    return held / (held + missing) if missing else 1.0


def _rarest(db: sqlite3.Connection) -> Weight:
    return weight_of(1, int(setting(db, "notes") or 0))


def _count(db: sqlite3.Connection, term: Term) -> int:
    return int(db.execute("SELECT count(*) FROM words (?)", (expression([term]),)).fetchone()[0])


def _guess(db: sqlite3.Connection, scratch: Scratch, word: str) -> Term | None:
    """The start of a longer word, such as `kube`, or else a slip of the fingers."""
    stems = scratch.stems([word, *typos_of(word)])
    start = Term((f"{word}*",), _GUESS)
    if len(stems[word]) >= len(word) - 1 and _count(db, start):
        return start
    rows = db.execute(f"SELECT term FROM vocabulary WHERE term IN {ANY}", (many(stems.values()),))
    known = {stem for (stem,) in rows}
    meant = {stem: slip for slip, stem in reversed(stems.items()) if stem in known}
    return Term(tuple(meant.values()), _GUESS) if meant else None
