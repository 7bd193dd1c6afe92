"""Apply the lint rules on a file's name and bytes, whether or not it is a note.

The `lint` operation in `__init__.py` runs these. The rules on what a note says are in `notes.py`.
"""

from collections.abc import Iterator

from chorus.errors import ChorusError, LimitExceeded
from chorus.model.credentials.detector import OVERRIDE_HINT, find_credentials
from chorus.model.names import portability_problem
from chorus.model.paths import is_note
from chorus.model.text import fold, saving_problem
from chorus.ops.check.lint.rules import Fault
from chorus.vault.survey import Survey

# The fix that is advised for a credential, here and in `audit.py`.
ROTATE = f"Revoke it, since history keeps it, then remove it. {OVERRIDE_HINT}"


def name_faults(survey: Survey) -> Iterator[Fault]:
    """Report names that other systems cannot hold, and files still at a path of schema 4."""
    spellings: dict[str, str] = {}
    for path in survey.paths:
        problem = portability_problem(path) or _case_clash(path, spellings)
        if problem:
            yield Fault("unportable-name", path, 1, f"{problem}.", "Rename it.")
        # The owner is not known, so the message shows "MEMBER" in place of their name.
        if new_path := survey.vault.routes.successor(path, "MEMBER"):
            message = f"Schema 5 keeps this at {new_path}."
            yield Fault(
                "retired-path", path, 1, message, "Its owner runs `chorus migrate --apply`."
            )


def _case_clash(path: str, spellings: dict[str, str]) -> str | None:
    """Describe a name that differs from an earlier one only in letter case, if this has one.

    Folders count too: `Notes/a.md` and `notes/b.md` share one on macOS and Windows.
    """
    parts = path.split("/")
    for depth in range(1, len(parts) + 1):
        name = "/".join(parts[:depth])
        if (first := spellings.setdefault(fold(name), name)) != name:
            return f"macOS and Windows cannot tell {name} from {first}"
    return None


def content_faults(path: str, data: bytes | ChorusError) -> Iterator[Fault]:
    """Report a file that is too large, cannot be read or holds a credential."""
    if isinstance(data, LimitExceeded):
        message = "It is past the limit of 10 MB, so recall and lint skip it."
        yield Fault("over-limit", path, 1, message, "Split it.")
    elif isinstance(data, ChorusError):
        yield Fault("unreadable", path, 1, data.message, "Make it a readable file.")
    elif is_note(path) or b"\0" not in data:
        for found in find_credentials(data.decode(errors="replace")):
            yield Fault("secret", path, found.line, f"This line holds {found.kind}.", ROTATE)
        if is_note(path):
            yield from _encoding(path, data)


def _encoding(path: str, data: bytes) -> Iterator[Fault]:
    if problem := saving_problem(data):
        how, line = problem
        yield Fault("unreadable", path, line, f"This is not saved {how}.", f"Save the note {how}.")
