"""Search the index for a question, rank the notes, and pick the statement in each that answers.

`recall` searches this way, and so do the hooks (`hook_statements.py`) and writes (`related.py`).
This file reads the index, and leaves the scoring to `chorus.model.search`. Other readers of
statements also use `credited_in`, for their authors and dates, and `quote`.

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
from chorus.model.search.huge_notes import HUGE_CHARS, best_statements
from chorus.model.search.pieces import cut_at_word
from chorus.model.search.question import Filters, Question
from chorus.model.search.ranking import Candidate, QueryTime, Ranked, below_successors, rank
from chorus.model.statements.authorship import Credited, credit
from chorus.model.statements.endings import Said
from chorus.model.statements.find import Statement, find_statements
from chorus.model.statements.superseded_by import superseding_link
from chorus.model.text import one_line
from chorus.ports.index import Index, Matches, NoteText
from chorus.vault import Vault

# How many candidates are ranked beyond those that are wanted. One with a good passage can overtake
# notes that the index, going by words alone, has put ahead of it.
RUNNERS_UP = 25
# The most characters in the snippet of each hit, best hit first. Later hits get the last number.
_SNIPPET_CHARS = (1400, 600, 400, 300, 300)
_QUOTE_CHARS = 300
_MOST_EXAMINED = 5000  # A search stops asking for more candidates once it has this many.


@dataclass(frozen=True)
class Quote:
    """A statement, with who said it and when."""

    path: str
    text: str
    author: str | None
    date: datetime.date | None
    heading: str | None = None  # above it in its note


class Found(NamedTuple):
    """One hit: a note, its rank, and the statement in it that answers the question."""

    page: NoteText
    ranked: Ranked
    answer: Answer | None  # None for a note that has only a title
    # The path of the note that supersedes this note, or just the section that holds the answer.
    successor: str | None
    # The total worth of the question's words that stand in the note's name or around the statement.
    worth: float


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
    pool_size = limit + runners_up
    today = vault.config.today or datetime.date.today()
    time = QueryTime(question.period, today, vault.config.half_life, question.wants_latest)
    while True:
        matches = index.search(question, filters, pool_size)
        successors = _successors(index, matches.candidates)
        by_score = rank(matches.candidates, matches.coverage, time)
        asked = Asked(question, filters, Matcher(matches.weights))
        ranked = below_successors(by_score, successors)
        found = list(islice(_answering(vault, index, ranked, asked, successors), limit))
        # Reading a note may show that its answering section is superseded. If so, rank again.
        successors_of_hits = {hit.ranked.path: hit.successor for hit in found if hit.successor}
        if successors_of_hits.keys() - successors.keys():
            ranked = below_successors(by_score, successors_of_hits | successors)
            found = list(islice(_answering(vault, index, ranked, asked, successors), limit))
        # A candidate gives no hit if the words are only in statements that are retracted, or that
        # the filter by author leaves out.
        has_no_more = len(matches.candidates) < pool_size
        if len(found) == limit or has_no_more or pool_size >= _MOST_EXAMINED:
            return Answers(found, matches)
        pool_size *= 6


def _successors(index: Index, candidates: Sequence[Candidate]) -> dict[str, str]:
    """Map each superseded candidate to its successor, and so on along each chain of them."""
    successors: dict[str, str] = {}
    for path in (candidate.path for candidate in candidates if candidate.superseded):
        while path not in successors and (newer := index.successor(path)):
            successors[path] = newer
            path = newer
    return successors


def _answering(
    vault: Vault, index: Index, ranked: Sequence[Ranked], asked: Asked, successors: dict[str, str]
) -> Iterator[Found]:
    """Read the ranked notes in order, and yield a hit for each that has an answer.

    A note with no statements at all is a hit too, since its name may be what was asked for.
    """
    hits_so_far = 0
    for note in ranked:
        page = index.page(note.path, asked.filters)
        if page is None:
            continue
        credited = credited_in(vault, page, _statements_to_examine(page, asked))
        chars = _SNIPPET_CHARS[min(hits_so_far, len(_SNIPPET_CHARS) - 1)]
        meant_line = _meant_line_in_file(note, page)
        answer = answer_in(credited, asked, page.names, page.labels, chars, meant_line)
        successor = successors.get(note.path)
        if answer:
            worth = answer.worth
            successor = successor or _successor_of_section(index, note.path, credited, answer)
        elif not credited and _fits_author(page, asked.filters):
            worth = sum(asked.matcher.worths_in_folded(f"{page.names} {page.labels}").values())
        else:
            continue
        hits_so_far += 1
        yield Found(page, note, answer, successor, worth)


def _statements_to_examine(page: NoteText, asked: Asked) -> Iterable[Statement]:
    statements = find_statements(page.head, page.properties, page.body)
    if len(page.body) > HUGE_CHARS:
        return best_statements(statements, asked.question, asked.matcher, asked.filters.author)
    return statements


def _meant_line_in_file(note: Ranked, page: NoteText) -> int | None:
    """Return the line that search by meaning has picked, if any, counted with the frontmatter."""
    if note.meant_line is None:
        return None
    return note.meant_line + page.head.count("\n")


def _fits_author(page: NoteText, filters: Filters) -> bool:
    return filters.author is None or filters.author == (page.card.author or "").lower()


def _successor_of_section(
    index: Index, path: str, credited: Sequence[Credited], answer: Answer
) -> str | None:
    """Return the note that supersedes the answer's section, if a line above the answer says so."""
    link = superseding_link(credited, answer.shown)
    if not link:
        return None
    return next(iter(linked_notes(index, path, [link])), None)


def linked_notes(index: Index, path: str, targets: Sequence[str]) -> list[str]:
    """The other notes that these links of the note at `path` open."""
    if not targets:
        return []
    from chorus.model.markdown.resolver import Resolver

    resolver = Resolver(index.files(targets))
    opened = (resolver.resolve(target, path) for target in targets)
    notes = (file for file in opened if file and file != path and file.endswith(".md"))
    return list(dict.fromkeys(notes))


def credited_in(vault: Vault, page: NoteText, statements: Iterable[Statement]) -> list[Credited]:
    """Give a note's statements their authors and dates, by what the index knows of history."""
    reworded = page.reworded
    # Statements that are in no commit yet are this member's, in whose name sync will commit them.
    if page.unsaved:
        mine = Said(vault.config.member, vault.config.today or datetime.date.today())
        reworded = {**reworded, **dict.fromkeys(page.unsaved, mine)}
    return credit(statements, Said(page.card.author, page.day), reworded)


def quote(path: str, credited: Credited) -> Quote:
    text = cut_at_word(one_line(credited.statement.text), _QUOTE_CHARS)
    heading = one_line(credited.statement.heading or "") or None
    return Quote(path, text, credited.author, credited.day, heading)
