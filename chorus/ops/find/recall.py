"""Finding the notes that answer a question, and the passage in each that does."""

import datetime
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import islice

from chorus.errors import UnknownKind, UsageError
from chorus.model.days import find_day, given_day
from chorus.model.limits import QUERY_CHARS, check_length
from chorus.model.paths import is_private
from chorus.model.search.passages import Passage, passage_at, property_with
from chorus.model.search.question import Filters, Question, read_question
from chorus.model.search.ranking import Candidate, QueryTime, Ranked, below_successors, rank
from chorus.model.text import one_line
from chorus.ops.operation import Effect, VaultOperation
from chorus.ops.result import Result
from chorus.ports.index import Index, NoteText
from chorus.vault import Vault
from chorus_routing import Routes

# A passage can lift a note over those that its words alone put ahead of it.
_RUNNERS_UP = 20


@dataclass(frozen=True)
class Hit:
    path: str
    title: str
    author: str | None
    kind: str
    score: float
    snippet: str
    heading: str | None
    line: int  # where the snippet starts in the file, from 1
    date: datetime.date | None  # of the entry shown, or else of the note's last change
    line_author: str | None  # the member who added the snippet, if that is not `author`
    superseded: bool
    superseded_by: str | None
    conflict: bool
    private: bool = False  # it is on this machine alone, and must not be repeated to the group


@dataclass(frozen=True)
class Recalled(Result):
    hits: tuple[Hit, ...]


@dataclass(frozen=True)
class RecallOperation(VaultOperation[Recalled]):
    """Search by plain words or a whole question."""

    effect = Effect.READS

    query: str
    _: KW_ONLY
    author: str | None = None
    kind: str | None = None
    tag: str | Sequence[str] | None = None
    since: str | datetime.date | None = None
    limit: int = 10

    def run(self, vault: Vault) -> Recalled:
        check_length("query", self.query, QUERY_CHARS)
        if self.limit < 1:
            raise UsageError(
                f"A limit of {self.limit} leaves no room for a hit. Ask for 1 or more."
            )
        filters = Filters(
            _plain(self.author), _plain(self.kind), _tags(self.tag), given_day(self.since)
        )
        index = vault.index  # First, so that a remote store's listing also vouches for the marker.
        question = read_question(one_line(self.query), lambda: vault.today)
        limit = min(self.limit, 1_000_000)
        matches = index.search(question, filters, limit + _RUNNERS_UP)
        if filters.kind and not matches.candidates:
            _check_kind(vault, filters.kind)
        if filters.author and not matches.candidates:
            _check_author(vault, filters.author)
        for notice in matches.notices:
            vault.notify(notice)
        today = vault.config.today or datetime.date.today()
        occasion = QueryTime(question.period, today, vault.config.half_life)
        successors = _successors(vault.index, matches.candidates)
        ranked = rank(matches.candidates, matches.weights, matches.coverage, occasion)
        ranked = below_successors(ranked, successors)
        pages = ((each, page) for each in ranked if (page := vault.index.page(each.path, filters)))
        hits = (
            _hit(page, each, _passage(page, each, question, filters), successors.get(each.path))
            for each, page in islice(pages, limit)
        )
        return Recalled(hits=tuple(hits))


def _plain(word: str | None) -> str | None:
    return one_line(word or "").lower() or None


def _tags(tag: str | Sequence[str] | None) -> tuple[str, ...]:
    tags = [tag] if isinstance(tag, str) else tag or ()
    return tuple(filter(None, (one_line(each).strip("#/") for each in tags)))


def _check_kind(vault: Vault, kind: str) -> None:
    """People's own notes may have any `type`, so a kind is unknown only if no note has it."""
    known = vault.routes.capturable()
    if kind not in known and not vault.index.has_kind(kind):
        raise UnknownKind(f"No note is of the kind {kind[:80]!r}. Use one of: {', '.join(known)}.")


def _check_author(vault: Vault, author: str) -> None:
    """From the index, since the roster would cost a remote store two more requests."""
    members = sorted(filter(None, map(Routes.owner, vault.index.files(["preferences"]))))
    if author not in members:
        vault.notify(f"{author[:80]!r} is not a member. The members are: {', '.join(members)}.")


def _successors(index: Index, candidates: Sequence[Candidate]) -> dict[str, str]:
    successors: dict[str, str] = {}
    for path in (candidate.path for candidate in candidates if candidate.superseded):
        while path not in successors and (newer := index.successor(path)):
            successors[path] = newer
            path = newer
    return successors


def _passage(page: NoteText, ranked: Ranked, question: Question, filters: Filters) -> Passage:
    other_author = None if page.card.author == filters.author else filters.author
    if ranked.by_property:
        words = (form for term in question.terms for form in term.forms)
        if found := property_with(page.head, words):
            return found
    return passage_at(page.body, ranked.piece, other_author)


def _hit(page: NoteText, ranked: Ranked, passage: Passage, successor: str | None) -> Hit:
    card = page.card
    entry = passage.entry
    return Hit(
        path=card.path,
        title=card.title,
        author=card.author,
        kind=page.kind,
        score=round(ranked.score, 4),
        snippet=passage.text,
        heading=passage.heading,
        line=page.head.count("\n") + 1 + passage.line,
        date=(find_day(entry.day) if entry and entry.day else None) or card.updated,
        line_author=entry.member if entry and entry.member != card.author else None,
        superseded=card.superseded,
        superseded_by=successor,
        conflict=page.conflict,
        private=is_private(card.path),
    )
