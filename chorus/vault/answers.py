"""Search the index for a question, rank the notes, and pick the statement in each that answers.

`recall` searches this way, and so do the hooks (`hook_statements.py`) and writes (`related.py`).

A note is superseded when a newer one, its successor, has taken its place, and it then ranks below
that one. A page is a note's text and details as the index holds them (`NoteText`).
"""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from chorus.model.search.answer import Answer, Asked, answer_in
from chorus.model.search.evidence import Matcher
from chorus.model.search.passages import cut_at_word
from chorus.model.search.question import Filters, Question
from chorus.model.search.ranking import Candidate, QueryTime, Ranked, below_successors, rank
from chorus.model.statements.authorship import Credited, credit
from chorus.model.statements.endings import Said
from chorus.model.statements.find import Statement, find_statements
from chorus.model.statements.superseded_by import superseding_link
from chorus.model.text import one_line
from chorus.ports.index import Index, Matches, NoteText
from chorus.vault import Vault

# A passage can lift a note over those that its words alone put ahead of it.
RUNNERS_UP = 25
# The characters that the first hits' snippets may take, and then each further one's.
_SNIPPET_CHARS = (1400, 600, 400, 300, 300)
_QUOTE_CHARS = 300
# Of a note with more characters than this, only the statements with a word of the question count.
_HUGE, _MOST_OF_HUGE = 500_000, 3000
_MOST_EXAMINED = 5000  # notes


@dataclass(frozen=True)
class Quote:
    """A statement, with who said it and when."""

    path: str
    text: str
    author: str | None
    date: datetime.date | None
    heading: str | None = None  # above it in its note


class Found(NamedTuple):
    page: NoteText
    ranked: Ranked
    answer: Answer | None  # None for a note that has only a title
    successor: str | None
    worth: float  # of the question's words that stand in the note's name or around the statement


class Answers(NamedTuple):
    found: list[Found]  # best first
    matches: Matches


def find_answers(
    vault: Vault,
    index: Index,
    question: Question,
    filters: Filters,
    limit: int,
    runners_up: int = RUNNERS_UP,
) -> Answers:
    """Return the best `limit` notes for a question, each with the statement that answers.

    The index is asked for `runners_up` more candidates than that, and for still more if too few of
    them hold an answer.
    """
    size = limit + runners_up
    today = vault.config.today or datetime.date.today()
    time = QueryTime(question.period, today, vault.config.half_life, question.wants_latest)
    while True:
        matches = index.search(question, filters, size)
        successors = _successors(index, matches.candidates)
        by_score = rank(matches.candidates, matches.coverage, time)
        asked = Asked(question, filters, Matcher(matches.weights))
        ranked = below_successors(by_score, successors)
        found = list(islice(_answering(vault, index, ranked, asked, successors), limit))
        # That only the answering part of a note is superseded shows once the note is read.
        newer = {each.ranked.path: each.successor for each in found if each.successor}
        if newer.keys() - successors.keys():
            ranked = below_successors(by_score, newer | successors)
            found = list(islice(_answering(vault, index, ranked, asked, successors), limit))
        # Notes drop out where the words are in retracted statements, or in other members'.
        if len(found) == limit or len(matches.candidates) < size or size >= _MOST_EXAMINED:
            return Answers(found, matches)
        size *= 6


def _successors(index: Index, candidates: Sequence[Candidate]) -> dict[str, str]:
    successors: dict[str, str] = {}
    for path in (candidate.path for candidate in candidates if candidate.superseded):
        while path not in successors and (newer := index.successor(path)):
            successors[path] = newer
            path = newer
    return successors


def _answering(
    vault: Vault, index: Index, ranked: Sequence[Ranked], asked: Asked, successors: dict[str, str]
) -> Iterator[Found]:
    count = 0
    for each in ranked:
        if (page := index.page(each.path, asked.filters)) is None:
            continue
        statements = find_statements(page.head, page.properties, page.body)
        if len(page.body) > _HUGE:
            statements = islice(_worth_reading(statements, asked.matcher), _MOST_OF_HUGE)
        credited = credited_in(vault, page, statements)
        chars = _SNIPPET_CHARS[min(count, len(_SNIPPET_CHARS) - 1)]
        meant = None if each.meant_line is None else each.meant_line + page.head.count("\n")
        answer = answer_in(credited, asked, page.names, page.labels, chars, meant)
        is_theirs = asked.filters.author in (None, (page.card.author or "").lower())
        if answer or (not credited and is_theirs):
            count += 1
            named = asked.matcher.worths_in_folded(f"{page.names} {page.labels}")
            worth = answer.worth if answer else sum(named.values())
            successor = successors.get(each.path)
            if not successor and answer and (link := superseding_link(credited, answer.shown)):
                successor = next(iter(linked_notes(index, each.path, [link])), None)
            yield Found(page, each, answer, successor, worth)


def linked_notes(index: Index, path: str, targets: Sequence[str]) -> list[str]:
    """The other notes that these links of the note at `path` open."""
    if not targets:
        return []
    from chorus.model.markdown.resolver import Resolver

    resolver = Resolver(index.files(targets))
    opened = (resolver.resolve(target, path) for target in targets)
    return list(dict.fromkeys(p for p in opened if p and p != path and p.endswith(".md")))


def _worth_reading(statements: Iterable[Statement], matcher: Matcher) -> Iterator[Statement]:
    follows_an_ended_one = True
    for statement in statements:
        if follows_an_ended_one or matcher.worths(statement.words):
            yield statement
            follows_an_ended_one = statement.ending is not None


def credited_in(vault: Vault, page: NoteText, statements: Iterable[Statement]) -> list[Credited]:
    """Give a note's statements their authors and dates, by what the index knows of history."""
    reworded = page.reworded
    if page.unsaved:  # The next sync commits these in this member's name.
        mine = Said(vault.config.member, vault.config.today or datetime.date.today())
        reworded = {**reworded, **dict.fromkeys(page.unsaved, mine)}
    return credit(statements, Said(page.card.author, page.day), reworded)


def quote(path: str, credited: Credited) -> Quote:
    text = cut_at_word(one_line(credited.statement.text), _QUOTE_CHARS)
    heading = one_line(credited.statement.heading or "") or None
    return Quote(path, text, credited.author, credited.day, heading)
