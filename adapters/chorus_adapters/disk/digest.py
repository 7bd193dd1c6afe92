"""One short text that stands for a whole scan."""

from collections.abc import Mapping


def digest_of(stamps: Mapping[str, str]) -> str:
    from hashlib import blake2b  # After a head start, only the child process needs it.

    digest = blake2b()
    for texts in (stamps, stamps.values()):
        digest.update("\0".join(texts).encode(errors="replace"))
    return digest.hexdigest()
