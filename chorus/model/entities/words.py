"""Normalize a name into words, so that two spellings of it can be compared.

Numbers, dates and abbreviations get one spelling, and `essence` drops words such as Dr or Inc.
Only this package's `__init__.py` uses it. Search splits text with `language/words.py` instead.
"""

import re
import unicodedata
from functools import lru_cache

from chorus import lazy
from chorus.model.days import MONTHS, find_day
from chorus.model.entities import vocabulary
from chorus.model.names import spell_symbols, unaccented

Words = tuple[str, ...]

_MONTHS = {name[:size].lower(): name.lower() for name in MONTHS for size in (3, 4, 9)}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_WORD = lazy.pattern(r"(?:[a-z0-9]|[^\x00-\x7f]|(?<=\d)\.(?=\d))+")
_PLAIN_FORMS = (
    (re.compile("&"), " and "),
    (re.compile("%"), " percent "),
    (re.compile(r"\b(?:don['’]?t|do not)\b"), "not"),
    # Apostrophes, the marks in S.A. and A/S, and thousands separators.
    (re.compile(r"['’]|(?<=\b[a-z])[./](?=[a-z]\b)|(?<=\d),(?=\d{3}\b)"), ""),
    # 2nd, v2, 02 and 2.0 are all 2.
    (re.compile(r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:v|version )(?=\d)|(?<![\d.])0+(?=\d)"), ""),
    (re.compile(r"(?<![\d.])(\d+)\.0\b(?!\.\d)"), r"\1"),
)


def spellings(name: str) -> set[str]:
    """Return the name in lower case, with and without umlauts spelled out: Müller, Mueller."""
    lowered = unicodedata.normalize("NFC", name[:300]).lower()
    return {lowered, lowered.translate(_UMLAUTS)}


@lru_cache(maxsize=4096)
def words_of(name: str) -> Words:
    """Split a name into words, with one spelling for numbers, dates and abbreviations.

    `second intl. summit` gives `("2", "international", "summit")`.
    """
    text = spell_symbols(unaccented(_without_own_initials(name)))
    for pattern, plain in _PLAIN_FORMS:
        text = pattern.sub(plain, text)
    if not text.isascii():
        text = re.sub(vocabulary.ATTACHED, " ", text).strip() or text
        text = _without_unicode_signs(text)
    written = _WORD.findall(text) or [name.strip()]
    words = [
        vocabulary.NUMBERS.get(word) or vocabulary.SPELLED_OUT.get(word, word) for word in written
    ]
    if "quarter" in words:
        words = re.sub(r"\b([1-4]) quarter\b", r"q\1", " ".join(words)).split(" ")
    if any(word[:1].isdigit() for word in words):
        return _with_one_date(name, words)
    return tuple(words)


def _without_unicode_signs(text: str) -> str:
    """Put a space for each character beyond ASCII that is no letter, mark or number."""
    return "".join(
        char if char.isascii() or unicodedata.category(char)[0] in "LMN" else " " for char in text
    )


def _without_own_initials(name: str) -> str:
    """Drop initials that only repeat the name, as in `Single sign-on (SSO)`."""
    match = re.fullmatch(r"(.+?) ?\((\w{2,8})\)", name) if name.endswith(")") else None
    if not match:
        return name
    long_name, in_brackets = match.groups()
    return long_name if in_brackets.lower() == initials(words_of(long_name)) else name


def initials(words: Words) -> str:
    return "".join(word[:1] for word in words if word not in vocabulary.FILLERS)


def _with_one_date(name: str, words: list[str]) -> Words:
    """Replace the words of a date by one word, however the date is written."""
    words = [_MONTHS.get(word, word) for word in words]
    day = find_day(name)
    if day is None:
        return tuple(words)
    for spelled in (MONTHS[day.month - 1].lower(), str(day.month)):
        parts = [str(day.year), spelled, str(day.day)]
        if all(words.count(part) >= parts.count(part) for part in parts):
            for part in parts:
                words.remove(part)
            return (*words, f"d{day:%Y%m%d}")
    return tuple(words)


def essence(words: Words, kind: str) -> Words:
    """Drop the words that only decorate a name of this kind, such as Dr or Inc.

    An empty `kind` means that it is unknown. The words for people, companies and projects all go.
    """
    kept = [word for word in words if word not in vocabulary.FILLERS]
    if kind in {"person", ""}:
        kept = _trimmed(kept, vocabulary.HONORIFICS, vocabulary.POST_NOMINALS)
    if kind in {"company", ""}:
        kept = _trimmed(kept, vocabulary.LEADING_LEGAL_FORMS, vocabulary.LEGAL_FORMS)
    if kind == "decision" and kept and kept[0] not in vocabulary.CONTRASTS:
        # "Use Postgres" and "Using Postgres" record one decision.
        kept[0] = re.sub(r"(?<=..)(?:(.)\1ing|ing|e)$", r"\1", kept[0])
    if kind != "person":
        kept = [_root(word, kind) for word in _without_articles(kept)]
    kind_words = vocabulary.KIND_WORDS.get(kind or "project", ())
    core = [word for word in kept if word not in kind_words]
    # A name that has only such words, as "The Project" does, keeps some of them.
    return tuple(core or kept or words)


def _trimmed(words: list[str], front: frozenset[str], back: frozenset[str]) -> list[str]:
    while len(words) > 1 and words[0] in front:
        words = words[1:]
    while len(words) > 1 and words[-1] in back:
        words = words[:-1]
    return words


def _without_articles(words: list[str]) -> list[str]:
    """Drop the articles.

    `A` is an article in "Adopt a style guide", and a label in "Plan A" and "Series A round".
    """
    return [
        word
        for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False)
        if word not in vocabulary.ARTICLES or not after or before in vocabulary.TAKE_A_LABEL
    ]


@lru_cache(maxsize=4096)
def _root(word: str, kind: str) -> str:
    """Return one form for singular and plural, and for British and American spelling."""
    if len(word) < 4 or not word.isalpha() or word in vocabulary.CONTRASTS:
        return word
    word = re.sub(r"(?<=..)ies$", "y", word)
    word = re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|(?<![su])(?<!^new)(?<!^http)(?<!si)s$", "", word)
    if kind == "company":
        return word
    word = re.sub(r"(?<=...[iy])s(?=e|ation|ing)", "z", word)
    return re.sub(r"(?<=...)our(?=$|al|ite|ed|ing)", "or", word)
