"""Turn what a failed git printed into an error that names the next step.

This explains failures on this machine, and `remote_errors.py` those of a remote.
"""

import re

from chorus import lazy
from chorus.errors import ChorusError, GitError, ReadOnly, StorageError
from chorus_adapters.disk.files import DISK_FULL

_DAMAGED_OBJECTS = lazy.pattern(r"object file \S+ is empty|(?:loose|packed) object .* is corrupt")


def is_disk_full(errors: str) -> bool:
    return any(words in errors for words in ("No space left", "quota exceeded", "Out of diskspace"))


def failure(command: str, errors: str) -> ChorusError:
    """Return the error for a git command that failed with these messages."""
    if is_disk_full(errors):
        return StorageError(DISK_FULL)
    said = " ".join(errors.split())[:400] or "no reason given"
    if re.search("Permission denied|insufficient permission|Read-only", errors):
        return ReadOnly(f"The vault's .git folder is read-only ({said}). Check its permissions.")
    if "dubious ownership" in errors:
        return GitError(f"Git does not trust this clone, which belongs to another user ({said}).")
    if _DAMAGED_OBJECTS.search(errors):
        return GitError(
            f"This clone's history is damaged ({said}). Your notes are unharmed. Run `chorus join "
            "URL NEW-FOLDER`, and copy into it the notes that you have not shared yet."
        )
    return GitError(
        f"git {command} failed ({said}). Run `chorus doctor` to check this clone, "
        "or repeat the command with --trace to see each step."
    )
