"""One short text that stands for the stamps of all the files in a vault.

It is a sum over the files, so their order does not matter, and a write can bring it up to date
without walking the vault again.
"""

from collections.abc import Mapping
from itertools import islice
from zlib import crc32

_FILES_AT_ONCE = 1000


def digest_of(stamps: Mapping[str, str]) -> str:
    return str(_sum_of(stamps))


def with_changes(digest: str, old: Mapping[str, str], new: Mapping[str, str]) -> str:
    """The digest after the files in `old` have given way to those in `new`."""
    return str(int(digest) - _sum_of(old) + _sum_of(new))


def _sum_of(stamps: Mapping[str, str]) -> int:
    # One text for many files, cut again as bytes, is quicker than encoding each file's line.
    lines = map("/".join, stamps.items())
    total = 0
    while text := "\0".join(islice(lines, _FILES_AT_ONCE)):
        total += sum(map(crc32, text.encode(errors="replace").split(b"\0")))
    return total
