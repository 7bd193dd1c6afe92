"""Find credentials in a text, or mask them. The secret value itself is never returned.

Writes, sync and lint all check text here. This file knows the token formats of well-known
services, and `labels.py` finds the values that follow a word such as `password`.

The override is the text `chorus:allow-secret`, with which a member marks a line as harmless.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from chorus import lazy

OVERRIDE = "chorus:allow-secret"
OVERRIDE_HINT = f"If it is not a real credential, put {OVERRIDE} on the same line."
MASK = "[credential removed]"


class Credential(NamedTuple):
    kind: str  # reads after "holds": "a GitHub token"
    line: int  # from 1


class _Match(NamedTuple):
    kind: str
    start: int  # offsets in the text
    end: int
    label: int  # where the words that gave it away start, which may be on an earlier line


_WORD_START = r"(?<![A-Za-z0-9])"
_VALUE_CHAR = r"""[^\s"'`<>,;]"""
# Each row has a kind of credential, its cues and its pattern, whose group 1 is the secret part.
# The cues are lower-case strings that are quick to find. The pattern runs only if one is there.
_PATTERNS: tuple[tuple[str, tuple[str, ...], str], ...] = (
    ("an AWS access key", ("akia", "asia"), r"(?:AKIA|ASIA)([A-Z0-9]{16})(?![A-Za-z0-9])"),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_([A-Za-z0-9]{30,})"),
    ("a GitHub token", ("github_pat_",), r"github_pat_(\w{40,})"),
    ("a GitLab token", ("glpat-",), r"glpat-([\w-]{20,})"),
    ("a Slack token", ("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-(\d[A-Za-z0-9-]{15,})"),
    ("a Slack webhook", ("hooks.slack",), r"hooks\.slack\.com/services/T\w+/B\w+/(\w{20,})"),
    ("a Stripe key", ("k_live_", "whsec_"), r"(?:[sr]k_live|whsec)_([A-Za-z0-9]{16,})"),
    ("an API key", ("sk-",), r"sk-(?=(?:[A-Za-z0-9]*+[_-]){0,30}?[A-Za-z0-9]{20})([\w-]{32,})"),
    ("a Google API key", ("aiza",), r"AIza([\w-]{35})"),
    ("a Google client secret", ("gocspx-",), r"GOCSPX-([\w-]{24,})"),
    ("an npm token", ("npm_",), r"npm_([A-Za-z0-9]{36})"),
    ("a PyPI token", ("pypi-ag",), r"pypi-Ag([\w-]{50,})"),
    ("a Hugging Face token", ("hf_",), r"hf_([A-Za-z0-9]{34,})"),
    ("a SendGrid key", ("sg.",), r"SG\.([\w-]{22}\.[\w-]{43})"),
    ("an Azure storage key", ("accountkey=",), r"AccountKey=([A-Za-z0-9+/]{60,})=*"),
    ("a signed web token", ("eyj",), r"(?<![\w-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.([\w-]{20,})"),
    (
        "a private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:[\s>]|\\n|[\w-]{1,20}: .{0,80}+){0,200}+([A-Za-z0-9+/]{16,}+)=*+"
        r"(?:(?:[\s>]|\\n)++[A-Za-z0-9+/=]{16,}+)*+"
        r"(?:(?:[\s>A-Za-z0-9+/=]|\\n){0,100}+-----END [A-Z ]{0,40}-----)?",
    ),
)
_PASSWORD_IN_URL = (
    rf"://[^\s/:@]{{0,100}}+:((?:(?![/@]){_VALUE_CHAR}){{4,200}}+)@(?!localhost|127\.0\.0\.1)"
)
# Every label and command that `labels` knows holds one of these.
_LABEL_CUES = (
    *("pass", "pw", "secret", "token", "key", "credential", "login", "bearer", "authorization"),
    *("identified by", "curl", "mysql", "contraseña", "пароль", "密码", "パスワード"),
)
_PLACEHOLDER = lazy.pattern(
    r"example|sample|dummy|placeholder|redacted|change_?me|your[_-]|xxxx|\.\.\.|…|\*\*\*|^[$%{\[(]"
    r"|^(?:my)?(?:pass(?:word|wd)?|pwd|secret|token|postgres|admin|root|guest|test)$",
    re.IGNORECASE,
)


def find_credentials(text: str) -> list[Credential]:
    """Find each line that holds a credential, unless it or its label's line has the override."""
    return _by_line(text, known=None)


def new_credentials(before: str, after: str) -> list[Credential]:
    """Find the credentials on lines that `before` did not have.

    Older lines are left out, since refusing the change would not take them out of history.
    """
    return _by_line(after, known=before)


def mask_credentials(text: str, *, keep_lines: bool = False) -> str:
    """Replace each credential by `MASK`. The override does not apply here.

    With `keep_lines`, a credential of several lines leaves its line breaks behind.
    """
    pieces = []
    done = 0
    for found in sorted(_search(text), key=lambda found: found.start):
        if found.start >= done:
            pieces += [text[done : found.start], MASK]
        if keep_lines:
            pieces.append("\n" * text.count("\n", max(done, found.start), found.end))
        done = max(done, found.end)
    return "".join(pieces) + text[done:]


def _search(text: str) -> Iterator[_Match]:
    yield from _search_plain(text)
    if "\\n" in text:  # As JSON writes a line break, for instance on a canvas card.
        yield from _search_plain(text.replace("\\n", " \n"))


def _search_plain(text: str) -> Iterator[_Match]:
    """Yield the known token formats, the passwords in URLs, and the labelled random values."""
    # Only this letter grows in lower case, which would shift every offset after it.
    lowered = text.replace("İ", "I").lower()
    yield from _known_formats(text, lowered)
    if "://" in text and "@" in text:
        for match in re.finditer(_PASSWORD_IN_URL, text):
            if _is_real(match[1]):
                yield _Match("a password in a URL", *match.span(1), label=match.start())
    if any(cue in lowered for cue in _LABEL_CUES):
        # Imported late, since compiling its patterns would slow the start of every command.
        from chorus.model.credentials.labels import labelled_values

        for label, start, end in labelled_values(text, lowered):
            kind = "a bearer token" if lowered.startswith("bearer", label) else "a password or key"
            yield _Match(kind, start, end, label)


def _known_formats(text: str, lowered: str) -> Iterator[_Match]:
    """Yield the tokens and keys that match a row of `_PATTERNS`."""
    for kind, cues, pattern in _PATTERNS:
        # One character is quicker to look for, and many cues end in a rare one.
        if any(cue[-1] in lowered and cue in lowered for cue in cues):
            for match in re.finditer(_WORD_START + pattern, text):
                if _is_real(match[1]):
                    yield _Match(kind, *match.span(), label=match.start())


def _by_line(text: str, known: str | None) -> list[Credential]:
    """Return one credential for each line that has any.

    Those with the override are left out, and so are those wholly on lines of the `known` text.
    """
    matches = list(_search(text))
    if not matches:
        return []
    line_breaks = [newline.start() for newline in re.finditer("\n", text)]
    lines = text.split("\n")
    known_lines = {line.strip() for line in known.split("\n")} if known else set()
    has_override = [OVERRIDE in line for line in lines]
    is_known = [line.strip() in known_lines for line in lines]
    kind_by_line: dict[int, str] = {}
    for match in matches:
        label_line = bisect_left(line_breaks, match.label)
        first_line = bisect_left(line_breaks, match.start)
        last_line = bisect_left(line_breaks, match.end)
        if has_override[label_line] or has_override[first_line]:
            continue
        if not all(is_known[first_line : last_line + 1]):
            kind_by_line.setdefault(first_line, match.kind)
    return [Credential(kind_by_line[line], line + 1) for line in sorted(kind_by_line)]


def _is_real(value: str) -> bool:
    """Return whether a value is more than a placeholder, such as `xxxx` or `your_token`."""
    return len(set(value)) > 3 and not _PLACEHOLDER.search(value)
