"""Quote commands for `windows.py`, so that they mean the same to cmd, PowerShell and Git Bash.

Nothing tells which of them a command will be pasted into. This is pure text, so that it can be
tested against those shells on any system.
"""

import re
from collections.abc import Sequence

# Between double quotes, one of the shells expands these or takes them for the closing quote.
_UNSAFE_SIGNS = '$`!"“”„'


def quoted(word: str) -> str:
    """Return a word as it can be pasted into a shell.

    The three have no common way to write a `$` and a few other signs. A word with one is written
    for Git Bash, in which agents run commands, and for PowerShell too where that is possible.
    """
    if re.fullmatch(r"[\w/.:-][\w/.:@+-]*", word):
        return word
    if not re.search(f"[{_UNSAFE_SIGNS}]", word):
        return _in_double_quotes(word)
    if not re.search("""['‘’‚‛"&|<>^]""", word):
        return f"'{word}'"  # PowerShell reads this too.
    # Each sign gets single quotes, and the text between them double ones: `"it's "'$'"5"`.
    parts = filter(None, re.split(f"([{_UNSAFE_SIGNS}])", word))
    return "".join(
        f"'{part}'" if part in _UNSAFE_SIGNS else _in_double_quotes(part) for part in parts
    )


def _in_double_quotes(text: str) -> str:
    """Put text in double quotes, doubling final backslashes, which would escape the closing one."""
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", text) + '"'


def hook_line(words: Sequence[str]) -> str:
    """Return the line with which a client's shell runs these words, whichever shell that is."""
    program, *arguments = (quoted(word.replace("\\", "/")) for word in words)
    # PowerShell takes a line that starts with a quote for a string. So the quote moves behind the
    # path's root: `"C:/My Tools/chorus"` becomes `C:/"My Tools/chorus"`.
    program = re.sub(r"""^(["'])((?:\w:)?/)""", r"\2\1", program)
    return " ".join([program, *arguments])
