"""Find the statements that the hooks show to an agent although it has not searched for them.

`bearing_on` finds those that are relevant to the user's prompt, and `naming` those that mention a
file that the agent works on. `chorus/hooks/relevant_statements.py` calls both, and words the
result. It lives beside `answers.py`, the search of an open vault that it shares with `recall`.

For a prompt, that search gives a few hits, each with its *answer*: the statement that fits best,
and the replaced and related ones. `model/search/relevance.py` then scores those against each
sentence of the prompt. Most score nothing, and of the others the best three are kept.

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
from chorus.model.repository_names import PROJECT, REPOSITORIES
from chorus.model.search.evidence import Matcher
from chorus.model.search.file_mentions import names_file
from chorus.model.search.pieces import pieces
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

MOST = 3  # offers for one prompt or file
_MORE_NOTES = 5  # the hits that are read if the prompt has several sentences, or a model judges
_RUNNERS_UP = 5  # the candidates that are ranked beyond those hits
_NEAR_THE_BEST = 0.75  # A statement with less than this share of the best score is left out.
_IN_PROJECT = 1.3  # the factor on the score of a note that is tied to the current project
_MOST_NAMING = 12  # the notes that are read for each form of a file's name, newest first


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
    project = _project(vault)
    is_one_sentence = len(questions) == 1
    whole_prompt = as_one(questions)._replace(project=project)
    limit = MOST if is_one_sentence and compare is None else _MORE_NOTES
    hits, matches = find_answers(vault, vault.index, whole_prompt, Filters(), limit, _RUNNERS_UP)
    sentences = [
        Sentence.weighed(
            question, matches.weights, matches.missing, matches.rarest, is_alone=is_one_sentence
        )
        for question in questions
    ]
    matcher = Matcher(matches.weights)
    scores: dict[Offer, float] = {}
    for hit in hits:
        its_projects = _projects_of(vault, hit.page)
        page = _page_to_show(vault, hit, its_projects, project)
        if page is None:
            continue
        for offer, score in _relevant_offers(sentences, matcher, hit, compare):
            if page is not hit.page:
                # A prompt in the words of a superseded note gets what has taken its place.
                offer = _offer_of_successor(vault, page, hit.page, matcher)
            if project in its_projects:
                score *= _IN_PROJECT
            scores[offer] = max(score, scores.get(offer, 0))
    return _best(scores)


def _page_to_show(
    vault: Vault, hit: Found, its_projects: set[str], project: str | None
) -> NoteText | None:
    """Return the hit's note or its last successor, or None if nothing is to be offered for it."""
    page = _latest(vault, hit.successor) if hit.successor else hit.page
    if page is None or not _may_offer(page):
        return None
    # A member's session in another project has next steps that do not concern this one.
    is_of_other_project = bool(its_projects) and project not in its_projects
    if is_of_other_project and owner_of(hit.page.card.path):
        return None
    return page


def _best(scores: dict[Offer, float]) -> list[Offer]:
    """Return the best offer, and the next few if their scores are near its own."""
    least = _NEAR_THE_BEST * max(scores.values(), default=0)
    best_first = sorted(scores, key=lambda offer: -scores[offer])
    return [offer for offer in best_first if scores[offer] >= least][:MOST]


def naming(vault: Vault, file: PurePath) -> list[Offer]:
    """Return the newest standing statements that name a file, which is given by its full path."""
    # For `/code/src/app.py`, the index is searched for `src/app.py` and for `app.py`.
    phrases = dict.fromkeys(["/".join(file.parts[-2:]), file.name])
    paths: list[str] = []
    for phrase in phrases:
        paths += vault.index.with_phrase(phrase, _MOST_NAMING)
    project = _project(vault) if paths else None
    offers: list[Offer] = []
    for path in dict.fromkeys(paths):
        page = vault.index.page(path, Filters())
        if page is None:
            continue
        its_projects = _projects_of(vault, page)
        is_same_project = project in its_projects
        is_of_other_project = bool(project and its_projects) and not is_same_project
        if _may_offer(page) and not is_of_other_project:
            offers += _naming_in(vault, page, file.parts, is_same_project=is_same_project)
    return sorted(offers, key=lambda offer: offer.day or date.min, reverse=True)[:MOST]


