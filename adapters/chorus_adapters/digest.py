"""One short text that stands for a whole scan."""

from collections.abc import Mapping
from hashlib import blake2b


def digest_of(stamps: Mapping[str, str]) -> str:
    digest = blake2b()
    for texts in (stamps, stamps.values()):
        digest.update("\0".join(texts).encode(errors="replace"))
    return digest.hexdigest()
