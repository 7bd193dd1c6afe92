"""Find a line which says that part of a note is superseded, as decision records often have.

    **These IP ranges have been superseded by [ADR 33](0033-ip-ranges.md).**

Such a line applies to the statements below it in its section. When a hit shows one of those,
`vault/answers.py` names the linked note as its successor. The `superseded_by` property, which marks
a whole note, is not read here.
"""

from collections.abc import Sequence

from chorus import lazy
from chorus.model.statements.authorship import Credited

_SAYS_SUPERSEDED = lazy.pattern(
    r"(?is)\W*(?:note\W+)?(?:this|these|the following)\b[^.]{0,80}?\b(?:superseded|obsoleted) by\b"
)


def superseding_link(credited: Sequence[Credited], shown: Credited) -> str | None:
    """Return the target of the link in such a line above the statement `shown`, if there is one.

    `credited` holds the note's statements in order.
    """
    for each in credited:
        statement = each.statement
        if statement.line >= shown.statement.line:
            break
        is_in_section = each.stands and statement.heading == shown.statement.heading
        if is_in_section and (found := _SAYS_SUPERSEDED.match(statement.words)):
            from chorus.model.markdown.links import written_links  # Few hits need it.

            links = written_links(statement.words[found.end() :])
            return links[0].target if links and links[0].target else None
    return None
