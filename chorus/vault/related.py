"""Find the standing statements that a newly written text may contradict or repeat.

`capture`, `append` and `reflect` return them with their result, for the agent to judge.

The new text is searched for as if it were a question. A statement is related if it has enough of
the text's words, by their worth. It ranks first if it gives another value for the same thing, such
as another price, which is told by comparing claims: statements reduced to a subject and its values.
"""

from collections.abc import Iterator

from chorus.errors import ChorusError
from chorus.model.paths import is_private
from chorus.model.search.answer import is_bare
from chorus.model.search.evidence import Matcher
from chorus.model.search.question import Filters, read_question
from chorus.model.statements.authorship import Credited
from chorus.model.statements.disagreement import Claim, claim_of, may_update
from chorus.model.statements.find import find_statements
from chorus.ports.index import NoteText
from chorus.vault import Vault
from chorus.vault.answers import Quote, credited_in, find_answers, quote

MOST = 3
_READ_CHARS = 1500  # of the new text
_NOTES, _RUNNERS_UP = 5, 4
_MOST_COMPARED = 300  # statements of one note, from its end
# The share of the new text's words, by their worth, that a statement must have.
_LEAST_SHARE = 0.4
# Or as much as this many of the rarest words, since no statement has much of a long text.
_ENOUGH_RARE = 2.0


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
    earlier = (each for _, each in scored if not (is_new_note and each.path == path))
    return tuple(dict.fromkeys(earlier))[:MOST]


def _scored(vault: Vault, path: str, title: str, text: str) -> Iterator[tuple[float, Quote]]:
    index = vault.index_after_write
    new = list(find_statements("", {}, text))
    claims = [claim for statement in new if (claim := claim_of(statement))]
    question = read_question(f"{title} {text}".strip(), lambda: vault.today)
    question = question._replace(
        name="", period=None, wants_latest=False, wants_typos=False, wants_meaning=False
    )
    found, matches = find_answers(vault, index, question, Filters(), _NOTES, _RUNNERS_UP)
    matcher = Matcher(matches.weights)
    pages = {each.page.card.path: each.page for each in found}
    if path not in pages and (own := index.page(path, Filters())):
        pages[path] = own
    just_written = {statement.key for statement in new}
    for page in pages.values():
        is_own = page.card.path == path
        # A private statement is offered only to a private write, so that no reply leaks it.
        if page.card.superseded or (is_private(page.card.path) and not is_private(path)):
            continue
        named = matcher.worths_in_folded(page.names)
        for each in _standing(vault, page):
            is_new = each.said == (vault.member, vault.today) and each.statement.key in just_written
            if is_own and is_new:
                continue
            worths = matcher.worths(each.statement.text)
            worth = sum((named | worths).values())
            share = worth / (matches.total or 1)
            is_close = share >= _LEAST_SHARE or worth >= _ENOUGH_RARE * matches.rarest
            if (is_own or named or is_close) and _is_updated(each, claims):
                yield 1 + share, quote(page.card.path, each)
            elif is_close and worths.keys() - named.keys():
                yield share, quote(page.card.path, each)


def _standing(vault: Vault, page: NoteText) -> list[Credited]:
    credited = credited_in(vault, page, find_statements(page.head, page.properties, page.body))
    return [each for each in credited[-_MOST_COMPARED:] if each.stands and not is_bare(each)]


def _is_updated(old: Credited, claims: list[Claim]) -> bool:
    claim = claim_of(old.statement) if claims else None
    return claim is not None and any(may_update(claim, new) for new in claims)
