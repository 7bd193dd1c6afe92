"""The one detector of credentials, for writes, sync and lint. It never returns the value."""

import math
import re
from bisect import bisect
from collections import Counter
from typing import NamedTuple

OVERRIDE = "chorus:allow-secret"
OVERRIDE_HINT = f"If it is not a real credential, put {OVERRIDE} on the same line."


class Credential(NamedTuple):
    kind: str  # reads after "holds": "a GitHub token"
    line: int


_START = r"(?<![A-Za-z0-9])"
_VALUE = r"""[^\s"'`<>,;]"""
# Each pattern runs only on a text that holds one of its cues, which is far quicker to learn.
_PATTERNS: tuple[tuple[str, tuple[str, ...], str], ...] = (
    ("an AWS access key", ("akia", "asia"), r"(?:AKIA|ASIA)([A-Z0-9]{16})\b"),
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
    ("an Azure storage key", ("accountkey=",), r"AccountKey=([A-Za-z0-9+/]{60,})"),
    ("a signed web token", ("eyj",), r"(?<![\w-])eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.([\w-]{20,})"),
    (
        "a private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:[\s>]|\\n|[\w-]{1,20}: .{0,80}+){0,200}+([A-Za-z0-9+/]{16,})",
    ),
)
_IN_URL = rf"://[^\s/:@]{{0,100}}+:((?:(?![/@]){_VALUE}){{4,200}}+)@(?!localhost|127\.0\.0\.1)"
_BEARER = r"(?i:bearer) +([\w.~+/=-]{24,})"
_ASSIGNED = (
    r"(?i:passw(?:or)?d|secret(?:[_-]?(?:access[_-]?)?key)?|token|(?:api|access|chorus)[_ -]?key)"
    rf"""["'*`]{{0,2}} ?(?:[:=]| is)[ *]{{0,4}}["'`]?({_VALUE}{{10,200}})"""
)
_LABELLED = (
    ("a bearer token", ("bearer",), _BEARER),
    ("a password or key", ("passw", "secret", "token", "key"), _ASSIGNED),
)
_PLACEHOLDER = re.compile(
    r"example|sample|dummy|placeholder|redacted|change_?me|your[_-]|xxxx|\.\.\.|…|\*\*\*|^[$%{\[(]"
    r"|^(?:my)?(?:pass(?:word|wd)?|pwd|secret|token|postgres|admin|root|guest|test)$",
    re.IGNORECASE,
)


def find_credentials(text: str) -> list[Credential]:
    lowered = text.lower()
    found: list[tuple[int, str]] = []
    for kind, cues, pattern in _PATTERNS:
        if any(cue in lowered for cue in cues):
            matches = re.finditer(_START + pattern, text)
            found += [(m.start(), kind) for m in matches if _is_real(m[1])]
    if "://" in text and "@" in text:
        matches = re.finditer(_IN_URL, text)
        found += [(m.start(), "a password in a URL") for m in matches if _is_real(m[1])]
    for kind, cues, pattern in _LABELLED:
        if any(cue in lowered for cue in cues):
            found += [(m.start(), kind) for m in re.finditer(pattern, text) if _is_random(m[1])]
    return _by_line(text, found) if found else []


def new_credentials(before: str, after: str) -> list[Credential]:
    """Those on lines that `before` did not have: what is in history already cannot be held back."""
    found = find_credentials(after)
    if not found:
        return []
    old = {line.strip() for line in before.split("\n")}
    lines = after.split("\n")
    return [each for each in found if lines[each.line - 1].strip() not in old]


def _by_line(text: str, found: list[tuple[int, str]]) -> list[Credential]:
    breaks = [match.start() for match in re.finditer("\n", text)]
    kinds: dict[int, str] = {}
    for offset, kind in found:
        kinds.setdefault(bisect(breaks, offset), kind)
    lines = text.split("\n")
    return [Credential(kinds[at], at + 1) for at in sorted(kinds) if OVERRIDE not in lines[at]]


def _is_real(value: str) -> bool:
    return len(set(value)) > 3 and not _PLACEHOLDER.search(value)


def _is_random(value: str) -> bool:
    """Tells a generated secret from the words, names and code that follow `token:` in prose."""
    value = value.rstrip(".)]*")
    mixed = len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)) >= 2
    if not mixed or not value.isascii() or re.search(r"://|[(\[]|^[~./]", value):
        return False
    shares = (count / len(value) for count in Counter(value).values())
    return _is_real(value) and -sum(share * math.log2(share) for share in shares) >= 3
