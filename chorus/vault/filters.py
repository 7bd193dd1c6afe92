"""Read and check the author, kind and tags that `recall` or `list` is narrowed to."""

from collections.abc import Sequence

from chorus.errors import UnknownKind
from chorus.model.search.question import Filters
from chorus.model.text import one_line
from chorus.vault import Vault


def filters_for(
    *, author: str | None = None, kind: str | None = None, tag: str | Sequence[str] | None = None
) -> Filters:
    """Make `Filters` from what a caller gave: `Bob` becomes `bob`, and `#work/` becomes `work`."""
    given_tags = [tag] if isinstance(tag, str) else tag or ()
    tags = (one_line(given).strip("#/") for given in given_tags)
    return Filters(_plain(author), _plain(kind), tuple(filter(None, tags)))


def _plain(word: str | None) -> str | None:
    return one_line(word or "").lower() or None


def check_kind(vault: Vault, kind: str) -> None:
    """Refuse a kind that `capture` cannot make and that no note has.

    The notes are asked too, since people may give a note that they write any `type`.
    """
    known = vault.routes.capturable()
    if kind not in known and not vault.index.has_kind(kind):
        raise UnknownKind(f"No note is of the kind {kind[:80]!r}. Use one of: {', '.join(known)}.")
