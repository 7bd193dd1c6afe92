"""Read the signing keys that a member's public note lists.

The signatures of that member's commits are checked against these keys.
"""

import re

from chorus import lazy
from chorus.model.note import Note

PROPERTY = "signing_keys"
OPENPGP = "openpgp"

_KEY = lazy.pattern(
    rf"({OPENPGP}|(?:ssh|ecdsa|sk)-[\w@.-]+)\s+([A-Za-z0-9+/]+=*)(?:\s|$)", re.ASCII
)


def parse_key(text: str) -> str | None:
    """Return a public key's type and data, without its comment. None if the text is no key."""
    found = _KEY.match(text.strip())
    return f"{found[1]} {found[2]}" if found else None


def listed_keys(note: Note) -> set[str]:
    return set(filter(None, map(parse_key, note.listed(PROPERTY))))
