"""Escape printed text, such as a file's name, so that a CI runner does not run it as a command.

GitHub's runner obeys a line that starts with `::` after any white space, and `##[` anywhere in a
line. Gitea's obeys both at the start of a line. Other hosts use `##vso[` and the like.

`chorus lint` runs in CI and prints what members wrote, so `output.py` escapes every line this way,
unless it is marked `Verbatim`.
"""

from chorus import lazy

# A runner may skip invisible characters as it compares: anything but a letter or plain ASCII.
_INVISIBLE = r"[^\w -~\r\n]*+"
# The white space and invisible characters at the start of a line, if `::` follows them.
_LEADING_COLONS = lazy.pattern(rf"(?<![^\r\n])([^\w!-~\r\n]*+)(?=:{_INVISIBLE}:)")
# `##`, or `##vso` and the like, if `[` follows.
_HASHES = lazy.pattern(rf"#({_INVISIBLE}#[a-z]*+{_INVISIBLE})(?=\[)")


def escape_text(text: str) -> str:
    r"""Break each runner command with a backslash: `::x` gives `\::x`, and `##[x` `##\[x`."""
    return _HASHES.sub(r"#\1\\", _LEADING_COLONS.sub(r"\1\\", text))


def escape_json(text: str) -> str:
    """Escape one line of JSON for a runner, so that it still decodes to the same values."""
    return _HASHES.sub(lambda match: match[0].replace("#", r"\u0023"), text)
