"""Pick the standing statement that says best what a note is about.

`load`, `history --diff` and the hooks show it where there is room for only one line on a note.
`ending_statuses` tells `load` which notes to leave out, by their `status` property.
"""

from collections.abc import Sequence

from chorus.model.search.answer import is_bare
from chorus.model.search.pieces import cut_at_word
from chorus.model.statements.authorship import Credited
from chorus.model.statements.find import Form, find_statements
from chorus.model.tasks.assignees import FINISHED
from chorus.model.text import one_line
from chorus.ports.index import NoteText
from chorus.vault import Vault
from chorus.vault.answers import credited_in

_CHARS = 160


def standing(vault: Vault, page: NoteText) -> list[Credited]:
    """Return the statements that still hold, without those that are only a date or links."""
    credited = credited_in(vault, page, find_statements(page.head, page.properties, page.body))
    return [each for each in credited if each.stands and not is_bare(each)]


def leading(statements: Sequence[Credited]) -> Credited | None:
    """Return the statement that opens a note's text, or None if it has only properties.

    One under the heading "Decision" or "Decision outcome" is preferred, and one under "Status" or
    "Date" is the last resort.
    """

    def under(each: Credited) -> str:
        return (each.statement.heading or "").lower()

    texts = [each for each in statements if each.statement.form is not Form.PROPERTY]
    decided = [each for each in texts if under(each) in ("decision", "decision outcome")]
    on_the_subject = [each for each in texts if under(each) not in ("status", "date")]
    return next(iter(decided or on_the_subject or texts), None)


def gist(statements: Sequence[Credited], chars: int = _CHARS) -> str:
    """Return the leading statement, shortened and in quotes. It is empty if there is none."""
    first = leading(statements)
    return f"“{cut_at_word(one_line(first.statement.text), chars)}”" if first else ""


def ending_statuses(kind: str) -> set[str]:
    """Return the statuses with which a note is not in force. A decision that is `done` holds."""
    ending = {*FINISHED, "proposed", "draft", "pending", "deprecated"}
    return ending - {"done"} if kind == "decision" else ending
