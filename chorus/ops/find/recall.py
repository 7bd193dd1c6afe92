"""Find the notes that answer a question, and the statement in each that does, for `chorus recall`.

The search itself is in `chorus/vault/answers.py`. This file checks the arguments, turns what was
found into hits, and says how confident the answer is.
"""

import datetime
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

from chorus.errors import UsageError
from chorus.model.days import given_day
from chorus.model.language.words import words_of
from chorus.model.limits import QUERY_CHARS, check_length
from chorus.model.paths import is_private
from chorus.model.search.confidence import Confidence, judge
from chorus.model.search.evidence import Matcher
from chorus.model.search.question import Filters, Question, read_question
from chorus.model.statements.authorship import Credited
from chorus.model.text import one_line
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ports.index import Index, NoteText
from chorus.vault import Vault
from chorus.vault.answers import Answers, Found, Quote, find_answers, linked_notes, quote
from chorus.vault.filters import check_kind, filters_for
from chorus.vault.others_preferences import notify_of_others_preferences
from chorus.vault.project import project_here
from chorus_routing import Routes

_FIRST_HITS = 3  # These have their links listed, and decide the confidence.
_MOST_LINKS = 10
# The properties that say where things stand, which a hit shows.
_STATUS_PROPERTIES = frozenset(
    """
    assignee blocked blocked_by deadline done due imported_by lead owner owners phase priority
    progress responsible stage state status
    """.split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Replaced:
    """A statement that was true until a later one took over."""

    text: str
    author: str | None
    date: datetime.date | None
    until: datetime.date | None
    since: datetime.date | None = None  # the day from which it was true, if not its date


@dataclass(frozen=True)
class Hit:
    path: str
    title: str
    author: str | None  # of the note
    kind: str
    score: float
    snippet: str
    heading: str | None
    line: int  # where the snippet starts in the file, from 1
    date: datetime.date | None  # of the statement shown
    line_author: str | None  # who made that statement, if it is not `author`
    superseded: bool
    superseded_by: str | None
    conflict: bool
    private: bool = False  # it is on this machine alone, and must not be repeated to the group
    replaced: tuple[Replaced, ...] = ()  # what the statement took over from, newest first
    related: tuple[Quote, ...] = ()  # the note's other standing statements on the subject
    properties: Mapping[str, str] = field(default_factory=dict, hash=False)
    links: tuple[str, ...] = ()  # for the first hits, the notes that they link to
    since: datetime.date | None = None  # when it became true, if that was before `date`
    retracted: bool = False  # the statement or its note no longer holds; only with `all`


@dataclass(frozen=True)
class Recalled(Result):
    hits: tuple[Hit, ...]
    confidence: Confidence = Confidence.NONE
    missing: tuple[str, ...] = ()  # the question's words that no note has


@dataclass(frozen=True)
class RecallOperation(VaultOperation[Recalled]):
    """Search by plain words or a whole question. `as_of` asks what was true on an earlier day."""

    effect = Effect.READS

    query: str
    _: KW_ONLY
    author: str | None = None
    kind: str | None = None
    tag: str | Sequence[str] | None = None
    since: str | datetime.date | None = None
    limit: int = 10
    as_of: str | datetime.date | None = None
    all: bool = False

    def run(self, vault: Vault) -> Recalled:
        check_length("query", self.query, QUERY_CHARS)
        if self.limit < 1:
            raise UsageError(
                f"A limit of {self.limit} leaves no room for a hit. Ask for 1 or more."
            )
        filters = filters_for(author=self.author, kind=self.kind, tag=self.tag)
        filters = filters._replace(since=given_day(self.since), everything=self.all)
        as_of = given_day(self.as_of)
        if as_of:
            from chorus.vault.past import set_back  # Few recalls need history.

            set_back(vault, as_of)
        index = vault.index  # First, so that a remote store's listing also vouches for the marker.
        question = read_question(one_line(self.query), lambda: as_of or vault.today)
        if project := project_here(vault):
            question = question._replace(project=project.path)
        answers = find_answers(vault, index, question, filters, min(self.limit, 1_000_000))
        if not answers.found:
            _check_filters(vault, filters)
        _suggest_list(vault, self.query, filters, answers)
        notify_of_others_preferences(vault, (each.ranked.path for each in answers.found))
        vault.notify(*answers.matches.notices)
        hits = []
        for number, found in enumerate(answers.found):
            links = _links(index, found.page) if number < _FIRST_HITS else ()
            hits.append(_hit(found, links))
        return Recalled(
            hits=tuple(hits),
            confidence=confidence_of(answers, question),
            missing=_as_typed(answers.matches.missing, self.query),
        )


def _check_filters(vault: Vault, filters: Filters) -> None:
    """Report an unknown kind or author, which would explain why nothing was found."""
    if filters.kind:
        check_kind(vault, filters.kind)
    if filters.author:
        _check_author(vault, filters.author)


def _suggest_list(vault: Vault, query: str, filters: Filters, answers: Answers) -> None:
    """Point to `chorus list` if the query is empty or only `*`."""
    if not query.strip(" *") and (filters.kind or filters.tags):
        arguments = (filters.kind or "") + "".join(f" --tag {tag}" for tag in filters.tags)
        vault.notify(f"To see all such notes, run `chorus list {arguments.strip()}`.")
    elif not query.strip(" \t\n*") and not answers.found:
        vault.notify("Recall needs words. To see notes by their kind or tag, use `list`.")


def _check_author(vault: Vault, author: str) -> None:
    """Say so if the author is no member."""
    # Each member has a file of preferences. The roster would cost a remote store two more requests.
    members = sorted(filter(None, map(Routes.owner, vault.index.files(["preferences"]))))
    if author not in members:
        vault.notify(f"{author[:80]!r} is not a member. The members are: {', '.join(members)}.")


def confidence_of(answers: Answers, question: Question) -> Confidence:
    """Judge how likely it is that the first hits answer the question.

    It is strong if the question names the first hit or has no terms. Otherwise it goes by the worth
    of the question's words that those hits hold, and by their closeness in meaning. A weak result
    becomes none if the hits show none of the names in the question.
    """
    first_hits, matches = answers.found[:_FIRST_HITS], answers.matches
    if not first_hits:
        return Confidence.NONE
    named_by_question = {candidate.path for candidate in matches.candidates if candidate.naming}
    if not question.terms or first_hits[0].ranked.path in named_by_question:
        return Confidence.STRONG
    paths = {hit.ranked.path for hit in first_hits}
    candidates = [candidate for candidate in matches.candidates if candidate.path in paths]
    meaning = max((candidate.evidence.meaning or 0 for candidate in candidates), default=0)
    confidence = judge((hit.worth for hit in first_hits), matches.total, matches.rarest, meaning)
    if confidence is Confidence.WEAK and _lacks_the_names(answers, question):
        return Confidence.NONE
    return confidence


def _lacks_the_names(answers: Answers, question: Question) -> bool:
    """Whether the question names things, such as Kafka, and the first hits show none of them.

    Outside English a capital says too little, since German gives one to every noun.
    """
    if not question.is_english or not any(term.is_name for term in question.terms):
        return False
    matcher = Matcher([weight for weight in answers.matches.weights if weight.term.is_name])
    shown = (
        f"{each.page.names} {each.page.labels} {_snippet(each)}"
        for each in answers.found[:_FIRST_HITS]
    )
    return not any(map(matcher.worths, shown))


def _as_typed(missing: Sequence[str], query: str) -> tuple[str, ...]:
    """Give each folded word back as the question spells it, where it stands alone there."""
    typed = {}
    for token in re.findall(r"[^\s,;:!?()\"'’/]+", query) if missing else ():
        if len(words := words_of(token)) == 1:
            typed[words[0]] = token.strip(".-_*`[]¿¡«»“”。？")
    return tuple(typed.get(word, word) for word in missing)


def _hit(found: Found, links: tuple[str, ...]) -> Hit:
    """Describe a found note, and the statement in it that answers if there is one."""
    page, card, answer = found.page, found.page.card, found.answer
    note_hit = Hit(
        path=card.path,
        title=card.title,
        author=card.author,
        kind=page.kind,
        score=round(found.ranked.score, 4),
        snippet=_snippet(found),
        heading=None,
        line=1 + page.head.count("\n"),
        date=page.day,
        line_author=None,
        superseded=card.superseded or found.successor is not None,
        superseded_by=found.successor,
        conflict=page.conflict,
        private=is_private(card.path),
        properties={
            key: ", ".join(texts)
            for key, texts in page.properties.items()
            if key.lower() in _STATUS_PROPERTIES
        },
        links=links,
        retracted=card.retracted,
    )
    if answer is None:
        return note_hit
    shown = answer.shown
    return replace(
        note_hit,
        heading=one_line(shown.statement.heading or "") or None,
        line=1 + answer.passage.line,
        date=shown.day,
        line_author=shown.author if shown.author != card.author else None,
        replaced=tuple(_replaced(card.path, old) for old in answer.replaced),
        related=tuple(quote(card.path, credited) for credited in answer.related),
        since=shown.statement.since,
        retracted=card.retracted or not shown.stands,
    )


def _snippet(found: Found) -> str:
    """Return a hit's text. A note with only a title, links or a date is shown with its title."""
    if found.answer is None:
        return found.page.card.title
    if found.answer.is_bare:
        return f"{found.page.card.title}: {found.answer.passage.text}"
    return found.answer.passage.text


def _replaced(path: str, old: Credited) -> Replaced:
    until = old.statement.ending.day if old.statement.ending else None
    return Replaced(quote(path, old).text, old.author, old.day, until, old.statement.since)


def _links(index: Index, page: NoteText) -> tuple[str, ...]:
    return tuple(linked_notes(index, page.card.path, page.link_targets)[:_MOST_LINKS])
