"""Find the standing statements that a newly written text may contradict or repeat.

`capture`, `append` and `reflect` return them with their result, for the agent to judge.

The new text is searched for as if it were a question. A statement is related if it has enough of
the text's words, by their worth. It ranks first if it gives another value for the same thing, such
as another price, which is told by comparing claims: statements reduced to a subject and its values.
"""

from collections.abc import Iterator
from typing import NamedTuple

from chorus.errors import ChorusError
from chorus.model.paths import is_private
from chorus.model.search.answer import is_bare
from chorus.model.search.evidence import Matcher
from chorus.model.search.question import Filters, Question, read_question
from chorus.model.statements.authorship import Credited
from chorus.model.statements.disagreement import Claim, claim_of, may_update
from chorus.model.statements.find import find_statements
from chorus.ports.index import Matches, NoteText
from chorus.vault import Vault
from chorus.vault.answers import Quote, credited_in, find_answers, quote

MOST = 3  # statements that are returned
_READ_CHARS = 1500  # of the new text
_NOTES, _RUNNERS_UP = 5, 4  # the hits that are read, and the candidates ranked beyond them
_MOST_COMPARED = 300  # statements of one note, from its end
# The share of the new text's words, by their worth, that a statement must have.
_LEAST_SHARE = 0.4
# Or as much as this many of the rarest words, since no statement has much of a long text.
_ENOUGH_RARE = 2.0


class _NewText(NamedTuple):
    """What is known of the new text, by which the vault's statements are scored."""

    claims: list[Claim]
    matches: Matches  # what the search for it has found out about its words
    matcher: Matcher  # finds those words in another text


def related_to(
    vault: Vault, path: str, title: str, text: str, *, is_new_note: bool = False
) -> tuple[Quote, ...]:
    """Return such statements for a text that was just written to the note `title` at `path`."""
    if vault.is_replay:
        return ()
    try:
        scored = sorted(_scored(vault, path, title, text[:_READ_CHARS]), key=lambda x: -x[0])
    except ChorusError:  # The write has succeeded, and must not seem to have failed.
        return ()
    quotes = [quoted for _, quoted in scored]
    if is_new_note:  # It has no earlier statements of its own.
        quotes = [quoted for quoted in quotes if quoted.path != path]
    return tuple(dict.fromkeys(quotes))[:MOST]


def _scored(vault: Vault, path: str, title: str, text: str) -> Iterator[tuple[float, Quote]]:
    """Yield each related statement with its score, from the best hits and the note at `path`."""
    index = vault.index_after_write
    new_statements = list(find_statements("", {}, text))
    claims = [claim for statement in new_statements if (claim := claim_of(statement))]
    question = _as_question(vault, title, text)
    hits, matches = find_answers(vault, index, question, Filters(), _NOTES, _RUNNERS_UP)
    new_text = _NewText(claims, matches, Matcher(matches.weights))
    pages = {hit.page.card.path: hit.page for hit in hits}
    if path not in pages and (written_page := index.page(path, Filters())):
        pages[path] = written_page
    new_keys = {statement.key for statement in new_statements}
    for page in pages.values():
        if not _may_quote(page, path):
            continue
        is_same_note = page.card.path == path
        in_name = new_text.matcher.worths_in_folded(page.names)
        for old in _standing(vault, page):
            is_mine_today = old.said == (vault.member, vault.today)
            if is_same_note and is_mine_today and old.statement.key in new_keys:
                continue  # It is part of the new text itself.
            score = _score(old, new_text, in_name, is_same_note=is_same_note)
            if score is not None:
                yield score, quote(page.card.path, old)


def _as_question(vault: Vault, title: str, text: str) -> Question:
    """Make a question that searches by the text's words alone, and not by its dates or meaning."""
    question = read_question(f"{title} {text}".strip(), lambda: vault.today)
    return question._replace(
        name="", period=None, wants_latest=False, wants_typos=False, wants_meaning=False
    )


def _may_quote(page: NoteText, written_path: str) -> bool:
    if page.card.superseded:
        return False
    # A private statement is offered only to a private write, so that no reply leaks it.
    return not is_private(page.card.path) or is_private(written_path)


def _score(
    old: Credited, new_text: _NewText, in_name: dict[int, float], *, is_same_note: bool
) -> float | None:
    """Score a statement against the new text, or return None if it is not related.

    The score is the share of the new text's words that the statement or its note's name has, plus
    1 if the new text may update it. `in_name` has the worth of each such word in that name.
    """
    in_statement = new_text.matcher.worths(old.statement.text)
    worth = sum((in_name | in_statement).values())
    share = worth / (new_text.matches.total or 1)
    has_enough_words = share >= _LEAST_SHARE or worth >= _ENOUGH_RARE * new_text.matches.rarest
    may_have_same_subject = is_same_note or bool(in_name) or has_enough_words
    if may_have_same_subject and _is_updated(old, new_text.claims):
        return 1 + share
    words_beyond_name = in_statement.keys() - in_name.keys()
    if has_enough_words and words_beyond_name:
        return share
    return None


def _standing(vault: Vault, page: NoteText) -> list[Credited]:
    credited = credited_in(vault, page, find_statements(page.head, page.properties, page.body))
    return [each for each in credited[-_MOST_COMPARED:] if each.stands and not is_bare(each)]


def _is_updated(old: Credited, claims: list[Claim]) -> bool:
    """Return whether one of the new claims may give another value for what `old` says."""
    claim = claim_of(old.statement) if claims else None
    return claim is not None and any(may_update(claim, new) for new in claims)
