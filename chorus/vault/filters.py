"""Read and check the author, kind and tags that `recall` or `list` is narrowed to."""

from collections.abc import Sequence

from chorus.errors import UnknownKind
from chorus.model.search.question import Filters
from chorus.model.text import one_line
from chorus.vault import Vault


def filters_for(
    *, author: str | None = None, kind: str | None = None, tag: str | Sequence[str] | None = None
) -> Filters:
    tags = [tag] if isinstance(tag, str) else tag or ()
    plain_tags = tuple(filter(None, (one_line(each).strip("#/") for each in tags)))
    return Filters(_plain(author), _plain(kind), plain_tags)


def _plain(word: str | None) -> str | None:
    return one_line(word or "").lower() or None


def check_kind(vault: Vault, kind: str) -> None:
    """Refuse a kind that `capture` cannot make and that no note has.

    The notes are asked too, since people may give a note that they write any `type`.
    """
    known = vault.routes.capturable()
    if kind not in known and not vault.index.has_kind(kind):
        raise UnknownKind(f"No note is of the kind {kind[:80]!r}. Use one of: {', '.join(known)}.")
