"""Read the signing keys that a member's public note lists.

This only parses text, for both the vault and the git adapter. `vault/key_history.py` decides which
keys count at a commit, and the adapter's `signatures.py` checks a signature against them.
"""

import re

from chorus import lazy
from chorus.model.note import Note

PROPERTY = "signing_keys"  # the frontmatter key under which they are listed
OPENPGP = "openpgp"  # the type written before a PGP key, where an SSH key has `ssh-ed25519`

_KEY = lazy.pattern(
    rf"({OPENPGP}|(?:ssh|ecdsa|sk)-[\w@.-]+)\s+([A-Za-z0-9+/]+=*)(?:\s|$)", re.ASCII
)


def parse_key(text: str) -> str | None:
    """Return a public key's type and data, without its comment. None if the text is no key."""
    found = _KEY.match(text.strip())
    return f"{found[1]} {found[2]}" if found else None


def listed_keys(note: Note) -> set[str]:
    return set(filter(None, map(parse_key, note.listed(PROPERTY))))
