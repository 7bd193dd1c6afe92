"""Hash a whole scan of the vault, so that one comparison tells whether any file changed."""

from collections.abc import Mapping


def digest_of(stamps: Mapping[str, str]) -> str:
    """Return one hash of all the paths and their stamps."""
    from hashlib import blake2b  # After a head start, only the child process needs it.

    digest = blake2b()
    for texts in (stamps, stamps.values()):
        digest.update("\0".join(texts).encode(errors="replace"))
    return digest.hexdigest()
