"""Detect, from their words alone, that two statements give different values for one thing.

"Acme pays net 30" and "Acme pays net 45" are such a pair. Lint and health report them, recall uses
this to show the newer one, and `vault/related.py` to find what a new text may contradict.

A telling word is one that is no stop word, negation or word of change such as "now". Words are
compared by their root: the first five letters, after a final `s` is dropped.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from chorus.model.language.word_lists import ENGLISH_STOP_WORDS
from chorus.model.language.words import words_of
from chorus.model.statements.find import Form, Statement

# Longer texts are about too many things for their words to tell.
_LONGEST_TEXT = 400  # characters
_MOST_COMPARED = 50  # earlier statements with each word
_ROOT_LETTERS = 5  # They stand for a word with any ending.
_NEGATIONS = frozenset({"not", "no", "never", "t", "cannot"})  # "don't" splits into don, t
_PRONOUNS = frozenset({"they", "their", "we", "our", "it", "its", "he", "she"})
_CHANGE_WORDS = frozenset({"now", "new", "longer", "anymore", "instead", "changed", "moved"})
# A number after one of these tells one thing from another, and is no value.
_NUMBERED_THINGS = frozenset(
    {"step", "phase", "part", "issue", "pr", "ticket", "invoice", "sprint", "week"}
)
_LINKS = r"\[\[[^\]]*\]\]|\]\([^)]*\)|https?://\S+"


class Claim(NamedTuple):
    """What a short statement is about, and the values that it gives."""

    subject: frozenset[str]  # the roots of its words, and numbered things such as "step 2"
    numbers: frozenset[str]
    measures: frozenset[tuple[str, str]]  # each number with the word before it: ("net", "30")
    amounts: frozenset[tuple[str, str]]  # and with the word after it: ("day", "30")
    is_negated: bool
    field: tuple[str, str] | None  # the two sides of `key: value`
    topic: str | None  # the root of its first telling word; None after a pronoun such as "they"


def claim_of(statement: Statement) -> Claim | None:
    """Reduce a statement to its subject and its values.

    None for a task, a table row, code or a long text, which are never said to disagree.
    """
    is_comparable = statement.form in (Form.TEXT, Form.PROPERTY) and not statement.label
    if not is_comparable or len(statement.words) > _LONGEST_TEXT:
        return None
    words = words_of(re.sub(_LINKS, " ", statement.words))
    negated = not _NEGATIONS.isdisjoint(words)
    skipped = ENGLISH_STOP_WORDS | _CHANGE_WORDS | _NEGATIONS
    telling = [word for word in words if word not in skipped]
    subject, numbers, measures, amounts = set(), set(), set(), set()
    for before, word, after in zip(["", *telling], telling, [*telling[1:], ""], strict=False):
        if not word[0].isdigit():
            subject.add(_root(word))
        elif before in _NUMBERED_THINGS:
            subject.add(f"{before} {word}")
        else:
            numbers.add(word)
            if before[:1].isalpha():
                measures.add((_root(before), word))
            if after[:1].isalpha():
                amounts.add((_root(after), word))
    return Claim(
        frozenset(subject),
        frozenset(numbers),
        frozenset(measures),
        frozenset(amounts),
        negated,
        _field(statement),
        _topic(words, telling),
    )


def _topic(words: list[str], telling: list[str]) -> str | None:
    if not telling or words[0] in _PRONOUNS or telling[0][0].isdigit():
        return None
    return _root(telling[0])


def _root(word: str) -> str:
    return word.removesuffix("s")[:_ROOT_LETTERS]


def _field(statement: Statement) -> tuple[str, str] | None:
    key, colon, value = statement.words.replace("::", ":").partition(": ")
    return (" ".join(words_of(key)), " ".join(words_of(value))) if colon else None


def disagree(first: Claim, second: Claim) -> bool:
    """Whether two claims say nearly the same, but with another number or with a negation."""
    shared = len(first.subject & second.subject)
    if not shared or _numbered(first) != _numbered(second) or have_own_topics(first, second):
        return False
    fewer, more = sorted((len(first.subject), len(second.subject)))
    if first.is_negated != second.is_negated:
        # One subject must hold all of the other, and at most one word more.
        is_same_subject = shared == fewer and more <= fewer + 1
        return is_same_subject and shared >= 2 and first.numbers == second.numbers
    differ = _differ(first.measures, second.measures) or _differ(first.amounts, second.amounts)
    return differ and shared >= 0.7 * fewer


def disagreements(statements: Sequence[Statement]) -> Iterator[tuple[Statement, Statement]]:
    """Yield `(earlier, entry)` for each standing entry that disagrees with an earlier statement.

    The earlier one must stand too. Only entries are judged, since a person's own list of similar
    lines is seldom a disagreement.
    """
    with_word: dict[str, list[tuple[Statement, Claim]]] = {}
    for statement in statements:
        if statement.ending or (claim := claim_of(statement)) is None:
            continue
        if statement.stamp and (earlier := _contradicted_by(statement, claim, with_word)):
            yield earlier, statement
        for word in claim.subject:
            with_word.setdefault(word, []).append((statement, claim))


def _contradicted_by(
    entry: Statement, claim: Claim, with_word: dict[str, list[tuple[Statement, Claim]]]
) -> Statement | None:
    """Find an earlier statement with which an entry's claim disagrees.

    `with_word` lists the earlier statements under each word of their subjects.
    """
    for word in sorted(claim.subject):
        for earlier, earlier_claim in with_word.get(word, [])[-_MOST_COMPARED:]:
            if earlier.outer_start == entry.outer_start and earlier.form is not Form.PROPERTY:
                continue  # It is part of the same entry.
            if disagree(earlier_claim, claim):
                return earlier
            if earlier.form is Form.PROPERTY and _gives_another_value(earlier_claim, claim):
                return earlier
    return None


def _gives_another_value(earlier: Claim, later: Claim) -> bool:
    """Whether both claims are `key: value`, with the same key and different values."""
    if earlier.field is None or later.field is None:
        return False
    (key, value), (later_key, later_value) = earlier.field, later.field
    return key == later_key and value != later_value


def may_update(first: Claim, second: Claim) -> bool:
    """A looser test than `disagree`: both give one measure or field, with different values."""
    if first.field and second.field:
        (key, value), (second_key, second_value) = first.field, second.field
        if key == second_key:
            return value != second_value and len(value.split()) <= 4
    same_things = _numbered(first) == _numbered(second)
    return disagree(first, second) or (same_things and _differ(first.measures, second.measures))


def have_own_topics(first: Claim, second: Claim, note_names: str = "") -> bool:
    """Whether each claim starts with a thing that the other does not name.

    "Basic costs 10" and "Team costs 20" do, and so they do not disagree. A note's own name does not
    count, since all of its statements are about that.
    """
    names = set(map(_root, note_names.split()))
    return _has_own_topic(first, second, names) and _has_own_topic(second, first, names)


def _has_own_topic(claim: Claim, compared: Claim, names: set[str]) -> bool:
    return bool(claim.topic) and claim.topic not in compared.subject and claim.topic not in names


def is_about_the_note(claim: Claim, note_names: str) -> bool:
    """Whether a claim starts with the note's own name, or with a pronoun that stands for that."""
    return claim.topic is None or claim.topic in map(_root, note_names.split())


def _numbered(claim: Claim) -> set[str]:
    """The numbered things that a claim is about, such as "step 2" or "invoice 1043"."""
    return {root for root in claim.subject if " " in root}


def _differ(first: frozenset[tuple[str, str]], second: frozenset[tuple[str, str]]) -> bool:
    """Whether some word has different numbers in the two sets, as in "net 30" and "net 45".

    Each set must pair the word with a number that the other does not.
    """
    words_in_first = {word for word, _ in first - second}
    return any(word in words_in_first for word, _ in second - first)