def _naming_in(
    vault: Vault, page: NoteText, parts: Sequence[str], *, is_same_project: bool
) -> Iterator[Offer]:
    """Yield a note's standing statements that name the file whose path has these parts.

    If the note's title names the file, its last statement is offered whatever that says.
    """
    credited = credited_in(vault, page, find_statements(page.head, page.properties, page.body))
    statements = [each for each in credited if each.stands]
    if names_file(page.card.title, parts, is_same_project=is_same_project):
        in_body = [each for each in statements if not each.statement.property_name]
        yield _offer_from_start(page, in_body[-1]) if in_body else _title_alone(page)
    for each in reversed(statements):
        if parts[-1] not in each.statement.text:
            continue
        for piece in _pieces(each):
            if names_file(piece, parts, is_same_project=is_same_project):
                yield _offer(page, piece, each)
                break


def _relevant_offers(
    sentences: Sequence[Sentence], matcher: Matcher, hit: Found, compare: Compare | None
) -> Iterator[tuple[Offer, float]]:
    """Yield each of a hit's statements that is relevant to a sentence, with its score.

    The statement that the search chose as the note's answer comes first.
    """
    page, answer = hit.page, hit.answer

    @cache
    def relevance(text: str) -> float:
        passage = TitledText.of(page.card.title, page.names, text)
        return max(sentence.relevance(passage, compare) for sentence in sentences)

    def worth(text: str) -> float:
        return sum(matcher.worths(text).values())

    def best_piece(each: Credited) -> str:
        return max(_pieces(each), key=worth)

    if answer is None or answer.is_bare:
        if score := relevance(""):  # With no text, only the note's title and names count.
            yield _title_alone(page), score
        return
    # The answer also counts as relevant if the prompt's words are in a statement that it replaced,
    # in another on its subject, or in the passage around it.
    texts = [best_piece(each) for each in (answer.shown, *answer.replaced, *answer.related)]
    texts += [piece.text for piece in pieces(answer.passage.text)]
    if compare:  # Each text costs a run of the model.
        texts = [max(texts, key=worth)]
    if score := max(map(relevance, texts)):
        yield _offer(page, best_piece(answer.shown), answer.shown), score
    for related in answer.related:
        piece = best_piece(related)
        score = relevance(piece)
        if score > relevance(""):  # It must add something to the title.
            yield _offer(page, piece, related), score


def _pieces(each: Credited) -> list[str]:
    return [piece.text.strip() for piece in pieces(one_line(each.statement.text))] or [""]


def _offer(page: NoteText, piece: str, credited: Credited) -> Offer:
    """Make an offer of one piece of a statement, with `…` where the rest is left out."""
    whole = one_line(credited.statement.text)
    before = "" if whole.startswith(piece) else "…"
    after = "" if whole.endswith(piece) else "…"
    text, card = f"{before}{piece}{after}", page.card
    return Offer(card.path, card.title, text, credited.author, credited.day, page.conflict)


def _offer_from_start(page: NoteText, credited: Credited) -> Offer:
    return _offer(page, _pieces(credited)[0], credited)


def _latest(vault: Vault, path: str) -> NoteText | None:
    """Return the last note of a chain in which each supersedes the one before."""
    passed = {path}
    while (newer := vault.index.successor(path)) and newer not in passed:
        passed.add(newer)
        path = newer
    return vault.index.page(path, Filters())


def _offer_of_successor(
    vault: Vault, page: NoteText, superseded: NoteText, matcher: Matcher
) -> Offer:
    """Return the statement that says best what a successor is about."""

    def worth(each: Credited) -> float:
        return sum(matcher.worths(f"{each.statement.heading or ''} {each.statement.text}").values())

    texts = [each for each in standing(vault, page) if not each.statement.property_name]
    on_the_prompt = [each for each in texts if worth(each)]
    # Where only a section took the note's place, the rest is on other subjects.
    is_section = any("#" in link for link in superseded.properties.get("superseded_by", ()))
    first = leading(on_the_prompt if is_section else texts)
    return _offer_from_start(page, first) if first else _title_alone(page)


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
