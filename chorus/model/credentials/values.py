"""Find where the value after a label ends, and decide whether it is a secret or only names one.

A label is a word such as `password`, which `labels.py` finds. A secret has at least 10 characters,
is no placeholder, and is no reference such as a URL, a path or a variable. It must also look random
or, after a password's label, like a password that a person made up.
"""

import re

from chorus import lazy
from chorus.model.credentials.randomness import looks_random

Span = tuple[int, int]  # start and end, as offsets

_SHORTEST_SECRET = 10
_JUDGED_CHARS = 64  # characters to judge a value by
_RUN = lazy.pattern(r"[!-~]{10,300}")  # printable ASCII without spaces
# Quotes, emphasis and brackets around a value.
_OPENING = lazy.pattern(r"(?:b(?=[\"']))?((?:\*\*?|==|[`\"'(]){0,4})")
# Each place where a closing quote may end: before the last punctuation, or before the next setting.
_AFTER_CLOSING = lazy.pattern(
    r"""(?=[.,;:!?)\]}>|*/]{0,8}$|[,;)\]}]{1,8}["'][\w-]+["']:|[,;](?:[A-Z]?[a-z_]{2,}+)++[=:])"""
)
# What follows a value without a space: the next setting, a closing tag, or a file's extension.
_WHAT_FOLLOWS = lazy.pattern(
    r"[;&,](?:[A-Z]?[a-z_]{2,}+)++=|</[a-z]{2}|<br|\\n$|\.(?:md|txt|json|png|pdf|canvas)\b|/\w+\.md\b"
)
_REFERENCE = lazy.pattern(
    r"""
      [a-z][a-z0-9+]+:// | arn:aws | (?:sha|md)\d+[:-]      # an address, or a digest
    | (?:~|\.\.?|/[a-z]{3,}|/Users)/ | [A-Z]:\\[A-Z][a-z]   # a path
    | !?\[\[ | \[[^\]]*\]\( | \{\{ | \$[{(][\w{]{3}         # a link, or a template
    | \{[a-z_]{3,}[.(\[}]                                   # a field of a format string
    | \$[A-Z0-9_]+$ | %[A-Z0-9_]+%$ | <[a-z0-9_-]+>$        # a variable
    | \$(?:2[aby]|argon2\w+|[156])\$ | ENC\[                # hashed or encrypted
    | [\w.+-]+@[a-z0-9.-]+\.[a-z]{2,}$                      # an email address
    | \d{4}-\d\d-\d\d(?:T|$) | v?\d+\.\d+\.\d               # a date, or a version
    | \(?(?:r|f|rf|fr)["'] | \[["']                         # a pattern, or a list in code
    | [a-z_]{2,}(?:[A-Z][a-z]+)*(?:\.[A-Za-z_]{2,})*        # a call, or an index
      [(\[](?:["')*]|r["']|[a-z_]{3}|\w{1,2}[)\]])
    """,
    re.VERBOSE,
)
_PLACEHOLDER = lazy.pattern(
    r"example|sample|dummy|placeholder|redacted|change_?me|your[_-]|xxxx|\.\.\.|\*\*\*"
    r"|1password|0123456|1234567|abcdefg",
    re.IGNORECASE,
)


def secret_at(text: str, start: int, end: int, *, is_password: bool) -> Span | None:
    """Return the span of the value that starts here, if it seems to be a secret."""
    run = _RUN.match(text, start, end)
    if run is None or _REFERENCE.match(run[0]):
        return None
    first, last = _bounds(run[0])
    value = run[0][first:last]
    return (start + first, start + last) if _is_secret(value, is_password) else None


def _bounds(run: str) -> Span:
    """Return where the value lies in a run without spaces, inside its quotes and punctuation."""
    first = 0
    opening = _OPENING.match(run)
    if opening and opening[1]:
        first = opening.end()
        closing = opening[1][::-1].replace("(", ")")  # `("` is closed by `")`.
        for after in _AFTER_CLOSING.finditer(run, first):
            if run.endswith(closing, first, after.start()):
                return first, after.start() - len(closing)
    if follows := _WHAT_FOLLOWS.search(run):
        return first, follows.start()
    last = len(run.rstrip(".,;:)]}\"'`*|"))
    # A generated value may itself start or end with such marks.
    return (first, last) if last - first >= _SHORTEST_SECRET else (0, len(run))


def _is_secret(value: str, is_password: bool) -> bool:
    if len(value) < _SHORTEST_SECRET or len(set(value)) <= 4:
        return False
    if _PLACEHOLDER.search(value) or _REFERENCE.match(value):
        return False
    return looks_random(value[:_JUDGED_CHARS]) or (is_password and _is_made_up(value))


def _is_made_up(value: str) -> bool:
    """Return whether a value looks like a password that a person chose.

    People make passwords from a word with digits inside. A name has separators or capitals.
    """
    if re.search(r"[-_/.:(\[]|[a-z][0-9]*[A-Z][a-z]|^OAuth", value):
        return False
    letter_digit_changes = re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])", value)
    return len(letter_digit_changes) >= (3 if value.islower() else 2)
