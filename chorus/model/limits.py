"""Define the sizes past which input is refused.

The vault's guards, operations, sync and the model's own parsers share these numbers, so they are
in the model, which every part may import.
"""

from chorus.errors import LimitExceeded

TITLE_CHARS = 200
QUERY_CHARS = 10_000  # also for a task's text, a listing's conditions and a note's name
NOTE_BYTES = 10 * 1024 * 1024
FRONTMATTER_BYTES = 256 * 1024
FRONTMATTER_DEPTH = 50  # levels of nested lists and mappings

NOTE_TOO_LARGE = "the note is larger than the limit of 10 MB"


def check_length(what: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise LimitExceeded(
            f"The {what} has {len(text):,} characters and the limit is {limit:,}. Shorten it."
        )
