"""Find which statements one commit added or reworded, and which it only moved.

The index uses this to credit a statement that has no stamp to the member who wrote it.

A statement's key is a hash of its words that ignores formatting. A new key is a rewording or an
addition, unless the commit removed the same key from another note, which makes it a move.

Other code that compares two versions of a note shares `without_links` and `without_common_start`.
"""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from chorus.model.note import Note
from chorus.model.statements.find import Statement, key_of, statements_of

# Of a note above this size, only the part that a commit changed is read.
_LONGEST_READ_WHOLE = 4000  # characters
_LINKS = r"\[\[[^\]]*\]\]|\]\([^)]*\)"


class Revision(NamedTuple):
    """One note before and after a commit. A text is empty where the file is not there."""

    path: str
    before: str
    after: str


class AddedStatement(NamedTuple):
    """A statement that a note did not have before the commit."""

    path: str
    key: int
    # The note and key that it had before, if it was only moved or had its links mended.
    source: tuple[str, int] | None = None


def added_statements(
    revisions: Sequence[Revision], *, mends_links: bool = False
) -> list[AddedStatement]:
    """The statements that are new to each note, apart from entries, which carry their own stamp.

    With `mends_links`, the commit renamed a note, so a change to links alone rewords nothing.
    """
    added: list[tuple[str, Statement]] = []
    removed: dict[int, tuple[str, int]] = {}  # by key, what `AddedStatement.source` would be
    for path, before, after in revisions:
        old, new = _compared(before, after)
        added += [(path, new[key]) for key in new.keys() - old.keys()]
        for key in old.keys() - new.keys():
            removed[key] = (path, key)
            if mends_links:
                removed.setdefault(_key_without_links(old[key]), (path, key))
    with_sources = []
    for path, statement in added:
        source = removed.get(statement.key)
        if mends_links and not source:
            source = removed.get(_key_without_links(statement))
        with_sources.append(AddedStatement(path, statement.key, source))
    return with_sources


def _key_without_links(statement: Statement) -> int:
    return key_of(without_links(statement.words))


def without_links(text: str) -> str:
    """Replace every link with `[]`, so that mending one does not change the text."""
    return re.sub(_LINKS, "[]", text)


def _compared(before: str, after: str) -> tuple[dict[int, Statement], dict[int, Statement]]:
    """The statements without a stamp in the part of a note that changed, by their keys."""
    old_part, new_part = without_common_start(before, after)
    old, new = _unstamped(old_part), _unstamped(new_part)
    if old_part != before:
        # What seems new may repeat something in the start that was skipped. Then all is read.
        skipped = before[: len(before) - len(Note("", old_part).body) + 1]
        first_lines = (new[key].words.partition("\n")[0] for key in new.keys() - old.keys())
        if any(line in skipped for line in first_lines):
            return _unstamped(before), _unstamped(after)
    return old, new


def _unstamped(text: str) -> dict[int, Statement]:
    return {each.key: each for each in statements_of(Note("", text)) if each.stamp is None}


def without_common_start(before: str, after: str) -> tuple[str, str]:
    """Both texts, less the long start that their bodies share. Most changes are near the end."""
    if min(len(before), len(after)) < _LONGEST_READ_WHOLE:
        return before, after
    old, new = Note("", before), Note("", after)
    shared = os.path.commonprefix([old.body, new.body])  # noqa: RUF071
    # Only at a heading or an item at the margin is it sure that no block is open.
    cut = max(shared.rfind(start) for start in ("\n# ", "\n## ", "\n### ", "\n- ")) + 1
    is_in_fence = any(shared.count(fence, 0, cut) % 2 for fence in ("```", "~~~", "%%", "$$"))
    if is_in_fence:
        return before, after
    return f"{old.parts.head}\n{old.body[cut:]}", f"{new.parts.head}\n{new.body[cut:]}"
