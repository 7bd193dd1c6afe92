"""Recognise a file or text that was moved by hand. Git sees a deletion and an addition.

The two halves must be shared together: the first alone would be a deletion for everyone.
`commit.py` and sync both use these tests, so that a deletion waits while its other half is held
back. Sync also uses them to tell moved text from lost text.
"""

from chorus.model.paths import file_name
from chorus.model.text import same_file_key

_SHORTEST_LINE = 4  # Shorter lines, such as `---`, are too common to identify a note.


def distinctive_lines(data: bytes | None) -> set[bytes]:
    """Return the lines by which a file's text can be recognised elsewhere."""
    lines = (line.strip() for line in (data or b"").split(b"\n"))
    return {line for line in lines if len(line) >= _SHORTEST_LINE}


def has_moved(lost: set[bytes], gained: set[bytes]) -> bool:
    """Return whether at least half of what one file lost is what another gained."""
    return bool(lost) and len(lost & gained) * 2 >= len(lost)


def has_same_name(path: str, other: str) -> bool:
    return same_file_key(file_name(path)) == same_file_key(file_name(other))


def waiting_notice(path: str) -> str:
    """Return the notice for a change that waits because the other half of its move is held back."""
    return (
        f"The change to {path} waits, since its text moved into a file that is held back. "
        "The others keep it as it was."
    )
