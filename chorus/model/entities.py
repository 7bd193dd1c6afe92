"""Whether two names mean one entity."""

import re
from enum import Enum

from chorus.model.names import spell_symbols, unaccented


class Likeness(Enum):
    DIFFERENT = 0
    NEAR = 1
    SAME = 2


def lookup_keys(name: str) -> set[str]:
    """Coarse keys, of which any two names that are the same or near share one."""
    return {"".join(sorted(re.findall(r"\w+", spell_symbols(unaccented(name)))))}


def likeness(name: str, kind: str, other_name: str, other_kind: str) -> Likeness:
    """An empty kind is unknown, as on most of people's own notes."""
    return Likeness.SAME if lookup_keys(name) & lookup_keys(other_name) else Likeness.DIFFERENT
