"""Split frontmatter into the lines of each key, so that one key can be merged or replaced.

It parses no YAML, so it also works on frontmatter that is not valid. To set a key to a value, and
not to ready-made lines, use `editing.py`.
"""

from typing import NamedTuple

from chorus import lazy
from chorus.model.text import split_lines

_KEY = lazy.pattern(r"""("[^"\n]*+"|'[^'\n]*+'|[^\s#][^\n]*?):(?=\s|$)""")
_ITEM_AT_MARGIN = lazy.pattern(r"-(?:\s|$)")


class KeyLines(NamedTuple):
    """A key with its value, or one line that belongs to no key, such as a comment."""

    key: str | None
    text: str


def split_keys(block: str) -> list[KeyLines]:
    """Split the block into keys and the lines between them. Joined, the pieces give it back."""
    pieces: list[tuple[str | None, list[str]]] = []
    loose: list[str] = []  # Comments and blank lines are a key's only if its value goes on.
    for line in split_lines(block):
        starts_key = None if line[0].isspace() or _ITEM_AT_MARGIN.match(line) else _KEY.match(line)
        if starts_key:
            pieces += [(None, [other]) for other in loose]
            pieces.append((starts_key[1].strip().strip("\"'"), [line]))
            loose = []
        elif pieces and line.strip() and not line.startswith("#"):
            pieces[-1][1].extend([*loose, line])
            loose = []
        else:
            loose.append(line)
    pieces += [(None, [other]) for other in loose]
    return [KeyLines(key, "".join(lines)) for key, lines in pieces]


def replace_key(block: str, key: str, text: str) -> str:
    """The block with `text` in place of a key's lines, or at its end if the key is gone."""
    pieces = split_keys(block)
    at = max((at for at, piece in enumerate(pieces) if piece.key == key), default=len(pieces))
    pieces[at : at + 1] = [KeyLines(key, text)]
    return "".join(piece.text for piece in pieces)
