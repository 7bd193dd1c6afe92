"""Sum up the stamps of all a vault's files in one short text, the digest.

The index compares digests to learn whether any file has changed. A digest is a sum of checksums, so
the order of the files does not matter, and a write can update it without walking the vault again.

The stamps come from `scan.py`. The index and `head_start.py` both sum them up here, so that their
digests agree.
"""

from collections.abc import Mapping
from itertools import islice
from zlib import crc32

_FILES_AT_ONCE = 1000


def digest_of(stamps: Mapping[str, str]) -> str:
    return str(_sum_of(stamps))


def with_changes(digest: str, old: Mapping[str, str], new: Mapping[str, str]) -> str:
    """Return the digest once the stamps in `old` are replaced by those in `new`, both by path."""
    return str(int(digest) - _sum_of(old) + _sum_of(new))


def _sum_of(stamps: Mapping[str, str]) -> int:
    """Add up the CRC-32 of the line `path/stamp` of each file."""
    # Encoding many lines as one text, and splitting the bytes, is quicker than encoding each line.
    lines = map("/".join, stamps.items())
    total = 0
    while text := "\0".join(islice(lines, _FILES_AT_ONCE)):
        total += sum(map(crc32, text.encode(errors="replace").split(b"\0")))
    return total
