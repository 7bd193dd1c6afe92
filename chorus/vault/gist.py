"""Say in a line what a note is about, by its own statements that still stand."""

from collections.abc import Sequence

from chorus.model.search.answer import is_bare
from chorus.model.search.passages import cut_at_word
from chorus.model.statements.authorship import Credited
from chorus.model.statements.find import Form, find_statements
from chorus.model.text import one_line
from chorus.ports.index import NoteText
from chorus.vault import Vault
from chorus.vault.answers import credited_in

_CHARS = 160


def standing(vault: Vault, page: NoteText) -> list[Credited]:
    credited = credited_in(vault, page, find_statements(page.head, page.properties, page.body))
    return [each for each in credited if each.stands]


def gist(statements: Sequence[Credited], chars: int = _CHARS) -> str:
    """Return the first statement, or in a decision record the first under its decision."""
    texts = [
        each.statement
        for each in statements
        if each.statement.form is not Form.PROPERTY and not is_bare(each)
    ]
    headed = ((each, (each.heading or "").lower()) for each in texts)
    decided = [each for each, heading in headed if heading in ("decision", "decision outcome")]
    first = next(iter(decided or texts), None)
    return f"“{cut_at_word(one_line(first.text), chars)}”" if first else ""
