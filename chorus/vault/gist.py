"""Sum up a note in one line, from what in it still holds.

`standing` lists the statements that hold, `leading` picks the one that says best what the note is
about, and `gist` quotes it. `load`, `history --diff` and the hooks all show such lines.

A whole note may also be out of force, by its `status` property. `ending_statuses` names those
values, so that `load` can leave such a note out of its overviews.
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
    """Return the values of `status` that mean a note is no longer, or not yet, in force.

    `done` is not among them for a decision, which still holds once it has been carried out.
    """
    ending = {*FINISHED, "proposed", "draft", "pending", "deprecated"}
    return ending - {"done"} if kind == "decision" else ending
