"""Define the sizes past which input is refused."""

from chorus.errors import LimitExceeded

TITLE_CHARS = 200
QUERY_CHARS = 10_000
NOTE_BYTES = 10 * 1024 * 1024
FRONTMATTER_BYTES = 256 * 1024
FRONTMATTER_DEPTH = 50

NOTE_TOO_LARGE = "the note is larger than the limit of 10 MB"


def check_length(what: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise LimitExceeded(
            f"The {what} has {len(text):,} characters and the limit is {limit:,}. Shorten it."
        )
