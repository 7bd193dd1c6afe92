"""Find the statements that the hooks show to an agent although it has not searched for them.

`bearing_on` finds those that are relevant to the user's prompt, and `naming` those that mention a
file that the agent works on. `chorus/hooks/relevant_statements.py` calls both.

Each such statement is an `Offer`. A note is tied to a project when its `project` property links to
the project's note. Nothing is offered from a superseded note, which is one that a newer note has
replaced: for a prompt, that successor is shown in its place.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

from chorus.model.paths import owner_of
from chorus.model.remote_names import PROJECT, REPOSITORIES
from chorus.model.search.evidence import Matcher
from chorus.model.search.file_mentions import names_file
from chorus.model.search.passages import pieces
from chorus.model.search.question import Filters
from chorus.model.search.relevance import Compare, Sentence, TitledText, as_one, questions_in
from chorus.model.statements.authorship import Credited
from chorus.model.statements.find import find_statements
from chorus.model.text import one_line
from chorus.ports.index import NoteText
from chorus.vault import Vault
from chorus.vault.answers import Found, credited_in, find_answers
from chorus.vault.gist import leading, standing
from chorus.vault.project import linked_notes, project_here

MOST = 3
_MORE_NOTES, _RUNNERS_UP = 5, 5  # More are read for several sentences, or for a model to judge.
_NEAR_THE_BEST = 0.75  # A statement that bears less than this share of the best is left out.
_IN_PROJECT = 1.3
_MOST_NAMING = 12  # notes, newest first


class Offer(NamedTuple):
    """This is a statement, or the part of a long one that matters, with who said it and when."""

    path: str
    title: str
    text: str
    author: str | None
    day: date | None
    is_disputed: bool  # Its note has an open conflict.


def bearing_on(vault: Vault, prompt: str, compare: Compare | None = None) -> list[Offer]:
    """Return the few statements that bear on a prompt, best first. Mostly there are none.

    A note that is tied to the current project scores higher. `compare`, if given, lets a model
    judge how well a text fits a sentence of the prompt.
    """
    questions = questions_in(prompt, vault.config.today or date.today())
    if not questions:
        return []
    project, is_alone = _project(vault), len(questions) == 1
    whole = as_one(questions)._replace(project=project)
    notes = MOST if is_alone and compare is None else _MORE_NOTES
    found, matches = find_answers(vault, vault.index, whole, Filters(), notes, _RUNNERS_UP)
    sentences = [
        Sentence.weighed(each, matches.weights, matches.missing, matches.rarest, is_alone=is_alone)
        for each in questions
    ]
    matcher = Matcher(matches.weights)
    scores: dict[Offer, float] = {}
    for each in found:
        tied = _projects_of(vault, each.page)
        # What comes next in another project's session is no business of this one.
        is_elsewhere = tied and project not in tied and owner_of(each.page.card.path)
        page = _latest(vault, each.successor) if each.successor else each.page
        if page and _may_offer(page) and not is_elsewhere:
            for offer, score in _judged(sentences, matcher, each, compare):
                # A prompt in the words of a superseded note gets what has taken its place.
                shown = offer if page is each.page else _in_short(vault, page, each.page, matcher)
                score *= _IN_PROJECT if project in tied else 1
                scores[shown] = max(score, scores.get(shown, 0))
    least = _NEAR_THE_BEST * max(scores.values(), default=0)
    best_first = sorted(scores, key=lambda offer: -scores[offer])
    return [offer for offer in best_first if scores[offer] >= least][:MOST]


def naming(vault: Vault, file: PurePath) -> list[Offer]:
    """Return the newest standing statements that name a file, which is given by its full path."""
    ends = dict.fromkeys(["/".join(file.parts[-2:]), file.name])
    paths = dict.fromkeys(p for end in ends for p in vault.index.with_phrase(end, _MOST_NAMING))
    project = _project(vault) if paths else None
    offers: list[Offer] = []
    for page in filter(None, (vault.index.page(path, Filters()) for path in paths)):
        tied = _projects_of(vault, page)
        is_elsewhere = project and tied and project not in tied
        if _may_offer(page) and not is_elsewhere:
            offers += _naming_in(vault, page, file.parts, is_same_project=project in tied)
    return sorted(offers, key=lambda offer: offer.day or date.min, reverse=True)[:MOST]


def _naming_in(
    vault: Vault, page: NoteText, parts: Sequence[str], *, is_same_project: bool
) -> Iterator[Offer]:
    credited = credited_in(vault, page, find_statements(page.head, page.properties, page.body))
    statements = [each for each in credited if each.stands]
    if names_file(page.card.title, parts, is_same_project=is_same_project):
        texts = [each for each in statements if not each.statement.property_name]
        yield _offer(page, _pieces(texts[-1])[0], texts[-1]) if texts else _title_alone(page)
    for each in reversed(statements):
        for text in _pieces(each) if parts[-1] in each.statement.text else ():
            if names_file(text, parts, is_same_project=is_same_project):
                yield _offer(page, text, each)
                break


def _judged(
    sentences: Sequence[Sentence], matcher: Matcher, found: Found, compare: Compare | None
) -> Iterator[tuple[Offer, float]]:
    """Yield each of a hit's statements that is relevant to a sentence, with its score.

    The statement that the search chose as the note's answer comes first.
    """
    page, answer = found.page, found.answer

    @cache
    def relevance(text: str) -> float:
        passage = TitledText.of(page.card.title, page.names, text)
        return max(sentence.relevance(passage, compare) for sentence in sentences)

    def worth(text: str) -> float:
        return sum(matcher.worths(text).values())

    def best_piece(each: Credited) -> str:
        return max(_pieces(each), key=worth)

    if answer is None or answer.is_bare:
        if score := relevance(""):
            yield _title_alone(page), score
        return
    # The words may stand in what the leading statement replaced or brings up to date.
    others = [best_piece(each) for each in (*answer.replaced, *answer.related)]
    texts = [best_piece(answer.shown), *others, *(x.text for x in pieces(answer.passage.text))]
    if compare:  # Each text costs a run of the model.
        texts = [max(texts, key=worth)]
    if score := max(map(relevance, texts)):
        yield _offer(page, best_piece(answer.shown), answer.shown), score
    for each in answer.related:
        if (own := relevance(best_piece(each))) > relevance(""):
            yield _offer(page, best_piece(each), each), own


def _pieces(each: Credited) -> list[str]:
    return [piece.text.strip() for piece in pieces(one_line(each.statement.text))] or [""]


def _offer(page: NoteText, text: str, said: Credited) -> Offer:
    whole = one_line(said.statement.text)
    text = ("" if whole.startswith(text) else "…") + text + ("" if whole.endswith(text) else "…")
    return Offer(page.card.path, page.card.title, text, said.author, said.day, page.conflict)


def _latest(vault: Vault, path: str) -> NoteText | None:
    """Return the last note of a chain in which each supersedes the one before."""
    passed = {path}
    while (newer := vault.index.successor(path)) and newer not in passed:
        passed.add(path := newer)
    return vault.index.page(path, Filters())


def _in_short(vault: Vault, page: NoteText, superseded: NoteText, matcher: Matcher) -> Offer:
    """Return the statement that says best what a successor is about."""

    def worth(each: Credited) -> float:
        return sum(matcher.worths(f"{each.statement.heading or ''} {each.statement.text}").values())

    texts = [each for each in standing(vault, page) if not each.statement.property_name]
    on_the_prompt = [each for each in texts if worth(each)]
    # Where only a section took the note's place, the rest is on other subjects.
    is_section = any("#" in link for link in superseded.properties.get("superseded_by", ()))
    first = leading(on_the_prompt if is_section else texts)
    return _offer(page, _pieces(first)[0], first) if first else _title_alone(page)


def _title_alone(page: NoteText) -> Offer:
    return Offer(page.card.path, page.card.title, "", page.card.author, page.day, page.conflict)


def _may_offer(page: NoteText) -> bool:
    """Leave out what no longer holds, and members' preferences, scopes and inboxes."""
    note = page.card
    is_personal = owner_of(note.path) and page.kind != "session"
    return not (note.superseded or is_personal or page.is_template)


def _project(vault: Vault) -> str | None:
    project = project_here(vault)
    return project.path if project else None


def _projects_of(vault: Vault, page: NoteText) -> set[str]:
    """Return the projects that a note is tied to. A linked project's own note is tied to itself."""
    if REPOSITORIES in page.properties:
        return {page.card.path}
    links = [text for text in page.properties.get(PROJECT, ()) if text.startswith("[[")]
    return set(filter(None, linked_notes(vault, links).values())) if links else set()
